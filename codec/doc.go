// Package codec reads and writes AICL in its four encodings: canonical text,
// dense text, JSON and deterministic CBOR. A term has the same [Hash] in all of them.
//
// [Parse], [ParseTerm] and [ParseMessage] read text that is in memory. A
// [Reader] streams any encoding a term at a time, and goes on after a faulty
// term. The encoders come in pairs, such as [Text] and [AppendText].
//
// [Marshal] and [Unmarshal] join terms to Go values by struct tags, and
// [ParsePlainJSON] and [PlainJSON] to the ordinary JSON of tools and programs.
//
// Faults in the input, and terms that cannot be written, are reported as a
// [diag.List]. The limits below hold in every encoding, for reading and writing.
package codec

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// The limits on one top-level term.
const (
	MaxDepth      = 256      // forms, lists and maps inside one another
	MaxTermBytes  = 16 << 20 // bytes of text
	MaxTermTokens = 500_000  // atoms and brackets
	MaxDigits     = 4300     // in one number
)

// MaxErrors is how many errors a [Reader] reports for one input.
const MaxErrors = 100

// The codes of this package's diagnostics.
const (
	CodeSyntax        diag.Code = "syntax"         // the input is no AICL
	CodeIncomplete    diag.Code = "incomplete"     // the input stops in the middle of a term
	CodeLimit         diag.Code = "limit"          // a term passes one of the limits
	CodePrecisionLost diag.Code = "precision-lost" // a warning: a literal has more digits than its value keeps
	CodeUnwritable    diag.Code = "unwritable"     // a term has no spelling that reads back as itself
	CodeReservedKey   diag.Code = "reserved-key"   // a key is one of dense text's short keys
	CodeReservedHead  diag.Code = "reserved-head"  // a head is a single capital, like dense text's acts
)

// A fault is a diagnostic that has no place yet.
type fault struct {
	code       diag.Code
	text, help string
}

func syntaxFault(help, format string, words ...string) *fault {
	quoted := make([]any, len(words))
	for i, word := range words {
		quoted[i] = diag.Shorten(word)
	}
	return &fault{code: CodeSyntax, text: fmt.Sprintf(format, quoted...), help: help}
}

func (f *fault) at(pos ast.Pos) diag.Diagnostic {
	level := diag.Error
	if f.code == CodePrecisionLost {
		level = diag.Warning
	}
	return diag.Diagnostic{Level: level, Code: f.code, Text: f.text, Help: f.help, Place: diag.Place{Pos: pos}}
}

const sendInParts = "send the content as a (blob …), or in slices with :part [i n]"

var (
	tooDeep       = &fault{CodeLimit, "terms are nested deeper than the limit of 256", "flatten the term, or look for brackets that are never closed"}
	tooLarge      = &fault{CodeLimit, "this term is larger than the limit of 16 MiB", sendInParts}
	tooManyTokens = &fault{CodeLimit, "this term has more than the limit of 500,000 atoms and brackets", sendInParts}
	tooManyDigits = &fault{CodeLimit, "this number has more than the limit of 4,300 digits", "send it as a string"}
)
