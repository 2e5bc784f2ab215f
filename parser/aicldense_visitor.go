// Code generated from AICLDense.g4 by ANTLR 4.13.2. DO NOT EDIT.

package parser // AICLDense
import "github.com/antlr4-go/antlr/v4"

// A complete Visitor for a parse tree produced by AICLDense.
type AICLDenseVisitor interface {
	antlr.ParseTreeVisitor

	// Visit a parse tree produced by AICLDense#denseDocument.
	VisitDenseDocument(ctx *DenseDocumentContext) interface{}

	// Visit a parse tree produced by AICLDense#draft.
	VisitDraft(ctx *DraftContext) interface{}

	// Visit a parse tree produced by AICLDense#denseForm.
	VisitDenseForm(ctx *DenseFormContext) interface{}

	// Visit a parse tree produced by AICLDense#denseList.
	VisitDenseList(ctx *DenseListContext) interface{}

	// Visit a parse tree produced by AICLDense#denseMapping.
	VisitDenseMapping(ctx *DenseMappingContext) interface{}

	// Visit a parse tree produced by AICLDense#denseTerms.
	VisitDenseTerms(ctx *DenseTermsContext) interface{}
}
