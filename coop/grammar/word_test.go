package grammar

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/vocab"
)

// shopTurn is that of a model that works on a task for a, and may use orders and billing.
func shopTurn(t *testing.T, more ...string) Turn {
	t.Helper()
	words, err := vocab.Load("testdata/shop.aicl")
	if err != nil {
		t.Fatal(err)
	}
	turn := turnAfter(t, "(D a.1>b (coop:task t1 help)) (K b.1>a ^a.1)")
	turn.Vocabulary, turn.Participants, turn.Task = words, []ast.Name{"a", "orders", "billing"}, "t1"
	turn.Acts = []ast.Act{ast.Ask, ast.Do, ast.Done, ast.Fail, ast.Clar}
	turn.Serves = map[ast.Name][]string{
		"billing": {"shop:paid", "shop:refund"},
		"orders":  append(strings.Fields("shop:open shop:stock shop:ship shop:order shop:tag shop:scale shop:measure shop:close"), more...),
	}
	return turn
}

func wellTyped() []string {
	return []string{
		`(A >billing (shop:paid "A-1" $v))`, `(A >billing (shop:paid $order 9.5EUR) :b 20270301T0900Z)`, `(A >orders (shop:open north))`,
		`(A >orders (shop:stock 7 $s :branch north))`, `(D >billing (shop:refund A-1 :amount 500EUR))`,
		`(do >billing (shop:refund A-1 :reason "not (yet) as said" :amount 0.01EUR) :if (> (shop:paid A-1) 5EUR))`,
		`(D >billing (shop:refund A-1 :amount 40.50EUR :reason other))`, `(D >orders (shop:close))`, `(D >orders (shop:scale :y 2 :x -1.5))`,
		`(D >orders (shop:ship :within PT2H :weight 900g :to {"post code" "0150" floor -1 street "Kai 1"}))`,
		`(D >orders (shop:order [{count 2 item bolt}] :by @a :note "x" :share 5% :wait P1D))`, `(D >orders (shop:tag {z 1 a [x]} :zed 1 :colour red))`,
		`(D >orders (shop:count {nut 2 bolt 1}))`, `(A >a (nl en "Which branch?"))`, `(Z (coop:artifact x :type text :task t1 :content "ok"))`,
	}
}

func illTyped() []string {
	return []string{
		`(A >orders (shop:paid A-1 $v))`, `(D >billing (shop:paid A-1))`, `(A >billing (shop:refund A-1 :amount 5EUR))`, `(D >billing (up))`, `(D >* (shop:close))`,
		`(D >billing (shop:refund A-1))`, `(D >billing (shop:refund :amount 5EUR))`, `(D >billing (shop:refund A-1 :amount 5))`, `(D >billing (shop:refund A-1 :amount $x))`,
		`(D >billing (shop:refund A-1 :amount 500.01EUR))`, `(D >billing (shop:refund A-1 :amount 0EUR))`, `(D >billing (shop:refund A-1 :amont 5EUR))`,
		`(D >billing (shop:refund A-1 :amount 5EUR :amount 6EUR))`, `(D >billing (shop:refund A-1 :amount 5EUR :reason bored))`,
		`(D >orders (shop:ship :weight 2km :to {"post code" x street "y"}))`, `(D >orders (shop:ship :weight 2kg :to {street "y"}))`,
		`(D >orders (shop:count {nut 2.5}))`, `(A >a (not (shop:paid 7)))`,
	}
}

// checkTyped holds a reply to the validator and to the vocabulary, and returns its message.
func checkTyped(t *testing.T, turn Turn, reply string) *ast.Message {
	t.Helper()
	drafts, err := draft.Read(reply)
	if err != nil {
		t.Fatalf("%s\n%v", reply, err)
	}
	m, err := turn.Expand(drafts[0])
	if err != nil {
		t.Fatalf("%s\n%v", reply, err)
	}
	if findings := slices.Concat(turn.Log.Try(m).Findings, turn.Vocabulary.Check(m.Form())); findings.HasErrors() {
		t.Errorf("%s\n%v", reply, findings)
	}
	return m
}

func TestRequestsAreHeldToTheirWords(t *testing.T) {
	turn := shopTurn(t, "shop:count")
	g := narrowed(t, turn)
	for _, text := range wellTyped() {
		if checkTyped(t, turn, text); !g.accepts(text) {
			t.Errorf("not accepted: %s", text)
		}
	}
	for _, text := range illTyped() {
		if g.accepts(text) {
			t.Errorf("accepted: %s", text)
		}
	}
	requested := map[string]bool{}
	for _, text := range g.samples(4, 3000) {
		if m := checkTyped(t, turn, text); m.To != "a" {
			requested[m.Body[0].(*ast.Form).Head] = true
		}
	}
	if len(requested) != len(turn.Vocabulary.Words()) {
		t.Errorf("only these words came up: %v", requested)
	}
	checkSize(t, narrowed(t, shopTurn(t)))
}

func TestRangesOfNumbersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	number := func() string {
		text := []string{"", "-"}[random.IntN(2)] + fmt.Sprint([]int{0, 1, 9, 10, 19, 100, 105, 999, random.IntN(20_000)}[random.IntN(9)])
		return text + []string{"", "", ".0", ".5", ".05", ".50", ".95", ".051"}[random.IntN(8)]
	}
	end := func() (*decimal, *big.Rat) {
		if random.IntN(6) == 0 {
			return nil, nil
		}
		term, _ := codec.ParseTerm(number())
		d, _, _ := decimalOf(term)
		exact, _ := new(big.Rat).SetString(term.String())
		return d, exact
	}
	for range 1000 {
		low, exactLow := end()
		high, exactHigh := end()
		numbers := decimals(low, high)
		for range 40 {
			text := number()
			value, _ := new(big.Rat).SetString(text)
			inside := (low == nil || exactLow.Cmp(value) <= 0) && (high == nil || value.Cmp(exactHigh) <= 0)
			if got := matches(numbers, text); got != inside && (got || value.Sign() != 0 || text[0] != '-') {
				t.Fatalf("%s from %v to %v: accepted %v", text, exactLow, exactHigh, got)
			}
		}
	}
}

// stepTurn is that of a model whose requester, a, can only be asked in words, with some drafts that it allows and some that it does not.
func stepTurn(t *testing.T) (turn Turn, good, bad []string) {
	turn = shopTurn(t)
	turn.Serves["a"], turn.InWords, turn.Recall = nil, []ast.Name{"a"}, []ast.ID{"a.1", "a.12"}
	return turn, []string{`(A >a (nl en "Which?"))`, `(A (ref #a.1))`, `(A (ref #a.12))`}, []string{`(D >a (nl en "Do it."))`, `(A (ref #a.2))`, `(D (ref #a.1))`}
}

func TestAnAgentThatServesNothingCanBeAskedInWords(t *testing.T) {
	turn, good, bad := stepTurn(t)
	g := narrowed(t, turn)
	for i, text := range slices.Concat(good, bad) {
		if accepted := g.accepts(text); accepted != (i < len(good)) {
			t.Errorf("%s: accepted %v", text, accepted)
		}
	}
}
