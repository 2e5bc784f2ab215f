package ast_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
)

func ExampleRewrite() {
	order := ast.NewForm("order", ast.NL("en", "tea")).With("card", ast.Str("4111"))
	fmt.Println(ast.Rewrite(order, func(t ast.Term) ast.Term {
		if _, _, free := ast.AsNL(t); free {
			return t // keep it whole
		}
		if _, isString := t.(*ast.String); isString {
			return ast.Sym("hidden")
		}
		return nil // look inside
	}))
	// Output: (order (nl en "tea") :card hidden)
}

func TestMessagePrintsAndMarshalsAsItsForm(t *testing.T) {
	m := ast.NewMessage(ast.Tell, "a.1", "a", "b", ast.Qty(2.5, "kg"))
	if got := fmt.Sprint(m); got != "(tell #a.1 @a>@b 2.5kg)" {
		t.Errorf("printed %s", got)
	}
	const want = `{"M":{"a":["#a.1","@a\u003e@b",{"q":2.5,"u":"kg"}],"f":"tell"}}`
	if got, err := json.Marshal(struct{ M *ast.Message }{m}); string(got) != want {
		t.Errorf("marshalled %s, %v", got, err)
	}
}

func TestBrokenTermsPrintAndDoNotMarshal(t *testing.T) {
	circle := ast.NewList(nil)
	circle.Items[0] = circle
	for want, term := range map[string]ast.Term{"(f <nil> <nil>)": ast.NewForm("f", nil, (*ast.Symbol)(nil)), "[…]": circle} {
		if _, err := json.Marshal(term); err == nil || !strings.Contains(term.String(), want) {
			t.Errorf("%.40s: %v", term, err)
		}
	}
	if got, _ := json.Marshal(ast.Variable(`a","b`)); string(got) != `"$a\",\"b"` {
		t.Errorf("a name left its string: %s", got)
	}
}

func TestAccessorsTakeOnlyTheirShape(t *testing.T) {
	if id, ok := ast.AsRef(ast.RefTo("a.1")); !ok || id != "a.1" {
		t.Errorf("AsRef gives %q", id)
	}
	for _, term := range []ast.Term{nil, (*ast.Form)(nil), ast.NewForm("ref"), ast.NewForm("ref", ast.Sym("a")), ast.NewForm("nl", ast.Str("en"), ast.Str("x"))} {
		_, isRef := ast.AsRef(term)
		_, isText := ast.AsText(term)
		if _, _, isNL := ast.AsNL(term); isRef || isNL || isText {
			t.Errorf("%v was taken", term)
		}
	}
}
