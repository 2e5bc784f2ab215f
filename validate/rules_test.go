package validate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

const (
	ask   = "(ask #a.1 @a>@b (x:temp $t))"
	do    = "(do #a.1 @a>@b (x:job))"
	doAll = "(do #a.1 @a>* (x:job))"
	prop  = "(prop #a.1 @a>@b (x:meet))"
	sub   = "(sub #a.1 @a>@b (x:load $l))"
	def   = `(def #a.1 @a>@b w :uri "u")`
	ok    = "(ok #b.1 @b>@a ^a.1)"
	typed = `(def #d.1 @d>* f :uri "u" :args [(n number) (l (list (qty kg))) free] :ret bool)`
)

// The rules where they meet, beyond the conformance cases.
func TestRules(t *testing.T) {
	for _, c := range []struct{ name, log, want string }{
		{"a retracted ok takes nothing on", do + ok + "(retract #b.2 @b>@a ^b.1 :why x)(done #b.3 @b>@a ^a.1)", "done-without-ok b.3"},
		{"an ok may follow a retracted one", do + ok + "(retract #b.2 @b>@a ^b.1 :why x)(ok #b.3 @b>@a ^a.1)", "open-do a.1"},
		{"a done outlives its retracted ok", do + ok + "(done #b.2 @b>@a ^a.1)(retract #b.3 @b>@a ^b.1 :why x)", ""},
		{"a retracted clar reopens", ask + "(clar #b.1 @b>@a ^a.1 (unk x))(retract #b.2 @b>@a ^b.1 :why x)", "open-ask a.1"},
		{"a retracted counter reopens the prop", prop + "(prop #b.1 @b>@a ^a.1 y)(retract #b.2 @b>@a ^b.1 :why x)", "open-prop a.1"},
		{"a second answer closed nothing", ask + "(tell #b.1 @b>@a ^a.1 [])(tell #b.2 @b>@a ^a.1 x)(retract #b.3 @b>@a ^b.2 :why x)", "answered-twice b.2"},
		{"a retracted request stays closed", ask + "(tell #b.1 @b>@a ^a.1 [])(retract #a.2 @a>@b ^a.1 :why x)(retract #b.2 @b>@a ^b.1 :why x)", ""},
		{"a retract of a retract", ask + "(retract #a.2 @a>@b ^a.1 :why x)(retract #a.3 @a>@b ^a.2 :why x)", "bad-reply a.3"},
		{"a retract twice", ask + "(retract #a.2 @a>@b ^a.1 :why x)(retract #a.3 @a>@b ^a.1 :why x)", "stale-reply a.3"},
		{"a retract without a reason withdraws", ask + "(retract #a.2 @a>@b ^a.1)", "why-required a.2"},
		{"an answer to a retracted ask binds nothing", ask + "(retract #a.2 @a>@b ^a.1 :why x)(tell #b.1 @b>@a ^a.1 x)", "stale-reply b.1"},
		{"an acc of a retracted prop", prop + "(retract #a.2 @a>@b ^a.1 :why x)(acc #b.1 @b>@a ^a.1)", "stale-reply b.1"},
		{"a retracted slice", ask + "(tell #b.1 @b>@a ^a.1 [] :part [1 2])(tell #b.2 @b>@a ^a.1 [] :part [2 2])(retract #b.3 @b>@a ^b.1 :why x)", "open-ask a.1, part-missing a.1"},
		{"a replaced slice", ask + "(tell #b.1 @b>@a ^a.1 [] :part [1 3])(retract #b.2 @b>@a ^b.1 :why x)(tell #b.3 @b>@a ^a.1 [] :part [1 1])", ""},
		{"a slice of another count", ask + "(tell #b.1 @b>@a ^a.1 [] :part [1 2])(tell #b.2 @b>@a ^a.1 [] :part [2 3])", "open-ask a.1, part-mismatch b.2, part-missing a.1"},
		{"a huge count of slices", ask + "(tell #b.1 @b>@a ^a.1 [] :part [1 9000000000000000000])", "open-ask a.1, part-missing a.1"},
		{"a fail ends the slices", ask + "(tell #b.1 @b>@a ^a.1 [] :part [1 2])(fail #b.2 @b>@a ^a.1 :code limit :why x)", ""},
		{"slices are per agent", "(ask #a.1 @a>* x)(tell #b.1 @b>@a ^a.1 x :part [1 2])(tell #c.1 @c>@a ^a.1 x :part [2 2])", "open-ask a.1, part-missing a.1"},
		{"a slice of an ask", "(ask #a.1 @a>@b x :part [1 1])(tell #b.1 @b>@a ^a.1 true)", "part-shape a.1"},

		{"one refusal answers a broadcast", doAll + "(no #b.1 @b>@a ^a.1 :why x)", ""},
		{"a later taker reopens it", doAll + "(no #b.1 @b>@a ^a.1 :why x)(ok #c.1 @c>@a ^a.1)", "open-do a.1"},
		{"another's ok does not count", doAll + ok + "(done #c.1 @c>@a ^a.1)", "done-without-ok c.1, open-do a.1"},
		{"two take an open offer", "(prop #a.1 @a>* x)(acc #b.1 @b>@a ^a.1)(acc #c.1 @c>@a ^a.1)", ""},
		{"one's own prop or clar closes nothing", "(prop #a.1 @a>* x)(prop #a.2 @a>* ^a.1 y)(clar #a.3 @a>* ^a.1 (unk x))", "open-prop a.1, open-prop a.2"},
		{"a reply to all is not to the sender", ask + "(tell #b.1 @b>* ^a.1 [])", "bad-reply b.1, open-ask a.1"},
		{"only the first of three", prop + "(done #c.1 @c>@b ^a.1)(done #c.2 @c>@a ^a.1)(done #b.1 @b>@a ^a.1)", "bad-reply c.1, open-prop a.1, wrong-answer b.1, wrong-party c.2"},
		{"anyone may reply to a tell", "(tell #a.1 @a>@b x)(tell #c.1 @c>@a ^a.1 y)", ""},

		{"a second ok to a def", def + ok + "(ok #b.2 @b>@a ^a.1)", "ack-twice b.2"},
		{"a no after the ok to a def", def + ok + "(no #b.2 @b>@a ^a.1 :why x)", "closed-twice b.2"},
		{"a def's ok retracted", def + ok + "(retract #b.2 @b>@a ^b.1 :why x)(tell #a.2 @a>@b (w))", "open-def a.1, unresolved-term a.2"},
		{"an ok to a retracted def", def + "(retract #a.2 @a>@b ^a.1 :why x)" + ok + "(tell #a.3 @a>@b (w))", "stale-reply b.1, unresolved-term a.3"},
		{"a pair's word is not for a broadcast", def + ok + "(tell #a.2 @a>* (w))", "unresolved-term a.2"},
		{"the earlier def comes back", `(def #a.1 @a>* w :uri "u" :args [])(def #a.2 @a>* w :uri "u")(tell #a.3 @a>@b (w 1))(retract #a.4 @a>* ^a.2 :why x)(tell #a.5 @a>@b (w 1))`, "sig-arity a.5"},
		{"a parameter may have a core name", `(def #a.1 @a>* w :uri "u" :args [(status symbol) (blob term)])`, ""},
		{"a malformed type", `(def #a.1 @a>* w :uri "u" :ret (list))(tell #a.2 @a>@b (w 1))`, "def-sig a.1"},
		{"a list's items have a type", typed + "(tell #a.1 @a>@b (f 1 [1kg 2g]))(tell #a.2 @a>@b (f 1 [1kg] any))", "sig-type a.1"},
		{"a variable in a typed slot", typed + "(ask #a.1 @a>@b (f $n [] x $r))(tell #b.1 @b>@a ^a.1 [{$n 1 $r true} {$n x $r true}])", "sig-ret b.1"},
		{"a keyed variable is free of type", typed + "(ask #a.1 @a>@b (f 1 :at $t))(tell #b.1 @b>@a ^a.1 {$t x})", ""},

		{"a sub may break down", sub + ok + "(fail #b.2 @b>@a ^a.1 :code internal :why x)", ""},
		{"an event does not answer a sub", sub + "(tell #b.1 @b>@a ^a.1 x)", "open-sub a.1"},
		{"an unsub cannot be refused", sub + ok + "(unsub #a.2 @a>@b ^a.1)(no #b.2 @b>@a ^a.2 :why x)", "wrong-answer b.2"},
		{"a retracted unsub", sub + ok + "(unsub #a.2 @a>@b ^a.1)(ok #b.2 @b>@a ^a.2)(retract #a.3 @a>@b ^a.2 :why x)(tell #b.3 @b>@a ^a.1 x)", ""},
		{"an unsub is per agent", "(sub #a.1 @a>* $l)" + ok + "(unsub #a.2 @a>* ^a.1)(ok #b.2 @b>@a ^a.2)(tell #c.1 @c>@a ^a.1 x)(tell #b.3 @b>@a ^a.1 x)", "after-unsub b.3"},

		{"an end to all", "(end #a.1 @a>*)(tell #b.1 @b>@c x)(end #b.2 @b>@a)", "after-end b.1"},
		{"an end is per conversation", "(end #a.1 @a>@b :conv c)(tell #b.1 @b>@a x)(tell #b.2 @b>@a x :conv c)", "after-end b.2"},
		{"a retracted end", "(end #a.1 @a>@b)(retract #a.2 @a>@b ^a.1 :why x)(tell #b.1 @b>@a x)", "after-end a.2"},
		{"a reply's id is in the conversation it joins", "(tell #b.1 @b>@a x :conv c)(tell #b.1 @b>@a ^b.1 y)", "bad-reply b.1, dup-id b.1"},
		{"a reply joins the latest", "(ask #a.1 @a>@b x :conv c)(do #a.1 @a>@b x :conv d)(no #b.1 @b>@a ^a.1 :why x)", "open-ask a.1"},
		{"an id names the later message", ask + do + ok + "(done #b.2 @b>@a ^a.1)", "dup-id a.1, open-ask a.1"},
		{"a request sent again is one request", ask + ask + "(tell #b.1 @b>@a ^a.1 [])", "dup-id a.1"},

		{"a plain statement binds nothing", ask + "(tell #b.1 @b>@a ^a.1 (x:temp 3C))", "open-ask a.1, unbound-var b.1"},
		{"a variable outside its quantifier", "(tell #a.1 @a>@b (all $x (= $x 1)) $x)(tell #a.2 @a>@b (count [] $n))", "var-in-tell a.1, var-in-tell a.2"},
		{"a status stated outright", do + ok + "(tell #b.2 @b>@a (status (ref #a.1) failed))", "open-do a.1, status-unclosed b.2"},
		{"a retracted status", do + ok + "(tell #b.2 @b>@a (status (ref #a.1) done))(retract #b.3 @b>@a ^b.2 :why x)", "open-do a.1"},
		{"an eta in months", "(do #a.1 @a>@b x :by 2027-01-05T09:10Z)(ok #b.1 @b>@a ^a.1 :at 2027-01-05T09:00Z :eta P1M)", "open-do a.1"},
		{"an act without a header is a term", "(tell #a.1 @a>@b (done (ref #t.1)))", ""},
		{"a hash with an exponent", "(tell #a.1 @a>@b 12e45ab)(tell #a.2 @a>@b 18.5555C 100000d -1)", "suspect-literal a.1, suspect-literal a.2"},
		{"zeros in a quantity", "(tell #a.1 @a>@b -07kg)(tell #a.2 @a>@b 0e3 -0 0.07)", "suspect-literal a.1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, f := range validate.Check(parse(t, c.log), validate.Options{}) {
				got = append(got, string(f.Code)+" "+string(f.ID))
			}
			if slices.Sort(got); strings.Join(got, ", ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFindingsPointAndMend(t *testing.T) {
	for _, c := range []struct {
		log           string
		code          diag.Code
		at, note, say string
	}{
		{ask + "\n(tell #b.1 @b>@a ^a.9 [])", validate.BadReply, "2:18", "", "^a.1"},
		{"(ask #a.1 @a>@b x :conv c1)\n(tell #b.1 @b>@a ^a.1 x :conv c2)", validate.BadReply, "2:18", "1:1", "conversation c1"},
		{ask + "\n(tell #b.1 @b>@c ^a.1 [])", validate.BadReply, "2:12", "1:1", "@b>@a"},
		{ask + "\n(tell #b.1 @b>@a ^a.1 [{$t 1} {$u 2}])", validate.UnboundVar, "2:31", "1:1", "$t"},
		{do + "\n" + ok + "\n(ok #b.2 @b>@a ^a.1)", validate.AckTwice, "3:1", "2:1", "already"},
		{def + "\n(tell #a.2 @a>@b (w))", validate.UnresolvedTerm, "2:18", "1:1", "ok of @b"},
		{"(tell #a.1 @a>@b (cuont x 1))", validate.UnresolvedTerm, "1:18", "", "did you mean count?"},
		{"(tel #a.1 @a>@b x)", validate.Structure, "1:1", "", "did you mean tell?"},
		{"(fail #b.1 @b>@a :code timout)", validate.UnknownCode, "1:24", "", "did you mean timeout?"},
	} {
		findings := validate.Check(parse(t, c.log), validate.Options{})
		i := slices.IndexFunc(findings, func(d diag.Diagnostic) bool { return d.Code == c.code })
		if i < 0 {
			t.Fatalf("no %s in %s", c.code, c.log)
		}
		f, note := findings[i], ""
		if len(f.Related) > 0 {
			note = f.Related[0].Place.String()
		}
		if f.Place.String() != c.at || note != c.note || !strings.Contains(f.Error(), c.say) {
			t.Errorf("%s\ngot %v with a note at %q; want %s, %q and %q", c.log, f, note, c.at, c.note, c.say)
		}
	}
}

func TestSuggestionAmongManyWords(t *testing.T) {
	var known []string
	for i := range 5000 {
		known = append(known, fmt.Sprintf("word-%d", i))
	}
	log := validate.New(validate.Options{Known: append(known, "deploy-status")})
	for i, slip := range []string{"deploy-staus", "deploy-statuss", "deploy-sttaus", "Deploy-Status", "deploy_status"} {
		findings := log.Add(message(t, fmt.Sprintf("(tell #a.%d @a>@b (%s))", i, slip)))
		if len(findings) != 1 || !strings.Contains(findings[0].Help, "did you mean deploy-status?") {
			t.Errorf("%s: %v", slip, findings)
		}
	}
}
