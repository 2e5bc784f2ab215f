package take_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const conv bus.Conv = "shop"

var shop = must(vocab.Parse(`
(fact paid :args [(order text)] :ret (qty EUR) :source @orders)
(fact open :args [(shop text)])
(fact stock :args [(item text)] :ret integer :source @billing)
(fact seen :args [(path text)] :ret any :source @billing :from [(read $path)])
(action refund :args [(order text)] :keys {amount (qty EUR)})
(action ship :args [(item text)])
(action greet :args [(name text)])
(action read :args [(path text)])
(action write :args [(path text)])
(action close :args [(shop text)])
(rule within-payment :gloss "No more than was paid." :on (refund $order :amount $amount)
  :given {$before (calc:sum (calc:earlier (refund $order :amount $a) $a))}
  :must (<= (calc:add $before $amount) (paid $order)))
(rule large :on (refund :amount $amount) :when (> $amount 20EUR) :approval @manager)
(rule in-stock :on (ship $item) :must (> (stock $item) 0))
(rule greet-once :on (greet $name) :once [$name])
(rule read-first :on (write $path) :must (!= (seen $path) null))
(rule closing :on (close) :approval [@manager @owner])`))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A directory lists who serves each word. Everybody answers within an hour.
type directory map[string][]ast.Name

func (d directory) Servers(word string, _ []ast.Name) ([]ast.Name, error) { return d[word], nil }
func (directory) Timeout(ast.Name) time.Duration                          { return time.Hour }

// A rig is a conversation in which the test speaks for all but @billing.
type rig struct {
	testing.TB
	bus       bus.Bus
	performer take.Performer
	servers   directory
}

func newRig(t testing.TB, b bus.Bus) *rig {
	servers := directory{"paid": {"orders"}, "open": {"doors"}}
	return &rig{TB: t, bus: b, servers: servers, performer: take.Performer{
		Client: client.Client{Bus: b, Name: "billing", Vocabulary: shop}, Directory: servers,
	}}
}

func inRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) { test(newRig(t, bus.New(bus.NewMemoryStore(), bus.Options{Vocabulary: shop}))) })
}

func (r *rig) taker() *take.Taker { return take.Open(r.performer, conv, nil) }

func (r *rig) save(taker *take.Taker) []byte {
	var data bytes.Buffer
	if err := taker.Save(r.Context(), &data); err != nil {
		r.Fatal(err)
	}
	return data.Bytes()
}

// resumed returns a taker from the snapshot of one that has read all so far, which it must equal.
func (r *rig) resumed() *take.Taker {
	reader := r.taker()
	must(reader.Pending(r.Context()))
	taker := must(take.Resume(r.Context(), r.performer, conv, nil, bytes.NewReader(r.save(reader))))
	if got, want := take.Dump(taker), take.Dump(reader); got != want {
		r.Fatalf("resumed %s\nsaved   %s", got, want)
	}
	return taker
}

// say stores a message, and returns its position.
func (r *rig) say(text string) int {
	r.Helper()
	m := must(codec.ParseMessage(text))
	sent, err := client.Client{Bus: r.bus}.Open(conv, nil).Send(r.Context(), m)
	if err != nil {
		r.Fatalf("%v\n%s", err, r.transcript())
	}
	return sent.N
}

// answer has the receiver of the earliest open request with that act reply by a draft such as (acc).
func (r *rig) answer(act ast.Act, text string) {
	r.Helper()
	view := client.Client{Bus: r.bus}.Open(conv, nil)
	if err := view.Read(r.Context()); err != nil {
		r.Fatal(err)
	}
	open := view.Log().Open()
	i := slices.IndexFunc(open, func(request validate.Request) bool { return request.Act == act })
	if i < 0 {
		r.Fatalf("no %s is open:\n%s", act, r.transcript())
	}
	request := open[i]
	head, rest, _ := strings.Cut(strings.Trim(text, "()")+" ", " ")
	if strings.HasSuffix(text, "))") {
		rest += ")"
	}
	r.say("(" + head + " #" + string(view.Log().NextID(request.To)) + " @" + string(request.To) + ">@" + string(request.From) +
		" ^" + string(request.ID) + " " + rest + " :at " + ast.Time(time.Now().UTC()).String() + ")")
}

// reaches has a new process take the do at position n as far as it can, which must be that state.
func (r *rig) reaches(n int, want take.State) take.Result {
	r.Helper()
	result, err := r.resumed().Take(r.Context(), n, 0)
	if err != nil || result.State != want {
		r.Fatalf("got %s (%s) and %v, want %s:\n%s", result.State, result.Reason, err, want, r.transcript())
	}
	return result
}

func (r *rig) isRefused(n int, reason string) {
	r.Helper()
	if got := r.reaches(n, take.Refused).Reason; !strings.Contains(got, reason) {
		r.Errorf("the reason is %q, want %q in it", got, reason)
	}
}

func (r *rig) finish(n int) {
	r.Helper()
	if _, err := r.taker().Finish(r.Context(), n, &ast.Message{Act: ast.Done}); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) transcript() string {
	var text strings.Builder
	for entry, err := range r.bus.Read(context.Background(), conv, 0) {
		text.WriteString(must(entry, err).Text + "\n")
	}
	return text.String()
}

func (r *rig) holds(times int, text string) {
	r.Helper()
	if got := strings.Count(r.transcript(), text); got != times {
		r.Errorf("%q stands %d times, want %d:\n%s", text, got, times, r.transcript())
	}
}

// isClean does what check --strict --vocab does, from the text alone.
func (r *rig) isClean() {
	r.Helper()
	if findings := validate.Check(must(codec.Parse(r.transcript())), validate.Options{Vocabulary: shop}); len(findings) > 0 {
		r.Fatalf("%v\nin:\n%s", findings, r.transcript())
	}
}
