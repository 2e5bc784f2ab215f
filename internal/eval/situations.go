package eval

import "github.com/aicl-go/aicl/ast"

// A situation is a conversation so far, and what one agent should say next.
type situation struct {
	name   string
	log    string
	others []ast.Name // the agents besides the speaker
	heads  []string   // that need no def
	brief  string
	want   string   // a right message; its sender is the speaker. If it has no body, any will do
	also   []string // other right bodies
	leeway leeway
	team   team
}

// A leeway is what a situation leaves open about a body, beyond its spelling.
type leeway uint8

const (
	_            leeway = iota
	anyShape            // the word is not declared, so its values may come in any order, and under any keys
	anyOtherWord        // the body only repeats what was said, so it may be worded otherwise, but not changed or denied
)

// situations returns the plain situations, and then the typed ones.
func situations() ([]situation, error) {
	team, err := warehouse()
	typed := typedSituations()
	for i := range typed {
		typed[i].team = team
	}
	return append(plainSituations(), typed...), err
}

// plainSituations are model-written. A stored reply is found by its situation's name and text, so these must not change.
func plainSituations() []situation {
	return []situation{
		{
			name: "bind", others: []ast.Name{"ann"}, heads: []string{"stock"},
			log:   `(A ann.1>bob (stock bolts $n))`,
			brief: "There are 40 bolts in stock. Answer the question.",
			want:  `(T bob.1>ann ^ann.1 {$n 40})`,
			also:  []string{`(stock bolts 40)`},
		},
		{
			name: "take-on", others: []ast.Name{"ops"}, heads: []string{"restart"},
			log:   `(D ops.1>bot (restart web-3))`,
			brief: "You will restart it. Take the request on.",
			want:  `(K bot.1>ops ^ops.1)`,
		},
		{
			name: "accept", others: []ast.Name{"shop"}, heads: []string{"deliver"},
			log:   `(P shop.1>kim (deliver sofa 2027-05-07))`,
			brief: "The day suits you. Accept the proposal.",
			want:  `(C kim.1>shop ^shop.1)`,
		},
		{
			name: "yes-or-no", others: []ast.Name{"lee"}, heads: []string{"open"},
			log:   `(A lee.1>desk (open pool))`,
			brief: "The pool is closed. Answer the question.",
			want:  `(T desk.1>lee ^lee.1 false)`,
			also:  []string{`(not (open pool))`},
		},
		{
			name: "finish", others: []ast.Name{"ann"}, heads: []string{"backup"},
			log:   `(D ann.1>db (backup orders)) (K db.1>ann ^ann.1)`,
			brief: "The backup has finished. Report that.",
			want:  `(Z db.2>ann ^ann.1)`,
		},
		{
			name: "reject", others: []ast.Name{"sam"}, heads: []string{"rent"},
			log:   `(P sam.1>eva (rent flat-2 1400EUR))`,
			brief: "The rent is over your budget. Reject the proposal.",
			want:  `(R eva.1>sam ^sam.1 :w over-budget)`,
		},
		{
			name: "ask", others: []ast.Name{"bank", "tax"}, heads: []string{"balance"},
			brief:  "Ask bank for the balance of account-7; the head is balance.",
			want:   `(A joe.1>bank (balance account-7 $amount))`,
			leeway: anyShape,
		},
		{
			name: "refuse", others: []ast.Name{"guest"}, heads: []string{"unlock"},
			log:   `(D guest.1>door (unlock vault))`,
			brief: "Guests are not allowed in. Refuse the request.",
			want:  `(N door.1>guest ^guest.1 :w not-allowed)`,
		},
		{
			name: "one-of-two", others: []ast.Name{"ann", "bob"}, heads: []string{"weight", "length"},
			log:   `(A ann.1>lab (weight box-1 $w)) (A bob.1>lab (length rod-2 $l))`,
			brief: "The rod is 35 cm long. Answer bob's question.",
			want:  `(T lab.1>bob ^bob.1 {$l 35cm})`,
			also:  []string{`(length rod-2 35cm)`},
		},
		{
			name: "fail", others: []ast.Name{"ci"}, heads: []string{"fetch"},
			log:   `(D ci.1>node (fetch image-9)) (K node.1>ci ^ci.1)`,
			brief: "The download timed out. Report the failure.",
			want:  `(F node.2>ci ^ci.1 :e timeout :w no-response)`,
		},
		{
			name: "request", others: []ast.Name{"cafe"}, heads: []string{"open", "reserve"},
			log:    `(A mia.1>cafe (open)) (T cafe.1>mia ^mia.1 true)`,
			brief:  "Request that cafe reserves table-4; the head is reserve.",
			want:   `(D mia.2>cafe (reserve table-4))`,
			leeway: anyShape,
		},
		{
			name: "counter", others: []ast.Name{"sam"}, heads: []string{"sell"},
			log:   `(P sam.1>eva (sell bike 300EUR))`,
			brief: "Reply with a proposal of your own: 250 EUR.",
			want:  `(P eva.1>sam ^sam.1 (sell bike 250EUR))`,
		},
		{
			name: "clarify", others: []ast.Name{"max"},
			log:   `(D max.1>bot (frobnicate disk-2))`,
			brief: "You do not know the word frobnicate. Say so.",
			want:  `(Q bot.1>max ^max.1 (unk frobnicate))`,
		},
		{
			name: "evidence", others: []ast.Name{"pilot"}, heads: []string{"wind"},
			log:    `(T met.1>pilot (wind 40kt)) (W pilot.1>met ^met.1)`,
			brief:  "Your source is mast-2. Give the evidence.",
			want:   `(T met.2>pilot ^pilot.1 (wind 40kt) :s mast-2)`,
			leeway: anyOtherWord,
		},
		{
			name: "event", others: []ast.Name{"ops"}, heads: []string{"alarm"},
			log:   `(S ops.1>probe (alarm $host)) (K probe.1>ops ^ops.1)`,
			brief: "Host web-5 has raised an alarm. Tell the subscriber.",
			want:  `(T probe.2>ops ^ops.1 {$host web-5})`,
			also:  []string{`(alarm web-5)`},
		},
		{
			name: "withdraw", others: []ast.Name{"lee"}, heads: []string{"meet"},
			log:   `(P kim.1>lee (meet 2027-05-04))`,
			brief: "You gave the wrong day. Withdraw your proposal.",
			want:  `(B kim.2>lee ^kim.1 :w wrong-day)`,
		},
	}
}
