package tokenizer

import (
	"unicode"
	"unicode/utf8"
)

// estimate counts by rule: a run of n ASCII letters is one token up to six and
// ⌈n/5⌉ beyond, each three digits or fewer are one, and so is any other non-space.
func estimate(text string) (tokens int) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case isASCIILetter(text[0]):
			if size = span(text, isASCIILetter); size <= 6 {
				tokens++
			} else {
				tokens += (size + 4) / 5
			}
		case isASCIIDigit(text[0]):
			size = span(text, isASCIIDigit)
			tokens += (size + 2) / 3
		case !unicode.IsSpace(r):
			tokens++
		}
		text = text[size:]
	}
	return tokens
}

func span(text string, in func(byte) bool) (n int) {
	for n < len(text) && in(text[n]) {
		n++
	}
	return n
}

func isASCIILetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func isASCIIDigit(b byte) bool { return '0' <= b && b <= '9' }
