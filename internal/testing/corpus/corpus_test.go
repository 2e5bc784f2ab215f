package corpus_test

import (
	"testing"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
	"github.com/aicl-go/aicl/validate"
)

func TestTheLogCanBeWrittenAndHasNoFindings(t *testing.T) {
	log := validate.New(validate.Options{Known: corpus.Known()})
	for m := range corpus.Messages(corpus.CJK) {
		if _, err := codec.Dense(m.Form()); err != nil {
			t.Fatal(err)
		}
		if findings := log.Add(m); len(findings) > 0 {
			t.Fatal(findings)
		}
		if log.Len() == 500 {
			break
		}
	}
}
