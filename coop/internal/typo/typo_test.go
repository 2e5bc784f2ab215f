package typo_test

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/typo"
)

func TestTheStrictQuestionCoversEachKeyTypo(t *testing.T) {
	for key, want := range map[string]struct {
		meant  string
		isTypo bool
	}{
		"iff": {"if", true}, "BY": {"by", true}, "att": {"at", true}, "whyy": {"why", true}, "Eta": {"eta", true},
		"unless": {"if", false}, "dead-line": {"by", false}, "if": {}, "why": {}, "retry": {}, "colour": {},
	} {
		keys := ast.Fields{{Key: key, Value: ast.Int(1)}}
		strict := typo.QuestionStrictly("w", keys)
		if (strict == nil) != (want.meant == "") || (strict != nil && !strings.Contains(strict.String(), "mean :"+want.meant+"?")) {
			t.Errorf("strictly, :%s gets %v", key, strict)
		}
		if plain := typo.Question("w", keys); (plain != nil) != want.isTypo {
			t.Errorf(":%s gets %v", key, plain)
		}
	}
}
