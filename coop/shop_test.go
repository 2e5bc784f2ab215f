package coop_test

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/vocab"
)

var shopWords = must(vocab.New(must(vocab.Open("coop")), must(vocab.Read("shop.aicl", strings.NewReader(`
(fact paid :args [(order text)] :ret (qty EUR) :source @orders)
(fact is-open :args [(shop text)])
(fact error-rate :args [(build text)] :keys {window (opt duration)} :ret (qty "%"))
(fact stock :args [(item text)] :ret integer :source @billing)
(action refund :args [(order text)] :keys {amount (qty EUR)} :ret {txn text})
(action ship :args [(item text)])
(action greet :args [(name text)])
(action rollout :args [(build text)])
(rule within-payment :on (refund $order :amount $amount)
  :given {$before (calc:sum (calc:earlier (refund $order :amount $a) $a))}
  :must (<= (calc:add $before $amount) (paid $order)))
(rule large :on (refund :amount $amount) :when (> $amount 20EUR) :approval @manager)
(rule in-stock :on (ship $item) :must (> (stock $item) 0))
(rule greet-once :on (greet $name) :once [$name])
(rule publishing :on (coop:task $id publish) :approval @manager)`)))))

// A shop is a rig with a vocabulary, in which @orders tells facts and @billing acts.
type shop struct {
	*rig
	orders, billing *coop.Specialist

	books sync.Mutex
	paid  int
	acts  map[ast.ID]int // how often each do was performed
}

func inShop(t *testing.T, test func(*shop)) {
	inRig(t, func(r *rig) {
		r.bus, r.words = coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{Vocabulary: shopWords}), shopWords
		test(newShop(r))
	})
}

func newShop(r *rig) *shop {
	s := &shop{rig: r, paid: 100, acts: map[ast.ID]int{}}
	opts := coop.AgentOptions{Vocabulary: shopWords}
	s.orders = &coop.Specialist{Name: "orders", Options: opts, Serves: []coop.Service{
		coop.Serve("paid", func(context.Context, struct{ Order string }) (int, error) {
			s.books.Lock()
			defer s.books.Unlock()
			return s.paid, nil
		}),
		gives("error-rate", "0.3"), gives("is-open", "true"),
	}}
	s.billing = &coop.Specialist{Name: "billing", Options: opts, Serves: []coop.Service{
		s.performs("refund", `{txn "t1"}`), s.performs("ship", "null"), s.performs("greet", "null"), s.performs("rollout", "null"), gives("stock", "3"),
	}}
	return s
}

func gives(word, value string) coop.Service {
	return coop.Service{Word: word, Handle: func(context.Context, *coop.Call) (coop.Result, error) {
		return coop.Result{Value: must(codec.ParseTerm(value))}, nil
	}}
}

// performs counts each run, and fails the test if the do's ok is not stored by then.
func (s *shop) performs(word, value string) coop.Service {
	return coop.Service{Word: word, Handle: func(ctx context.Context, call *coop.Call) (coop.Result, error) {
		if !regexp.MustCompile(`\(ok \S+ \S+ \^` + regexp.QuoteMeta(string(call.Message.ID)) + " ").MatchString(s.transcript()) {
			s.Errorf("#%s runs without its ok:\n%s", call.Message.ID, s.transcript())
		}
		s.books.Lock()
		defer s.books.Unlock()
		s.acts[call.Message.ID]++
		return gives(word, value).Handle(ctx, call)
	}}
}

// handles replaces the handler of one of an agent's words.
func handles(agent *coop.Specialist, word string, handle coop.Handler) {
	for i := range agent.Serves {
		if agent.Serves[i].Word == word {
			agent.Serves[i].Handle = handle
		}
	}
}

func (s *shop) open() { s.start(s.orders); s.start(s.billing) }

func (s *shop) performed() (times int) {
	s.books.Lock()
	defer s.books.Unlock()
	for id, n := range s.acts {
		if times += n; n > 1 {
			s.Errorf("#%s ran %d times:\n%s", id, n, s.transcript())
		}
	}
	return times
}

func (s *shop) hasPerformed(times int) {
	s.Helper()
	if got := s.performed(); got != times {
		s.Errorf("%d actions ran, want %d:\n%s", got, times, s.transcript())
	}
}

// manager accepts each proposal.
func manager() *coop.Agent {
	return &coop.Agent{Name: "manager", Options: coop.AgentOptions{Vocabulary: shopWords}, Rule: func(_ context.Context, c *coop.Conversation) (accs []*ast.Message) {
		for _, prop := range c.Awaiting() {
			accs = append(accs, prop.Reply(ast.Acc, ""))
		}
		return accs
	}}
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}
