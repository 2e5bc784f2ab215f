package grammar_test

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/internal/eval"
)

func TestEverySituationOfEvalCanBeAnsweredUnderItsGrammar(t *testing.T) {
	questions, err := eval.Writing(0)
	if err == nil {
		questions, err = eval.InModes(questions, []string{string(eval.DraftGrammar)})
	}
	if err != nil {
		t.Fatal(err)
	}
	mistype, mistyped := strings.NewReplacer("2500mg", "2.5g", ":via air", ":via sea", ":hold", ":for", ">billing", ">store"), 0
	for _, q := range questions {
		g, want := q.Turn()
		if !g.Accepts(want) {
			t.Errorf("%s is refused", want)
		}
		if cited := strings.Replace(want, ":claim #lee.4", ":claim (ref #lee.4)", 1); !g.Accepts(cited) {
			t.Errorf("%s is refused", cited)
		}
		if wrong := mistype.Replace(want); wrong != want {
			if mistyped++; g.Accepts(wrong) {
				t.Errorf("%s is accepted", wrong)
			}
		}
	}
	if mistyped == 0 {
		t.Error("no situation was mistyped")
	}
}
