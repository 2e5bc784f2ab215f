package sign_test

import (
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/sign"
)

func Example() {
	key := sign.GenerateKey()
	keys := sign.Keys{"ann": key.Public()}

	signed, _ := key.Sign(ast.NewMessage(ast.Tell, "ann.1", "ann", "bob", ast.Qty(100, "USD")))
	fmt.Println(keys.Verify(signed))

	signed.Body = []ast.Term{ast.Qty(900, "USD")}
	fmt.Println(keys.Verify(signed))
	// Output:
	// <nil>
	// the signature is wrong: the message was changed after signing, or signed with another key
}

func ExampleBlobOf() {
	blob, _ := sign.BlobOf(strings.NewReader("hello\n"))
	blob.Media = "text/plain"
	fmt.Println(codec.Sprint(blob.Form()))
	// Output:
	// (blob sha256:5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03 :bytes 6 :media "text/plain")
}
