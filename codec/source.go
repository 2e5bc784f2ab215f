package codec

import (
	"bytes"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// keptSource is how much of the latest input a source holds at least. It holds twice that at most.
const keptSource = MaxTermBytes

// A source keeps the latest text, to find its lines again by position.
type source struct {
	text  []byte
	start ast.Pos // of text[0]
	lines []int   // where each starts, as far as one was asked for

	// The last position found, from which a later one on a long line is reached quickly.
	lastPos    ast.Pos
	lastOffset int
}

func newSource() *source { return &source{start: ast.Pos{Line: 1, Column: 1}} }

func (s *source) Write(p []byte) (int, error) {
	if len(s.text)+len(p) > 2*keptSource && len(s.text) > keptSource {
		s.forget(len(s.text) - keptSource)
	}
	s.text = append(s.text, p...)
	return len(p), nil
}

// forget drops the first n bytes, and the rest of a character or line end that they split.
func (s *source) forget(n int) {
	for n < len(s.text) && (!utf8.RuneStart(s.text[n]) || (s.text[n-1] == '\r' && s.text[n] == '\n')) {
		n++
	}
	gone := s.text[:n]
	if last := bytes.LastIndexAny(gone, "\r\n"); last >= 0 {
		ends := bytes.Count(gone, []byte("\n")) + bytes.Count(gone, []byte("\r")) - bytes.Count(gone, []byte("\r\n"))
		s.start, gone = ast.Pos{Line: s.start.Line + uint32(ends), Column: 1}, gone[last+1:]
	}
	s.start.Column += uint32(utf8.RuneCount(gone))
	s.text, s.lines, s.lastPos = s.text[:copy(s.text, s.text[n:])], s.lines[:0], ast.Pos{}
}

func (s *source) excerpt(pos ast.Pos) diag.Excerpt {
	if pos.Line < s.start.Line || !s.indexTo(int(pos.Line-s.start.Line)) {
		return diag.Excerpt{}
	}
	column, offset := uint32(1), s.lines[pos.Line-s.start.Line]
	if pos.Line == s.start.Line {
		column = s.start.Column
	}
	if pos.Column = max(pos.Column, 1); pos.Column < column {
		return diag.Excerpt{}
	}
	if s.lastPos.Line == pos.Line {
		column, offset = s.lastPos.Column, s.lastOffset
	}
	for ; column > pos.Column; column-- {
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

// indexTo fills lines up to the given index, and reports whether that line exists.
func (s *source) indexTo(index int) bool {
	if len(s.lines) == 0 {
		s.lines = append(s.lines, 0)
	}
	for len(s.lines) <= index {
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
