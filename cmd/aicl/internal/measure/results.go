package measure

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/vocab"
)

// Results are the tokens of what dones hold, as tools send it and as a model is shown it.
type Results struct {
	Count   int `json:"count"`
	JSON    int `json:"json"` // minified; a result that is a string counts as its bare text
	Shown   int `json:"shown"`
	Unequal int `json:"unequal"` // results whose shown text reads back as another value
}

func (r *Results) add(more Results) {
	r.Count, r.JSON, r.Shown, r.Unequal = r.Count+more.Count, r.JSON+more.JSON, r.Shown+more.Shown, r.Unequal+more.Unequal
}

// result measures one. If it has no JSON or no text, it does not count.
func (m Meter) result(t ast.Term) Results {
	sent, err := codec.PlainJSON(t)
	if s, ok := t.(*ast.String); ok {
		sent = []byte(s.Value)
	}
	shown, showErr := prompt.View{}.Data(t)
	if err != nil || showErr != nil {
		return Results{}
	}
	r := Results{Count: 1, JSON: m.Tokenizer.Count(string(sent)), Shown: m.Tokenizer.Count(shown)}
	if back, err := codec.ParseTerm(shown, codec.From(codec.EncodingText)); err != nil || !vocab.Equal(prompt.Untable(back), prompt.Untable(t)) {
		r.Unequal = 1
	}
	return r
}
