package measure

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/validate"
)

// drafts returns a line for each term: the shortest draft that expands to it at
// its place, among all the dialogue's agents. A term that no draft gives, such as
// a reply to a message that is not there, is written whole.
func (m Meter) drafts(terms []ast.Term) (string, error) {
	whole := validate.New(validate.Options{})
	for _, term := range terms {
		_ = whole.AddTerm(term)
	}
	place := draft.Place{Log: validate.New(validate.Options{}), Participants: whole.Participants()}
	var text []byte
	for i, term := range terms {
		if i > 0 {
			text = append(text, '\n')
		}
		var err error
		switch short := shorten(place, term); {
		case short == nil:
			text, err = m.encode(text, term, Packed)
		case m.Packer != nil:
			text, err = m.Packer.AppendDraft(text, short)
		default:
			text, err = codec.Style{Dense: true}.AppendDraft(text, short)
		}
		if err != nil {
			return "", err
		}
		_ = place.Log.AddTerm(term)
	}
	return string(text), nil
}

// shorten returns term's draft, or nil if it has none.
func shorten(place draft.Place, term ast.Term) *ast.Message {
	message, ok := ast.AsMessage(term)
	if !ok {
		return nil
	}
	place.Speaker = message.From
	short, _ := place.Shorten(message)
	return short
}
