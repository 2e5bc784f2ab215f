package mcpagent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/internal/testing/mcptest"
	"github.com/aicl-go/aicl/vocab"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	os.Exit(m.Run())
}

// A rig calls the tools of a server.
type rig struct {
	*testing.T
	server *Server
	words  *vocab.Vocabulary
}

func newRig(t *testing.T, server *Server) rig {
	t.Helper()
	server.Name = "t"
	t.Cleanup(server.Close)
	source, _, err := server.Actions(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	words, err := vocab.New(source)
	if err != nil {
		t.Fatal(err)
	}
	return rig{t, server, words}
}

// call says how a call ended: with its value, its own "fail", or as one that "may have run".
func (r rig) call(ctx context.Context, text string) string {
	term, _ := codec.ParseTerm(text)
	form := term.(*ast.Form)
	call := &coop.Call{Act: ast.Do, Word: r.words.Word(form.Head), Form: form, Bus: coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})}
	call.In, _ = call.Word.Object(form)
	result, err := r.server.Handle(ctx, call)
	if _, isOwn := errors.AsType[*coop.Failure](err); isOwn {
		return "fail " + err.Error()
	} else if err != nil {
		return "may have run: " + err.Error()
	}
	return fmt.Sprint(result.Value)
}

func (r rig) want(text, start string) {
	r.Helper()
	if got := r.call(r.Context(), text); !strings.HasPrefix(got, start) {
		r.Errorf("%s: got %.300s, want %s", text, got, start)
	}
}

func calls(journal, tool string) int {
	text, _ := os.ReadFile(journal)
	return strings.Count(string(text), tool+" {")
}

func TestToolsAreActionsOverEachTransport(t *testing.T) {
	overHTTP := func(opts mcptest.Options) *Server {
		web := httptest.NewServer(mcptest.Handler(opts))
		t.Cleanup(web.Close)
		return &Server{URL: web.URL}
	}
	for name, server := range map[string]*Server{
		"stdio": {Args: mcptest.Command("-page", "3")}, "older, with a banner": {Args: mcptest.Command("-legacy", "-banner")},
		"HTTP": overHTTP(mcptest.Options{}), "HTTP with sessions": overHTTP(mcptest.Options{Legacy: true}),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, server)
			r.want(`(t:echo :text "{\"n\":1}")`, "{n 1}")
			r.want(`(t:pay :to ann :amount 9007199254740993)`, `{paid 9007199254740993 to "ann"}`)
			r.want(`(t:write :path p :content "é")`, `"written"`)
			r.want(`(t:read :path p)`, `"é"`) // so it is one process
			r.want(`(t:fail :text "no way")`, "fail internal: no way")
			r.want(`(t:image)`, "(blob sha256:")
			r.want(`(t:big :bytes 2000000)`, "(blob sha256:")
			var many sync.WaitGroup
			for i := range 20 {
				many.Go(func() { r.want(fmt.Sprintf(`(t:echo :text "%d")`, i), fmt.Sprintf(`"%d"`, i)) })
			}
			many.Wait()
		})
	}
}

func TestAFaultFailsItsOwnCallAndIsNotRepeated(t *testing.T) {
	journal := filepath.Join(t.TempDir(), "journal")
	r := newRig(t, &Server{Args: mcptest.Command("-journal", journal)})
	for _, c := range [][2]string{
		{`(t:crash)`, "may have run: the server gave no result for crash: it ended"},
		{`(t:flood :bytes 1000)`, `"flooded"`},
		{`(t:flood :bytes 40000000)`, "may have run: the server gave no result for flood: it wrote more than the limit of 32 MiB"},
		{`(t:confirm)`, "may have run: the server gave no result for confirm: it wants more input"},
	} {
		r.want(c[0], c[1])
		r.want(`(t:echo :text next)`, `"next"`)
	}
	r.want(`(t:write :path p :content kept)`, `"written"`)
	ctx, giveUp := context.WithCancel(t.Context())
	go func() {
		defer giveUp()
		for calls(journal, "hang") == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		r.want(`(t:read :path p)`, `"kept"`)
	}()
	if got := r.call(ctx, `(t:hang)`); !strings.HasPrefix(got, "may have run") {
		t.Errorf("a call that hangs: %s", got)
	}
	r.want(`(t:read :path p)`, `"kept"`) // it still answers, so it is not started again
	if got := fmt.Sprint(calls(journal, "crash"), calls(journal, "flood"), calls(journal, "confirm"), calls(journal, "hang")); got != "1 2 1 1" {
		t.Errorf("the tools were called %s times", got)
	}
	r.server.Close()
	r.want(`(t:echo :text late)`, "fail internal: echo was not called")
}

func TestAServerThatStartsAgainWithOtherTools(t *testing.T) {
	journal := filepath.Join(t.TempDir(), "journal")
	r := newRig(t, &Server{Args: mcptest.Command("-journal", journal)})
	r.want(`(t:reshape :tool write :key file)`, `"`)
	r.want(`(t:reshape :tool novel :key text)`, `"`)
	r = newRig(t, r.server)
	r.want(`(t:crash)`, "may have run")
	r.want(`(t:write :file p)`, "fail internal: write was not called: the server has started again with another such tool: t:write has no key :file")
	r.want(`(t:novel :text x)`, "fail internal: novel was not called: the server has started again without this tool")
	r.want(`(t:echo :text same)`, `"same"`)
	if n := calls(journal, "write"); n != 0 {
		t.Errorf("write was called %d times", n)
	}
}

func TestAWebServerThatRestartsOrGoes(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		var handler atomic.Value
		restart := func() { handler.Store(mcptest.Handler(mcptest.Options{Legacy: legacy})) }
		restart()
		web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().(http.Handler).ServeHTTP(w, r) }))
		web.Config.SetKeepAlivesEnabled(false)
		web.Start()
		r := newRig(t, &Server{URL: web.URL + "?key=hidden"})
		restart()
		r.want(`(t:echo :text again)`, `"again"`)
		web.Close()
		if got := r.call(t.Context(), `(t:echo :text gone)`); !strings.HasPrefix(got, "fail internal: echo was not called") || strings.Contains(got, "hidden") {
			t.Errorf("with sessions %v: %s", legacy, got)
		}
	}
}

func TestAProgramThatIsNoServer(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	for script, want := range map[string]string{
		"echo no config >&2; exit 4":       "it ended with exit status 4; its stderr ends: no config",
		"tr '\\0' x < /dev/zero; sleep 60": "it wrote more than the limit",
	} {
		server := &Server{Name: "t", Args: []string{"sh", "-c", script}}
		if _, _, err := server.Actions(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", script, err)
		}
		server.Close()
	}
}
