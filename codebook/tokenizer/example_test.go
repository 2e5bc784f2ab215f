package tokenizer_test

import (
	"fmt"
	"log"

	"github.com/aicl-go/aicl/codebook/tokenizer"
)

func Example() {
	t, err := tokenizer.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Name(), t.Count("Is the build finished?"))
	// Output: cl100k_base 5
}
