package llm

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/diag"
)

// This file holds what models do to a reply that is valid all the same.

// repeats reports whether d says again what an earlier message of the reply said, in whatever spelling.
func repeats(place draft.Place, d *ast.Message, said []*ast.Message) bool {
	reply := d.ReplyTo
	if m, err := place.Expand(d); err == nil {
		reply = m.ReplyTo // a second (K) may be for a second request
	}
	return slices.ContainsFunc(said, func(m *ast.Message) bool {
		return m.Act == d.Act && (d.To == "" || d.To == m.To) && (reply == "" || reply == m.ReplyTo) && content(m) == content(d)
	})
}

// content returns the text of m without its header and the keys that the runtime writes.
func content(m *ast.Message) string {
	bare := *m
	bare.ID, bare.From, bare.To, bare.ReplyTo = "", "", "", ""
	bare.Keys = m.Keys.Without(ast.KeyAt).Without(ast.KeyDigest).Without(ast.KeySig).Without(ast.KeyConv)
	text, _ := codec.Style{}.AppendDraft(nil, &bare) // it was parsed, so it has a readable spelling
	return string(text)
}

// echoed finds a placeholder of the prompt's templates in d.
func echoed(d *ast.Message) (findings diag.List) {
	ast.Walk(d.Form(), func(t ast.Term) bool {
		if isPlaceholder(t) {
			findings = offTask(t.Position(), "put your own words in its place", "%s is the placeholder of the template, and no answer", t)
		}
		return findings == nil
	})
	return findings
}

func isPlaceholder(t ast.Term) bool {
	if _, text, ok := ast.AsNL(t); ok {
		return text == "text" || text == "meaning"
	}
	if unknown, ok := ast.AsForm(t, "unk"); ok {
		return unknown.String() == "(unk WORD)"
	}
	s, ok := t.(*ast.String)
	return ok && slices.Contains([]string{"…", "..."}, strings.TrimSpace(s.Value))
}
