package llm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/model"
)

// A script stands in for what [model.Open] returns. It says its lines in turn.
type script []string

func (s *script) Generate(context.Context, model.Request) (model.Reply, error) {
	line := (*s)[0]
	*s = (*s)[1:]
	return model.Reply{Text: line}, nil
}

func (*script) GrammarFormat() model.GrammarFormat { return model.NoGrammar }

// One model plans and another writes, on one budget. The first plan names a skill that nobody has, and is corrected.
func ExampleVoice() {
	budget, meter := coop.NewCallBudget(10), new(llm.Meter)
	planner := llm.Voice{Budget: budget, Meter: meter, Model: &script{
		`(T (coop:plan [(coop:task t1 poetry :in {prompt $goal})]))`,
		`(T (coop:plan [(coop:task t1 write :in {prompt $goal})]))`,
	}}
	poet := llm.Voice{Budget: budget, Meter: meter, Role: "You write one line of verse.", Model: &script{
		`(K) (Z (coop:artifact a1 :type text :content "Rain counts the roof tiles."))`,
	}}
	hub := coop.Hub{Planner: planner.Planner(), Specialists: []*coop.Specialist{poet.Specialist("poet", "write")}}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	go func() { _ = hub.Run(ctx, bus) }()

	pursuit, err := coop.Requester{}.Send(ctx, bus, "demo", coop.Goal{Lang: "en", Text: "a line about rain"})
	if err != nil {
		log.Panic(err)
	}
	artifacts, err := pursuit.Wait(ctx)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(artifacts[0].Content)
	fmt.Println("calls:", meter.Usage()["hub"].Calls, "and", meter.Usage()["poet"].Calls)
	// Output:
	// Rain counts the roof tiles.
	// calls: 2 and 1
}

// Two models settle a price. They write drafts, and the runtime adds ids and routes.
func ExampleTalk() {
	talk := llm.Talk{
		First: llm.Party{Name: "buyer", Voice: llm.Voice{
			Role: "Pay at most 95EUR.", Known: []string{"price"}, Model: &script{"(P (price 80EUR))", "(C)"},
		}},
		Second: llm.Party{Name: "seller", Voice: llm.Voice{
			Role: "Take at least 90EUR.", Model: &script{"(P ^buyer.1 (price 90EUR))", "(X)"},
		}},
		Limits: coop.Limits{Messages: 10},
	}
	for m, err := range talk.Run(context.Background()) {
		if err != nil {
			log.Panic(err)
		}
		m.Keys = nil // the time and the digest differ from run to run
		fmt.Println(codec.Sprint(m.Form()))
	}
	// Output:
	// (prop #buyer.1 @buyer>@seller (price 80EUR))
	// (prop #seller.1 @seller>@buyer ^buyer.1 (price 90EUR))
	// (acc #buyer.2 @buyer>@seller ^seller.1)
	// (end #seller.2 @seller>@buyer)
}
