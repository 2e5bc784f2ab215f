package view_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const patience = time.Minute

// A tab is a page in a real Chromium. A test fails if its page throws or breaks its policy.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu       sync.Mutex
	requests []string
	faults   []string
}

func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("AICL_REQUIRE_BROWSER") != "" {
		t.Fatal("AICL_REQUIRE_BROWSER is set, and there is no chromium on PATH")
	}
	t.Skip("there is no chromium on PATH")
	return ""
}

// browser is the one Chromium of all tests, which the first tab starts.
var browser struct {
	sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if browser.stop != nil {
		browser.stop()
	}
}

func startBrowser(path string) {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1360, 900), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeFirst := chromedp.NewContext(ctx)
	browser.ctx, browser.err = ctx, chromedp.Do(ctx)
	browser.stop = func() {
		closeFirst()
		stop()
	}
}

func newTab(t *testing.T) *tab {
	t.Helper()
	if testing.Short() {
		t.Skip("a browser is slow to start")
	}
	path := findChromium(t)
	if browser.Do(func() { startBrowser(path) }); browser.err != nil {
		t.Fatal(browser.err)
	}
	ctx, closeTab := chromedp.NewContext(browser.ctx)
	t.Cleanup(closeTab)
	b := &tab{t: t, ctx: ctx}
	if err := chromedp.Listen(ctx, b.hear); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if len(b.faults) > 0 {
			t.Errorf("the page reported: %q", b.faults)
		}
	})
	b.do(chromedp.EmulateViewport(1360, 900))
	// Each tab is as if in front, in a window of its own.
	if _, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	t.Cleanup(cancel)
	b.ctx = ctx
	return b
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(event.Request.URL, "data:") {
			b.requests = append(b.requests, event.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, event.ExceptionDetails.Text+" "+event.ExceptionDetails.Exception.Description)
	case *cdplog.EventEntryAdded:
		if event.Entry.Level == "error" && event.Entry.Source != "network" {
			b.faults = append(b.faults, event.Entry.Text)
		}
	}
}

func (b *tab) requested() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.requests)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) run(script string)   { b.t.Helper(); b.do(chromedp.Evaluate[chromedp.Void](script)) }
func (b *tab) press(keys string)   { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }
func (b *tab) click(target string) { b.t.Helper(); b.do(chromedp.Click(chromedp.CSS(target))) }

// mouse presses or releases the left button at a point, which is "x y".
func (b *tab) mouse(kind input.DispatchMouseEventType, point string) {
	b.t.Helper()
	event := input.DispatchMouseEventParams{Type: kind, Button: input.MouseButtonLeft, ClickCount: 1}
	if _, err := fmt.Sscan(point, &event.X, &event.Y); err != nil {
		b.t.Fatal(err)
	}
	if _, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, event); err != nil {
		b.t.Fatal(err)
	}
}

// search presses "/" as a keyboard does, where a page can hold the character back, and then the keys.
func (b *tab) search(keys string) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"}); err != nil {
		b.t.Fatal(err)
	}
	b.press(keys)
}

func (b *tab) value(expression string) string {
	b.t.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return got
}

// await waits until the expression, as a string, is want.
func (b *tab) await(expression, want string) {
	b.t.Helper()
	for limit := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got := b.value(expression)
		if got == want {
			return
		}
		if time.Now().After(limit) {
			b.t.Fatalf("%s\n got %s\nwant %s", expression, got, want)
		}
	}
}

// texts is the expression for the text of all that the selector matches.
func texts(selector string) string {
	return "[...document.querySelectorAll(`" + selector + "`)].map(e => e.textContent).join(' ')"
}

func (b *tab) prefer(scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

// shoot saves a screenshot if AICL_SCREENSHOTS names a folder.
func (b *tab) shoot(name string) {
	b.t.Helper()
	folder := os.Getenv("AICL_SCREENSHOTS")
	if folder == "" {
		return
	}
	b.do(chromedp.Evaluate[chromedp.Void](`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`, chromedp.EvalAwaitPromise))
	image, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, name+".png"), image, 0o600)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}
