package overview

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
)

func newIndex() *Index { return New(bus.New(bus.NewMemoryStore(), bus.Options{})) }

func send(t testing.TB, x *Index, conv bus.Conv, lines ...string) {
	t.Helper()
	for _, line := range lines {
		m, err := codec.ParseMessage(line)
		if err == nil {
			_, err = x.bus.Send(t.Context(), conv, m)
		}
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
	}
}

func synced(t testing.TB, x *Index) *Index {
	t.Helper()
	if err := x.Sync(t.Context()); err != nil {
		t.Fatal(err)
	}
	return x
}

func finish(t testing.TB, x *Index, prefix string, count int) {
	for i := range count {
		send(t, x, bus.Conv(fmt.Sprint(prefix, i)), `(ask #u.1 @u>@w (x:temp $t))`, `(tell #w.1 @w>@u ^u.1 {$t 4})`)
	}
}

func ids(requests []Request) (text string) {
	for _, r := range requests {
		if text += " " + string(r.ID); r.Taken {
			text += "!"
		}
	}
	return strings.TrimSpace(text)
}

func TestStateFollowsTheLog(t *testing.T) {
	steps := []struct{ line, state, owedByW string }{
		{`(do #u.1 @u>@h (x:goal))`, "waiting [h]", ""},
		{`(ok #h.1 @h>@u ^u.1)`, "running [h]", ""},
		{`(do #h.2 @h>@w (x:task))`, "waiting [w]", "h.2"},
		{`(ok #w.1 @w>@h ^h.2)`, "running [w]", "h.2!"},
		{`(ask #w.2 @w>@h (x:which $b))`, "waiting [h w]", "h.2!"},
		{`(tell #h.3 @h>@w ^w.2 {$b 1})`, "running [w]", "h.2!"},
		{`(done #h.4 @h>@u ^u.1)`, "running [w]", "h.2!"},
		{`(fail #w.3 @w>@h ^h.2 :code internal :why "x")`, "done []", ""},
		{`(ask #u.2 @u>@w (x:temp $t))`, "waiting [w]", "u.2"},
		{`(no #w.4 @w>@u ^u.2 :why "busy")`, "failed []", ""},
		{`(retract #w.5 @w>@u ^w.4 :why "x")`, "waiting [w]", "u.2"},
		{`(tell #w.6 @w>@u ^u.2 {$t 4})`, "done []", ""},
		{`(sub #u.3 @u>@w (x:temp $t))`, "waiting [w]", "u.3"},
		{`(ok #w.7 @w>@u ^u.3)`, "running [w]", "u.3!"},
		{`(unsub #u.4 @u>@w ^u.3)`, "waiting [w]", "u.4"},
		{`(ok #w.8 @w>@u ^u.4)`, "done []", ""},
		{`(ask #u.5 @u>* (x:wind $t))`, "waiting [*]", "u.5"},
	}
	for _, crowd := range []int{0, mostShortLogs + 1} { // which pushes the log out
		x := newIndex()
		for i, step := range steps {
			send(t, x, "c", step.line)
			for _, index := range []*Index{synced(t, x), synced(t, New(x.bus))} {
				c, _ := index.Get("c")
				if got, owed := fmt.Sprint(c.State, " ", c.WaitsFor), ids(index.Owed("w", "")); got != step.state || owed != step.owedByW {
					t.Fatalf("after %s: %s and @w owes %q, want %s and %q", step.line, got, owed, step.state, step.owedByW)
				}
			}
			for _, r := range x.Owed("", "") {
				if entry, err := x.Entry(t.Context(), r); err != nil || entry.Message.ID != r.ID {
					t.Fatalf("the entry of #%s is %q, %v", r.ID, entry.Text, err)
				}
			}
			if step.state == "failed []" {
				finish(t, x, fmt.Sprint(i, "-"), crowd)
				if dropped := synced(t, x).folds["c"].log == nil; dropped != (crowd > 0) {
					t.Fatalf("beside %d others, the log is dropped: %v", crowd, dropped)
				}
			}
		}
	}
}

func TestMembersUsageAndBlobsGoWithTheirConversation(t *testing.T) {
	x, hash := newIndex(), bus.BlobHash("sha256:"+strings.Repeat("a", 64))
	send(t, x, "c",
		`(ask #a.1 @a>* (x:temp $t) :usage {in 10 out 2} :at 2026-01-02T00:00:00Z)`,
		`(tell #a.2 @a>@b (x:file (blob `+string(hash)+` :type "text/plain" :bytes 1)) :usage {in 5 out -1} :at 2026-01-01T00:00:00Z)`,
		`(tell #e.1 @e>@a (x:hello) :usage {in 1 out 1})`)
	c, _ := synced(t, x).Get("c")
	if got, want := fmt.Sprintln(c.Members, c.Usage, c.ByAgent, c.First.Day(), c.Last.Day(), c.Subject), "[a b] {16 3} [{a {15 2}} {e {1 1}}] 1 2 (x:temp $t)\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	for viewer, shown := range map[ast.Name]bool{"": true, "b": true, "e": false} {
		if x.ShowsBlob(viewer, hash) != shown || (len(x.Owed("z", viewer)) == 1) != shown || (len(x.List(Query{Viewer: viewer}).Conversations) == 1) != shown {
			t.Errorf("shown to %q is not %v", viewer, shown)
		}
	}
	seq := x.Seq()
	if err := x.bus.Delete(t.Context(), "c"); err != nil {
		t.Fatal(err)
	}
	if err := x.Wait(t.Context(), "b", seq); err != nil {
		t.Fatal(err)
	}
	empty := newSnapshot()
	if empty.seq = x.Seq(); !reflect.DeepEqual(x.shown, empty) || len(x.folds) > 0 {
		t.Errorf("after the deletion the index holds %+v", x.shown)
	}
}

func TestListPagesByRecency(t *testing.T) {
	x := newIndex()
	finish(t, x, "c", 4)
	send(t, synced(t, x), "c1", `(do #u.2 @u>@Zed (x:go))`)
	send(t, x, agentsConv, `(tell #u.1 @u>* (x:here))`)
	synced(t, x)
	for q, want := range map[Query]string{
		{Limit: 3}: "c1 c3 c2 | c0 |", {State: Done, Limit: 3}: "c3 c2 c0 |", {Search: "TEMP @zed"}: "c1 |", {Viewer: "Zed"}: "c1 |", {Viewer: "nobody"}: "|",
	} {
		var got []string
		for more := true; more; more = q.Before != 0 {
			page := x.List(q)
			for _, c := range page.Conversations {
				got = append(got, string(c.Conv))
			}
			got, q.Before = append(got, "|"), page.Next
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v gives %v, want %s", q, got, want)
		}
	}
	if got := x.List(Query{}).Counts; got != (Counts{Waiting: 1, Done: 3}) {
		t.Errorf("counts: %+v", got)
	}
}

// BenchmarkFirstReading gives the time and the memory that a finished conversation costs.
func BenchmarkFirstReading(b *testing.B) {
	const count = 10_000
	stored := newIndex()
	finish(b, stored, "c", count)
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before, x := heap(), stored
	for b.Loop() {
		x = synced(b, New(stored.bus))
	}
	b.ReportMetric((heap()-before)/count, "B/conversation")
	runtime.KeepAlive(x)
}
