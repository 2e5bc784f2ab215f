package codebook

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// A Tokenizer counts tokens as some model does.
type Tokenizer interface {
	// Name returns the symbol under which agents agree on it, such as "cl100k_base".
	Name() string
	// Count returns the number of tokens in text.
	Count(text string) int
}

// A Packer writes terms with each concept in its cheapest spelling. It is safe for concurrent use.
type Packer struct {
	book   *Codebook
	chosen map[string]string // by concept
	dense  bool
}

// Packer returns a packer of dense text that chooses, of each concept's id and forms,
// the one with the fewest tokens after a space. A tie goes to the id, then to the
// fewest characters, then to code point order.
func (b *Codebook) Packer(t Tokenizer) *Packer {
	p := &Packer{book: b, chosen: make(map[string]string, len(b.forms)), dense: true}
	for concept, forms := range b.forms {
		p.chosen[concept] = cheapest(concept, forms, t)
	}
	return p
}

func cheapest(concept string, forms []string, t Tokenizer) string {
	best, least := concept, t.Count(" "+concept)
	for _, form := range forms {
		cost := t.Count(" " + form)
		if cost < least || (cost == least && best != concept && winsTie(form, best)) {
			best, least = form, cost
		}
	}
	return best
}

func winsTie(a, b string) bool {
	return cmp.Or(cmp.Compare(utf8.RuneCountInString(a), utf8.RuneCountInString(b)), cmp.Compare(a, b)) < 0
}

// Readable returns a packer that makes the same choices, but writes readable text.
func (p *Packer) Readable() *Packer { return &Packer{book: p.book, chosen: p.chosen} }

// Spell returns the word that p writes for a symbol: its chosen form, or else the symbol itself.
func (p *Packer) Spell(symbol string) string { return cmp.Or(p.chosen[symbol], symbol) }

// Pack returns t's packed text; see [Packer.Append].
func (p *Packer) Pack(t ast.Term) (string, error) {
	text, err := p.Append(nil, t)
	return string(text), err
}

// Append appends t's packed text, as [codec.Style.Append] does. It refuses a term
// that holds a form as a word of its own, since that would come back as the concept.
func (p *Packer) Append(dst []byte, t ast.Term) ([]byte, error) {
	out, err := p.style().Append(dst, t)
	if err == nil { // only now is t known to be fit to walk
		err = p.refuseForms(t)
	}
	if err != nil {
		return dst, err
	}
	return out, nil
}

// AppendDraft is [Packer.Append] for a draft, as [codec.Style.AppendDraft] writes it.
func (p *Packer) AppendDraft(dst []byte, m *ast.Message) ([]byte, error) {
	out, err := p.style().AppendDraft(dst, m)
	if err == nil {
		err = p.refuseForms(m.Form())
	}
	if err != nil {
		return dst, err
	}
	return out, nil
}

func (p *Packer) style() codec.Style { return codec.Style{Dense: p.dense, Spell: p.Spell} }

func (p *Packer) refuseForms(t ast.Term) error {
	var found diag.List
	eachWord(t, func(text string, pos ast.Pos) {
		if concept, isForm := p.book.conceptOf[text]; isForm && len(found) < codec.MaxErrors {
			found = append(found, diag.Diagnostic{
				Level: diag.Error, Code: CodeFormInUse, Place: diag.Place{Pos: pos},
				Text: fmt.Sprintf("%v is a form in the codebook, so it would come back as %v", word{text: text}, word{text: concept}),
				Help: "write the concept if that is meant; otherwise rename the word, or make it a string",
			})
		}
	})
	if found != nil {
		return found
	}
	return nil
}

// eachWord visits what packing may respell: symbols, heads, keys and keywords.
func eachWord(t ast.Term, visit func(text string, pos ast.Pos)) {
	ast.Walk(t, func(t ast.Term) bool {
		switch t := t.(type) {
		case *ast.Symbol:
			visit(t.Name, t.Pos)
		case *ast.Keyword:
			visit(t.Name, t.Pos)
		case *ast.Form:
			visit(t.Head, t.Pos)
			for _, field := range t.Keys {
				visit(field.Key, field.Pos)
			}
		}
		return true
	})
}
