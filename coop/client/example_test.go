package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
)

// One agent asks in one call, and another answers what comes.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	b := bus.New(bus.NewMemoryStore(), bus.Options{})

	go func() {
		house := client.Client{Bus: b, Name: "sensor"}.Open("house", nil)
		for entry, err := range house.Follow(ctx, 0) {
			if err == nil && entry.Message.Act == ast.Ask {
				_, _ = house.Send(ctx, entry.Message.Reply(ast.Tell, "", ast.Bind("t", ast.Qty(18.5, "C"))))
			}
		}
	}()

	me := client.Client{Bus: b, Name: "me"}
	answer, err := me.Ask(ctx, "house", ast.NewMessage(ast.Ask, "", "", "sensor", ast.NewForm("home:temp", ast.Variable("t"))))
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(answer.ID, answer.ReplyTo, answer.Body[0].(*ast.Map).Get(ast.Variable("t")))
	// Output: sensor.1 me.1 18.5C
}
