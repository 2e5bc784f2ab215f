package coop_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

// One function serves a fact and another an action, which runs only if a rule over that fact holds.
func ExampleServe() {
	words, err := vocab.Parse(`
		(fact shop:paid :args [(order text)] :ret (qty EUR) :source @orders)
		(action shop:refund :args [(order text)] :keys {amount (qty EUR)} :ret text)
		(rule within-payment :on (shop:refund $order :amount $amount) :must (<= $amount (shop:paid $order)))`)
	if err != nil {
		log.Panic(err)
	}
	paid := coop.Serve("shop:paid", func(_ context.Context, in struct{ Order string }) (int, error) {
		return map[string]int{"A1": 180}[in.Order], nil
	})
	type refundIn struct {
		Order  string
		Amount float64 `aicl:",unit=EUR"`
	}
	refund := coop.Serve("shop:refund", func(_ context.Context, in refundIn) (string, error) {
		return fmt.Sprintf("%.2f back for %s", in.Amount, in.Order), nil
	})

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	bus, opts := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{Vocabulary: words}), coop.AgentOptions{Vocabulary: words}
	team := coop.Hub{Specialists: []*coop.Specialist{
		{Name: "orders", Serves: []coop.Service{paid}, Options: opts},
		{Name: "billing", Serves: []coop.Service{refund}, Options: opts},
	}}
	go func() { _ = team.Run(ctx, bus) }()

	me := client.Client{Bus: bus, Name: "me"}
	for _, amount := range []float64{24, 240} {
		request := ast.NewForm("shop:refund", ast.Sym("A1")).With("amount", ast.Qty(amount, "EUR"))
		answer, err := me.Ask(ctx, "shop", ast.NewMessage(ast.Do, "", "", "billing", request))
		if refusal, ok := errors.AsType[*client.Failure](err); ok {
			fmt.Println(take.Reason(refusal.Message))
		} else if err != nil {
			log.Panic(err)
		} else {
			fmt.Println(answer.Body[0], "on", answer.Replies[0].Keys.Get(ast.KeySrc))
		}
	}
	// Output:
	// "24.00 back for A1" on [(ref #orders.1)]
	// the rule within-payment is broken: 240EUR <= 180EUR is false
}
