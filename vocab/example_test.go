package vocab_test

import (
	"fmt"
	"log"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

const shop = `
(vocab shop :gloss "Orders and refunds.")
(fact shop:paid :gloss "What the customer paid." :args [(order text)] :ret (qty EUR) :source @orders)
(action shop:refund :gloss "Pay money back." :args [(order text)]
  :keys {amount (qty EUR) reason (opt (in [damaged late other]))} :ret {txn text})
(rule within-payment :on (shop:refund $order :amount $amount)
  :given {$before (calc:sum (calc:earlier (shop:refund $order :amount $a) $a))}
  :must (<= (calc:add $before $amount) (shop:paid $order)))`

func term(text string) ast.Term {
	t, err := codec.ParseTerm(text)
	if err != nil {
		log.Fatal(err)
	}
	return t
}

func form(text string) *ast.Form { return term(text).(*ast.Form) }

func Example() {
	v, err := vocab.Parse(shop)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Check(term(`(shop:refund A1 :amount 20EUR :reason damagd)`)))

	facts := vocab.FactMap{v.FactKey(form(`(shop:paid A1)`)): term(`180EUR`)}
	fmt.Println(v.Eval(term(`(<= 240EUR (shop:paid "A1"))`), vocab.Scope{Facts: facts}))
	fmt.Println(v.Eval(term(`(<= 240EUR (shop:paid A2))`), vocab.Scope{Facts: facts}))
	// Output:
	// 1:39: error sig-type: the :reason of shop:refund must be (in [damaged late other]), but is damagd; did you mean damaged?
	// false
	// unknown
}

func ExampleVocabulary_Eval() {
	var none *vocab.Vocabulary
	fmt.Println(none.Eval(term(`(calc:mul 15mg/kg 20kg)`), vocab.Scope{}))
	fmt.Println(none.Eval(term(`(= (calc:add 0.1 0.2) 0.3)`), vocab.Scope{}))
	fmt.Println(none.Eval(term(`(< 5USD 9EUR)`), vocab.Scope{}))
	// Output:
	// 300mg
	// true
	// unknown
}

func ExampleRule_Eval() {
	v, _ := vocab.Parse(shop)
	rule, history := v.Rules()[0], v.NewHistory()
	history.Add(form(`(shop:refund A1 :amount 120EUR)`), "billing")

	vars, _ := rule.Match(form(`(shop:refund A1 :amount 120EUR)`))
	facts := vocab.FactMap{v.FactKey(form(`(shop:paid A1)`)): term(`180EUR`)}
	var trace vocab.Trace
	rule.Eval(rule.Must, vocab.Scope{Vars: vars, Facts: facts, History: history, Trace: &trace})
	fmt.Println(trace.Reasons[0])
	fmt.Println(trace.Facts[0].Form, "is", trace.Facts[0].Value)
	// Output:
	// 240EUR <= 180EUR is false
	// (shop:paid A1) is 180EUR
}

func ExampleParse() {
	_, err := vocab.Parse(`(action ship :keys {mass (dim kg) via txet})
(rule light :on (ship :mass $mass) :must (< $mas 1kg))`)
	fmt.Println(err)
	// Output:
	// 1:39: error bad-vocab: txet is no type; did you mean text?
	// 2:45: error bad-vocab: nothing binds $mas in the rule light; did you mean $mass?
}

func ExampleEqual() {
	fmt.Println(vocab.Equal(term(`["A1" 1kg PT30M]`), term(`[A1 1000g 30min]`)))
	fmt.Println(vocab.Equal(term(`"7"`), term(`7`)))
	// Output:
	// true
	// false
}
