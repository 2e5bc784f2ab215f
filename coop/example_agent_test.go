package coop_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

// An agent answers what it is asked, with no hub.
func ExampleAgent() {
	sensor := coop.Agent{Name: "sensor", Rule: func(_ context.Context, c *coop.Conversation) (say []*ast.Message) {
		for _, ask := range c.Awaiting() {
			say = append(say, ask.Reply(ast.Tell, "", ast.Bind("t", ast.Qty(18.5, "C"))))
		}
		return say
	}}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	go func() { _ = sensor.Run(ctx, bus) }()

	ask := ast.NewMessage(ast.Ask, "me.1", "me", "sensor", ast.NewForm("home:temp", ast.Variable("t")))
	receipt, err := bus.Send(ctx, "house", ask)
	if err != nil {
		log.Panic(err)
	}
	for answer, err := range bus.Follow(ctx, "house", receipt.N) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(answer.Message.ID, answer.Message.Body[0].(*ast.Map).Get(ast.Variable("t")))
		break
	}
	// Output: sensor.1 18.5C
}

// A specialist says why it cannot do a task, and the requester gets that reason.
func ExampleFailf() {
	type order struct {
		Copies int
		Paper  string `aicl:"paper,optional"`
	}
	hub := coop.Hub{
		Specialists: []*coop.Specialist{{Name: "printer", Skills: []coop.Skill{"print"},
			Work: coop.Typed(func(_ context.Context, _ *coop.Job, in order) (coop.Artifact, error) {
				return coop.Artifact{}, coop.Failf(ast.FailLimit, "%d copies are too many", in.Copies)
			})}},
		Planner: coop.PlannerFunc(func(context.Context, coop.PlanRequest) (coop.Plan, error) {
			return coop.Plan{Tasks: []coop.Task{{ID: "t1", Skill: "print", In: coop.Inputs{"copies": ast.Int(900)}}}}, nil
		}),
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	go func() { _ = hub.Run(ctx, bus) }()

	pursuit, err := coop.Requester{}.Send(ctx, bus, "office", coop.Goal{Text: "Print the report."})
	if err != nil {
		log.Panic(err)
	}
	_, err = pursuit.Wait(ctx)
	fmt.Println(err)
	// Output: limit: 900 copies are too many
}
