package relay_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/relay"
)

// A bus is served over HTTP, and the client at the other end is a bus too.
func Example() {
	ctx := context.Background()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	serving, stop := context.WithCancel(ctx)
	go func() {
		if err := relay.Serve(serving, listener, bus.New(bus.NewMemoryStore(), bus.Options{}), relay.Options{Token: "secret"}); err != nil {
			log.Fatal(err)
		}
	}()

	remote, err := relay.Dial(ctx, listener.Addr().String(), relay.ClientOptions{Token: "secret"})
	if err != nil {
		log.Fatal(err)
	}
	receipt, err := remote.Send(ctx, "demo", ast.NewMessage(ast.Tell, "ann.1", "ann", "bob", ast.Str("hello")))
	fmt.Println(receipt.N, err)
	for entry, err := range remote.Read(ctx, "demo", 0) {
		fmt.Println(entry.Text, err)
	}
	remote.Close()
	stop()
	// Output:
	// 1 <nil>
	// (tell #ann.1 @ann>@bob "hello") <nil>
}
