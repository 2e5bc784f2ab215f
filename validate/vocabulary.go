package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// A vocabulary is the heads that a log's agents know.
type vocabulary struct {
	given   map[string]bool              // core heads and Options.Known
	granted map[pair]map[string][]serial // per word a stack of defs, whose top is in force
	lastDef map[string]serial            // in force or not
	speller speller
}

func newVocabulary(known []string) vocabulary {
	v := vocabulary{given: map[string]bool{}, granted: map[pair]map[string][]serial{}, lastDef: map[string]serial{}}
	for _, word := range append(ast.CoreHeads(), known...) {
		if !v.given[word] {
			v.given[word] = true
			v.speller.learn(word)
		}
	}
	return v
}

// needsNoDef reports whether head is known between any two agents.
func (v *vocabulary) needsNoDef(head string) bool {
	if v.given[head] || strings.Contains(head, ":") {
		return true
	}
	_, isAct := ast.ActNamed(head)
	return isAct
}

// defined returns the def of word that is in force between two agents, if any.
func (l *Log) defined(word string, a, b nameIndex) serial {
	if l.words.lastDef[word] == 0 {
		return 0
	}
	return max(last(l.words.granted[pair{}][word]), last(l.words.granted[pairOf(a, b)][word]))
}

// declare notes def n, which counts at once if it goes to all.
func (l *Log) declare(n serial) {
	rec := l.at(n)
	d := rec.request.definition
	if d == nil {
		return
	}
	if l.words.lastDef[d.word] == 0 && !l.words.given[d.word] {
		l.words.speller.learn(d.word)
	}
	l.words.lastDef[d.word] = n
	if rec.to == everyone {
		l.grant(n)
	}
}

func (l *Log) inForce(def serial) bool {
	rec := l.at(def)
	return rec.retractedBy == 0 && (rec.to == everyone || rec.request.sole.takenBy != 0)
}

func (l *Log) grant(def serial) {
	rec := l.at(def)
	d, between := rec.request.definition, pairOf(rec.from, rec.to)
	if d == nil || !l.inForce(def) {
		return
	}
	if l.words.granted[between] == nil {
		l.words.granted[between] = map[string][]serial{}
	}
	l.words.granted[between][d.word] = append(l.words.granted[between][d.word], def)
}

// revoke brings back the earlier meaning of a word, if n is a def that is no longer in force.
func (l *Log) revoke(n serial) {
	rec := l.at(n)
	if rec.act != ast.Def || rec.request.definition == nil {
		return
	}
	words, word := l.words.granted[pairOf(rec.from, rec.to)], rec.request.definition.word
	if stack := trim(words[word], l.inForce); len(stack) > 0 {
		words[word] = stack
	} else {
		delete(words, word)
	}
}

// Known returns the heads that two agents can use with each other, sorted: the
// core, [Options.Known] and the defs in force. Acts and heads with a ":" are
// known too, and not listed. Either agent may be [ast.Everyone].
func (l *Log) Known(a, b ast.Name) []string {
	heads := slices.Collect(maps.Keys(l.words.given))
	heads = slices.AppendSeq(heads, maps.Keys(l.words.granted[pair{}]))
	heads = slices.AppendSeq(heads, maps.Keys(l.words.granted[pairOf(l.agents.index(a), l.agents.index(b))]))
	slices.Sort(heads)
	return slices.Compact(heads)
}

// Unresolved returns the heads in m that are not known between its sender and its receiver, sorted.
func (l *Log) Unresolved(m *ast.Message) []string {
	var heads []string
	from, to := l.agents.index(m.From), l.agents.index(m.To)
	eachResolvedForm(m, func(f *ast.Form) {
		if !l.words.needsNoDef(f.Head) && l.defined(f.Head, from, to) == 0 {
			heads = append(heads, f.Head)
		}
	})
	slices.Sort(heads)
	return slices.Compact(heads)
}

// eachResolvedForm visits the forms in m whose heads must be known.
func eachResolvedForm(m *ast.Message, visit func(*ast.Form)) {
	forms := func(t ast.Term) bool {
		if f, ok := t.(*ast.Form); ok {
			visit(f)
		}
		return true
	}
	for _, t := range m.Body {
		ast.Walk(t, forms)
	}
	for _, field := range m.Keys {
		switch field.Key {
		case ast.KeySrc, ast.KeyArgs, ast.KeyRet, ast.KeySig:
		default:
			ast.Walk(field.Value, forms)
		}
	}
}

func (r *review) checkVocabulary() {
	eachResolvedForm(r.m, func(f *ast.Form) {
		if def := r.log.defined(f.Head, r.from, r.to); def != 0 {
			r.checkUse(f, def)
		} else if !r.log.words.needsNoDef(f.Head) && r.firstTime(UnresolvedTerm, f.Head) {
			r.reportUnresolved(f)
		}
	})
}

func (r *review) reportUnresolved(f *ast.Form) {
	l, word := r.log, short(f.Head)
	k := r.report(UnresolvedTerm, f.Pos, "%s is not a known word", word)
	if def := l.words.lastDef[f.Head]; def != 0 {
		r.explainIdleDef(k, def)
		return
	}
	nearest := l.words.speller.nearest(f.Head)
	if nearest != "" && (l.words.given[nearest] || l.defined(nearest, r.from, r.to) != 0) {
		k.help("did you mean %s? Otherwise define it with a def, or pass --known %s", nearest, word)
		return
	}
	k.help("define it with a def, give it a namespace (my:%s), or pass --known %[1]s", word)
}

// explainIdleDef says why a def of the word does not count here.
func (r *review) explainIdleDef(k *remark, n serial) {
	l, def := r.log, r.log.at(n)
	switch {
	case def.retractedBy != 0:
		k.see(l.note(def.retractedBy, "its def is retracted here")).help("define it again")
	case pairOf(def.from, def.to) != pairOf(r.from, r.to):
		k.see(l.note(n, "this def holds only between "+l.agent(def.from)+" and "+l.agent(def.to))).
			help("send the def to this receiver too, or to *")
	default:
		k.see(l.note(n, "this def was not answered with ok")).help("wait for the ok of %s before using the word", l.agent(def.to))
	}
}
