package eval

import "github.com/aicl-go/aicl/ast"

// A situation is a conversation so far, and what one agent should say next.
type situation struct {
	name   string
	log    string
	others []ast.Name // the agents besides the speaker
	heads  []string   // that need no def
	brief  string
	want   string // a right message; its sender is the speaker
}

// situations are model-written.
func situations() []situation {
	return []situation{
		{
			"bind", `(A ann.1>bob (stock bolts $n))`, []ast.Name{"ann"}, []string{"stock"},
			"There are 40 bolts in stock. Answer the question.", `(T bob.1>ann ^ann.1 {$n 40})`,
		},
		{
			"take-on", `(D ops.1>bot (restart web-3))`, []ast.Name{"ops"}, []string{"restart"},
			"You will restart it. Take the request on.", `(K bot.1>ops ^ops.1)`,
		},
		{
			"accept", `(P shop.1>kim (deliver sofa 2027-05-07))`, []ast.Name{"shop"}, []string{"deliver"},
			"The day suits you. Accept the proposal.", `(C kim.1>shop ^shop.1)`,
		},
		{
			"yes-or-no", `(A lee.1>desk (open pool))`, []ast.Name{"lee"}, []string{"open"},
			"The pool is closed. Answer the question.", `(T desk.1>lee ^lee.1 false)`,
		},
		{
			"finish", `(D ann.1>db (backup orders)) (K db.1>ann ^ann.1)`, []ast.Name{"ann"}, []string{"backup"},
			"The backup has finished. Report that.", `(Z db.2>ann ^ann.1)`,
		},
		{
			"reject", `(P sam.1>eva (rent flat-2 1400EUR))`, []ast.Name{"sam"}, []string{"rent"},
			"The rent is over your budget. Reject the proposal.", `(R eva.1>sam ^sam.1 :w over-budget)`,
		},
		{
			"ask", ``, []ast.Name{"bank", "tax"}, []string{"balance"},
			"Ask bank for the balance of account-7; the head is balance.", `(A joe.1>bank (balance account-7 $amount))`,
		},
		{
			"refuse", `(D guest.1>door (unlock vault))`, []ast.Name{"guest"}, []string{"unlock"},
			"Guests are not allowed in. Refuse the request.", `(N door.1>guest ^guest.1 :w not-allowed)`,
		},
		{
			"one-of-two", `(A ann.1>lab (weight box-1 $w)) (A bob.1>lab (length rod-2 $l))`, []ast.Name{"ann", "bob"}, []string{"weight", "length"},
			"The rod is 35 cm long. Answer bob's question.", `(T lab.1>bob ^bob.1 {$l 35cm})`,
		},
		{
			"fail", `(D ci.1>node (fetch image-9)) (K node.1>ci ^ci.1)`, []ast.Name{"ci"}, []string{"fetch"},
			"The download timed out. Report the failure.", `(F node.2>ci ^ci.1 :e timeout :w no-response)`,
		},
		{
			"request", `(A mia.1>cafe (open)) (T cafe.1>mia ^mia.1 true)`, []ast.Name{"cafe"}, []string{"open", "reserve"},
			"Request that cafe reserves table-4; the head is reserve.", `(D mia.2>cafe (reserve table-4))`,
		},
		{
			"counter", `(P sam.1>eva (sell bike 300EUR))`, []ast.Name{"sam"}, []string{"sell"},
			"Reply with a proposal of your own: 250 EUR.", `(P eva.1>sam ^sam.1 (sell bike 250EUR))`,
		},
		{
			"clarify", `(D max.1>bot (frobnicate disk-2))`, []ast.Name{"max"}, nil,
			"You do not know the word frobnicate. Say so.", `(Q bot.1>max ^max.1 (unk frobnicate))`,
		},
		{
			"evidence", `(T met.1>pilot (wind 40kt)) (W pilot.1>met ^met.1)`, []ast.Name{"pilot"}, []string{"wind"},
			"Your source is mast-2. Give the evidence.", `(T met.2>pilot ^pilot.1 (wind 40kt) :s mast-2)`,
		},
		{
			"event", `(S ops.1>probe (alarm $host)) (K probe.1>ops ^ops.1)`, []ast.Name{"ops"}, []string{"alarm"},
			"Host web-5 has raised an alarm. Tell the subscriber.", `(T probe.2>ops ^ops.1 {$host web-5})`,
		},
		{
			"withdraw", `(P kim.1>lee (meet 2027-05-04))`, []ast.Name{"lee"}, []string{"meet"},
			"You gave the wrong day. Withdraw your proposal.", `(B kim.2>lee ^kim.1 :w wrong-day)`,
		},
	}
}
