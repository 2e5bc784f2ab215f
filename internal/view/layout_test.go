package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// cutOff lists what the selector matches that is not wholly in view from left to right.
func cutOff(selector string) string {
	return `[...document.querySelectorAll("` + selector + `")].filter((e) => {
		const box = e.getBoundingClientRect(), view = document.getElementById("diagram").getBoundingClientRect();
		return box.width === 0 || box.left < view.left || box.right > view.right || e.scrollWidth > e.clientWidth + 1 && !e.matches(".arrow");
	}).map((e) => e.textContent || e.className).join()`
}

func distinct(selector string) string {
	return `new Set([...document.querySelectorAll("` + selector + `")].map((e) => e.textContent)).size`
}

const layout = `document.getElementById("diagram").classList[0]`

// ring has each agent ask another, and all but the last be answered.
func ring(agents ...string) string {
	var log strings.Builder
	for i, from := range agents {
		to := agents[(i*7+1)%len(agents)]
		if to == from {
			to = agents[(i+1)%len(agents)]
		}
		fmt.Fprintf(&log, "(ask #%s.1 @%[1]s>@%s (shop:order-state A-10%d $state) :at 2026-03-09T09:%02[3]dZ)\n", from, to, i)
		if i < len(agents)-1 {
			fmt.Fprintf(&log, "(tell #%s.1%d @%[1]s>@%[3]s ^%[3]s.1 {$state shipped} :at 2026-03-09T09:%02[2]d:30Z)\n", to, i, from)
		}
	}
	return log.String()
}

func TestLongNamesCanBeToldApart(t *testing.T) {
	long := strings.Repeat("regional-", 6)
	for name, agents := range map[string][]string{
		"end":    {"customer-support-tier-1", "customer-support-tier-2"},
		"middle": {long + "north-" + long + "desk", long + "south-" + long + "desk"},
	} {
		b := open(t, "log", ring(agents...))
		b.await(distinct(".lane .name")+" + ' ' + "+distinct(rowIDs), "2 3")
		b.await(cutOff(".lane, .gutter .id, .body"), "")
		b.shoot("names-" + name)
		b.do(chromedp.EmulateViewport(420, 800))
		b.await(layout, "list")
		b.await(distinct(".route")+" + ' ' + "+distinct(rowIDs), "2 3")
		b.await(cutOff(".route, .gutter .id, .body"), "")
		b.await(texts(rowIDs)+`.replace(/#\S+\./g, "")`, "1 10 1")
		b.shoot("names-narrow-" + name)
	}
}

func TestEveryArrowOfTwentyAgentsIsInView(t *testing.T) {
	var agents []string
	for i := range 20 {
		agents = append(agents, fmt.Sprint([]string{"customer-support-tier-", "billing-", "qa"}[i%3], i))
	}
	b := open(t, "log", ring(agents...))
	b.await(layout+" + ' ' + "+distinct(".lane .name"), "graph 20")
	b.await(cutOff(".arrow, .lane, .route, .body"), "")
	b.await(`[...document.querySelectorAll(".label")].every((label) => label.offsetLeft > [...document.querySelectorAll(".lifeline")].at(-1).offsetLeft)`, "true")
	b.shoot("twenty")
	b.prefer("dark")
	b.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowDown + kb.Enter)
	b.await(texts(".lane.related .name"), "@billing-1 @qa8")
	b.shoot("twenty-dark")
	b.do(chromedp.EmulateViewport(420, 800))
	b.await(layout, "list")
	b.await(cutOff(".route"), "")
	b.shoot("twenty-narrow")
}

func TestTimesSayTheirDayAndOffsetWhereTheseDiffer(t *testing.T) {
	const first = "(tell #a.1 @a>@b 1 :at 2026-03-08T23:59Z) "
	for second, want := range map[string]string{
		"2026-03-08T23:59:30.5Z": "2 messages · 2 agents · 2026-03-08 23:59 23:59:30",
		"2026-03-09T00:01Z":      "2 messages · 2 agents · 2026-03-08 to 2026-03-09 2026-03-08 23:59 2026-03-09 00:01",
		"2026-03-08T19:00-05:00": "2 messages · 2 agents · 2026-03-08 23:59Z 19:00-05:00",
	} {
		open(t, "log", first+"(tell #a.2 @a>@b 2 :at "+second+")").await(texts("#counts, .gutter .dim"), want)
	}
}
