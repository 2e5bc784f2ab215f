package prompt

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// dialogue is the prompts' example, in which the model is b.
func dialogue() []*ast.Message {
	ask := ast.NewMessage(ast.Ask, "a.1", "a", "b", ast.NewForm("temp", ast.Variable("city"), ast.Variable("t")))
	do := ast.NewMessage(ast.Do, "a.2", "a", "b", ast.NewForm("print", ast.Sym("report")))
	prop := ast.NewMessage(ast.Prop, "a.3", "a", "b", ast.NewForm("price", ast.Qty(90, "EUR")))
	row := func(city string, degrees float64) ast.Term {
		return ast.Bind("city", ast.Sym(city)).Bind("t", ast.Qty(degrees, "C"))
	}
	return []*ast.Message{
		ask, ask.Reply(ast.Tell, "b.1", &ast.List{Items: []ast.Term{row("oslo", 4), row("rome", 15)}}),
		do, do.Reply(ast.Ok, "b.2"), do.Reply(ast.Done, "b.3"),
		prop, prop.Reply(ast.Rej, "b.4").With(ast.KeyWhy, ast.NL("en", "too high")),
	}
}

func (s Style) example() string {
	text, style := []byte("Example, where you are b and were given the heads temp, print, price:"), codec.Style{Dense: s != Readable}
	for _, m := range dialogue() {
		// The encoders' errors need no check here: a test reads the example back.
		if text = append(text, '\n'); s == Drafts && m.From == "b" {
			m.To = ""
			text, _ = style.AppendDraft(text, m)
		} else {
			text, _ = style.Append(text, m.Form())
		}
	}
	return string(text)
}
