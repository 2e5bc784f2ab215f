package ast_test

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
)

func ExampleMessage_Reply() {
	ask := ast.NewMessage(ast.Ask, "a.1", "a", "b", ast.NewForm("temp", ast.Sym("oslo"), ast.Variable("t")))
	answer := ask.Reply(ast.Tell, "b.1", ast.Bind("t", ast.Qty(-3.5, "C"))).WithConfidence(0.9)
	fmt.Println(answer.Act, "from", answer.From, "to", answer.To, "answers", answer.ReplyTo)
	// Output: tell from b to a answers a.1
}

func ExampleWalk() {
	condition := ast.NewForm("and",
		ast.NewForm("<", ast.Variable("load"), ast.Qty(90, "%")),
		ast.NewForm("reply-time", ast.Sym("web")).With("within", ast.Qty(250, "ms")))
	ast.Walk(condition, func(t ast.Term) bool {
		if q, ok := t.(*ast.Quantity); ok {
			fmt.Println(q.Amount.Float64(), q.Unit)
		}
		return true
	})
	// Output:
	// 90 %
	// 250 ms
}
