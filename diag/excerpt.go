package diag

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// How many code points of a long line an excerpt shows around its place.
const (
	excerptBefore = 80
	excerptAfter  = 80
)

// An Excerpt is a source line, split around the text at fault.
type Excerpt struct{ Before, Marked, After string }

// ExcerptAt cuts the line that holds source[offset] and marks the word, string
// or bracket that starts there. A long line is shortened with ellipses, and the
// time taken does not depend on its length.
func ExcerptAt(source []byte, offset int) Excerpt {
	offset = min(max(offset, 0), len(source))
	start, end := offset, offset
	for n := 0; n < excerptBefore && start > 0 && !isLineEnd(source[start-1]); n++ {
		_, size := utf8.DecodeLastRune(source[:start])
		start -= size
	}
	for n := 0; n < excerptAfter && end < len(source) && !isLineEnd(source[end]); n++ {
		_, size := utf8.DecodeRune(source[end:])
		end += size
	}
	mark := offset + markedLength(source[offset:end])
	e := Excerpt{Before: string(source[start:offset]), Marked: string(source[offset:mark]), After: string(source[mark:end])}
	if start > 0 && !isLineEnd(source[start-1]) {
		e.Before = "…" + e.Before
	}
	if end < len(source) && !isLineEnd(source[end]) {
		e.After += "…"
	}
	return e
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func markedLength(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	if text[0] == '"' {
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case '"':
				return i + 1
			}
		}
		return len(text)
	}
	_, first := utf8.DecodeRune(text)
	if bytes.IndexByte([]byte(")]}"), text[0]) >= 0 {
		return first
	}
	end := bytes.IndexFunc(text[first:], func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`()[]{}";`, r) })
	if end < 0 {
		return len(text)
	}
	return first + end
}

// Printable returns text as it is safe to show on one line of a terminal: tabs
// become spaces, and control characters, invisible formatting and bytes that
// are not UTF-8 become visible stand-ins.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		const controlPictures, zeroWidthNonJoiner, zeroWidthJoiner = 0x2400, 0x200c, 0x200d
		switch {
		case r == '\t':
			return ' '
		case r < ' ':
			return controlPictures + r
		case r < unicode.MaxASCII, r == zeroWidthNonJoiner, r == zeroWidthJoiner:
			return r
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			return utf8.RuneError
		}
		return r
	}, text)
}

// Shorten cuts text that is too long to quote in a diagnostic, and marks the cut with an ellipsis.
func Shorten(text string) string {
	const longest = 60
	count := 0
	for i := range text {
		if count++; count > longest {
			return text[:i] + "…"
		}
	}
	return text
}
