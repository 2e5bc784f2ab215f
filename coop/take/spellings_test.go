package take_test

import (
	"fmt"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

func untypedRig(t *testing.T) *rig {
	r := newRig(t, bus.New(bus.NewMemoryStore(), bus.Options{}))
	r.performer.Client.Vocabulary = must(vocab.Parse(`
(action pay :keys {to any memo (opt any)})
(action mail :keys any)
(action move :keys {from any to any})
(action label :keys {text text weight (qty kg)})
(action call :args [(who any)])
(fact banned :ret any :source @orders)
(rule pay-once :on (pay :to $to) :once [$to])
(rule task-once :on (coop:task $id $skill :in {to $to}) :once [$to])
(rule not-eve :on (mail :to @eve) :must false)
(rule not-mal :on (mail :cc $cc) :given {$mal "@mal"} :must (not (in $mal $cc)))
(rule elsewhere :on (move :from $a :to $b) :must (!= $a $b))
(rule light :on (label :text $t :weight $w) :must (<= $w 5kg))
(rule not-banned :on (call $who) :must (not (in $who (banned))))`))
	return r
}

func TestAnotherSpellingOfTheSamePlainJSONGetsRoundNoRule(t *testing.T) {
	r := untypedRig(t)
	for i, test := range []struct{ body, reason string }{
		{`(pay :to @bob)`, ""},
		{`(pay :to "@bob")`, `"@bob" is spelt otherwise in #user.1`},
		{`(pay :to @bob)`, "the rule pay-once is broken"},
		{`(pay :to "7kg")`, ""},
		{`(pay :to 7kg)`, `7kg is spelt otherwise in #user.4`},
		{`(pay :to [{id #a.1}])`, ""},
		{`(pay :to [{id "#a.1"}])`, "otherwise in #user.6"},
		{`(pay :to {1 x})`, ""},
		{`(pay :to {"1" x})`, "otherwise in #user.8"},
		{`(coop:task t1 pay :in {to ann})`, ""},
		{`(coop:task t2 pay :in {to (nl en "ann")})`, "otherwise in #user.10"},
		{`(coop:task t3 pay :in {to (coop:artifact x :type data :task x :value ann)})`, "otherwise in #user.10"},
		{`(seq (pay :to @cy) (pay :to "@cy"))`, "otherwise in #user.13"},
		{`(move :from @dee :to "@dee")`, "otherwise in #user.14"},
		{`(mail :to "@eve" :cc [])`, "otherwise in a rule"},
		{`(mail :to @bob :cc [@mal])`, "otherwise in a rule"},

		{`(pay :to "@cy")`, ""},                         // what was refused has set no spelling
		{`(pay :to 12 :memo "@bob")`, ""},               // no rule reads it
		{`(coop:task t4 pay :in {to 1 cc "@bob"})`, ""}, // nor that
		{`(pay :to "$mal")`, ""},                        // a rule's variable is no value
		{`(pay :to "12")`, ""},                          // JSON tells them apart
		{`(label :text "5kg" :weight 5kg)`, ""},         // their types settle both
	} {
		if n := r.say(fmt.Sprintf("(do #user.%d @user>@billing %s)", i+1, test.body)); test.reason == "" {
			r.reaches(n, take.Taken)
		} else {
			r.isRefused(n, test.reason)
		}
	}
}

func TestASpellingIsSetByTheFirstOkOfAnyAgent(t *testing.T) {
	r := untypedRig(t)
	first := r.say(`(do #user.1 @user>@billing (pay :to "@bob"))`)
	r.say(`(do #user.2 @user>@treasury (pay :to @bob))`)
	r.say(`(ok #treasury.1 @treasury>@user ^user.2)`)
	r.isRefused(first, "otherwise in #user.2")
}

func TestAValueThatAFactSpellsOtherwise(t *testing.T) {
	r := untypedRig(t)
	r.servers["banned"] = []ast.Name{"orders"}
	n := r.say(`(do #user.1 @user>@billing (call @ivy))`)
	r.reaches(n, take.AwaitsFacts)
	r.answer(ast.Ask, `(tell {$value ["@ivy"]})`)
	r.isRefused(n, "@ivy is spelt otherwise in a fact's value")
}
