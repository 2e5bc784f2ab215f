// Package grammar writes grammars of drafts for constrained decoding, as GBNF
// (llama.cpp, vLLM) and as Lark (OpenAI, Python's lark).
//
// Whatever a grammar generates parses, short of the limits on a term's size. No
// context-free grammar can do that and also allow every draft, so these leave
// out some that are rare: two keys of a form, or of a map, must start with
// different letters, more than three may have to be sorted, and depth and digits
// are bounded. docs/drafts.md has the list.
package grammar

import (
	"github.com/aicl-go/aicl/ast"
)

// A Grammar is a language of drafts. It never changes.
type Grammar struct {
	rules []*rule // the start first, and each other one after its first user
}

// Drafts returns the grammar of any drafts, one to a line. It knows no
// conversation, so what it generates parses but may well be invalid.
func Drafts() *Grammar {
	b := newBuilder()
	return b.finish(seq{b.anyDraft(), star(seq{lit("\n"), b.anyDraft()}), opt(lit("\n"))})
}

func (b *builder) anyDraft() expr {
	return b.rule("draft", func() expr {
		var bodied, bare alt
		for _, act := range ast.Acts() {
			if act.Needs().Body {
				bodied = append(bodied, spellings(act)...)
			} else {
				bare = append(bare, spellings(act)...)
			}
		}
		to := b.token("to", func() expr { return seq{lit(">"), alt{seq{opt(lit("@")), b.id()}, lit("*")}} })
		reply := b.token("reply", func() expr { return seq{lit("^"), opt(lit("#")), b.id()} })
		header := b.rule("header", func() expr { return alt{seq{spaced(to), opt(spaced(reply))}, seq{spaced(reply), opt(spaced(to))}} })
		at := slot{depth: 1, variables: true}
		return seq{
			lit("("),
			alt{seq{b.rule("act-with-body", is(bodied)), opt(header), spaced(b.term(at))}, seq{b.rule("act", is(bare)), opt(header)}},
			star(spaced(b.term(at))), b.formEnd(at), lit(")"),
		}
	})
}

func spellings(act ast.Act) alt { return alt{lit(string(act.Letter())), lit(act.String())} }
