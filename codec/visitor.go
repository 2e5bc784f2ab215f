package codec

import (
	"github.com/antlr4-go/antlr/v4"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/parser"
)

// The visitors lower the trees of the two grammars into terms. Each Visit method returns an ast.Term.

type readableVisitor struct {
	antlr.BaseParseTreeVisitor
	*lowerer
}

var _ parser.AICLVisitor = (*readableVisitor)(nil)

func (v *readableVisitor) VisitDocument(ctx *parser.DocumentContext) any { return v.only(ctx) }
func (v *readableVisitor) VisitForm(ctx *parser.FormContext) any         { return v.form(ctx) }
func (v *readableVisitor) VisitList(ctx *parser.ListContext) any         { return v.list(ctx) }
func (v *readableVisitor) VisitMapping(ctx *parser.MappingContext) any   { return v.mapping(ctx) }
func (v *readableVisitor) VisitTerms(ctx *parser.TermsContext) any       { return v.terms(ctx) }

type denseVisitor struct {
	antlr.BaseParseTreeVisitor
	*lowerer
}

var _ parser.AICLDenseVisitor = (*denseVisitor)(nil)

func (v *denseVisitor) VisitDenseDocument(ctx *parser.DenseDocumentContext) any { return v.only(ctx) }
func (v *denseVisitor) VisitDenseList(ctx *parser.DenseListContext) any         { return v.list(ctx) }
func (v *denseVisitor) VisitDenseMapping(ctx *parser.DenseMappingContext) any   { return v.mapping(ctx) }
func (v *denseVisitor) VisitDenseTerms(ctx *parser.DenseTermsContext) any       { return v.terms(ctx) }

// VisitDenseForm expands the letter of a message. Any other form keeps its head.
func (v *denseVisitor) VisitDenseForm(ctx *parser.DenseFormContext) any {
	form := v.form(ctx)
	if act, ok := ast.ActLettered(form.Head); ok && hasHeader(form) {
		form.Head = act.String()
	}
	return form
}

// VisitDraft gives a form with an act's name as its head, in which a target is a route without a sender.
func (v *denseVisitor) VisitDraft(ctx *parser.DraftContext) any {
	form := v.form(ctx)
	if act, ok := actSpelled(form.Head); ok {
		form.Head = act.String()
	} else {
		v.report(tokenOf(ctx.GetChild(1)), notAnAct(form.Head))
	}
	return form
}

func hasHeader(f *ast.Form) bool {
	id, route, _ := f.Header()
	return id >= 0 && route >= 0
}
