package grammar_test

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/validate"
)

func ExampleTurn_Grammar() {
	conversation := validate.New(validate.Options{})
	conversation.Replay(ast.NewMessage(ast.Prop, "a.1", "a", "b", ast.NewForm("shop:price", ast.Qty(90, "EUR"))))

	turn := grammar.Turn{Place: draft.Place{Log: conversation, Speaker: "b"}, Acts: []ast.Act{ast.Acc, ast.Done}}
	if g, ok := turn.Grammar(); ok {
		fmt.Print(g.GBNF())
	}
	// Output:
	// root ::= acc
	// acc ::= "(" ("C" | "acc") " ^a.1"? acc-content
	// acc-content ::= ")"
}
