package validate

import (
	"errors"
	"iter"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// Scan adds a stream of terms, such as [codec.Reader.Terms], and yields each
// finding as it is made: the reader's, the messages', and last those of
// [Log.Unfinished]. An error of terms that is no [diag.List] is yielded as the
// error and ends the reading; what is left open follows all the same.
func (l *Log) Scan(terms iter.Seq2[ast.Term, error], now time.Time) iter.Seq2[diag.Diagnostic, error] {
	return func(yield func(diag.Diagnostic, error) bool) {
		for term, err := range terms {
			findings, isFault := errors.AsType[diag.List](err)
			if err != nil && !isFault {
				if !yield(diag.Diagnostic{}, err) {
					return
				}
				break
			}
			if isFault {
				l.Omit(findings)
			} else {
				findings = l.AddTerm(term)
			}
			for _, finding := range findings {
				if !yield(finding, nil) {
					return
				}
			}
		}
		for finding := range l.Unfinished(now) {
			if !yield(finding, nil) {
				return
			}
		}
	}
}
