package diag_test

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/diag"
)

func TestCaretsAllowForWideCharacters(t *testing.T) {
	source := "(f \"東京\"\t大阪)"
	got := diag.Renderer{}.Render(diag.Diagnostic{Place: diag.Place{Excerpt: diag.ExcerptAt([]byte(source), strings.Index(source, "大"))}})
	if want := "|" + strings.Repeat(" ", 11) + "^^^^\n"; !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestALongLineIsCutAroundItsPlace(t *testing.T) {
	side := strings.Repeat("é ", 5000)
	e := diag.ExcerptAt([]byte(side+`"a \" b"`+side), len(side))
	if e.Marked != `"a \" b"` || !strings.HasPrefix(e.Before, "…") || !strings.HasSuffix(e.After, "…") || len(e.Before+e.After) > 300 {
		t.Errorf("got %+v", e)
	}
}

func TestInputCannotControlTheTerminal(t *testing.T) {
	const hostile = "\x1b[2J\r\nerror\u202e\x9b"
	d := diag.Diagnostic{Text: hostile, Help: hostile, Place: diag.Place{File: hostile, Excerpt: diag.Excerpt{Marked: hostile}}}
	if got := (diag.Renderer{}).Render(d) + d.Error(); strings.ContainsAny(got, "\x1b\r\u202e") || strings.Contains(got, "\nerror") {
		t.Errorf("got %q", got)
	}
}

func TestNothingIsSuggestedForAFarWord(t *testing.T) {
	if near, ok := diag.Nearest("frobnicate", []string{"format", "rain"}); ok {
		t.Errorf("got %s", near)
	}
}

func TestOnlyErrorsMakeAListAnError(t *testing.T) {
	for level, want := range map[diag.Level]bool{diag.Error: true, diag.Warning: false} {
		if got := (diag.List{{Level: level}}).Err() != nil; got != want {
			t.Errorf("%s: is an error: %t", level, got)
		}
	}
	if err := diag.List(nil).Err(); err != nil {
		t.Errorf("an empty list gives %v", err)
	}
}
