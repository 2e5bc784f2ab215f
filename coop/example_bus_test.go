package coop_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

func ExampleNewBus() {
	ctx := context.Background()
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{Known: []string{"up"}})

	ask := ast.NewMessage(ast.Ask, "a.1", "a", "b", ast.NewForm("up", ast.Sym("db")))
	yes := ask.Reply(ast.Tell, "b.1", &ast.Bool{Value: true})
	no := ask.Reply(ast.Tell, "b.2", &ast.Bool{Value: false})
	for _, m := range []*ast.Message{ask, yes, ask, no} {
		receipt, err := bus.Send(ctx, "ops", m)
		if refusal, ok := errors.AsType[*coop.Refusal](err); ok {
			fmt.Println(m.ID, "is refused:", refusal.Findings[0].Code)
		} else if err == nil {
			fmt.Println(m.ID, "has position", receipt.N)
		}
	}
	// Output:
	// a.1 has position 1
	// b.1 has position 2
	// a.1 has position 1
	// b.2 is refused: answered-twice
}
