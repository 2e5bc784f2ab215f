package take

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// Where no type settles it, @bob and "@bob" are two values to a rule, and one string to a
// performer that reads plain JSON. A do is refused if two such would meet in its judgement.

// A part is one of a value that plain JSON does not take apart, by the hashes of what a performer and a rule make of it.
type part struct {
	plain, own uint64
	term       ast.Term
}

// spell appends the parts of a value.
func spell(dst []part, t ast.Term) []part {
	switch t := t.(type) {
	case nil, *ast.Var:
		return dst
	case *ast.List:
		for _, item := range t.Items {
			dst = spell(dst, item)
		}
		return dst
	case *ast.Map:
		for _, entry := range t.Entries {
			dst = spell(append(dst, spellAs(plainString(entry.Key), entry.Key)), entry.Value)
		}
		return dst
	case *ast.Number, *ast.Bool, *ast.Null:
		return append(dst, spellAs(t, t))
	case *ast.Form:
		if value := t.Keys.Get("value"); t.Head == "coop:artifact" && value != nil { // a program gets only that
			whole := spellAs(t, t)
			for _, inner := range spell(nil, value) {
				dst = append(dst, part{inner.plain, whole.own, t})
			}
			return dst
		}
	}
	return append(dst, spellAs(plainString(t), t))
}

func spellAs(plain, t ast.Term) part {
	return part{hashOf(plain), hashOf(t), t}
}

// hashOf has no seed, since a snapshot keeps its results.
func hashOf(t ast.Term) uint64 {
	sum := sha256.Sum256([]byte(vocab.KeyOf(t)))
	return binary.BigEndian.Uint64(sum[:])
}

func plainString(t ast.Term) *ast.String {
	if text, ok := ast.AsText(t); ok {
		return ast.Str(text)
	} else if _, text, ok := ast.AsNL(t); ok {
		return ast.Str(text)
	}
	return ast.Str(t.String())
}

// A spellingSet holds, by plain hash, the own hashes of some spellings.
type spellingSet map[uint64][]uint64

func (set spellingSet) add(spellings []part) {
	for _, s := range spellings {
		if !slices.Contains(set[s.plain], s.own) {
			set[s.plain] = append(set[s.plain], s.own)
		}
	}
}

// differs reports whether the set has s in other spellings only.
func (set spellingSet) differs(s part) bool {
	return len(set[s.plain]) > 0 && !slices.Contains(set[s.plain], s.own)
}

// writtenIn returns the spellings of all that stands in the rules' patterns and expressions.
func writtenIn(v *vocab.Vocabulary) spellingSet {
	written := spellingSet{}
	for _, rule := range v.Rules() {
		terms := []ast.Term{rule.On, rule.When, rule.Must}
		for _, given := range cmp.Or(rule.Given, &ast.Map{}).Entries {
			terms = append(terms, given.Value)
		}
		for _, term := range terms {
			ast.Walk(term, func(t ast.Term) bool {
				written.add(spell(nil, t))
				_, _, isText := ast.AsNL(t)
				return !isText
			})
		}
	}
	return written
}

// isLoose reports whether t may admit two values with one plain JSON. A nil one admits any.
func isLoose(t *vocab.Type) bool {
	if t == nil {
		return true
	}
	switch t.Kind {
	case vocab.ListType:
		return isLoose(t.Elem)
	case vocab.RecordType:
		return slices.ContainsFunc(t.Fields, func(p vocab.Param) bool { return isLoose(p.Type) })
	}
	return slices.Contains([]vocab.TypeKind{vocab.AnyType, vocab.TermType, vocab.OrType, vocab.MapType}, t.Kind)
}

// spellingsIn returns those of the values in a do that a pattern reads, and that no type settles.
func (r *reading) spellingsIn(do *ast.Message) (spellings []part) {
	if len(r.patterns) == 0 {
		return nil
	}
	ast.Walk(ast.NewList(do.Body...), func(t ast.Term) bool {
		f, ok := t.(*ast.Form)
		if !ok {
			return true
		}
		word := r.vocabulary.Word(f.Head)
		for _, pattern := range r.patterns[f.Head] {
			for i, arg := range f.Args[:min(len(f.Args), len(pattern.Args))] {
				if word == nil || i >= len(word.Args) || isLoose(word.Args[i].Type) {
					spellings = spellUnder(spellings, pattern.Args[i], arg)
				}
			}
			for _, field := range pattern.Keys {
				isSettled := func(p vocab.Param) bool { return p.Name == field.Key && !isLoose(p.Type) }
				if word == nil || !slices.ContainsFunc(word.Keys, isSettled) {
					spellings = spellUnder(spellings, field.Value, f.Keys.Get(field.Key))
				}
			}
		}
		return true
	})
	return spellings
}

// spellUnder is spell for as much of t as pattern reads.
func spellUnder(dst []part, pattern, t ast.Term) []part {
	wanted, _ := pattern.(*ast.Map)
	given, _ := t.(*ast.Map)
	if wanted == nil || given == nil {
		return spell(dst, t)
	}
	for _, w := range wanted.Entries {
		for _, entry := range given.Entries {
			if key := spellAs(plainString(entry.Key), entry.Key); key.plain == spellAs(plainString(w.Key), w.Key).plain {
				dst = spellUnder(append(dst, key), w.Value, entry.Value)
			}
		}
	}
	return dst
}

// A use is the own hash of a spelling in the do at position n.
type use struct {
	own uint64
	n   int
}

func (l *Ledger) isTaken(u use) bool { return l.wasTaken(u.n) || l.log.Outcome(u.n).TakenBy != 0 }

// noteSpellings keeps those of a do to any agent. Of one spelling, only open dos and one that was taken on stay.
func (l *Ledger) noteSpellings(n int, do *ast.Message) {
	for _, s := range l.read().spellingsIn(do) {
		uses := slices.DeleteFunc(l.uses[s.plain], func(u use) bool { return !l.isTaken(u) && l.at(u.n).Closed })
		if !slices.ContainsFunc(uses, func(u use) bool { return u.own == s.own && (u.n == n || l.isTaken(u)) }) {
			uses = append(uses, use{s.own, n})
		}
		l.uses[s.plain] = uses
	}
}

// respelt returns the refusal of a do with a value that is spelt otherwise in itself, in
// a do that was taken on, in a rule or in the value of one of the facts. Without one it returns nil.
func (l *Ledger) respelt(p *pending, facts []validate.Fact) *ast.Message {
	spellings, told := l.read().spellingsIn(p.Message), spellingSet{}
	if len(spellings) == 0 {
		return nil
	}
	for _, fact := range facts {
		told.add(spell(nil, fact.Value))
	}
	for _, s := range spellings {
		var where string
		i := slices.IndexFunc(l.uses[s.plain], func(u use) bool { return u.own != s.own && (u.n == p.N || l.isTaken(u)) })
		switch {
		case i >= 0:
			where = "#" + string(l.at(l.uses[s.plain][i].n).ID)
		case l.read().written().differs(s):
			where = "a rule"
		case told.differs(s):
			where = "a fact's value"
		default:
			continue
		}
		return refusalf("%s is spelt otherwise in %s: the rules see two values, and plain JSON has one; spell both alike, or give its place a type", quote(s.term), where)
	}
	return nil
}
