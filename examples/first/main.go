// Command first checks a transcript, answers its question and encodes the answer four ways.
package main

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
)

func main() {
	terms, err := codec.Parse(`(ask #a.1 @a>@b (temp oslo $t))`)
	if err != nil {
		panic(err)
	}
	fmt.Println(validate.Check(terms, validate.Options{Known: []string{"temp"}}))
	ask, _ := ast.AsMessage(terms[0])
	reply := ask.Reply(ast.Tell, "b.1", ast.Bind("t", ast.Qty(-3.5, "C"))).WithConfidence(0.9).Form()
	text, _ := codec.Text(reply) // an encoder fails only on what has no spelling, such as NaN
	dense, _ := codec.Dense(reply)
	json, _ := codec.JSON(reply)
	cbor, _ := codec.CBOR(reply)
	fmt.Printf("%s\n%s\n%s\n%x\n", text, dense, json, cbor)
}
