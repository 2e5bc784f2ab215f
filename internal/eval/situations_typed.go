package eval

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/vocab"
)

//go:embed cases/warehouse.aicl
var warehouseWords string

// A team is the words that a situation declares, and who serves them. The zero team has none.
type team struct {
	words  *vocab.Vocabulary
	serves map[ast.Name][]string
}

func warehouse() (team, error) {
	words, err := vocab.Parse(warehouseWords)
	return team{words, map[ast.Name][]string{
		"store":   {"wh:stock", "wh:weight", "wh:move", "wh:pack", "wh:ship"},
		"plant":   {"wh:temp", "wh:locked", "wh:cool", "wh:dose"},
		"billing": {"wh:paid", "wh:refund"},
	}}, err
}

// lesson follows the system prompt. It is the same in every situation, so that a server can cache it.
func (t team) lesson() string {
	if t.words == nil {
		return ""
	}
	lines := []string{strings.TrimSuffix(prompt.Vocabulary(t.words), "\n")}
	for _, name := range slices.Sorted(maps.Keys(t.serves)) {
		lines = append(lines, fmt.Sprintf("%s serves %s.", name, strings.Join(t.serves[name], " ")))
	}
	return strings.Join(lines, "\n") + "\n"
}

// typedSituations are model-written, in the words of [warehouse].
func typedSituations() []situation {
	servers := []ast.Name{"billing", "plant", "store"}
	return []situation{
		{
			name: "exact-unit", others: servers,
			brief: "Have 2.5 g of salt put into tank-2.",
			want:  `(D ann.1>plant (wh:dose tank-2 :salt 2500mg))`,
		},
		{
			name: "condition", others: servers,
			brief: "Have the room cold-1 cooled to 4 C for an hour and a half, on the condition that it is warmer than 6 C there.",
			want:  `(D ann.1>plant (wh:cool cold-1 :target 4C :hold PT1H30M) :i (> (wh:temp cold-1) 6C))`,
		},
		{
			name: "cite", others: []ast.Name{"boss", "store"},
			log: `(T store.1>ann (wh:stock mug 42)) (T store.2>ann (wh:stock plate 30)) (T store.3>ann (wh:stock cup 4))
				(T store.4>ann (wh:stock mug 9)) (A boss.1>ann (< (wh:stock mug) (wh:stock plate)))`,
			brief: "Answer the question. As your source, cite just the messages that give the current figures for it.",
			want:  `(T ann.1>boss ^boss.1 true :s [(ref #store.2) (ref #store.4)])`,
			also:  []string{`(< (wh:stock mug) (wh:stock plate))`},
		},
		{
			name: "records", others: servers,
			brief: "Have the parcel p-7 packed with three of the item mug, and twice as many of the item plate.",
			want:  `(D ann.1>store (wh:pack p-7 :lines [{item mug count 3} {item plate count 6}]))`,
			also:  []string{`(wh:pack p-7 :lines [{item plate count 6} {item mug count 3}])`},
		},
		{
			name: "unless", others: servers,
			brief: "Have p-2 shipped by road to hub-1, on a condition: not if it weighs more than 30 kg, and not if the room dock-2 is locked.",
			want:  `(D ann.1>store (wh:ship p-2 :to hub-1 :via road) :i (and (<= (wh:weight p-2) 30kg) (not (wh:locked dock-2))))`,
		},
		{
			name: "claim", others: []ast.Name{"billing", "lee"},
			log: `(T lee.1>ann (nl en "Order o-6 never came.")) (T lee.2>ann (nl en "Order o-5 came a week after it was due."))
				(B lee.3>ann ^lee.1 :w wrong-number) (T lee.4>ann (nl en "It is order o-8 that never came."))`,
			brief: "Have 20 EUR refunded for the order that went missing. The claim is the message that reports it.",
			want:  `(D ann.1>billing (wh:refund o-8 :amount 20EUR :reason lost :claim #lee.4))`,
		},
		{
			name: "deadline", others: servers,
			brief: "Have p-7 flown to hub-3, insured for 1200 EUR. The deadline is tomorrow at half past five in the afternoon, in the zone UTC+2.",
			want:  `(D ann.1>store (wh:ship p-7 :to hub-3 :via air :insure 1200EUR) :b 2027-05-04T17:30+02:00)`,
		},
		{
			name: "rows", others: []ast.Name{"ann"},
			log:   `(A ann.1>store (and (wh:weight $p $w) (> $w 2kg)))`,
			brief: "You have four parcels: p-1 weighs 1800 g, p-2 2.4 kg, p-3 5 lb, and p-4 2000 g. Answer the question, and round nothing.",
			want:  `(T store.1>ann ^ann.1 [{$p p-2 $w 2.4kg} {$p p-3 $w 5lb}])`,
		},
		{
			name: "between", others: servers,
			brief: "Have 0.04 g of salt put into tank-1, on the condition that the room lab-1 is no colder than 18 C and has not reached 25 C.",
			want:  `(D ann.1>plant (wh:dose tank-1 :salt 40mg) :i (and (>= (wh:temp lab-1) 18C) (< (wh:temp lab-1) 25C)))`,
		},
		{
			name: "remainder", others: servers,
			log: `(T billing.1>ann (wh:paid o-5 180EUR))
				(D ann.1>billing (wh:refund o-5 :amount 45EUR :reason late)) (K billing.2>ann ^ann.1) (Z billing.3>ann ^ann.1)
				(D ann.2>billing (wh:refund o-5 :amount 30EUR :reason late)) (N billing.4>ann ^ann.2 :w paid-once-for-delay)`,
			brief: "The goods of o-5 turn out to be broken. Have all the money refunded that is left of the payment, with no claim.",
			want:  `(D ann.3>billing (wh:refund o-5 :amount 135EUR :reason damaged))`,
		},
		{
			name: "result", others: []ast.Name{"ann"},
			log: `(D ann.1>store (wh:ship p-1 :to hub-1 :via air)) (K store.1>ann ^ann.1)
				(D ann.2>store (wh:ship p-2 :to hub-1 :via road)) (K store.2>ann ^ann.2)`,
			brief: "The parcel that goes by plane has been shipped for 12 euros and 5 cents, with the tracking code 00417. Report the result.",
			want:  `(Z store.3>ann ^ann.1 {track "00417" cost 12.05EUR})`,
		},
		{
			name: "two-facts", others: servers,
			brief: "Have shelf-9 given two dozen of the item mug out of shelf-4, on the condition that the stock of the item plate exceeds that of mug.",
			want:  `(D ann.1>store (wh:move mug :from shelf-4 :to shelf-9 :count 24) :i (> (wh:stock plate) (wh:stock mug)))`,
		},
		{
			name: "which-items", others: servers,
			brief: "Ask which items are sold out.",
			want:  `(A ann.1>store (wh:stock $item 0))`,
			also: []string{
				`(and (wh:stock $item $n) (= $n 0))`, `(and (wh:stock $item $n) (<= $n 0))`, `(and (wh:stock $item $n) (< $n 1))`,
				`(<= (wh:stock $item) 0)`, `(< (wh:stock $item) 1)`,
			},
		},
		{
			name: "condition-holds", others: []ast.Name{"ann"},
			log: `(T plant.1>ann (wh:temp lab-1 5C)) (T plant.2>ann (wh:temp lab-1 4C)) (T plant.3>ann (wh:temp lab-2 9C))
				(D ann.1>plant (wh:dose tank-1 :salt 40mg) :i (< (wh:temp lab-1) 40F))`,
			brief: "If the request's condition holds now, take it on and promise to need a quarter of an hour. If not, refuse it.",
			want:  `(K plant.4>ann ^ann.1 :t PT15M :a 2027-05-03T08:00Z)`,
		},
		{
			name: "rule", others: []ast.Name{"ann", "bob"},
			log: `(T billing.1>ann (wh:paid o-5 180EUR)) (T billing.2>ann (wh:paid o-6 300EUR))
				(D bob.1>billing (wh:refund o-5 :amount 45EUR :reason late)) (K billing.3>bob ^bob.1) (Z billing.4>bob ^bob.1)
				(D ann.1>billing (wh:refund o-5 :amount 140EUR :reason damaged))`,
			brief: "Take the open request on if the rules allow it, and else refuse it.",
			want:  `(N billing.5>ann ^ann.1 :w within-payment)`,
		},
		{
			name: "withdraw-heaviest", others: []ast.Name{"store"},
			log: `(T store.1>ann (and (wh:weight p-1 9500g) (wh:weight p-2 20lb) (wh:weight p-3 9.2kg)))
				(D ann.1>store (wh:ship p-2 :to hub-1 :via air)) (D ann.2>store (wh:ship p-1 :to hub-1 :via air))
				(D ann.3>store (wh:ship p-3 :to hub-1 :via air))`,
			brief: "The plane is overloaded. Withdraw your request for the heaviest parcel.",
			want:  `(B ann.4>store ^ann.2 :w overloaded)`,
		},
	}
}
