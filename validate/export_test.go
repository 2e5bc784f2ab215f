package validate

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/internal/testing/statedump"
	"github.com/aicl-go/aicl/vocab"
)

// NewDumper returns one for all that a snapshot of a Log must hold.
func NewDumper() *statedump.Dumper {
	return &statedump.Dumper{
		Skip: []string{
			"validate.Log.keys", "validate.Log.vocabulary", "validate.Log.freshFor", // options
			"validate.Log.adding", "validate.Log.trees", "validate.Log.questions", "validate.digester.buffer", "validate.ledger.seed", "validate.ledger.slots",
			"validate.speller.indexed", "validate.speller.byVariant", "validate.speller.answers",
			"ast.Field.Pos", "validate.Log.consents", // a judgement drops the spent ones; those that serve are compared by verdicts
		},
		Special: func(pointer any) (string, bool) {
			switch p := pointer.(type) {
			case *keptTerm:
				return fmt.Sprint(new(treeCache).term(new(*p))), true
			case *vocab.Rule:
				return p.Name, true
			case *vocab.Word:
				return fmt.Sprint(p.Name, p.Ret, slices.Concat(p.Args, p.Keys)), true
			case *vocab.History:
				return fmt.Sprint(p.Len()), true
			}
			return "", false
		},
	}
}
