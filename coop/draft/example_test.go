package draft_test

import (
	"fmt"
	"log"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/validate"
)

func Example() {
	conversation := validate.New(validate.Options{Known: []string{"temp"}})
	conversation.Replay(ast.NewMessage(ast.Ask, "a.1", "a", "b", ast.NewForm("temp", ast.Sym("oslo"), ast.Variable("t"))))

	drafts, err := draft.Read("<think>Perhaps (T (none))?</think> Here you are: (T {$t 4C})")
	if err != nil {
		log.Fatal(err)
	}
	message, err := draft.Place{Log: conversation, Speaker: "b"}.Expand(drafts[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(codec.Sprint(message.Form()))
	// Output: (tell #b.1 @b>@a ^a.1 {$t 4C})
}
