package codec

import (
	"unicode"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/parser"
)

const startState = 1

// A scanner runs the generated lexer's saved automaton over a stream of bytes.
type scanner struct {
	window
	offset int // of the next token, from the mark
	pos    ast.Pos
}

// standIn returns the ASCII character that the lexer treats as it does r.
func standIn(r rune) byte {
	if r <= '\u3000' && unicode.IsSpace(r) { // no space lies higher
		return ' '
	}
	return unicode.MaxASCII
}

// forget moves the mark to the next token.
func (s *scanner) forget() { s.mark, s.offset = s.mark+s.offset, 0 }

func (s *scanner) text(t token) []byte { return s.held()[t.start:t.end] }

// next returns the longest token at the offset. It reads no further than it needs to decide.
func (s *scanner) next() token {
	t := token{kind: kindEOF, pos: s.pos, start: int32(s.offset), end: int32(s.offset)}
	input, i := s.held(), s.offset
	state := &parser.LexerStates[startState]
	var runes, columns uint32
	for notUTF8 := false; !state.Final; {
		if i+utf8.UTFMax > len(input) && !utf8.FullRune(input[i:]) {
			if i-s.offset > MaxTermBytes {
				t.kind = kindOversize
				return t
			}
			more := s.fill()
			if input = s.held(); more {
				continue
			} else if i == len(input) {
				break
			}
		}
		c, size := input[i], 1
		if c >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRune(input[i:])
			c, notUTF8 = standIn(r), notUTF8 || size == 1
		}
		next := state.Next[parser.LexerClasses[c&unicode.MaxASCII]]
		if next == 0 {
			break
		}
		state, i, runes = &parser.LexerStates[next], i+size, runes+1
		if state.Accepts != 0 {
			t.kind, t.end, t.notUTF8, columns = tokenKind(state.Accepts), int32(i), notUTF8, runes
		}
	}
	s.offset = int(t.end)
	if t.kind == parser.AICLLexerNEWLINE {
		s.pos = ast.Pos{Line: s.pos.Line + 1, Column: 1}
	} else {
		s.pos.Column += columns
	}
	return t
}

// skipSpace spares next the one space that parts most tokens.
func (s *scanner) skipSpace() {
	if i := s.mark + s.offset; i < len(s.buf) && s.buf[i] == ' ' {
		s.offset++
		s.pos.Column++
	}
}

// advanceTo moves the offset forward over held bytes, and counts their lines and columns.
func (s *scanner) advanceTo(offset int) {
	for ; s.offset < offset; s.offset++ {
		switch i := s.mark + s.offset; {
		case s.buf[i] == '\n' && i > 0 && s.buf[i-1] == '\r':
		case s.buf[i] == '\n' || s.buf[i] == '\r':
			s.pos = ast.Pos{Line: s.pos.Line + 1, Column: 1}
		case utf8.RuneStart(s.buf[i]):
			s.pos.Column++
		}
	}
}

// skipUntil drops input up to the first byte for which stop holds, in constant memory.
// stop is told whether the byte starts a line.
func (s *scanner) skipUntil(stop func(c byte, startsLine bool) bool) {
	for {
		for _, c := range s.held()[s.offset:] {
			if stop(c, s.pos.Column == 1) {
				return
			}
			s.advanceTo(s.offset + 1)
		}
		if s.forget(); !s.fill() {
			return
		}
	}
}

func (s *scanner) skipLine() {
	s.skipUntil(func(c byte, _ bool) bool { return c == '\n' || c == '\r' })
}

// classify returns the kind of token that all of text is, or WORD if it is not one token.
func classify[Text string | []byte](text Text) tokenKind {
	state := &parser.LexerStates[startState]
	for i := range len(text) {
		state = &parser.LexerStates[state.Next[parser.LexerClasses[min(text[i], unicode.MaxASCII)]]]
	}
	if state.Accepts == 0 {
		return parser.AICLLexerWORD
	}
	return tokenKind(state.Accepts)
}
