package codec

import (
	"bytes"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A source keeps text, to find its lines again by position.
type source struct {
	text  []byte
	lines []int // where each starts, as far as one was asked for

	// The last position found, from which a later one on a long line is reached quickly.
	lastPos    ast.Pos
	lastOffset int
}

func (s *source) Write(p []byte) (int, error) {
	s.text = append(s.text, p...)
	return len(p), nil
}

func (s *source) excerpt(pos ast.Pos) diag.Excerpt {
	if !pos.IsValid() || !s.indexTo(int(pos.Line)) {
		return diag.Excerpt{}
	}
	column, offset := uint32(1), s.lines[pos.Line-1]
	if s.lastPos.Line == pos.Line {
		column, offset = s.lastPos.Column, s.lastOffset
	}
	for ; column > max(pos.Column, 1); column-- {
		_, size := utf8.DecodeLastRune(s.text[:offset])
		offset -= size
	}
	for ; column < pos.Column && offset < len(s.text); column++ {
		_, size := utf8.DecodeRune(s.text[offset:])
		offset += size
	}
	s.lastPos, s.lastOffset = ast.Pos{Line: pos.Line, Column: column}, offset
	return diag.ExcerptAt(s.text, offset)
}

// indexTo finds where the lines up to the given one start, and reports whether it exists.
func (s *source) indexTo(line int) bool {
	if len(s.lines) == 0 {
		s.lines = append(s.lines, 0)
	}
	for len(s.lines) < line {
		start := s.lines[len(s.lines)-1]
		end := bytes.IndexAny(s.text[start:], "\r\n")
		if end < 0 {
			return false
		}
		if bytes.HasPrefix(s.text[start+end:], []byte("\r\n")) {
			end++
		}
		s.lines = append(s.lines, start+end+1)
	}
	return true
}
