package validate

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// checkResult holds a done against what its do asked for.
func (r *review) checkResult() {
	requested, condition := r.log.requestOf(r.target)
	r.hearResult(requested)
	if r.quiet {
		return
	}
	if condition != nil {
		r.checkCondition(condition)
	}
	r.checkEcho(requested)
	if len(requested) != 1 || len(r.m.Body) != 1 || r.part.count > 1 {
		return
	}
	if f, ok := requested[0].(*ast.Form); ok {
		if word := r.log.vocabulary.Word(f.Head); word != nil && word.Kind == vocab.Action && word.Ret != nil {
			r.adopt(vocab.Checker{Vocabulary: r.log.vocabulary, Done: true}.Result(word, r.m.Body[0]), false)
		}
	}
}

// checkEcho reports a form of a done that repeats one of the do with another figure.
func (r *review) checkEcho(requested []ast.Term) {
	if len(r.m.Body) == 0 {
		return
	}
	byHead := map[string]*ast.Form{} // nil for a head that the do has twice
	for _, t := range requested {
		if f, ok := t.(*ast.Form); ok && !ast.IsCore(f.Head) {
			if _, twice := byHead[f.Head]; twice {
				byHead[f.Head] = nil
			} else {
				byHead[f.Head] = f
			}
		}
	}
	for _, t := range r.m.Body {
		if done, ok := t.(*ast.Form); ok && byHead[done.Head] != nil {
			r.compareFigures(byHead[done.Head], done)
		}
	}
}

func (r *review) compareFigures(asked, done *ast.Form) {
	compare := func(key string, want, got ast.Term) {
		if kind := figureOf(got); kind == noFigure || kind != figureOf(want) || vocab.Equal(want, got) || !r.firstTime(DoneDiffers, done.Head) {
			return
		}
		if key != "" {
			key = ":" + short(key) + " "
		}
		r.report(DoneDiffers, got.Position(), "%s was asked for with %s%s, but is done with %s", short(done.Head), key, quote(want), quote(got)).
			see(r.seeTarget()).help("if it cannot be done as asked, answer no and propose what can")
	}
	for i := range min(len(asked.Args), len(done.Args)) {
		compare("", asked.Args[i], done.Args[i])
	}
	const mostSearched = 16
	wanted := asked.Keys.Get
	if len(asked.Keys) > mostSearched && len(done.Keys) > mostSearched {
		byKey := make(map[string]ast.Term, len(asked.Keys))
		for _, field := range asked.Keys {
			byKey[field.Key] = field.Value
		}
		wanted = func(key string) ast.Term { return byKey[key] }
	}
	for _, field := range done.Keys {
		compare(field.Key, wanted(field.Key), field.Value)
	}
}

// A figure is a kind of value that a done has no reason to change.
type figure uint8

const (
	noFigure figure = iota
	numberFigure
	quantityFigure
	dateFigure
	instantFigure
)

func figureOf(t ast.Term) figure {
	if t == nil {
		return noFigure
	}
	switch vocab.Atom(t).(type) {
	case *ast.Number:
		return numberFigure
	case *ast.Date:
		return dateFigure
	case *ast.Instant:
		return instantFigure
	}
	if _, ok := vocab.UnitOf(t); ok {
		return quantityFigure
	}
	return noFigure
}

// release forgets the body of a long request that has its answer or its done,
// unless a rule, a declared fact or a condition could need it again.
func (l *Log) release(n serial) {
	const longestKept = 1 << 10
	q := l.at(n).request
	if q.content == nil || len(q.content.text) <= longestKept || q.condition != nil || q.crowd != nil || q.sole.taking != nil {
		return
	}
	needed := l.at(n).act == ast.Do && q.sole.takenBy == 0
	body, _ := l.requestOf(n)
	eachRequestedForm(body, func(f *ast.Form) {
		needed = needed || l.fact(f) != nil || len(l.vocabulary.RulesOn(f.Head))+len(l.vocabulary.FactsFrom(f.Head)) > 0
	})
	if !needed {
		q.content = nil
	}
}
