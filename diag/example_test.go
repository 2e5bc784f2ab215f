package diag_test

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

func ExampleRenderer_Render() {
	source := []byte("(ask #a.1 @a>@b (up))\n(ok #b.1 @b>@a ^a.1)\n")
	fmt.Print(diag.Renderer{}.Render(diag.Diagnostic{
		Level: diag.Error, Code: "ok-for-ask", ID: "b.1", Text: "an ask is not answered with ok",
		Place:   diag.Place{File: "log.aicl", Pos: ast.Pos{Line: 2, Column: 1}, Excerpt: diag.ExcerptAt(source, 22)},
		Related: []diag.Note{{Text: "the ask", Place: diag.Place{File: "log.aicl", Pos: ast.Pos{Line: 1, Column: 6}, Excerpt: diag.ExcerptAt(source, 5)}}},
		Help:    "answer with tell",
	}))
	// Output:
	// error [#b.1] ok-for-ask: an ask is not answered with ok
	//    --> log.aicl:2:1
	//   2 | (ok #b.1 @b>@a ^a.1)
	//     | ^^^
	//    ::: log.aicl:1:6
	//   1 | (ask #a.1 @a>@b (up))
	//     |      ---- the ask
	//     = help: answer with tell
}

func ExampleNearest() {
	fmt.Println(diag.Nearest("tmep", []string{"temp", "time", "rain"}))
	// Output: temp true
}
