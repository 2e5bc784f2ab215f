package validate

import (
	"slices"
	"sync"

	"github.com/aicl-go/aicl/diag"
)

// An Explanation describes a finding code, with two transcripts to compare.
type Explanation struct {
	Code    diag.Code
	Level   diag.Level
	Summary string
	Wrong   string // has this finding
	Right   string // has none at all

	// What the examples are checked with, if anything: an instant for --now, and a keys file's content.
	Now, Keys string
	Vocab     string // and a vocabulary's
}

// Explanations returns the table of all codes: the reader's first, then this package's.
func Explanations() []Explanation {
	return slices.Concat(readerFindings[:], messageFindings[:], logFindings[:], meaningFindings[:], endFindings[:], signatureFindings[:])
}

// Explain returns the row of [Explanations] for code.
func Explain(code diag.Code) (Explanation, bool) {
	e, ok := explanationsByCode()[code]
	return e, ok
}

var explanationsByCode = sync.OnceValue(func() map[diag.Code]Explanation {
	byCode := map[diag.Code]Explanation{}
	for _, e := range Explanations() {
		byCode[e.Code] = e
	}
	return byCode
})

func levelOf(code diag.Code) diag.Level { return explanationsByCode()[code].Level }
