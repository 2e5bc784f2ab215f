package corpus_test

import (
	"testing"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/corpus"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

func TestTheLogCanBeWrittenAndHasNoFindings(t *testing.T) {
	words, err := vocab.Parse(corpus.Vocabulary)
	if err != nil {
		t.Fatal(err)
	}
	preamble, err := codec.ParseMessage(corpus.Preamble)
	if err != nil {
		t.Fatal(err)
	}
	plain, typed := validate.New(validate.Options{Known: corpus.Known()}), validate.New(validate.Options{Vocabulary: words})
	_ = typed.Add(preamble)
	for m := range corpus.Messages(corpus.CJK) {
		if _, err := codec.Dense(m.Form()); err != nil {
			t.Fatal(err)
		}
		if findings := append(plain.Add(m), typed.Add(m)...); len(findings) > 0 {
			t.Fatal(findings)
		}
		if plain.Len() == 2000 {
			break
		}
	}
}
