package vocab_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, form, want string }{
		{`(go :m 1kg :x $x)`, `(go :m 1000g :x a :more 1)`, `x=a`},
		{`(go :m 1kg)`, `(go :m 1)`, `no match`},
		{`(go :x $x :y $x)`, `(go :x a :y "a")`, `x=a`},
		{`(go :x $x :y $x)`, `(go :x a :y b)`, `no match`},
		{`(go :x [1 $x])`, `(go :x [1 2 3])`, `no match`},
		{`(go :x {env prod n $n})`, `(go :x null)`, `n=null`},
		{`(go :x {env prod n $n})`, `(go :x (usual))`, `n=unknown`},
		{`(go :x {env prod})`, `(go :x {env test "env" prod})`, ``},
		{`(go :x {env prod})`, `(go :x {env test $k prod})`, ``},
		{`(go :x $x)`, `(go :x [(calc:now)])`, `x=unknown`},
		{`(go :x (x:f $x))`, `(go :x (x:f 1 2))`, `x=1`},
	} {
		r := parse(t, `(action go :keys any) (fact usual) (rule r :once [] :on `+c.pattern+`)`).Rules()[0]
		bound, ok := r.Match(form(c.form))
		got := map[bool]string{false: "no match"}[ok]
		for _, b := range bound {
			got += b.Name + "=" + b.Value.String()
		}
		if got != c.want {
			t.Errorf("%s on %s: %s, want %s", c.pattern, c.form, got, c.want)
		}
	}
}

func TestLearn(t *testing.T) {
	v := parse(t, `(action get :keys any) (action make) (fact order :args [(id text)] :from [(get :id $id :fresh true) (make)])`)
	for _, c := range []struct{ do, result, want string }{
		{`(get :id a :fresh true)`, `{id b}`, `[(order a)]`},
		{`(get :id a)`, `{id b}`, `[]`},
		{`(get :id $x :fresh true)`, `{id b}`, `[]`},
		{`(make)`, `{"id" b}`, `[(order b)]`},
		{`(make)`, `b`, `[]`},
	} {
		if got := fmt.Sprint(v.Learn(v.FactsFrom(form(c.do).Head)[0], form(c.do), term(c.result))); got != c.want {
			t.Errorf("%s done with %s gives %s, want %s", c.do, c.result, got, c.want)
		}
	}
}

// The index and the running totals must give what going through every form gives.
func TestHistoryAgreesWithAPlainList(t *testing.T) {
	v := parse(t, `(action pay :keys any)
(rule r :on (pay :to $to) :to @bank :given {$all (calc:earlier (pay :to $to :sum $s) $s)}
  :must [(calc:sum $all) (count $all) $all])`)
	r, random := v.Rules()[0], rand.New(rand.NewPCG(5, 6))
	pick := func(texts string) string { all := strings.Fields(texts); return all[random.IntN(len(all))] }
	type payment struct {
		to, sum string
		counted bool
	}
	for range 300 {
		history, list := v.NewHistory(), []payment{}
		for range 25 {
			switch i := random.IntN(len(list) + 1); {
			case random.IntN(8) == 0:
				history.Truncate(i)
				list = list[:i]
			case random.IntN(3) == 0 && i < len(list):
				list[i].counted = !list[i].counted
				history.SetCounted(i, i+1, list[i].counted)
			default:
				p := payment{pick(`a "a" b b null $who`), pick(strings.Repeat(`1kg 0.1g 2lb `, 4) + `5EUR x $much`), true}
				history.Add(form(`(pay :to `+p.to+` :sum `+p.sum+`)`), "bank")
				history.Add(form(`(pay :to a :sum 1t)`), "other")
				list = append(list, p)
			}
			want := "["
			for _, p := range list {
				if p.counted && p.to != "b" {
					want += p.sum + " "
				}
			}
			vars, _ := r.Match(form(`(pay :to a)`))
			for i, format := range []string{"(calc:sum %s])", "(count %s])", "%s]"} {
				expr := r.Must.(*ast.List).Items[i]
				got, plain := r.Eval(expr, vocab.Scope{Vars: vars, History: history}), term(fmt.Sprintf(format, want))
				same := r.Eval(ast.NewForm("=", expr, plain), vocab.Scope{Vars: vars, History: history})
				if got.Known() != v.Eval(plain, vocab.Scope{}).Known() || (got.Known() && same.Truth() != vocab.True) {
					t.Fatalf("%s is %s, want %s", expr, got, plain)
				}
			}
		}
	}
}

func TestATotalOutlastsTheStepLimit(t *testing.T) {
	v := parse(t, shop)
	r, history, refund := v.Rules()[0], v.NewHistory(), form(`(shop:refund A1 :amount 0.01EUR)`)
	for range 120_000 {
		history.Add(refund, "b")
	}
	vars, _ := r.Match(refund)
	facts := vocab.FactMap{v.FactKey(form(`(shop:paid A1)`)): term(`1200.01EUR`)}
	for _, want := range []vocab.Truth{vocab.True, vocab.False} {
		if got := r.Eval(r.Must, vocab.Scope{Vars: vars, Facts: facts, History: history}).Truth(); got != want {
			t.Errorf("it is %s, want %s", got, want)
		}
		history.Add(refund, "b")
	}
}

func TestARestoredHistoryGivesTheSame(t *testing.T) {
	v := parse(t, `(action pay :keys any)
(rule r :on (pay :to $to :sum $now) :must [
  (calc:sum (calc:earlier (pay :to $to :sum $s) $s))
  (= (calc:mul 3 (calc:sum (calc:earlier (pay :sum $s) (calc:div $s 3)))) (calc:sum (calc:earlier (pay :sum $s) $s)))
  (calc:earlier (pay :to $to :sum $s) (< $s $now))
  (calc:earlier (pay :to $to :note $n) [$n])])`)
	r, random := v.Rules()[0], rand.New(rand.NewPCG(7, 8))
	pick := func(texts string) string { all := strings.Fields(texts); return all[random.IntN(len(all))] }
	vars, _ := r.Match(form(`(pay :to a :sum 1kg)`))
	whole, resumed := v.NewHistory(), v.NewHistory()
	for step := range 60 {
		f := form(`(pay :to ` + pick(`a "a" b null $who`) + ` :sum ` + pick(`1kg 0.1g 2lb`) + ` :note ` + pick(`"x" [@b] null PT5M`) + `)`)
		for _, history := range []*vocab.History{whole, resumed} {
			before := history.Len()
			history.Add(f, "bank")
			history.SetCounted(before/2, before, step%5 > 0)
		}
		var data bytes.Buffer
		err := resumed.Save(&data)
		if err == nil {
			resumed, err = v.RestoreHistory(&data)
		}
		if err != nil {
			t.Fatal(err)
		}
		got, want := r.Eval(r.Must, vocab.Scope{Vars: vars, History: resumed}), r.Eval(r.Must, vocab.Scope{Vars: vars, History: whole})
		if !want.Known() || !vocab.Equal(got.Term(), want.Term()) {
			t.Fatalf("after %d forms: %s, want %s", step+1, got, want)
		}
	}
}
