package match_test

import (
	"fmt"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/ast/match"
	"github.com/aicl-go/aicl/codec"
)

func ExampleMatch() {
	terms, _ := codec.Parse(`(refund $order :amount $x)  (refund A1 :amount 20EUR :reason late)  (owes $order $x)`)
	bindings, ok := match.Match(terms[0], terms[1])
	fmt.Println(ok, bindings.Map())
	fmt.Println(bindings.Substitute(terms[2]))
	// Output:
	// true {$order A1 $x 20EUR}
	// (owes A1 20EUR)
}

func TestAnswer(t *testing.T) {
	for _, c := range []struct{ pattern, facts, want string }{
		{`(p 1)`, `(p 2) (p 1 ~0.5)`, `true`},
		{`(p 1)`, `(p 1 2) (q 1) [1] (p "1")`, `false`},
		{`(p $x $x)`, `(p 1 2) (p 3 3)`, `{$x 3}`},
		{`(p $x)`, `(p 1) (p 2) (p 1 :k 1)`, `[{$x 1} {$x 2}]`},
		{`(p :k $x)`, `(p)`, `{$x null}`},
		{`(p [$x])`, `(p [1 2]) (p 1)`, `(none)`},
		{`(p {id $x})`, `(p {id 7 n 1}) (p [id 8])`, `{$x 7}`},
	} {
		terms, err := codec.Parse(c.pattern + c.facts)
		if err != nil {
			t.Fatal(err)
		}
		if got, found := match.Answer(terms[0], terms[1:]); got.String() != c.want || found == (c.want == "false" || c.want == "(none)") {
			t.Errorf("%s in %s: got %s, %t; want %s", c.pattern, c.facts, got, found, c.want)
		}
	}
}

func TestSubstituteLeavesValuesAndItsInputAlone(t *testing.T) {
	const text = `(p $x [$y] {k $x} :k $z)`
	pattern, _ := codec.ParseTerm(text)
	got := match.FromMap(ast.Bind("x", ast.Variable("y")).Bind("y", ast.Int(1))).Substitute(pattern)
	if got.String() != `(p $y [1] {k $y} :k $z)` || pattern.String() != text {
		t.Errorf("got %s from %s", got, pattern)
	}
}
