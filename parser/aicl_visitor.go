// Code generated from AICL.g4 by ANTLR 4.13.2. DO NOT EDIT.

package parser // AICL
import "github.com/antlr4-go/antlr/v4"

// A complete Visitor for a parse tree produced by AICL.
type AICLVisitor interface {
	antlr.ParseTreeVisitor

	// Visit a parse tree produced by AICL#document.
	VisitDocument(ctx *DocumentContext) interface{}

	// Visit a parse tree produced by AICL#form.
	VisitForm(ctx *FormContext) interface{}

	// Visit a parse tree produced by AICL#list.
	VisitList(ctx *ListContext) interface{}

	// Visit a parse tree produced by AICL#mapping.
	VisitMapping(ctx *MappingContext) interface{}

	// Visit a parse tree produced by AICL#terms.
	VisitTerms(ctx *TermsContext) interface{}
}
