package view_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/internal/testing/natstest"
	"github.com/aicl-go/aicl/internal/view"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

func say(t testing.TB, b bus.Bus, conv bus.Conv, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if _, err := b.Send(t.Context(), conv, must(codec.ParseMessage(text))); err != nil {
			t.Fatal(err)
		}
	}
}

func finishMany(t testing.TB, b bus.Bus, count int) {
	for i := range count {
		say(t, b, bus.Conv(fmt.Sprint("order-", i)), fmt.Sprintf(`(ask #a.1 @support>@orders (shop:paid "A-%d" $v) :at 2026-03-06T08:00Z)`, i),
			`(tell #b.1 @orders>@support ^a.1 {$v 40EUR} :at 2026-03-06T08:01Z)`)
	}
}

// openShop stores a conversation in each state. A proposal and a question wait for @manager, and a task for @editor.
func openShop(t testing.TB, b bus.Bus) {
	say(t, b, "poster", `(do #user.1 @user>@hub (coop:goal (nl und "A poster <b>for</b> the spring sale")) :at 2026-03-09T07:00Z)`,
		`(no #hub.1 @hub>@user ^user.1 :why "no recipe" :usage {in 1200 out 85} :at 2026-03-09T07:01Z)`)
	say(t, b, "newsletter", `(do #user.1 @user>@writer (x:write march) :at 2026-03-09T09:40Z)`, `(ok #writer.1 @writer>@user ^user.1 :usage {in 48210 out 3120} :at 2026-03-09T09:44Z)`)
	say(t, b, "proof", `(do #hub.1 @hub>@editor (coop:task t1 review :in {text "Spring is here"}) :at 2026-03-09T09:00Z)`)
	say(t, b, conv,
		`(do #support.1 @support>@billing (shop:refund "A-1042" :amount 240EUR :note "<img src=x>\u202e") :at 2026-03-09T09:30Z)`,
		`(ask #billing.1 @billing>@orders (shop:paid "A-1042" $v))`, `(tell #orders.1 @orders>@billing ^billing.1 {$v 300EUR})`,
		`(prop #billing.2 @billing>@manager (shop:refund "A-1042" :amount 240EUR :note "<img src=x>\u202e") :for (ref #support.1) :src [(ref #orders.1)]
			:why (coop:approval large-refunds (nl en "A manager approves refunds over 100 EUR")) :by 2026-03-10T09:30Z :at 2026-03-09T09:31Z)`,
		`(ask #billing.3 @billing>@manager (coop:question (nl en "To which account?") $answer) :at 2026-03-09T09:31Z)`)
}

func lastIn(t *testing.T, b bus.Bus, conv bus.Conv) (text string) {
	for entry, err := range b.Read(t.Context(), conv, 0) {
		text = must(entry, err).Text
	}
	return text
}

// decide clicks a button of the first request, once that takes clicks.
func (b *tab) decide(value string) {
	b.t.Helper()
	b.click("article:first-child button[value=" + value + "]:not([aria-disabled])")
}

func (b *tab) write(text string) {
	b.t.Helper()
	b.click("article textarea")
	b.press(text)
}

var ownTokens = relay.Tokens{"manager": {Token: "managers-own-secret"}, "billing": {Token: "billings-own-secret"}, "editor": {Token: "editors-own-secret"}}

const (
	rowNames = "td a"
	requests = "article .line a"
)

func TestFrontPageListsSearchesAndPages(t *testing.T) {
	t.Parallel()
	store := newBus()
	s := newSite(t, store)
	s.page = strings.TrimSuffix(s.page, viewPath) + "/"
	b := s.open(t)
	b.await(texts("#empty"), "No conversations yet. They show here as they begin.")
	finishMany(t, store, 60)
	openShop(t, store)
	b.await(texts("#states a"), "all 64 waiting 2 running 1 failed 1 done 60")
	b.await(texts("tr:nth-child(-n+4) .tag"), "waiting for @manager waiting for @editor running at @writer failed")
	b.await(texts("tr:nth-child(4) td"), "posterA poster <b>for</b> the spring sale failed 2h 2h 2 1,200 / 85")
	b.await(texts("button[aria-disabled]")+"+"+texts(requests), "team/one #billing.2")
	for _, width := range []int64{1360, 400} {
		b.do(chromedp.EmulateViewport(width, 900))
		b.await(`[...document.querySelectorAll("html, main, section")].some(e => e.scrollWidth > e.clientWidth)`, "false")
		for _, scheme := range []string{"light", "dark"} {
			b.prefer(scheme)
			b.shoot(fmt.Sprint("front-", scheme, "-", width))
		}
	}
	b.click("#pages a")
	b.await(`document.querySelectorAll("tbody tr").length + " " + `+texts("#pages a"), "14 Newest")
	b.search("a-59")
	b.await(texts(rowNames), "order-59")
	b.do(chromedp.Reload())
	b.await(texts(rowNames)+` + document.getElementById("search").value`, "order-59a-59")
	b.run(`location.hash = "state=failed"`)
	b.await(texts(rowNames), "poster")
	b.click(rowNames)
	b.await(`document.getElementById("home")?.href`, s.page)
	for _, address := range b.requested() {
		if !strings.HasPrefix(address, s.page) {
			t.Errorf("the page asked for %s", address)
		}
	}
}

func TestAPersonAnswersOnThePageOfOneRelayOfACluster(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	cluster := natstest.NewCluster(t)
	var buses [2]bus.Bus
	for i := range buses {
		store := must(natsstore.Connect(t.Context(), cluster.URL(), natsstore.ClusterOptions{Patience: patience}))
		t.Cleanup(func() { _ = store.Close() })
		buses[i] = bus.New(store, bus.Options{})
	}
	other := buses[1]
	openShop(t, other)
	b.do(chromedp.Navigate(strings.TrimSuffix(newSite(t, buses[0]).page, viewPath) + "/"))
	stored := func(conv bus.Conv, id string, parts ...string) {
		t.Helper()
		b.await(texts("#answered .good:first-child a"), string(conv)+" #"+id)
		for _, part := range parts {
			if got := lastIn(t, other, conv); !strings.Contains(got, part) {
				t.Errorf("no %s in %s", part, got)
			}
		}
	}

	b.await(texts(".asked p"), `“shop:refund "A-1042"” amount: 240EUR note: "<img src=x>\u202e"`)
	b.await(texts("dd:nth-of-type(-n+2)"), `large-refunds, says @billing: "A manager approves refunds over 100 EUR" @orders says that “shop:paid "A-1042"” is 300EUR. #orders.1`)
	b.decide("decline")
	b.await(texts(".fault"), "Say why, so that whoever asked can mend it.")
	b.press("too ")
	say(t, other, "more", `(prop #b.1 @billing>@manager (x:pay 5EUR) :at 2026-03-09T09:44Z)`)
	b.await(texts(requests), "team/one #billing.2 more #b.1")
	b.press("much") // an update takes neither the text nor the focus
	b.decide("decline")
	stored(conv, "billing.2", "(rej #manager.1 @manager>@billing ^billing.2", `"too much"`)

	b.await(texts(requests), "more #b.1")
	b.decide("yes")
	stored("more", "b.1", "(acc #manager.1 ", ":digest")

	b.click("#people a[data-key=manager]")
	b.await(texts(requests), "team/one #billing.3")
	b.write("The card")
	b.shoot("front-question")
	b.decide("text")
	stored(conv, "billing.3", `{$answer "The card"}`)

	b.click("#people a[data-key=editor]")
	b.await(texts(requests), "proof #hub.1")
	b.decide("text")
	stored("proof", "hub.1", "(done #editor.2 @editor>@hub ^hub.1 true")
}

func TestAPersonSignsInAndIsToldOfSignatures(t *testing.T) {
	t.Parallel()
	store := newBus()
	openShop(t, store)
	host, _ := serveWith(t, store, "127.0.0.1:0", relay.Options{
		Now: clock, Tokens: ownTokens, Check: validate.Options{Keys: sign.Keys{"manager": sign.GenerateKey().Public()}},
	})
	b := newTab(t)
	b.do(chromedp.Navigate("http://any:managers-own-secret@" + host + "/"))
	b.await(texts("#inbox-title, #people a, "+requests+", "+rowNames), "Waiting for you, @manager team/one #billing.2 team/one #billing.3 team/one")
	b.await(texts("article button, article:first-child code"), "aicl inbox --as manager --relay http://"+host+"/ --key FILE")
	b.shoot("front-signed")
	say(t, store, "private", `(prop #a.1 @a>@editor (x:secret))`)
	say(t, store, "shared", `(tell #a.1 @a>@manager (x:news))`)
	b.await(texts(rowNames+", #states a:first-child"), "all 2 shared team/one")
}

func TestNoOtherSiteAndNoOtherAgentAnswers(t *testing.T) {
	t.Parallel()
	store := newBus()
	openShop(t, store)
	host, _ := serveWith(t, store, "127.0.0.1:0", relay.Options{
		Now: clock, Tokens: ownTokens, Check: validate.Options{Keys: sign.Keys{"editor": sign.GenerateKey().Public()}},
	})
	call := func(method, path, body string, headers ...string) (int, string) {
		r := must(http.NewRequestWithContext(t.Context(), method, "http://"+host+path, strings.NewReader(body)))
		r.Header.Set("Authorization", "Bearer managers-own-secret")
		r.Header.Set("Content-Type", "application/json")
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			if r.Header.Set(name, value); name == "Host" {
				r.Host = value
			}
		}
		response, err := http.DefaultClient.Do(r)
		must(0, err)
		defer func() { _ = response.Body.Close() }()
		return response.StatusCode, response.Header.Get("Content-Security-Policy") + string(must(io.ReadAll(response.Body)))
	}
	var update struct{ Requests []struct{ Digest string } }
	_, text := call("GET", "/page/next", "")
	must(0, json.Unmarshal([]byte(text), &update))
	yes := fmt.Sprintf(`{"id":"billing.2","digest":%q,"text":"yes"}`, update.Requests[0].Digest)
	const path, billing = "/page/c/team%2Fone/answer", "Authorization: Bearer billings-own-secret"
	for _, c := range []struct {
		status     int
		path, body string
		headers    []string
	}{
		{403, path, yes, []string{"Origin: http://elsewhere.example"}},
		{403, path, yes, []string{"Origin: null"}},
		{403, path, yes, []string{"Origin: http://127.0.0.1:1", "Sec-Fetch-Site: same-site"}},
		{403, path, yes, []string{"Host: rebound.example", "Origin: http://rebound.example", "Sec-Fetch-Site: same-origin"}},
		{415, path, yes, []string{"Content-Type: text/plain"}},
		{401, path, yes, []string{"Authorization: "}},
		{403, path + "?as=manager", yes, []string{billing}},
		{409, path, yes, []string{billing}},
		{403, "/page/c/proof/answer", yes, nil},
		{403, "/page/c/proof/answer", yes, []string{"Authorization: Bearer editors-own-secret"}},
		{400, path, `{"id":"billing.2","text":"yes"}`, nil},
		{400, path, strings.Replace(yes, `"yes"`, `"maybe"`, 1), nil},
		{409, path, strings.Replace(yes, "sha256:", "sha256:0", 1), nil},
		{200, path, yes, nil},
		{409, path, yes, nil},
	} {
		if status, text := call("POST", c.path, c.body, c.headers...); status != c.status {
			t.Errorf("%s with %q: %d %s, want %d", c.path, c.headers, status, text, c.status)
		}
	}
	if got := must(store.Stat(t.Context(), conv)).Len; got != 6 {
		t.Errorf("%d answers are stored", got-5)
	}
	if status, _ := call("GET", "/page/next?as=manager", "", billing); status != http.StatusForbidden {
		t.Errorf("another's requests: %d", status)
	}
	if _, page := call("GET", "/", ""); !strings.Contains(page, "frame-ancestors 'none'") {
		t.Error("the page can be framed")
	}
}

func TestAnotherSitesPageCannotApproveInABrowser(t *testing.T) {
	t.Parallel()
	store := newBus()
	const prop = `(prop #b.1 @b>@manager (x:pay 5EUR))`
	say(t, store, "c", prop)
	host, _ := serveWith(t, store, "127.0.0.1:0", relay.Options{})
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>") }))
	defer other.Close()
	b := newTab(t)
	b.do(chromedp.Navigate(other.URL))
	body := fmt.Sprintf(`{"id":"b.1","digest":"%s","text":"yes"}`, must(sign.DigestOf(must(codec.ParseMessage(prop)))))
	b.run(fmt.Sprintf(`fetch("http://%s/page/c/c/answer?as=manager", {method: "POST", mode: "no-cors", body: new Blob([%q], {type: "application/json"})})
		.finally(() => document.title = "sent").catch(() => {})`, host, body))
	if b.await("document.title", "sent"); lastIn(t, store, "c") != prop {
		t.Error("it was approved")
	}
}

// BenchmarkFrontPage gives the cost of an update beside 10,000 finished conversations as a multiple of that beside 100. The target is 2.
func BenchmarkFrontPage(b *testing.B) {
	var fronts [2]*view.Front
	var stores [2]bus.Bus
	for i, count := range []int{100, 10_000} {
		stores[i] = newBus()
		finishMany(b, stores[i], count)
		openShop(b, stores[i])
		fronts[i] = view.NewFront(overview.New(stores[i]), client.Client{Bus: stores[i], Now: clock})
		must(fronts[i].Next(b.Context(), view.FrontQuery{}))
	}
	timed := func(front *view.Front, search string) time.Duration {
		start := time.Now()
		must(front.Next(b.Context(), view.FrontQuery{Query: overview.Query{Search: search}}))
		return time.Since(start)
	}
	var updates [2][]time.Duration
	var searches []time.Duration
	for b.Loop() {
		for range 200 {
			for i, front := range fronts {
				say(b, stores[i], "busy", fmt.Sprintf("(tell #a.%d @a>@b (x:news))", len(updates[i])))
				updates[i] = append(updates[i], timed(front, ""))
			}
		}
		for range 10 {
			searches = append(searches, timed(fronts[1], "nowhere"))
		}
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
	}
	b.ReportMetric(median(updates[1])/median(updates[0]), "10000/100")
	b.ReportMetric(median(updates[1])*1000, "ms/update")
	b.ReportMetric(median(searches)*1000, "ms/search")
}
