package codebook_test

import (
	"fmt"
	"log"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/codec"
)

func Example() {
	book, _ := codebook.Standard("aicl.deploy.1")
	chars, err := tokenizer.Open("chars")
	if err != nil {
		log.Fatal(err)
	}
	m := ast.NewMessage(ast.Do, "a.1", "a", "b", ast.NewForm("rollout", ast.Sym("v2")).With("region", ast.Sym("eu")))
	packed, err := book.Packer(chars).Pack(m.Form())
	if err != nil {
		log.Fatal(err)
	}
	terms, err := book.Unpack(packed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(packed)
	fmt.Println(codec.Sprint(terms[0]))
	// Output:
	// (D a.1>b (展開 v2 :地域 eu))
	// (do #a.1 @a>@b (rollout v2 :region eu))
}

func ExampleHandshake() {
	book, _ := codebook.Standard("aicl.sched.1")
	chars, err := tokenizer.Open("chars")
	if err != nil {
		log.Fatal(err)
	}
	a, b := codebook.NewHandshake(book, chars), codebook.NewHandshake(book, chars)
	for i, body := range a.Asks() {
		ask := ast.NewMessage(ast.Ask, ast.ID(fmt.Sprint("a.", i+1)), "a", "b", body)
		answer, _ := b.Answer(ask)
		a.Observe(ask, ask.Reply(ast.Tell, ast.ID(fmt.Sprint("b.", i+1)), answer))
		fmt.Println(codec.Sprint(body), codec.Sprint(answer), a.Agreed())
	}
	// Output:
	// (tokenizer $t) {$t chars} false
	// (codebook aicl.sched.1 $digest) {$digest sha256:ce5a0e068cc7f8db} true
}
