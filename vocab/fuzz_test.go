package vocab_test

import (
	"errors"
	"os"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// FuzzParse requires faults with places, or else a vocabulary that reads back and whose rules can be judged.
func FuzzParse(f *testing.F) {
	f.Add(shop)
	for _, name := range vocab.Standard() {
		text, _ := os.ReadFile("standard/" + name + ".aicl")
		f.Add(string(text))
	}
	for _, c := range faultCases {
		if len(c.text) < 1000 { // a long seed slows the search
			f.Add(faultWords + c.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := vocab.Parse(text)
		if err != nil {
			faults, ok := errors.AsType[diag.List](err)
			if !ok || !faults.HasErrors() {
				t.Fatalf("not a list of faults: %v", err)
			}
			return
		}
		var canonical string
		for _, term := range v.Sources()[0].Terms {
			canonical = term.String() + "\n" + canonical
		}
		if again, err := vocab.Parse(canonical); err != nil || again.Digest() != v.Digest() {
			t.Fatalf("its canonical text, reversed, is another vocabulary: %v", err)
		}
		vocab.Describe(v.Words(), v.Rules())
		history := v.NewHistory()
		for _, r := range v.Rules() {
			vars, ok := r.Match(r.On)
			if !ok {
				t.Fatalf("%s does not match itself", r.On)
			}
			history.Add(r.On, r.To)
			r.Eval(r.Must, vocab.Scope{Vars: vars, History: history, Trace: &vocab.Trace{}})
		}
		history.Truncate(0)
	})
}

// FuzzEval requires that a trace changes no value, and that a value equals itself by its key too.
func FuzzEval(f *testing.F) {
	for _, c := range evalCases {
		f.Add(c.expr)
	}
	v, facts := evalWorld(f)
	f.Fuzz(func(t *testing.T, text string) {
		expr, err := codec.ParseTerm(text)
		if err != nil {
			return
		}
		scope := vocab.Scope{Facts: facts, Now: term("2027-03-01T09:00Z").(*ast.Instant)}
		value := v.Eval(expr, scope)
		scope.Trace = &vocab.Trace{}
		if traced := v.Eval(expr, scope); traced.String() != value.String() {
			t.Fatalf("it is %s, and with a trace %s", value, traced)
		}
		_ = v.Check(expr)
		if !vocab.Equal(expr, expr) {
			t.Fatal("it is not equal to itself")
		}
		if list, ok := expr.(*ast.List); ok && len(list.Items) == 2 {
			if a, b := list.Items[0], list.Items[1]; vocab.Equal(a, b) != (vocab.KeyOf(a) == vocab.KeyOf(b)) {
				t.Fatal("equality and keys disagree")
			}
		}
	})
}
