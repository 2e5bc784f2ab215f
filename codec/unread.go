package codec

import (
	"cmp"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

// This file makes out the header of a term that could not be read.

// header returns the ids among the atoms that open the current term, if that is a form.
func (f *framer) header() (h diag.Header) {
	if len(f.tokens) == 0 || f.tokens[0].kind != parser.AICLLexerLPAREN {
		return h
	}
	for _, t := range f.tokens[1:] {
		switch t.kind {
		case parser.AICLLexerREF, parser.AICLLexerREPLY, parser.AICLLexerHEADER:
			h = withWord(h, t.kind, string(f.text(t)))
		case parser.AICLLexerLPAREN, parser.AICLLexerKEYWORD:
			return h
		}
	}
	return h
}

// header returns the ids among the positional terms of t, if that is a form.
func (t tree) header() (h diag.Header) {
	for member := range t.children {
		if member[0].name != "a" {
			continue
		}
		for arg := range member.children {
			if arg[0].kind == valueString {
				h = withWord(h, classify(arg[0].text), arg[0].text)
			}
		}
	}
	return h
}

func withWord(h diag.Header, kind tokenKind, word string) diag.Header {
	id, _, _ := strings.Cut(strings.TrimLeft(word, "^#"), ">")
	switch kind {
	case parser.AICLLexerREF, parser.AICLLexerHEADER:
		h.ID = cmp.Or(h.ID, ast.ID(id))
	case parser.AICLLexerREPLY:
		h.ReplyTo = cmp.Or(h.ReplyTo, ast.ID(id))
	}
	return h
}

func markUnread(errors diag.List, h diag.Header) {
	for i := range errors {
		errors[i].Unread = h
	}
}
