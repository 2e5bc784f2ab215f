package coop_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
)

// A hub takes a goal through two specialists, the second of which uses the first one's artifact.
func ExampleHub() {
	shout := coop.Typed(func(_ context.Context, _ *coop.Job, in struct{ Text string }) (coop.Artifact, error) {
		return coop.Artifact{Content: strings.ToUpper(in.Text)}, nil
	})
	frame := coop.Typed(func(_ context.Context, _ *coop.Job, in struct{ Line coop.Artifact }) (coop.Artifact, error) {
		return coop.Artifact{Content: "*** " + in.Line.Content + " ***"}, nil
	})
	hub := coop.Hub{
		Specialists: []*coop.Specialist{
			{Name: "crier", Skills: []coop.Skill{"shout"}, Work: shout},
			{Name: "framer", Skills: []coop.Skill{"frame"}, Work: frame},
		},
		Planner: coop.Recipes{List: []coop.Recipe{{Plan: coop.Plan{Tasks: []coop.Task{
			{ID: "t1", Skill: "shout", In: coop.Inputs{"text": ast.Variable("goal")}},
			{ID: "t2", Skill: "frame", In: coop.Inputs{"line": coop.From("t1")}},
		}}}}},
	}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	go func() { _ = hub.Run(ctx, bus) }()

	pursuit, err := coop.Requester{}.Send(ctx, bus, "demo", coop.Goal{Lang: "en", Text: "hello"})
	if err != nil {
		log.Panic(err)
	}
	artifacts, err := pursuit.Wait(ctx)
	if err != nil {
		log.Panic(err)
	}
	for _, artifact := range artifacts {
		fmt.Println(artifact.Task, artifact.Content)
	}
	// Output:
	// t1 HELLO
	// t2 *** HELLO ***
}
