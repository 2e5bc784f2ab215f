package codec

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// ParseDrafts reads messages as a model writes them, in dense or long spelling,
// with any part of the header left out: (T ^a.1 true), (A >b (up)), (K). What is
// left out is empty in the result. A whole header is read too; a ref counts as
// the id only beside a whole route.
func ParseDrafts(text string, options ...Option) ([]*ast.Message, error) {
	terms, err := parseAll(text, startDraft, options)
	if err != nil {
		return nil, err
	}
	drafts := make([]*ast.Message, len(terms))
	for i, term := range terms {
		form, _ := term.(*ast.Form)
		drafts[i] = draftOf(form)
		if extra := slices.IndexFunc(drafts[i].Body, isTarget); extra >= 0 {
			return nil, refusal(syntaxFault("keep one; >* sends to everyone", "this message names a second receiver"), drafts[i].Body[extra].Position(), options)
		}
	}
	return drafts, nil
}

func isTarget(t ast.Term) bool {
	route, ok := t.(*ast.Route)
	return ok && route.From == ""
}

func draftOf(form *ast.Form) *ast.Message {
	id, route, _ := form.Header()
	whole := *form
	switch {
	case route < 0:
		whole.Args = slices.Concat([]ast.Term{new(ast.Ref), new(ast.Route)}, form.Args)
	case id < 0 || isTarget(form.Args[route]):
		whole.Args = slices.Concat([]ast.Term{new(ast.Ref)}, form.Args)
	}
	draft, _ := ast.AsMessage(&whole)
	return draft
}

// AppendDraft appends m without its id and sender, as [ParseDrafts] reads it.
// The receiver and the reply are written unless they are empty.
func (s Style) AppendDraft(dst []byte, m *ast.Message) ([]byte, error) {
	if _, route, reply := (&ast.Form{Args: m.Body}).Header(); (route >= 0 && m.To == "") || (reply >= 0 && m.ReplyTo == "") {
		return dst, diag.List{(&fault{CodeUnwritable, "a route or reply in this draft's body would be read as its header", "give the receiver and the reply"}).at(m.Pos)}
	}
	p := newPrinter(dst, s)
	p.refuseReserved, p.draft = true, m
	return p.print(dst, &ast.Form{Pos: m.Pos, Args: m.Body, Keys: m.Keys, Conf: m.Conf})
}

func (p *printer) draftHeader(m *ast.Message) {
	if m.Act.Letter() == 0 {
		p.fail(m.Pos, notAnAct(m.Act.String()))
	}
	p.act(m.Act)
	if m.To != "" {
		p.requireWritable(&ast.Route{Pos: m.RoutePos, From: "me", To: m.To})
		p.out = append(append(p.out, " >"...), m.To...)
	}
	if m.ReplyTo != "" {
		p.argument(&ast.Reply{Pos: m.ReplyPos, ID: m.ReplyTo})
	}
}
