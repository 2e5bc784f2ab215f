package grammar

import (
	"maps"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// This file holds the forms of a vocabulary's words to their arguments and keys.

// requests returns what can follow the act of an ask, sub or do if some agents serve words.
func (b *builder) requests(act ast.Act) (moves alt) {
	t, kind, at := b.turn, vocab.Fact, patternSlot()
	if act == ast.Do {
		kind, at = vocab.Action, factSlot()
	}
	others := t.Others()
	for _, name := range others {
		var header expr = lit(" >" + name)
		if len(others) == 1 {
			header = opt(header)
		}
		words, serves := t.Serves[name]
		forms := b.wordForms(words, kind, at)
		if act == ast.Ask && slices.Contains(t.InWords, name) {
			forms = append(forms, b.nl())
		}
		switch {
		case t.Log.Ended("", t.Speaker, name):
		case !serves:
			moves = append(moves, seq{header, b.content(act, validate.Entry{})})
		case len(forms) > 0:
			moves = append(moves, seq{header, spaced(bracketed(forms)), b.conditions(), lit(")")})
		}
	}
	if act == ast.Ask && len(t.Recall) > 0 {
		moves = append(moves, seq{spaced(bracketed(seq{lit("ref #"), lits(t.Recall...)})), lit(")")})
	}
	return moves
}

// offeredWords returns the heads that the turn names, of which those that are declared can start any form.
func (t *Turn) offeredWords() []string {
	words := slices.Concat(append(slices.Collect(maps.Values(t.Serves)), t.Heads)...)
	slices.Sort(words)
	return slices.Compact(words)
}

// wordForms returns what stands in the brackets of each of heads that is a word of that kind.
func (b *builder) wordForms(heads []string, kind vocab.WordKind, at slot) (forms alt) {
	for _, head := range heads {
		if w := b.turn.Vocabulary.Word(head); w != nil && w.Kind == kind {
			if form := b.wordForm(w, at.variables && kind == vocab.Fact); form != nil {
				forms = append(forms, form)
			}
		}
	}
	return forms
}

// wordForm returns nil for a word that no draft can spell. If open, a variable may stand for each argument, key and value.
func (b *builder) wordForm(w *vocab.Word, open bool) expr {
	if slices.ContainsFunc(w.Keys, func(key vocab.Param) bool { return !key.Type.Optional && !canSpell(key) }) {
		return nil
	}
	return b.once(ruleKey{word: w, open: open}, func() expr {
		value := func(t *vocab.Type) expr {
			if open {
				return spaced(alt{b.typed(t), b.variable()})
			}
			return spaced(b.typed(t))
		}
		var args expr = seq{}
		if w.Kind == vocab.Fact && w.Ret != nil {
			args = opt(value(w.Ret))
		}
		mayEnd := true
		for _, arg := range slices.Backward(w.Args) {
			if args, mayEnd = (seq{value(arg.Type), args}), mayEnd && arg.Type.Optional; mayEnd {
				args = opt(args)
			}
		}
		if w.AnyKeys {
			return seq{lit(w.Name), args, opt(spaced(b.keys(factSlot())))}
		}
		var keys []member
		for _, key := range w.Keys {
			if canSpell(key) {
				keys = append(keys, member{seq{lit(":" + key.Name), value(key.Type)}, key.Type.Optional})
			}
		}
		return seq{lit(w.Name), args, orNone(keys, spaced)}
	})
}

// canSpell is false for a key that is no name, or that dense text reserves.
func canSpell(key vocab.Param) bool {
	_, isShort := ast.LongKey(key.Name)
	return codec.ValidName(key.Name) && !isShort
}

// orNone is [members] as wrap puts them, or nothing if all are optional.
func orNone(list []member, wrap func(expr) expr) expr {
	if len(list) == 0 {
		return seq{}
	}
	if slices.ContainsFunc(list, func(m member) bool { return !m.optional }) {
		return wrap(members(list))
	}
	return opt(wrap(members(list)))
}
