package english

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
)

func TestExactSpellsWhatCouldHideOrReorder(t *testing.T) {
	for text, want := range map[string]string{
		"café 東京 हिन्दी 🙂":                   `"café 東京 हिन्दी 🙂"`,
		"24\u202e0\u2066\u200b\u200d":        `"24\u202e0\u2066\u200b\u200d"`,
		`24\u202e`:                           `"24\\u202e"`,
		"a\x1b[8m\r\n\x7f\u009b":             `"a\u001b[8m\r\n\u007f\u009b"`,
		"a\u00a0\u3164\u2800\ufe0f\u2028":    `"a\u00a0\u3164\u2800\ufe0f\u2028"`,
		"a\U000e0041":                        `"a\udb40\udc41"`,
		"1\u0338 e\u0301\u0301\u0301\u0301":  "\"1\\u0338 e\u0301\u0301\u0301\\u0301\"",
		"\u05d0 24 240":                      `"\u05d0 24 240"`,
		"a" + strings.Repeat(" ", 500) + "b": `"a\(500 spaces)b"`,
		strings.Repeat("x", 5000):            `"` + strings.Repeat("x", 5000) + `"`,
	} {
		if got := Exact(ast.Str(text)); got != want {
			t.Errorf("%+q is shown as %s, want %s", text, got, want)
		}
	}
	if got, want := Legible(ast.Str("\u05d0\u202e")), "\"\u05d0\\u202e\""; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
