package take

import (
	"slices"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording/spelling"
	"github.com/aicl-go/aicl/vocab"
)

// A reading is what the rules and :from facts of a vocabulary read of a do.
type reading struct {
	vocabulary *vocab.Vocabulary
	patterns   map[string][]*ast.Form         // by head
	names      map[string]map[string][]string // of a form's parts at any depth, by head and loose spelling
	written    func() spellingSet
}

func readingOf(v *vocab.Vocabulary) *reading {
	read := &reading{v, map[string][]*ast.Form{}, map[string]map[string][]string{}, sync.OnceValue(func() spellingSet { return writtenIn(v) })}
	for _, rule := range v.Rules() {
		var paths []string
		patterns := []*ast.Form{rule.On}
		ast.Walk(rule.Form, func(t ast.Term) bool {
			if get, ok := ast.AsForm(t, "calc:get"); ok && len(get.Args) > 0 {
				for _, step := range get.Args[1:] {
					if name, ok := ast.AsText(step); ok {
						paths = append(paths, name)
					}
				}
			} else if pattern := earlierPattern(t); pattern != nil {
				patterns = append(patterns, pattern)
			}
			return true
		})
		for _, pattern := range patterns {
			read.add(pattern, paths)
		}
	}
	for _, word := range v.Words() {
		for _, pattern := range word.From {
			read.add(pattern, nil)
		}
	}
	return read
}

// earlierPattern returns the pattern of t if that is a calc:earlier, and else nil.
func earlierPattern(t ast.Term) (pattern *ast.Form) {
	if earlier, ok := ast.AsForm(t, "calc:earlier"); ok && len(earlier.Args) > 0 {
		pattern, _ = earlier.Args[0].(*ast.Form)
	}
	return pattern
}

func (r *reading) add(pattern *ast.Form, paths []string) {
	r.patterns[pattern.Head] = append(r.patterns[pattern.Head], pattern)
	names := append(namesIn(pattern), paths...)
	if word := r.vocabulary.Word(pattern.Head); word != nil {
		for _, arg := range word.Args[:min(len(word.Args), len(pattern.Args))] {
			names = append(names, nameOfKey(arg.Name))
		}
	}
	for _, name := range names {
		if r.names[pattern.Head] == nil {
			r.names[pattern.Head] = map[string][]string{}
		}
		if alike, loose := r.names[pattern.Head], spelling.Loose(name); !slices.Contains(alike[loose], name) {
			alike[loose] = append(alike[loose], name)
		}
	}
}

// namesIn returns the keys of f, and those of the maps in it, as members of JSON.
func namesIn(f *ast.Form) (names []string) {
	for _, field := range f.Keys {
		names = append(names, nameOfKey(field.Key))
	}
	ast.Walk(f, func(t ast.Term) bool {
		if m, ok := t.(*ast.Map); ok {
			for _, entry := range m.Entries {
				if name, ok := ast.AsText(entry.Key); ok {
					names = append(names, name)
				}
			}
		}
		return true
	})
	return names
}

func nameOfKey(key string) string {
	if name, ok := codec.NameOfKey(key); ok {
		return name
	}
	return key
}

// lookalike returns the refusal of a do with a key that the rules pass over, but
// that its performer could take for one that they read, as Go's JSON reader does
// with another case. Without such a key it returns nil.
func (l *Ledger) lookalike(do *ast.Message) (objection *ast.Message) {
	ast.Walk(ast.NewList(do.Body...), func(t ast.Term) bool {
		f, ok := t.(*ast.Form)
		if !ok || l.read().names[f.Head] == nil {
			return objection == nil && len(l.read().names) > 0
		}
		for _, name := range namesIn(f) {
			read := l.read().names[f.Head][spelling.Loose(name)]
			if len(read) > 0 && !slices.Contains(read, name) && !declares(l.read().vocabulary.Word(f.Head), name) {
				objection = refusalf("the key %q of %s could be taken for %q, which a rule reads; spell it so, or leave it out", diag.Shorten(name), f.Head, read[0])
			}
		}
		return objection == nil
	})
	return objection
}

// declares reports whether a word's types name a key, at any depth, so that its performer tells that from others.
func declares(word *vocab.Word, name string) bool {
	if word == nil {
		return false
	}
	return slices.ContainsFunc(slices.Concat(word.Args, word.Keys), func(p vocab.Param) bool {
		return nameOfKey(p.Name) == name || slices.Contains(namesIn(ast.NewForm(word.Name, p.Type.Term())), name)
	})
}
