package english

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/bidi"

	"github.com/aicl-go/aicl/ast"
)

const (
	mostMarks  = 3  // on one letter; more can be drawn over other lines
	mostSpaces = 40 // in a row; more can push what follows out of sight
)

// Exact is [Phrase] for what a person puts their name to. Nothing is cut or
// replaced: a character that is invisible, or can hide or reorder others, is
// spelt as in JSON, and a long run of spaces is counted. As a string's own
// backslashes are doubled, no text can pass for such a spelling.
func Exact(t ast.Term) string { return spell(phrase(t), false) }

// Legible is [Exact], but keeps the letters of scripts that run from right to
// left, next to which a display may reorder numbers and punctuation.
func Legible(t ast.Term) string { return spell(phrase(t), true) }

func spell(text string, keepRightToLeft bool) string {
	var out strings.Builder
	marks, next := mostMarks, 0 // the marks on the last letter, and where to go on
	for i, r := range text {
		if i < next {
			continue
		}
		if spaces := len(text[i:]) - len(strings.TrimLeft(text[i:], " ")); spaces > mostSpaces {
			fmt.Fprintf(&out, `\(%d spaces)`, spaces)
			marks, next = mostMarks, i+spaces
			continue
		}
		shown := isVisible(r) && (keepRightToLeft || !isRightToLeft(r))
		switch {
		case shown && unicode.IsMark(r):
			shown, marks = marks < mostMarks, marks+1
		case shown && unicode.IsLetter(r):
			marks = 0
		default:
			marks = mostMarks
		}
		if shown {
			out.WriteRune(r)
			continue
		}
		escape(&out, r)
	}
	return out.String()
}

// Visible returns canonical text with each invisible character spelt as in JSON. It reads back equal.
func Visible(canonical string) string {
	var out strings.Builder
	for _, r := range canonical {
		if isVisible(r) {
			out.WriteRune(r)
		} else {
			escape(&out, r)
		}
	}
	return out.String()
}

func escape(out *strings.Builder, r rune) {
	for _, unit := range utf16.AppendRune(nil, r) {
		fmt.Fprintf(out, `\u%04x`, unit)
	}
}

func isVisible(r rune) bool {
	const blankBraille = 0x2800
	return unicode.IsPrint(r) && r != blankBraille && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func isRightToLeft(r rune) bool {
	properties, _ := bidi.LookupRune(r)
	return properties.Class() == bidi.R || properties.Class() == bidi.AL || properties.Class() == bidi.AN
}
