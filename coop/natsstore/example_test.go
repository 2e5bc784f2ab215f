package natsstore_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
)

func ExampleOpen() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "conversations")
	if err != nil {
		log.Fatal(err)
	}
	// The second round finds what the first one stored.
	for _, id := range []ast.ID{"a.1", "a.2"} {
		store, err := natsstore.Open(ctx, dir, natsstore.FolderOptions{})
		if err != nil {
			log.Fatal(err)
		}
		bus := coop.NewBus(store, coop.BusOptions{})
		receipt, err := bus.Send(ctx, "notes", ast.NewMessage(ast.Tell, id, "a", "b", ast.NL("en", "Hello.")))
		fmt.Println(receipt.N, err, store.Close())
	}
	_ = os.RemoveAll(dir)
	// Output:
	// 1 <nil> <nil>
	// 2 <nil> <nil>
}
