package vocab_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

func parse(tb testing.TB, text string) *vocab.Vocabulary {
	tb.Helper()
	v, err := vocab.Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

func evalWorld(tb testing.TB) (*vocab.Vocabulary, vocab.FactMap) {
	v := parse(tb, `(fact ci:state :args [(build text)] :ret text :source @ci) (fact ci:load :ret any :source @ci) (action go :keys any)`)
	facts := vocab.FactMap{}
	for said, value := range map[string]string{
		`(ci:state b1)`: `green`, `(x:owner f1)`: `ann`, `(x:active ann)`: `true`, `(x:info)`: `{state open tags [a b]}`,
		`(<= (x:load) 5)`: `true`, `(nl en "Ready?")`: `false`, `(done (ref #a.1))`: `true`, `(x:rate :window PT10M)`: `3%`,
	} {
		facts[v.FactKey(form(said))] = term(value)
	}
	return v, facts
}

var evalCases = []struct{ expr, want string }{
	{`[1kg "A1"]`, `[1kg "A1"]`},
	{`[P1Y P12M]`, `[P1Y P12M]`},
	{`(= ["2027-03-01" "PT1H" {k 1lb}] [2027-03-01 60min {"k" 16oz}])`, `true`},
	{`(= 2027-03-01T00:30+01:00 "2027-02-28T23:30Z")`, `true`},
	{`(= {sum (calc:sum []) heat (calc:add 10C 10C) share (calc:div 1kg 2kg)} {share 50% heat 20C sum 0EUR})`, `true`},
	{`(= {k 1 l 1} {k 1 "k" 1})`, `false`},
	{`(= {k 1 "k" 2} {"k" 1 k 2})`, `true`},
	{`(= "7" 7)`, `false`},
	{`(= "PT1H ; x" PT1H)`, `false`},
	{`(= 9007199254740993 9007199254740992)`, `false`},
	{`(= 1e22 10000000000000000000000)`, `true`},
	{`(= 0.30000000000000004 (calc:add 0.1 0.2))`, `false`},
	{`(= 98.6F 37C)`, `true`},
	{`(= 1C/min 1K/min)`, `unknown`},
	{`(= (calc:sub 30C 20C) 50F)`, `unknown`},
	{`(= 50% 0.5)`, `unknown`},
	{`(!= 5EUR 5USD)`, `unknown`},
	{`(= [5EUR] [5USD])`, `false`},
	{`(= 1mg/kg 1mL/L)`, `unknown`},
	{`(= 1m^999999 1m^999999)`, `true`},
	{`(< 1m^999999 1km^999999)`, `unknown`},
	{`(< P1M 90day)`, `unknown`},
	{`(< 2027-03-01 2027-03-02T09:00Z)`, `unknown`},
	{`(< "a b" "a c")`, `true`},
	{`(< 1 3 2)`, `unknown`},

	{`(and false (x:none))`, `false`},
	{`(and (x:none) true)`, `unknown`},
	{`(or (x:none) true)`, `true`},
	{`(not 0)`, `unknown`},
	{`(if (x:none) true)`, `true`},
	{`(if (> 2 1) 5kg (x:none))`, `5kg`},
	{`(in 1kg [5USD 1000g])`, `true`},
	{`(in 2kg [5USD 1000g])`, `unknown`},
	{`(count [1 (x:none)])`, `unknown`},
	{`(all $x (if (in $x [1 2]) (< $x 3)))`, `true`},
	{`(some $x (and (in $x [1kg 2]) (> $x 1)))`, `true`},
	{`(all $x (< $x 3))`, `unknown`},

	{`(calc:add 1kg 500g)`, `1.5kg`},
	{`(calc:add 1EUR 1USD)`, `unknown`},
	{`(calc:add 9223372036854775807 1)`, `9223372036854775808`},
	{`(calc:add PT90M 2027-03-01T10:00+01:00)`, `2027-03-01T11:30+01:00`},
	{`(calc:sub 1969-12-31T23:59:59.5Z 0.25s)`, `1969-12-31T23:59:59.25Z`},
	{`(calc:sub 2027-03-02T09:00Z (calc:now))`, `86400s`},
	{`(calc:add (calc:now) 1e30s)`, `unknown`},
	{`(calc:add (calc:sum []) 5EUR)`, `5EUR`},
	{`(calc:mul 200EUR 12.5%)`, `25EUR`},
	{`(calc:mul 2Hz 3s)`, `6`},
	{`(calc:mul 15mg/kg 2)`, `30mg/kg`},
	{`(calc:div 100km 2h)`, `50km/h`},
	{`(calc:div 1GB 8Mbps)`, `1000s`},
	{`(calc:mul 2kg 3m)`, `"6 kg*m"`},
	{`(calc:div 1 0)`, `unknown`},
	{`(= (calc:mul (calc:div 1 3) 3) 1)`, `true`},
	{`(= (calc:div 300mg/day 20kg) 15mg/kg/day)`, `true`},
	{`(= (calc:div 300mg 20kg) 0.0015%)`, `true`},
	{`(= (calc:div 300mg 20kg) 0.015mL/L)`, `unknown`},
	{`(= (calc:mul 15mg/kg 2) 0.00003)`, `unknown`},
	{`(<= (calc:div 3 100) 5%)`, `true`},
	{`(= (calc:add (calc:div 1kg 4kg) 5%) 30%)`, `true`},
	{`(calc:get {k [{id 7}]} "k" 0 id)`, `7`},
	{`(calc:get [1] -1 x)`, `null`},
	{`(calc:get {k 1 "k" 2} k)`, `unknown`},
	{`(calc:each $i [0 2] (calc:div 6 $i) :where (!= $i 0))`, `[3]`},
	{`(calc:matches "cd / && rm  -rf" "rm\\s+-rf")`, `true`},
	{`(calc:matches "x" "(")`, `unknown`},
	{`(calc:within "/srv/app/../secret" "/srv/app")`, `false`},
	{`(calc:within "/srv" "/")`, `true`},
	{`(calc:within "app" "/")`, `unknown`},
	{`(count (calc:earlier (go) 1))`, `unknown`},

	{`(x:active (x:owner "f1"))`, `true`},
	{`(ci:state b1 red :at 2027-03-01T09:00Z)`, `false`},
	{`(x:rate :window 600s :unit "%")`, `3%`},
	{`(= capital "paris")`, `unknown`},
	{`(= (calc:get (x:info) state) open)`, `true`},
	{`(in (ci:state b1) [red amber])`, `false`},
	{`(not (<= (x:load) 5))`, `false`},
	{`(nl en "Ready?")`, `false`},
	{`(done (ref #a.1))`, `true`},
}

func TestEval(t *testing.T) {
	v, facts := evalWorld(t)
	for _, c := range evalCases {
		got := v.Eval(term(c.expr), vocab.Scope{Facts: facts, Now: term("2027-03-01T09:00Z").(*ast.Instant)})
		if got.String() != c.want {
			t.Errorf("%s is %s, want %s", c.expr, got, c.want)
		}
	}
}

func TestRoundingNeverMakesAClaimFalse(t *testing.T) {
	for expr, want := range map[string]vocab.Truth{
		`(= 70kg 154lb)`:              vocab.Unknown,
		`(!= 70kg 154lb)`:             vocab.Unknown,
		`(= (calc:add 500 500) 1010)`: vocab.Unknown,
		`(= (calc:add 500 500) 1011)`: vocab.False,
		`(= PT1H 3590s)`:              vocab.Unknown,
		`(= 70kg 70.1kg)`:             vocab.False,
		`(< 70kg 154lb)`:              vocab.False,
	} {
		if got := (*vocab.Vocabulary)(nil).Eval(term(expr), vocab.Scope{Rounding: true}).Truth(); got != want {
			t.Errorf("%s is %s, want %s", expr, got, want)
		}
	}
}

// judge evaluates the :must of a rule on (go :x $x) for that value of x.
func judge(t *testing.T, keys, x string) (vocab.Value, *vocab.Trace) {
	t.Helper()
	r := parse(t, `(action go :keys any) (fact limit :args [(of (opt any))] :ret any :source @s) (rule r :on (go :x $x) `+keys+`)`).Rules()[0]
	vars, _ := r.Match(form(`(go :x ` + x + `)`))
	trace := &vocab.Trace{}
	return r.Eval(r.Must, vocab.Scope{Vars: vars, Trace: trace}), trace
}

func TestReasonsAreWhatSettledIt(t *testing.T) {
	for _, c := range []struct{ keys, x, want string }{
		{`:must (and (> $x 0) (< $x (limit)) (< $x 5))`, `7`, `7 < 5 is false`},
		{`:must (and (> $x 0) (< $x (limit $x)))`, `7`, `7 < (limit 7) is unknown`},
		{`:must (or (= $x a) (in $x [b c]))`, `d`, `d = a is false; d in [b c] is false`},
		{`:must (all $i (if (in $i $x) (< $i 5)))`, `[1 9 2]`, `9 < 5 is false`},
		{`:must (not (calc:matches $x "^rm"))`, `"rm x"`, `"rm x" matches "^rm" is true`},
		{`:must (!= $x prod)`, `null`, `null != prod is unknown, as $x has no value`},
		{`:must (< (calc:get $x totl) 5)`, `{total 1}`, `null < 5 is unknown, as (calc:get $x totl) has no value`},
		{`:must (< $x 5USD)`, `3EUR`, `3EUR < 5USD is unknown, as EUR and USD do not convert`},
		{`:must (!= $x null)`, `null`, `null != null is false`},
		{`:must $x`, `7`, `$x is 7`},
		{`:must (limit)`, `7`, `(limit) is unknown`},
		{`:must false`, `7`, `it is false`},
		{`:given {$ok (< $x 5)} :must (or (and $ok false) $ok)`, `7`, `7 < 5 is false; $ok is false`},
		{`:given {$y $x} :must (all $x (if (in $x [1]) (= $x $y)))`, `7`, `1 = 7 is false`},
	} {
		_, trace := judge(t, c.keys, c.x)
		if got := strings.Join(trace.Reasons, "; "); got != c.want {
			t.Errorf("%s of %s: %s, want %s", c.keys, c.x, got, c.want)
		}
	}
}

func TestTraceHasEachMissingFactOnce(t *testing.T) {
	_, trace := judge(t, `:must (and (limit) (< (calc:add (limit 1) (limit (calc:add $x 1))) (limit)))`, `1`)
	var missing []string
	for _, lookup := range trace.Facts {
		missing = append(missing, lookup.Form.String())
	}
	if want := []string{"(limit)", "(limit 1)", "(limit 2)"}; !slices.Equal(missing, want) {
		t.Errorf("got %v, want %v", missing, want)
	}
}

func TestGrowthEndsInUnknown(t *testing.T) {
	doubling := func(first, format, must string) string {
		keys := `:given {$g0 ` + first
		for i := range 60 {
			keys += fmt.Sprintf(" $g%d "+format, i+1, i)
		}
		return keys + `} :must ` + must
	}
	hundred := "[" + strings.Repeat("1 ", 100) + "]"
	for name, c := range map[string]struct{ keys, x string }{
		"steps":     {`:must (or (all $i (if (in $i $x) (all $j (if (in $j $x) (all $k (if (in $k $x) true)))))) true)`, hundred},
		"digits":    {doubling("$x", "(calc:mul $g%[2]d $g%[2]d)", "(> $g60 0)"), "3"},
		"exponents": {doubling("$x", "(calc:mul $g%[2]d $g%[2]d)", "(= $g60 $g60)"), "1m"},
		"lists":     {doubling("$x", "[$g%[2]d $g%[2]d]", "(= $g60 $g60)"), "1"},
		"regexp":    {`:must (calc:matches $x "(a?){1000}b")`, `"` + strings.Repeat("a", 1<<20) + `"`},
	} {
		if value, _ := judge(t, c.keys, c.x); value.Known() {
			t.Errorf("%s: it is %s", name, value)
		}
	}
}
