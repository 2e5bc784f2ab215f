package view_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/relay"
)

func newBus() bus.Bus { return bus.New(bus.NewMemoryStore(), bus.Options{}) }

// A site is a relay behind a reverse proxy, under a path of its own.
type site struct {
	page   string
	target atomic.Pointer[url.URL]
	frozen atomic.Bool
	late   atomic.Int64 // how far the relay's clock is past clock()
}

func newSite(t *testing.T, b bus.Bus) *site {
	t.Helper()
	s := new(site)
	s.use(t, b)
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(s.target.Load()) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	server := httptest.NewServer(http.StripPrefix("/tools/aicl", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for s.frozen.Load() && r.Context().Err() == nil && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		proxy.ServeHTTP(w, r)
	})))
	t.Cleanup(server.Close)
	s.page = server.URL + "/tools/aicl" + viewPath
	return s
}

// use puts a new relay, of b, behind the proxy.
func (s *site) use(t *testing.T, b bus.Bus) {
	t.Helper()
	host, _ := serveWith(t, b, "127.0.0.1:0", relay.Options{Now: func() time.Time { return clock().Add(time.Duration(s.late.Load())) }})
	s.target.Store(&url.URL{Scheme: "http", Host: host})
}

func (s *site) open(t *testing.T) *tab {
	t.Helper()
	b := newTab(t)
	b.do(chromedp.Navigate(s.page))
	return b
}

func tellMany(t *testing.T, b bus.Bus, from, to int) {
	t.Helper()
	for n := from; n <= to; n++ {
		send(t, b, fmt.Sprintf("(tell #a.%d @a>@b (x:note %q))", n, strings.Repeat("word ", 300)))
	}
}

const (
	scrollTop = `document.getElementById("diagram").scrollTop`
	messages  = `parseInt(document.getElementById("counts").textContent)`
	unseen    = `(document.getElementById("unseen").hidden ? "none" : document.getElementById("unseen").textContent)`
)

func inView(selector string) string {
	return `(document.querySelector("` + selector + `")?.getBoundingClientRect().bottom <= document.getElementById("diagram").getBoundingClientRect().bottom)`
}

func TestNewMessagesDisturbNeitherAClickNorAReader(t *testing.T) {
	t.Parallel()
	store := newBus()
	tellMany(t, store, 1, 3)
	b := newSite(t, store).open(t)
	point := b.value(`(({x, y}) => [x + 300, y + 20].join(" "))(document.getElementById("row-1").getBoundingClientRect())`)
	b.mouse(input.DispatchMouseEventTypeMousePressed, point)
	tellMany(t, store, 4, 4)
	b.await(messages, "4") // once the press is too long to wait for
	b.mouse(input.DispatchMouseEventTypeMouseReleased, point)
	b.await(openedID+" + ' ' + document.querySelectorAll('pre[data-encoding]').length", "#a.2 5")

	b.run(`document.getElementById("details").scrollTop = 90; document.querySelector("pre").scrollTop = 30; getSelection().selectAllChildren(document.getElementById("sentence"))`)
	const reading = `[document.getElementById("details").scrollTop, document.querySelector("pre").scrollTop, String(getSelection()).slice(0, 8)]`
	send(t, store, "(tell #b.1 @b>@a ^a.2 (x:seen))")
	b.await(texts("#links .id"), "#b.1")
	b.await(reading+"[1] + ' ' + "+reading+"[2] + ' ' + ("+reading+"[0] >= 90)", "30 @a tells true")
}

func TestLongPageFollowsOrCountsWhatIsNew(t *testing.T) {
	t.Parallel()
	store := newBus()
	tellMany(t, store, 1, 300) // several updates
	s := newSite(t, store)
	b := s.open(t)
	b.await(inView("#row-299"), "true")
	tellMany(t, store, 301, 303)
	b.await(inView("#row-302")+" + ' ' + "+unseen, "true none")

	b.run(scrollTop + " = 500")
	tellMany(t, store, 304, 305)
	b.await(unseen+" + ' ' + "+scrollTop, "2 new messages ↓ 500")
	b.shoot("unseen")
	b.click("#unseen")
	send(t, store, "(ask #a.306 @a>@b (x:up) :by 2026-03-09T09:50Z)")
	b.await(inView("#row-305")+" + ' ' + "+unseen, "true none")

	b.click("#row-305")
	b.await(texts("#links .dim"), "ask #a.306 · due in 5m @b never answered this ask reply to ^a.306 with tell, no, fail or clar, or retract it")
	s.late.Store(int64(time.Minute))
	b.await(texts("#links section:first-child .dim"), "ask #a.306 · due in 4m")

	b.run(`location.hash = "m=a.200"`)
	b.do(chromedp.Reload())
	b.await(openedID+" + ' ' + "+inView("#row-199"), "#a.200 true")
}

func TestPageSaysWhatBecameOfItsConversation(t *testing.T) {
	t.Parallel()
	const state = "#connection, #notice strong, #verdict strong, " + rowIDs
	first, second := newBus(), newBus()
	s := newSite(t, first)
	b := s.open(t)
	b.await(texts(state), "not found No such conversation.")
	send(t, first, "(ask #a.1 @a>@b (x:up))")
	b.await(texts(state), "live Waiting. #a.1")

	send(t, second, "(tell #c.1 @c>@d 1)")
	send(t, second, "(tell #c.2 @c>@d 2)")
	s.use(t, second)
	b.await(texts(state), "live This is a new conversation. Nothing is open. #c.1 #c.2")

	s.frozen.Store(true)
	b.await(texts(state), "no answer The relay does not answer. Nothing is open. #c.1 #c.2")
	b.shoot("frozen")
	s.frozen.Store(false)
	b.await(texts("#connection")+` + document.getElementById("notice").hidden`, "livetrue")

	if err := second.Delete(context.Background(), conv); err != nil {
		t.Fatal(err)
	}
	b.await(texts("#connection, #verdict strong, "+rowIDs), "deleted This conversation was deleted.")
}

func TestSevenTabsAreAllLive(t *testing.T) {
	t.Parallel()
	store := newBus()
	tellMany(t, store, 1, 1)
	s := newSite(t, store)
	var tabs [7]*tab
	for i := range tabs {
		tabs[i] = s.open(t)
		tabs[i].await(texts("#connection"), "live")
	}
	tellMany(t, store, 2, 2)
	for _, b := range tabs {
		b.await(texts(rowIDs), "#a.1 #a.2")
	}
}

func TestFilesArePreviewedAndNamedAndNeverRun(t *testing.T) {
	t.Parallel()
	const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="120" height="40" onload="top.ran = 1"><rect width="120" height="40" fill="teal"/></svg>`
	const markup = `<script>top.ran = 1</script>`
	store := newBus()
	blob := func(content, keys string) string {
		info := must(store.PutBlob(t.Context(), strings.NewReader(content)))
		return fmt.Sprintf("(blob %s :bytes %d %s)", info.Hash, info.Size, keys)
	}
	send(t, store, fmt.Sprintf(`(tell #a.1 @a>@b [(coop:artifact chart :type image :task t :data %s) %s
		(coop:artifact "../x/\u202eplan.exe" :type text :task t :mime "text/markdown" :content %q) (coop:artifact far :type file :task t :uri "javascript:top.ran = 1")])`,
		blob(picture, `:media "image/svg+xml"`), blob(markup, `:media "text/html" :uri "file:///srv/report.html"`), "# Plan"))
	b := newSite(t, store).open(t)
	b.click(".row")
	b.await(texts("#content strong"), "chart.svg report.html x__plan.exe.md far.bin")
	b.await(texts("#content pre")+` + " " + document.querySelector("#content img")?.naturalWidth`, markup+" # Plan 120")
	b.await(`[...document.querySelectorAll("a:not(#home), img")].map((e) => (e.download ?? "") + "=" + (e.href ?? e.src).replace(location.origin, "").replace(/(sha256|[,;]).*/, "")).join(" ")`,
		"chart.svg=/tools/aicl/blobs/ =data:image/svg+xml report.html=/tools/aicl/blobs/ x__plan.exe.md=data:application/octet-stream")
	b.await("top.ran", "undefined")
	b.shoot("files")
}
