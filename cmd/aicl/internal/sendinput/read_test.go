package sendinput

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

func TestDraftsAreReadAsPeopleSaveThem(t *testing.T) {
	const text = "\ufeff```aicl\r\n(K)\r\n(done #b.2 @b>@a ^a.1)\r\n```\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{text, string(wide)} {
		messages, err := Read("input", strings.NewReader(saved), func(d diag.Diagnostic) { t.Error(d) })
		if err != nil || len(messages) != 2 || messages[0].Act != ast.Ok || messages[1].ID != "b.2" {
			t.Errorf("%q gave %v, %v", saved, messages, err)
		}
	}
}
