package view_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/view"
	"github.com/aicl-go/aicl/validate"
)

const (
	rowIDs     = ".row .gutter .id"
	selectedID = ".row[aria-selected=true] .id"
)

func clock() time.Time { return time.Date(2026, 3, 9, 9, 45, 0, 0, time.UTC) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stuckTeam() string { return string(must(os.ReadFile("../../examples/transcripts/stuck.aicl"))) }

// draw returns the diagram of the messages in text.
func draw(t *testing.T, opts validate.Options, text string) *view.Diagram {
	t.Helper()
	diagram := view.New(opts)
	terms, _ := codec.Parse(text)
	for _, term := range terms {
		if m, ok := ast.AsMessage(term); ok {
			if err := diagram.Add(m); err != nil {
				t.Fatal(err)
			}
		}
	}
	return diagram
}

// open shows the page of a log from a file, and in the end checks that it asked for nothing else.
func open(t *testing.T, title, text string) *tab {
	t.Helper()
	return openWith(t, validate.Options{}, title, text)
}

func openWith(t *testing.T, opts validate.Options, title, text string) *tab {
	t.Helper()
	b := newTab(t)
	var page bytes.Buffer
	if err := draw(t, opts, text).WriteHTML(&page, title, clock()); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	b.prefer("light")
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
	t.Cleanup(func() {
		if requests := b.requested(); len(slices.Compact(requests)) != 1 {
			t.Errorf("the page and what it asked for: %q", requests)
		}
	})
	return b
}

func (b *tab) choose(menu, value string) {
	b.t.Helper()
	b.run(fmt.Sprintf(`{ const m = document.getElementById(%q); m.value = %q; m.dispatchEvent(new Event("input", {bubbles: true})); }`, menu, value))
}

func TestPageSaysWhyNothingMoves(t *testing.T) {
	b := open(t, "stuck.aicl", stuckTeam())
	b.await(texts("#verdict"), "Deadlock. @coder waits for @review, which waits for @qa, which waits for @coder. 4 open requests, 1 overdue; 1 failure.")
	b.await(texts(".lane .name"), "@user @lead @ops @db @coder @review @qa")
	b.await(texts(".row .solid"), "overdue deadlock deadlock deadlock")
	b.await(`document.querySelectorAll(".bar.open").length + " " + document.querySelectorAll(".bar.closed").length`, "4 4")
	b.do(chromedp.EmulateViewport(1400, 900))
	b.shoot("light")

	b.click("#summary section:last-of-type button")
	b.await(texts(selectedID), "#db.1")
	b.await(texts(".row.related .id"), "#ops.2")

	const background = "getComputedStyle(document.body).backgroundColor"
	light := b.value(background)
	b.prefer("dark")
	b.await(background+" === '"+light+"'", "false")
	b.shoot("dark")
	b.click("#theme")
	b.await(background, light)

	b.do(chromedp.EmulateViewport(390, 800))
	b.await("document.documentElement.scrollWidth", "390")
	b.shoot("narrow-details")
	b.press(kb.Escape)
	b.shoot("narrow")
}

func TestBarsAndCountsFollowWhoOwes(t *testing.T) {
	b := open(t, "log", `(ask #c.0 @c>* (x:who))
		(do #a.1 @a>@b (x:job)) (done #c.1 @c>@a ^a.1) (retract #a.2 @a>@b ^a.1 :why late)
		(tell #a.3 @a>@c (x:up)) (tell #c.2 @c>@a ^a.3 (x:down))
		(do #a.4 @a>* (x:help)) (ok #b.1 @b>@a ^a.4) (ok #c.3 @c>@a ^a.4)`)
	b.await(texts("#verdict"), "Waiting. @c waits for anyone on #c.0. 2 open requests; 1 error.")
	b.await(texts(".lane .name"), "@c @a @b everyone")
	b.await(`[...document.querySelectorAll(".bar.closed")].map((bar) =>
		[...document.querySelectorAll(".lifeline")].findLastIndex((line) => line.offsetLeft <= bar.offsetLeft + 3)).join()`, "2")
}

func TestFiltersAndSearch(t *testing.T) {
	b := open(t, "log", stuckTeam()+`(ask #x.1 @x>@y (x:up) :conv side) (done #y.1 @y>@x ^x.1)`)
	b.choose("agent", "ops")
	b.await(texts(rowIDs), "#lead.2 #ops.1 #ops.2 #db.1 #ops.3")
	b.await(texts(".lane .name"), "@lead @ops @db")
	b.choose("act", "fail")
	b.await(texts(rowIDs), "#db.1 #ops.3")
	b.await(texts("#shown"), "2 of 18")

	b.click("#summary button") // leads to a message that the filters hide
	b.await(texts(selectedID+", #shown"), "2 of 18, and the selected one #coder.1")
	b.choose("agent", "")
	b.choose("act", "")
	b.choose("conv", "side")
	b.await(texts(rowIDs), "#x.1 #y.1")
	b.await(texts(".row .solid"), "open done-for-ask")
	b.choose("conv", "")
	b.click("#attention")
	b.await(texts(rowIDs), "#db.1 #ops.3 #lead.3 #lead.4 #coder.1 #review.2 #qa.1 #x.1 #y.1")
	b.click("#search")
	b.press("PATCH-88 ask")
	b.await(texts(rowIDs), "#review.2 #qa.1")
	b.press("ew")
	b.await(`document.getElementById("empty").hidden`, "false")
}

func TestKeyboardAlone(t *testing.T) {
	b := open(t, "log", stuckTeam())
	for _, step := range []struct{ keys, selected, focus string }{
		{kb.ArrowDown + kb.ArrowDown, "#lead.1", "diagram"},
		{"r", "#user.1", "diagram"},
		{"nn", "#ops.3", "diagram"},
		{kb.End + "p", "#qa.1", "diagram"},
		{kb.Enter, "#qa.1", "details"},
		{kb.Escape + kb.Home, "#user.1", "diagram"},
		{"/pending" + kb.Enter, "#db.3", "diagram"},
		{"r", "#lead.5", "diagram"},
		{kb.Tab + kb.Enter, "#coder.1", "details"}, // the first card of the summary
	} {
		if words, ok := strings.CutPrefix(step.keys, "/"); ok {
			b.search(words)
		} else {
			b.press(step.keys)
		}
		b.await(texts(selectedID)+" + ' ' + document.activeElement.id", step.selected+" "+step.focus)
	}
	b.await(`document.querySelector("[role=listbox]").ariaActiveDescendantElement.ariaLabel.split(", due")[0]`,
		"#coder.1, deadlock: @coder asks @review to carry out “ship:approve patch-88”")
}

func TestHostileTextStaysTextAndEncodingsAreExact(t *testing.T) {
	const markup = `</script><script>window.ran = 1</script><!--<script><img src=x onerror="window.ran = 1">{{script}}{{data}}`
	artifact := ast.NewForm("coop:artifact", ast.Sym("a")).With("mime", ast.Str("text/html")).With("content", ast.Str(markup+"\u2028")).
		With("uri", ast.Str("javascript:window.ran = 1")).With("size", ast.Int(1<<53+1))
	m := ast.NewMessage(ast.Tell, "__proto__", "constructor", "__proto__", artifact).With(ast.KeyConv, ast.Str(markup)).Form()
	b := open(t, "</title>"+markup, codec.Sprint(m))
	b.click(".row")
	for title, want := range map[string]string{
		"Canonical text": must(codec.Text(m)), "Dense text": must(codec.Dense(m)), "SHA-256": must(codec.Hash(m)),
		"JSON": string(must(codec.JSON(m))), "CBOR": hex.EncodeToString(must(codec.CBOR(m))),
	} {
		b.await(texts(`pre[data-encoding="`+title+`"]`), want)
	}
	b.await(texts("h1"), "aicl </title>"+markup)
	b.await(texts("#conv option:last-child"), markup)
	b.await(`window.ran + " " + document.querySelectorAll("script, img, a:not(#home, [href^='data:application/octet-stream,']), iframe").length`, "undefined 2")
}

func TestTenThousandMessagesOnManyLanes(t *testing.T) {
	const agents = 300
	var log strings.Builder
	for n := range 5000 {
		from, to := n%agents, (n+1+n/agents%3)%agents
		fmt.Fprintf(&log, "(ask #q.%d @a%d>@a%d (x:rows t%d $r))\n", n, from, to, n)
		if n%4 == 0 {
			fmt.Fprintf(&log, "(tell #r.%d @a%d>@a%d (x:busy))\n", n, to, from)
		} else {
			fmt.Fprintf(&log, "(tell #r.%d @a%d>@a%d ^q.%d {$r []})\n", n, to, from, n)
		}
	}
	b := open(t, "big", log.String())
	const small = `document.querySelectorAll("#diagram *").length < 1500`
	b.await(texts("#counts"), "10,000 messages · 300 agents")
	b.await(small, "true")
	b.run(`document.getElementById("diagram").scrollTop = document.getElementById("canvas").offsetHeight / 2`)
	b.await(`document.querySelector("#row-5000 .id")?.textContent`, "#q.2500")
	b.press(kb.End)
	b.await(texts(selectedID), "#r.4999")
	b.await(texts(".row[aria-selected=true] .route"), "@a201 → @a199")
	b.await(small, "true")
	b.shoot("big")
	b.search("t4321")
	b.await(texts(rowIDs), "#q.4321")
}

// No text ends the page's data early or adds a statement to a Mermaid diagram.
func FuzzDrawing(f *testing.F) {
	f.Add(`(tell #a.1 @end>@style:x "</script><!-- \n a->>b: hi; %% #1;" :conv "\r") (ask #a.1 @1>* ^z)`)
	f.Fuzz(func(t *testing.T, text string) {
		var page strings.Builder
		err := draw(t, validate.Options{}, text).WriteHTML(&page, text, clock())
		if err != nil || strings.Count(page.String(), "</script") != 2 || strings.Contains(page.String(), "<!--") {
			t.Errorf("the page is broken (%v)", err)
		}
		entity := regexp.MustCompile(`#\d+;`)
		statement := regexp.MustCompile(`^    (participant \w+( as |$)|\w+--?>>\w+: |Note over \w+: )[^#;<>%&"\x00-\x1f]*$`)
		for _, line := range strings.Split(strings.TrimSpace(draw(t, validate.Options{}, text).Mermaid(clock())), "\n")[1:] {
			if !statement.MatchString(entity.ReplaceAllString(line, "")) {
				t.Errorf("unsafe in Mermaid: %q", line)
			}
		}
	})
}
