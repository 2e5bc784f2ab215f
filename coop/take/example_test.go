package take_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
)

// A program with no agent loop acts only when it is told that the ok is its own.
func ExampleTaker() {
	ctx, b := context.Background(), bus.New(bus.NewMemoryStore(), bus.Options{})
	host := take.Open(take.Performer{Client: client.Client{Bus: b, Name: "host", Vocabulary: shop}}, "door", nil)
	for range 2 {
		do := ast.NewMessage(ast.Do, "", "guest", "host", ast.NewForm("greet", ast.Sym("ann")))
		sent, err := client.Client{Bus: b}.Open("door", nil).Send(ctx, do)
		if err != nil {
			log.Panic(err)
		}
		result, err := host.Take(ctx, sent.N, time.Minute)
		if err == nil && result.Fresh {
			fmt.Println("Hello, Ann.")
			_, err = host.Finish(ctx, sent.N, &ast.Message{Act: ast.Done})
		} else {
			fmt.Println(result.Reason)
		}
		if err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// Hello, Ann.
	// the rule greet-once is broken: it allows this only once for each $name
}
