package inspect

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
)

func load(t *testing.T, text string) *Log {
	t.Helper()
	terms, err := codec.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	log := NewLog(validate.Options{})
	for _, term := range terms {
		m, _ := ast.AsMessage(term)
		log.Replay(m)
	}
	return log
}

// asking returns a log with an open ask for each pair of agents.
func asking(pairs [][2]int) *Log {
	log := NewLog(validate.Options{})
	for i, pair := range pairs {
		log.Replay(ast.NewMessage(ast.Ask, ast.ID(fmt.Sprint("m.", i)), agentNumbered(pair[0]), agentNumbered(pair[1]), ast.NewForm("x:up")))
	}
	return log
}

func agentNumbered(n int) ast.Name { return ast.Name(fmt.Sprint("a", n)) }

func TestCyclesAreRealAndCoverEveryDeadlockedWait(t *testing.T) {
	const agents = 7
	pair := rapid.Custom(func(t *rapid.T) [2]int {
		return [2]int{rapid.IntRange(0, agents-1).Draw(t, "from"), rapid.IntRange(0, agents-1).Draw(t, "to")}
	})
	for seed := range 500 {
		pairs := rapid.SliceOfN(pair, 0, 16).Example(seed)
		var reaches [agents][agents]bool
		for _, p := range pairs {
			reaches[p[0]][p[1]] = true
		}
		for i := range agents * agents * agents {
			via, from, to := i/agents/agents, i/agents%agents, i%agents
			reaches[from][to] = reaches[from][to] || (reaches[from][via] && reaches[via][to])
		}
		covered := map[[2]ast.Name]bool{}
		for _, cycle := range asking(pairs).Waiting(time.Time{}, "").Cycles {
			for i, link := range cycle {
				if link.To != cycle[(i+1)%len(cycle)].From || link.N < cycle[0].N {
					t.Fatalf("%v: %v is no cycle that starts at its oldest link", pairs, cycle)
				}
				covered[[2]ast.Name{link.From, link.To}] = true
			}
		}
		for _, p := range pairs {
			if got, want := covered[[2]ast.Name{agentNumbered(p[0]), agentNumbered(p[1])}], reaches[p[1]][p[0]]; got != want {
				t.Fatalf("%v: %v in a cycle: %v, want %v", pairs, p, got, want)
			}
		}
	}
}

func TestCyclesAreBoundedButNoDeadlockIsHidden(t *testing.T) {
	const crowd = 150
	var pairs [][2]int
	for i := range crowd * crowd {
		if i/crowd != i%crowd {
			pairs = append(pairs, [2]int{i / crowd, i % crowd})
		}
	}
	log := asking(append(pairs, [2]int{900, 901}, [2]int{901, 900}))
	report := log.Waiting(time.Time{}, "")
	if len(report.Cycles) != MaxCycles+1 || !report.MoreCycles || report.Cycles[MaxCycles][0].From != "a900" {
		t.Errorf("%d cycles, more: %v", len(report.Cycles), report.MoreCycles)
	}
	for _, cycle := range log.Waiting(time.Time{}, "a149").Cycles {
		if !slices.ContainsFunc(cycle, func(l Link) bool { return l.From == "a149" }) {
			t.Fatalf("%v does not pass through the agent", cycle)
		}
	}
}

func TestOneVeryLongCycle(t *testing.T) {
	const agents = 50_000
	pairs := make([][2]int, agents)
	for i := range pairs {
		pairs[i] = [2]int{i, (i + 1) % agents}
	}
	if cycles := asking(pairs).Waiting(time.Time{}, "").Cycles; len(cycles) != 1 || len(cycles[0]) != agents {
		t.Errorf("%d cycles", len(cycles))
	}
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

func TestVeryLongChainsPrintInLinearSpace(t *testing.T) {
	const length = 50_000
	id := func(n int) ast.ID { return ast.ID(fmt.Sprint("m.", n)) }
	for name, link := range map[string]func(m *ast.Message, earlier ast.ID){
		"replies": func(m *ast.Message, earlier ast.ID) { m.ReplyTo = earlier },
		"refs":    func(m *ast.Message, earlier ast.ID) { m.Keys = m.Keys.With(ast.KeyWhy, ast.RefTo(earlier)) },
	} {
		log := NewLog(validate.Options{})
		for n := range length {
			m := ast.NewMessage(ast.Fail, id(n), agentNumbered(n%2), agentNumbered(1-n%2))
			link(m, id(n-1))
			log.Replay(m)
		}
		threads := log.Threads([]int{length / 2})
		var size byteCounter
		if err := log.WriteThreads(&size, threads); err != nil || len(threads) != 1 || len(threads[0].Nodes) != length || size > 200*length {
			t.Errorf("%s: %d threads in %d bytes (%v)", name, len(threads), size, err)
		}
	}
}

func TestThreadIsTheSameForEachMember(t *testing.T) {
	log := load(t, `(do #a.1 @a>@b (x:p)) (do #b.1 @b>@c (x:q)) (tell #c.9 @c>@a (x:unrelated))
		(fail #c.1 @c>@b ^b.1 :code limit :why (ref #a.1)) (fail #b.2 @b>@a ^a.1 :code limit :why (ref #c.1))`)
	for _, member := range []int{1, 2, 4, 5} {
		var order []int
		for _, node := range log.Threads([]int{member})[0].Nodes {
			order = append(order, node.N)
		}
		if !slices.Equal(order, []int{1, 5, 2, 4}) {
			t.Errorf("from %d: %v", member, order)
		}
	}
}

func TestFindingsAtTheEndLeadToTheirMessage(t *testing.T) {
	log := load(t, `(do #a.1 @a>@b (x:p) :conv one) (do #a.1 @a>@b (x:p) :conv two) (no #b.1 @b>@a ^a.1 :conv two :why busy)
		(ask #a.2 @a>@b (status (ref #a.1) $s) :conv one) (tell #b.2 @b>@a ^a.2 {$s done})`)
	var got []string
	for n, finding := range log.Unfinished(time.Time{}) {
		got = append(got, fmt.Sprint(n, " ", finding.Code))
	}
	if want := []string{"1 open-do", "5 status-unclosed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextListGivesBackWhatItGot(t *testing.T) {
	var list textList
	text := func(i int) string { return strings.Repeat(fmt.Sprint("é\n", i), i%50) }
	for i := range 3 * cachedBlocks * textsPerBlock {
		list.add(text(i))
		if earlier := i * 7919 % 1009 * i / 1009; list.at(earlier) != text(earlier) || list.at(i) != text(i) {
			t.Fatalf("with %d strings, %d is %q", i+1, earlier, list.at(earlier))
		}
	}
}

func TestReplyQuotesTheStartOfItsRequestAtEveryLength(t *testing.T) {
	for length := aboutWidth - 3; length < aboutWidth+5; length++ {
		words := `x:p "` + strings.Repeat("é", length-6) + `"`
		reply, _ := codec.ParseMessage("(ok #b.1 @b>@a ^a.1)")
		log := load(t, "(do #a.1 @a>@b ("+words+")) "+reply.String())
		if got, want := log.Explain(2, reply), "“"+Clip(words, aboutWidth)+"”"; !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

// Whatever a log holds, each message is in exactly one thread and every report can be written.
func FuzzLog(f *testing.F) {
	f.Add(`(do #a @a>* x :by 2027-01-01T00:00Z) (ok #a @b>@a ^a) (ask #a @b>@b (ref #a) :conv "é") (fail #b @a>@b ^a :why (ref #b))`)
	for _, e := range validate.Explanations() {
		f.Add(e.Wrong)
	}
	f.Fuzz(func(t *testing.T, text string) {
		terms, _ := codec.Parse(text)
		log, replayed := NewLog(validate.Options{}), NewLog(validate.Options{})
		var all []int
		for _, term := range terms {
			if m, ok := ast.AsMessage(term); ok {
				_ = log.Add(m)
				replayed.Replay(m)
				all = append(all, log.Len())
			}
		}
		if a, b := log.state.Open(), replayed.state.Open(); !reflect.DeepEqual(a, b) {
			t.Errorf("Add leaves open %v, and Replay %v", a, b)
		}
		var placed []int
		threads := log.Threads(all)
		for _, thread := range threads {
			for _, node := range thread.Nodes {
				placed = append(placed, node.N)
			}
		}
		if slices.Sort(placed); !slices.Equal(placed, all) {
			t.Errorf("the threads hold %v of %v", placed, all)
		}
		var out strings.Builder
		report := log.Waiting(time.Unix(2e9, 0), "")
		fmt.Fprint(&out, slices.Collect(report.Table()), report.Summary())
		for _, err := range []error{log.WriteThreads(&out, threads), report.WriteJSON(io.Discard)} {
			if err != nil || strings.ContainsAny(out.String(), "\x1b\u009b\u202e") {
				t.Errorf("%v in %q", err, &out)
			}
		}
	})
}
