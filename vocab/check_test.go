package vocab_test

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

func typeOf(t *testing.T, text string) *vocab.Type {
	t.Helper()
	return parse(t, `(fact x :ret `+text+`)`).Word("x").Ret
}

func TestTypes(t *testing.T) {
	for text, c := range map[string]struct{ admits, refuses string }{
		`integer`:                       {`-3 2.0 1e30 $x`, `2.5 "7" 7kg null`},
		`text`:                          {`"" "PT5M" A1`, `7 2027-03-01 @b`},
		`string`:                        {`"A1"`, `A1`},
		`symbol`:                        {`A1 "A1"`, `"A 1" "true" "PT5M"`},
		`instant`:                       {`"2027-03-01T09:00Z"`, `"2027-03-01T09:00" "2027-02-30T09:00Z" 2027-03-01`},
		`ref`:                           {`#a (ref #a)`, `(ref a)`},
		`(qty "%")`:                     {`5%`, `5 5kg`},
		`(dim min)`:                     {`2h PT5M "PT5M"`, `5m P1M 5`},
		`(in [a 1kg])`:                  {`"a" 1000g`, `A 1`},
		`(in [1 2 3 4 5 6 7 8 1kg])`:    {`8.0 1000g`, `9`},
		`(range 1g null)`:               {`1000mg 1t`, `999mg 5 5L`},
		`(opt (or bool (list number)))`: {`null true [1]`, `[null] 1`},
		`(map number)`:                  {`{} {"a b" 1}`, `{k x} []`},
		`{id text n (opt number)}`:      {`{id a} {"id" a n null}`, `{} {id a m 1} {id null} {id a "id" 7}`},
	} {
		typ := typeOf(t, text)
		for want, values := range map[bool]string{true: c.admits, false: c.refuses} {
			for _, value := range term("[" + values + "]").(*ast.List).Items {
				if typ.Admits(value) != want {
					t.Errorf("%s admits %s: %t", text, value, !want)
				}
			}
		}
		if typ.String() != text {
			t.Errorf("%s prints as %s", text, typ)
		}
	}
}

func requireFindings(t *testing.T, what string, findings diag.List, want string) {
	t.Helper()
	if got := findings.Error(); (want == "") != (got == "") || len(findings) > 1 || !strings.Contains(got, want) {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func TestCheck(t *testing.T) {
	v := parse(t, shop+`(action ship :keys {items (or text (list {sku text}))})`)
	for text, want := range map[string]string{
		`(shop:refund $o :amount (shop:paid A1) :reason null :at 1)`: ``,
		`(shopping:list shop:x (shop:paid A1 5EUR))`:                 ``,
		`(shop:refnud)`:                    `unresolved-term: the vocabulary shop has no word shop:refnud; did you mean shop:refund?`,
		`(shop:refund :amount 1EUR)`:       `sig-arity: too few arguments for shop:refund: its order is missing`,
		`(shop:paid A1 5EUR 6EUR)`:         `1:20: error sig-arity`,
		`(shop:refund A1 :amuont 1EUR)`:    `sig-key: shop:refund has no key :amuont; did you mean :amount?`,
		`(shop:refund A1)`:                 `lacks its key :amount`,
		`(shop:refund A1 :amount (x:due))`: `sig-type`,
		`(not [(shop:paid 7)])`:            `quote it: "7"`,
		`(= 5 (shop:paid A1))`:             `sig-ret: the value of shop:paid must be (qty EUR), but is 5`,
		`(ship :items [{sku a} {sku 1}])`:  `the :items[1].sku of ship must be text`,
		`(ship :items [{sk a}])`:           `the :items[0] of ship has no key sk; did you mean sku?`,
	} {
		requireFindings(t, text, v.Check(term(text)), want)
	}
}

func TestDonesResultsAndAnswers(t *testing.T) {
	v := parse(t, shop)
	done, refund := vocab.Checker{Vocabulary: v, Done: true}, v.Word("shop:refund")
	requireFindings(t, "a done's form", done.Form(form(`(shop:refund :txn t1)`)), "")
	requireFindings(t, "a done's wrong form", done.Form(form(`(shop:refund 7)`)), "sig-type")
	requireFindings(t, "a result with more", done.Result(refund, term(`{txn t fee 1}`)), "")
	requireFindings(t, "a result that repeats the action", done.Result(refund, term(`(shop:refund)`)), "")
	requireFindings(t, "a result with less", done.Result(refund, term(`{}`)), "sig-ret: the result of shop:refund lacks the key txn")

	bound := func(name string) ast.Term { return map[string]ast.Term{"p": term(`5USD`), "o": term(`A1`)}[name] }
	requireFindings(t, "an answer", done.Answer(form(`(shop:paid $o $q)`), bound), "")
	requireFindings(t, "the ask's own fault", done.Answer(form(`(shop:paid 7 $q)`), bound), "")
	requireFindings(t, "a wrong answer", done.Answer(form(`(= (shop:paid $o) $p)`), bound), "but $p gives it 5USD")
}

func TestDefine(t *testing.T) {
	w, malformed := vocab.Define("x", form(`(def :args [n (day date) (who customer)] :ret (list))`).Keys)
	if len(malformed) != 1 || malformed.Get("ret") == nil || w.Ret != nil || !w.AnyKeys {
		t.Errorf("%+v, malformed %v", w, malformed)
	}
	if w.Args[1].Type.Admits(term(`"2027-03-01"`)) || !w.Args[2].Type.Admits(term(`7`)) {
		t.Error("without :keys, a date is no string, and an unknown name only documents")
	}
	if w, _ = vocab.Define("x", form(`(def :args [(day date)] :keys {})`).Keys); w.AnyKeys || !w.Args[0].Type.Admits(term(`"2027-03-01"`)) {
		t.Error("with :keys, a def is as a fact")
	}
}

func TestATypeGuidesPlainJSON(t *testing.T) {
	for _, c := range []struct{ typ, json, want string }{
		{`(qty "%")`, `0.9`, `0.9%`},
		{`(qty EUR)`, `"5USD"`, `"5USD"`},
		{`(dim kg)`, `"500g"`, `500g`},
		{`(range 0EUR null)`, `5`, `5EUR`},
		{`(list duration)`, `["PT5M", "soon"]`, `[PT5M "soon"]`},
		{`{by agent at (opt instant) n integer}`, `{"by":"@b","at":"2027-03-01T09:00:00Z","n":"7","x":"PT5M"}`, `{at 2027-03-01T09:00Z by @b n "7" x "PT5M"}`},
		{`(or (qty EUR) number)`, `5`, `5`},
		{`(or bool (qty EUR))`, `5`, `5EUR`},
		{`(map (in [late 1]))`, `{"k":"late","l":"1"}`, `{k late l "1"}`},
		{`text`, `"PT5M"`, `"PT5M"`},
		{`agent`, `"@b ; c"`, `"@b ; c"`},
		{`term`, `"(x)"`, `"(x)"`},
	} {
		plain, err := codec.ParsePlainJSON([]byte(c.json))
		if got := typeOf(t, c.typ).Read(plain); err != nil || got.String() != c.want {
			t.Errorf("%s as %s is %s, want %s (%v)", c.json, c.typ, got, c.want, err)
		}
	}
}

func TestAFormAndItsObject(t *testing.T) {
	refund := parse(t, shop).Word("shop:refund")
	object, want := refund.Object(form(`(shop:refund "A 1" :amount 5EUR :reason $r)`))
	if object.String() != `{amount 5EUR order "A 1"}` || want.Get("reason").String() != "$r" {
		t.Errorf("got %s and %v", object, want)
	}
	if f, err := refund.FormOf(term(`{order "A 1" amount 5 reason "late"}`).(*ast.Map)); err != nil || f.String() != `(shop:refund "A 1" :amount 5EUR :reason late)` {
		t.Errorf("got %v, %v", f, err)
	}
	for text, says := range map[string]string{`{amount 5}`: "lacks its order", `{order a amount 5 "x y" 1}`: `no key "x y"`, `{order a amuont 5}`: ":amount?"} {
		if _, err := refund.FormOf(term(text).(*ast.Map)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
