package codec

import (
	"testing"

	"github.com/aicl-go/aicl/ast"
)

func TestSourceKeepsItsPositionsWhereverItIsCut(t *testing.T) {
	const text = "é a\r\n\rü b c\nd"
	words := map[string]ast.Pos{"a": {Line: 1, Column: 3}, "b": {Line: 3, Column: 3}, "c": {Line: 3, Column: 5}, "d": {Line: 4, Column: 1}}
	offsets := map[string]int{"a": 3, "b": 10, "c": 12, "d": 14}
	for cut := 1; cut < len(text); cut++ {
		s := newSource()
		s.text = []byte(text)
		s.excerpt(words["d"])
		s.forget(cut)
		for word, pos := range words {
			want := word
			if offsets[word] < cut {
				want = ""
			}
			if got := s.excerpt(pos).Marked; got != want {
				t.Errorf("after dropping %d bytes, %v marks %q, want %q", cut, pos, got, want)
			}
		}
	}
}

func TestSourceIsBounded(t *testing.T) {
	s, line := newSource(), append(make([]byte, 1<<20), "x\n"...)
	for range 50 {
		_, _ = s.Write(line)
	}
	if got := s.excerpt(ast.Pos{Line: 50, Column: 1<<20 + 1}).Marked; got != "x" || len(s.text) > 2*keptSource {
		t.Errorf("holds %d bytes and marks %q", len(s.text), got)
	}
}
