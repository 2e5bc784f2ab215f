package people

import (
	"bufio"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

const shop = `
(fact x:paid :args [(order text)] :ret (dim EUR) :source @orders :gloss "What was paid")
(action x:refund :args [(order text)] :keys {amount (dim EUR)} :gloss "Pay money back")
(rule large :on (x:refund $o :amount $a) :when (> $a 100EUR) :approval @ann :gloss "Ann approves large refunds")
(rule covered :on (x:refund $o :amount $a) :must (<= $a (x:paid $o)))`

type rig struct {
	*testing.T
	bus   bus.Bus
	words *vocab.Vocabulary
}

func newRig(t *testing.T, words string, said ...string) rig {
	r := rig{T: t}
	if words != "" {
		r.words = must(vocab.Parse(words))
	}
	r.bus = bus.New(bus.NewMemoryStore(), bus.Options{Vocabulary: r.words})
	r.say(said...)
	return r
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (r rig) say(texts ...string) {
	for _, text := range texts {
		must(r.bus.Send(r.Context(), "c", must(codec.ParseMessage(text))))
	}
}

func (r rig) as(name ast.Name) take.Performer {
	return take.Performer{Client: client.Client{Bus: r.bus, Name: name, Vocabulary: r.words}, Directory: sources{}}
}

type sources struct{}

func (sources) Servers(_ string, sources []ast.Name) ([]ast.Name, error) { return sources, nil }
func (sources) Timeout(ast.Name) time.Duration                           { return 0 }

func (r rig) waiting(person take.Performer) []Request {
	requests, _, err := Open(person, "c").Waiting(r.Context())
	if err != nil {
		r.Fatal(err)
	}
	return requests
}

var envelope = regexp.MustCompile(` :(at|digest|nonce|vocab) [^ )]+| #ann\.\d+ @ann>@b \^b\.1`)

func TestAnAnswerBecomesTheRightActs(t *testing.T) {
	const (
		prop     = `(prop #b.1 @b>@ann (y:pay 5EUR))`
		question = `(ask #b.1 @b>@ann (coop:question (nl en "Which?") $answer))`
		task     = `(do #b.1 @b>@ann (coop:task t1 review))`
	)
	for _, c := range []struct{ request, text, why, want string }{
		{prop, "yes", "", `(acc)`},
		{prop, " No", "dear", `(rej :why (nl und "dear"))`},
		{prop, "no", "", `(rej :why (nl und "no reason was given"))`},
		{prop, "yes please", "", `#b.1 takes yes or no, not "yes please"`},
		{prop, " ", "", `the answer is empty`},
		{question, "240", "", `(tell {$answer "240"})`},
		{question, "no", "", `(tell {$answer "no"})`},
		{question, `") (acc`, "", `(tell {$answer "\") (acc"})`},
		{question, "no", "secret", `(no :why (nl und "secret"))`},
		{`(ask #b.1 @b>@ann (y:open shop))`, "no", "", `(tell false)`},
		{`(ask #b.1 @b>@ann (nl en "Where?"))`, "here", "", `(tell (nl und "here"))`},
		{`(ask #b.1 @b>@ann (y:price tea $p))`, "2.5EUR", "", `(tell {$p 2.5EUR})`},
		{`(ask #b.1 @b>@ann (y:owner tea $p))`, "Bo Li", "", `(tell {$p "Bo Li"})`},
		{`(ask #b.1 @b>@ann (x:paid A1 $p))`, "240", "", `(tell {$p 240EUR})`},
		{`(ask #b.1 @b>@ann (x:paid A1 $p))`, "much", "", `the answer must be of the type (dim EUR), and "much" is not`},
		{`(ask #b.1 @b>@ann (y:at $x $y))`, "{$x 1 $y 2}", "", `(tell {$x 1 $y 2})`},
		{`(ask #b.1 @b>@ann (y:at $x $y))`, "1", "", `#b.1 asks for several values; give them as {$x … $y …}`},
		{`(sub #b.1 @b>@ann (y:at $x))`, "yes", "", `(ok)`},
		{task, "yes", "", `(ok)(done true)`},
		{task, "Fine", "", `(ok)(done "Fine")`},
		{task, "no", "busy", `(no :why (nl en "busy"))`},
		{`(do #b.1 @b>@ann (y:go) :if (< 2 1))`, "yes", "", `#b.1 is refused: the condition does not hold`},
		{`(prop #b.1 @b>@bob (y:go))`, "yes", "", `#b.1 is from @b to @bob, and not for @ann to answer`},
		{`(prop #b.2 @b>@ann (y:go))`, "yes", "", `there is no message #b.1 in "c"`},
	} {
		r := newRig(t, shop, c.request)
		stored, err := Open(r.as("ann"), "c").Answer(t.Context(), "b.1", Answer{Text: c.text, Why: c.why})
		got := envelope.ReplaceAllString(strings.Join(stored, ""), "")
		if err != nil {
			got = err.Error()
		} else if left := r.waiting(r.as("ann")); len(left) > 0 {
			t.Errorf("%s still waits after %q", c.request, c.text)
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q to %s\n got %s\nwant %s", c.text, c.request, got, c.want)
		}
	}
}

func TestAProposalIsShownWithItsRuleAndItsEvidence(t *testing.T) {
	r := newRig(t, shop, `(do #u.1 @u>@billing (x:refund "A\u202e1" :amount 240EUR))`)
	billing := take.Open(r.as("billing"), "c", nil)
	must(billing.Take(t.Context(), 1, 0))
	must(Open(r.as("orders"), "c").Answer(t.Context(), "billing.1", Answer{Text: "300"}))
	must(billing.Take(t.Context(), 1, 0))

	ann := r.as("ann")
	for _, c := range [][2]string{
		{`“x:refund”|      order: "A\u202e1"|      amount: 240EUR|  meaning   Pay money back`, "large: Ann approves large refunds"},
		{`“x:refund "A\u202e1"”|      amount: 240EUR`, `large, says @billing: "Ann approves large refunds"`},
	} {
		head, rule := "#billing.2 in c: @billing asks for your approval of\n    "+strings.ReplaceAll(c[0], "|", "\n"), c[1]
		got := r.waiting(ann)[0].String()
		if !strings.HasPrefix(got, head) || strings.Contains(got, "\u202e") || !strings.Contains(got, "  rule      "+rule+"\n") ||
			!strings.Contains(got, "  evidence  #orders.1: @orders says that “x:paid \"A\\u202e1\"” is 300EUR.\n") {
			t.Errorf("with the rule %s, got:\n%s", rule, got)
		}
		ann.Client.Vocabulary = nil
	}
	if text := r.waiting(ann)[0].Text; !strings.Contains(text, `(x:refund "A\u202e1" :amount 240EUR)`) {
		t.Errorf("its text is %+q", text)
	}
	r.say(`(retract #orders.2 @orders>@billing ^orders.1 :why "wrong")`)
	if got := r.waiting(ann)[0].Warnings; len(got) != 1 || got[0] != "#orders.1 was withdrawn" {
		t.Errorf("warnings: %q", got)
	}
}

func TestNothingOfAProposalIsLeftOut(t *testing.T) {
	long := strings.Repeat("x", 50_000) + "END"
	r := newRig(t, "", `(prop #b.1 @b>@ann (y:mail :text "`+long+`" :to "\u05d0 1 2") :if (y:sunny) :src hearsay :cc eve :for nobody ~0.5)`)
	got := r.waiting(r.as("ann"))[0].String()
	for _, want := range []string{long, `to: "\u05d0 1 2"`, "order: \"\u05d0 1 2\"", "only if: “y:sunny”", ":src: hearsay", ":cc: eve", ":for: nobody", "confidence: 0.5"} {
		if !strings.Contains(got, want) {
			t.Errorf("%.40s is missing", want)
		}
	}
}

func TestOnlyWhatWasShownIsAnswered(t *testing.T) {
	r := newRig(t, "", `(prop #b.1 @b>@ann (y:pay 24EUR))`)
	shown := r.waiting(r.as("ann"))[0]
	must(0, r.bus.Delete(t.Context(), "c"))
	r.say(`(prop #b.1 @b>@ann (y:pay 240EUR))`)
	if _, err := Open(r.as("ann"), "c").Answer(t.Context(), "b.1", Answer{Text: "yes", Digest: shown.Digest}); !errors.Is(err, ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestOfAnswersThatRaceOneIsStored(t *testing.T) {
	for _, request := range []string{`(prop #b.1 @b>@ann (y:go))`, `(ask #b.1 @b>@ann (y:go))`} {
		r := newRig(t, "", request)
		var all sync.WaitGroup
		for i := range 20 {
			all.Go(func() {
				_, _ = Open(r.as("ann"), "c").Answer(t.Context(), "b.1", Answer{Text: []string{"yes", "no"}[i%2]})
			})
		}
		if all.Wait(); must(r.bus.Stat(t.Context(), "c")).Len != 2 {
			t.Errorf("%s has several answers", request)
		}
	}
}

func TestALineForAWithdrawnRequestDoesNotAnswerTheNext(t *testing.T) {
	r := newRig(t, "", `(prop #b.1 @b>@ann (y:pay 24EUR))`)
	in, keyboard := io.Pipe()
	screen, out := io.Pipe()
	console := Console{
		People: []take.Performer{r.as("ann")}, Conv: "c", In: in, Out: out,
		Hold: func() func() { return func() {} }, Command: func(r Request) string { return "answer " + string(r.ID) },
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go console.Run(ctx)
	shown := bufio.NewReader(screen)
	await := func(text string) {
		for seen := ""; !strings.HasSuffix(seen, text); {
			seen += string([]byte{must(shown.ReadByte())})
		}
	}
	await("[yes/no] ")
	r.say(`(retract #b.2 @b>@ann ^b.1 :why "late")`, `(prop #b.3 @b>@ann (y:pay 240EUR))`, `(prop #b.4 @b>@ann (y:pay 1EUR))`)
	for _, turn := range [][2]string{{"Press Enter to see it. ", "yes"}, {"[yes/no] ", "n"}, {"Why not? ", "too much"}} {
		await(turn[0])
		must(io.WriteString(keyboard, turn[1]+"\n"))
	}
	await("[yes/no] ")
	must(0, keyboard.Close())
	await("To answer: answer b.4\n")
	for entry, err := range r.bus.Read(t.Context(), "c", 4) {
		if err != nil || !strings.HasPrefix(entry.Text, "(rej #ann.1 @ann>@b ^b.3") || !strings.Contains(entry.Text, "too much") {
			t.Errorf("got %s", entry.Text)
		}
	}
	if left := r.waiting(r.as("ann")); len(left) != 1 {
		t.Errorf("%d requests wait", len(left))
	}
}
