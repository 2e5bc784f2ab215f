package validate

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// A saying is what a message does to one form.
type saying struct {
	form     digest
	value    ast.Term // nil makes the form unknown
	kind     sayingKind
	declared bool
	doubtful bool
}

type sayingKind uint8

const (
	gives       sayingKind = iota
	givesInRow             // unless another row gives another value
	deniesValue            // the form is unknown if it has this value
	liftsDenial            // of an equation that is now said
)

// A statement is where a term is said, and how.
type statement struct {
	*review
	kind     sayingKind
	doubtful bool
	pos      ast.Pos // of the answer that says it; zero if the message holds the term itself
}

func (r *review) statement() statement { return statement{review: r, doubtful: isDoubtful(r.m.Conf)} }

func isDoubtful(c *ast.Confidence) bool { return c != nil && c.Value < 1 }

// hear works out what a valid tell says.
func (r *review) hear() {
	if r.faulty || r.void || r.m.Keys.Get(ast.KeyIf) != nil {
		return
	}
	for _, t := range r.m.Body {
		r.statement().say(t)
	}
	if len(r.asked) == 0 {
		return
	}
	s := r.statement()
	s.kind = givesInRow
	for _, row := range r.rows {
		s.pos = row.pos
		for _, t := range row.body {
			s.say(t)
		}
	}
	if len(r.asked) == 1 && len(r.m.Body) == 1 {
		r.hearReply(r.asked[0], r.m.Body[0])
	}
}

// hearReply deals with true, false and (none) for the one term of a request.
func (r *review) hearReply(asked, reply ast.Term) {
	f, isForm := asked.(*ast.Form)
	if !isForm {
		return
	}
	s, target := r.statement(), r.log.at(r.target)
	s.pos = reply.Position()
	if answer, ok := reply.(*ast.Bool); ok && target.act == ast.Ask && target.request.question == nil {
		if !answer.Value {
			s.say(ast.NewForm("not", f))
		} else if s.say(f); ast.IsCore(f.Head) && f.Head != "not" && !vocab.IsComparison(f.Head) {
			s.within(f).mark(f, trueTerm)
		}
	} else if r.isNoAnswer(reply) {
		if subject := r.askedValue(f); subject != nil {
			s.mark(subject, nil)
		}
	}
}

func (r *review) isNoAnswer(reply ast.Term) bool {
	list, isList := reply.(*ast.List)
	_, isNone := ast.AsForm(reply, "none")
	return (isNone || (isList && len(list.Items) == 0)) && r.part.count <= 1
}

// askedValue returns the form whose value f asks for, or nil.
func (r *review) askedValue(f *ast.Form) *ast.Form {
	subject, value := r.equation(f)
	if word := r.log.fact(f); subject == nil && word != nil && word.Ret != nil {
		subject = f
	} else if !is[*ast.Var](value) {
		return nil
	}
	if holdsVariable(subject) {
		return nil
	}
	return subject
}

// fact returns the declared fact that f is a form of, or nil.
func (l *Log) fact(f *ast.Form) *vocab.Word {
	if word := l.vocabulary.Word(f.Head); word != nil && word.Kind == vocab.Fact {
		return word
	}
	return nil
}

// asSubject returns t if it is a form that can be given a value, and else nil.
func asSubject(t ast.Term) *ast.Form {
	if f, ok := t.(*ast.Form); ok && !ast.IsCore(f.Head) && !vocab.IsOperator(f.Head) {
		return f
	}
	return nil
}

// equation returns the form to which f gives a value, and that value, or nil.
func (r *review) equation(f *ast.Form) (subject *ast.Form, value ast.Term) {
	if f.Head == "=" && len(f.Args) == 2 {
		left, right := asSubject(f.Args[0]), asSubject(f.Args[1])
		switch {
		case left != nil && (right == nil || (r.log.fact(left) != nil && r.log.fact(right) == nil)):
			return left, f.Args[1]
		case right != nil && (left == nil || (r.log.fact(right) != nil && r.log.fact(left) == nil)):
			return right, f.Args[0]
		}
		return nil, nil
	}
	if word := r.log.fact(f); word != nil {
		if subject, value = word.Split(f); value == nil {
			return nil, nil
		}
		return subject, value
	}
	if last := len(f.Args) - 1; last >= 0 && asSubject(f) != nil {
		return &ast.Form{Head: f.Head, Args: f.Args[:last], Keys: f.Keys}, f.Args[last]
	}
	return nil, nil
}

// within returns s for f, which is doubtful if any form in it is.
func (s statement) within(f *ast.Form) statement {
	ast.Walk(f, func(t ast.Term) bool {
		if inner, ok := t.(*ast.Form); ok && isDoubtful(inner.Conf) {
			s.doubtful = true
		}
		return !s.doubtful
	})
	return s
}

func (s statement) say(t ast.Term) {
	f, ok := t.(*ast.Form)
	if !ok {
		return
	}
	if f.Head == "and" {
		s.doubtful = s.doubtful || isDoubtful(f.Conf)
		if !s.quiet && slices.ContainsFunc(f.Args, isFalse) {
			s.checkClaim(f)
		}
		for _, part := range f.Args {
			s.say(part)
		}
		return
	}
	if !s.quiet && vocab.IsOperator(f.Head) {
		s.checkClaim(f)
	}
	s.within(f).affirm(f)
}

func isFalse(t ast.Term) bool { return vocab.ValueOf(t).Truth() == vocab.False }

func (s statement) affirm(f *ast.Form) {
	if f.Head == "not" && len(f.Args) == 1 {
		s.deny(f.Args[0])
		return
	}
	subject, value := s.equation(f)
	value = s.plain(value)
	word := s.log.fact(f)
	switch {
	case value != nil:
		if !s.mark(subject, value) {
			return
		}
		form := s.said[len(s.said)-1].form
		if word == nil && f.Head != "=" {
			s.give(f, trueTerm)
		}
		if s.log.facts.denied[form] {
			s.kind = liftsDenial
			s.markEquation(f, subject, value, nil)
		}
	case subject != nil && s.log.fact(subject) != nil:
		s.mark(subject, nil)
	case word != nil && word.Ret != nil && !word.Ret.Admits(trueTerm):
	case vocab.IsComparison(f.Head) || asSubject(f) != nil:
		s.mark(f, trueTerm)
	}
}

func (s statement) deny(t ast.Term) {
	f, ok := t.(*ast.Form)
	if !ok {
		return
	}
	if f.Head == "not" && len(f.Args) == 1 {
		s.quietly(f.Args[0])
		return
	}
	subject, value := s.equation(f)
	if word := s.log.fact(f); subject == nil && word != nil && word.Ret != nil && !word.Ret.Admits(falseTerm) {
		s.mark(f, nil)
		return
	}
	if value = s.plain(value); value == nil || (f.Head != "=" && s.log.fact(f) == nil) {
		s.mark(f, falseTerm)
	}
	if value != nil {
		s.markEquation(f, subject, value, falseTerm)
		s.kind = deniesValue
		s.mark(subject, value)
	}
}

// quietly is say for a part of a claim that was checked whole.
func (s statement) quietly(t ast.Term) {
	wasQuiet := s.quiet
	s.quiet = true
	s.say(t)
	s.quiet = wasQuiet
}

// markEquation gives a truth to each way of writing that subject has the value, as f does.
func (s statement) markEquation(f, subject *ast.Form, value, truth ast.Term) {
	if s.log.fact(subject) != nil {
		s.mark(&ast.Form{Head: subject.Head, Args: append(slices.Clip(subject.Args), value), Keys: subject.Keys}, truth)
	} else if f.Head != "=" && truth != nil {
		return // an undeclared form with one more argument need not mean a value
	}
	s.mark(ast.NewForm("=", subject, value), truth)
	s.mark(ast.NewForm("=", value, subject), truth)
}

// plain returns the value that t stands for with no help from facts, or nil.
func (s statement) plain(t ast.Term) ast.Term {
	if f, ok := t.(*ast.Form); ok && (vocab.IsOperator(f.Head) || s.log.fact(f) != nil) {
		return s.log.vocabulary.Eval(f, vocab.Scope{Now: nowOf(s.m)}).Term()
	}
	if t == nil || holdsVariable(t) {
		return nil
	}
	return t
}

// mark gives f a value, if the sender may speak of it, and reports whether it may.
func (s statement) mark(f *ast.Form, value ast.Term) bool {
	may := s.maySpeakOf(f)
	if may {
		s.give(f, value)
	}
	return may
}

func (s statement) give(f *ast.Form, value ast.Term) {
	if s.said == nil {
		s.said = make([]saying, 0, 2) // most tells say a form and its value
	}
	s.said = append(s.said, saying{
		form: s.log.digestOf(s.log.vocabulary.FactKey(f)), value: value, kind: s.kind, declared: s.log.fact(f) != nil, doubtful: s.doubtful,
	})
}

// maySpeakOf reports whether the sender is a source of f, or of each fact that the operator f is about.
func (r *review) maySpeakOf(f *ast.Form) bool {
	if r.log.vocabulary == nil {
		return true
	}
	may := true
	ast.Walk(f, func(t ast.Term) bool {
		if inner, ok := t.(*ast.Form); ok {
			if word := r.log.fact(inner); word != nil {
				may = may && (slices.Contains(word.Sources, r.m.From) || len(word.Sources)+len(word.From) == 0)
				return false
			}
			return ast.IsCore(inner.Head) || vocab.IsOperator(inner.Head)
		}
		return may
	})
	return may
}

// checkClaim reports an operator that is false whatever the facts.
func (s statement) checkClaim(f *ast.Form) {
	scope := vocab.Scope{Now: nowOf(s.m), Rounding: true}
	if s.log.vocabulary.Eval(f, scope).Truth() != vocab.False || !s.firstTime(ClaimFalse, "") {
		return
	}
	scope.Trace = &vocab.Trace{}
	s.log.vocabulary.Eval(f, scope)
	reason := because(reasonsIn(scope.Trace))
	if !s.pos.IsValid() {
		s.report(ClaimFalse, f.Pos, "this cannot be so%s", reason).help("check the figures; to state a supposition, put it under :if")
		return
	}
	s.report(ClaimFalse, s.pos, "this answer cannot be right%s", reason).
		see(s.log.note(s.target, "the question")).help("check the figures, and leave out a row that does not meet the question")
}

// hearResult works out the facts to which a done of the do with this body gives a value.
func (r *review) hearResult(requested []ast.Term) {
	v := r.log.vocabulary
	if v == nil || len(r.m.Body) != 1 || r.effect == noEffect || r.m.Keys.Get(ast.KeyIf) != nil {
		return
	}
	s, result := r.statement(), r.m.Body[0]
	if f, ok := result.(*ast.Form); ok {
		s = s.within(f)
	}
	value := result
	if r.part.count > 1 {
		value = nil // a slice is not the result
	}
	eachRequestedForm(requested, func(f *ast.Form) {
		for _, word := range v.FactsFrom(f.Head) {
			if len(word.Sources) == 0 || slices.Contains(word.Sources, r.m.From) {
				for _, subject := range v.Learn(word, f, result) {
					s.give(subject, value)
				}
			}
		}
	})
}
