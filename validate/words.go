package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// A wordTable is the heads that a log's agents know.
type wordTable struct {
	given   map[string]bool              // core heads, Options.Known and the vocabulary's words without a namespace
	granted map[pair]map[string][]serial // per word a stack of defs, whose top is in force
	lastDef map[string]serial            // in force or not
	speller speller

	latestDef serial
	hasKeyed  bool // some def has :keys
}

func newWordTable(opts Options) wordTable {
	known := append(ast.CoreHeads(), opts.Known...)
	for _, word := range opts.Vocabulary.Words() {
		if !strings.Contains(word.Name, ":") {
			known = append(known, word.Name)
		}
	}
	v := wordTable{given: map[string]bool{}, granted: map[pair]map[string][]serial{}, lastDef: map[string]serial{}}
	for _, word := range known {
		if !v.given[word] {
			v.given[word] = true
			v.speller.learn(word)
		}
	}
	return v
}

// needsNoDef reports whether head is known between any two agents.
func (v *wordTable) needsNoDef(head string) bool {
	if v.given[head] || strings.Contains(head, ":") {
		return true
	}
	_, isAct := ast.ActNamed(head)
	return isAct
}

// defined returns the def of word that is in force between two agents, if any.
// None is, of a word on which the vocabulary has the last say.
func (l *Log) defined(word string, a, b nameIndex) serial {
	if l.words.lastDef[word] == 0 || l.vocabulary.Word(word) != nil || l.vocabulary.Closed(word) {
		return 0
	}
	return max(last(l.words.granted[pair{}][word]), last(l.words.granted[pairOf(a, b)][word]))
}

// declare notes def n, which counts at once if it goes to all.
func (l *Log) declare(n serial) {
	rec := l.at(n)
	d := rec.request.definition
	if l.words.latestDef = n; d == nil {
		return
	}
	l.words.hasKeyed = l.words.hasKeyed || d.hasKeys
	if l.words.lastDef[d.Name] == 0 && !l.words.given[d.Name] {
		l.words.speller.learn(d.Name)
	}
	l.words.lastDef[d.Name] = n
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
	l.words.granted[between][d.Name] = append(l.words.granted[between][d.Name], def)
}

// revoke brings back the earlier meaning of a word, if n is a def that is no longer in force.
func (l *Log) revoke(n serial) {
	rec := l.at(n)
	if rec.act != ast.Def || rec.request.definition == nil {
		return
	}
	words, word := l.words.granted[pairOf(rec.from, rec.to)], rec.request.definition.Name
	if stack := trim(words[word], l.inForce); len(stack) > 0 {
		words[word] = stack
	} else {
		delete(words, word)
	}
}

// Known returns the heads that two agents can use with each other, sorted: the
// core, [Options.Known], the vocabulary's and the defs in force. Acts and heads with a ":" are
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
		undeclared := l.vocabulary.Closed(f.Head) && l.vocabulary.Word(f.Head) == nil
		if undeclared || (!l.words.needsNoDef(f.Head) && l.defined(f.Head, from, to) == 0) {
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
		case ast.KeySrc, ast.KeyArgs, keyKeys, ast.KeyRet, ast.KeySig:
		default:
			ast.Walk(field.Value, forms)
		}
	}
}

// checkWords holds each form against its declaration or its def.
func (r *review) checkWords() {
	l := r.log
	if r.quiet && l.vocabulary == nil {
		return // there could be only warnings
	}
	typed := l.hasTypes() && r.m.Act != ast.Clar
	eachResolvedForm(r.m, func(f *ast.Form) {
		if typed {
			r.checkTyped(func(c vocab.Checker) diag.List { return c.Form(f) })
		}
		switch def := l.defined(f.Head, r.from, r.to); {
		case r.quiet:
		case def != 0 && !l.at(def).request.definition.hasKeys:
			r.checkUse(f, def)
		case def == 0 && !l.words.needsNoDef(f.Head) && r.firstTime(UnresolvedTerm, f.Head):
			r.reportUnresolved(f)
		}
	})
}

func (l *Log) hasTypes() bool { return l.vocabulary != nil || l.words.hasKeyed }

// checkTyped runs a check with the vocabulary's words and, if that finds
// nothing, with the defs that have :keys, which give only warnings.
func (r *review) checkTyped(check func(vocab.Checker) diag.List) {
	l := r.log
	checker := vocab.Checker{Vocabulary: l.vocabulary, Done: r.m.Act == ast.Done}
	if faults := check(checker); len(faults) > 0 {
		r.adopt(faults, !checker.Done)
		return
	}
	if !l.words.hasKeyed || r.quiet {
		return
	}
	var used serial
	from, to := r.from, r.to
	checker.Defined = func(head string) *vocab.Word {
		if def := l.defined(head, from, to); def != 0 && l.at(def).request.definition.hasKeys {
			used = def
			return l.at(def).request.definition.Word
		}
		return nil
	}
	faults := check(checker)
	for i := range faults {
		faults[i].Related = nil
	}
	before := len(r.findings)
	r.adopt(faults, false)
	for i := before; i < len(r.findings) && used != 0; i++ {
		(*remark)(&r.findings[i]).see(l.note(used, "the word is defined here"))
	}
}

// adopt makes the faults that package vocab found the message's own.
func (r *review) adopt(faults diag.List, areErrors bool) {
	const mostFindings = 100 // an answer may have many rows that are wrong alike
	level := diag.Warning
	if areErrors {
		level = diag.Error
	}
	for _, fault := range faults {
		if (len(r.findings) >= mostFindings && (r.faulty || !areErrors)) || !r.firstTime(fault.Code, fault.Text) {
			continue
		}
		k := r.reportAs(level, fault.Code, fault.Place.Pos, "%s", fault.Text)
		for _, note := range fault.Related {
			k.see(diag.Note{Place: inVocabulary(note.Place), Text: note.Text})
		}
		k.help("%s", fault.Help)
	}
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
