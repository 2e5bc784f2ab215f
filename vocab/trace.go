package vocab

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A Trace says how values came about. Evaluations add to it.
type Trace struct {
	Facts     []Lookup // each form that was looked up, once
	Reasons   []string // the conditions that settled the outcome, with their values: "240EUR <= 180EUR is false"
	Exhausted bool     // an evaluation went past its 100,000 steps

	seen map[Key]bool
}

// A Lookup is a form whose value was needed. If that is unknown, the fact is missing.
type Lookup struct {
	Form  *ast.Form // with its arguments evaluated
	Key   Key
	Value Value
}

// The methods that an evaluation calls unasked work on a nil Trace.

func (t *Trace) mark() int {
	if t == nil {
		return 0
	}
	return len(t.Reasons)
}

// cut drops the reasons between two marks.
func (t *Trace) cut(from, to int) {
	if t != nil {
		t.Reasons = slices.Delete(t.Reasons, from, to)
	}
}

func (t *Trace) rewind(mark int) { t.cut(mark, t.mark()) }

func (t *Trace) exhausted(mark int) {
	if t != nil {
		t.Exhausted = true
		t.Reasons = append(t.Reasons[:mark], fmt.Sprintf("it takes more than %d steps to evaluate", maxSteps))
	}
}

func (t *Trace) lookedUp(f ast.Form, key Key, value Value) {
	if t.seen[key] {
		return
	}
	if t.seen == nil {
		t.seen = map[Key]bool{}
	}
	t.seen[key], t.Facts = true, append(t.Facts, Lookup{ValueOf(&f).Term().(*ast.Form), key, value})
}

// show returns a value for a reason, or else what was written for it.
func (e *evaluation) show(o operand) string {
	if !o.Known() {
		return e.showExpression(o.written)
	}
	return brief(o.term)
}

// showExpression puts in the values of the variables that are atoms, but evaluates nothing.
func (e *evaluation) showExpression(t ast.Term) string {
	return brief(ast.Rewrite(t, func(t ast.Term) ast.Term {
		if v, ok := t.(*ast.Var); ok {
			value, isLocal := e.locals.Get(v.Name)
			if !isLocal {
				value, _ = e.Vars.Get(v.Name)
			}
			if is[ast.Atom](value.term) {
				return value.term
			}
		}
		return nil
	}))
}

// brief is quote at a cost that does not grow with t.
func brief(t ast.Term) string {
	const mostParts = 200
	if text, ok := t.(*ast.String); ok {
		return quote(ast.Str(diag.Shorten(text.Value)))
	}
	parts := 0
	ast.Walk(t, func(t ast.Term) bool {
		switch t := t.(type) {
		case *ast.List:
			parts += len(t.Items)
		case *ast.Map:
			parts += len(t.Entries)
		case *ast.Form:
			parts += len(t.Args) + len(t.Keys)
		case *ast.String:
			parts += len(t.Value) / 64
		}
		return parts <= mostParts
	})
	if parts <= mostParts {
		return quote(t)
	}
	switch t := t.(type) {
	case *ast.List:
		return fmt.Sprintf("a list of %d", len(t.Items))
	case *ast.Form:
		return "(" + diag.Shorten(t.Head) + " …)"
	}
	return "a large map"
}

// explainPair gives the reason of a test of two values, in place of those of its parts since the mark.
func (e *evaluation) explainPair(mark int, a operand, op string, b operand, truth Truth) {
	if e.Trace == nil || e.steps > maxSteps {
		return
	}
	text := fmt.Sprintf("%s %s %s is %s", e.show(a), op, e.show(b), truth)
	if truth == Unknown {
		text += e.whyUnknown(a, b)
	}
	e.Trace.Reasons = append(e.Trace.Reasons[:mark], text)
}

// whyUnknown names what keeps two known values from being compared, where they do not show it themselves.
func (e *evaluation) whyUnknown(a, b operand) string {
	for _, side := range [...]operand{a, b} {
		switch {
		case e.rule == nil || !is[*ast.Null](side.term):
		case is[*ast.Var](side.written):
			return ", as " + brief(side.written) + " has no value"
		case is[*ast.Form](side.written):
			return ", as " + e.showExpression(side.written) + " has no value"
		}
	}
	unitA, isQuantity := UnitOf(a.Term())
	if unitB, isOther := UnitOf(b.Term()); isQuantity && isOther && !Converts(unitA, unitB) {
		return fmt.Sprintf(", as %s and %s do not convert", diag.Shorten(unitA), diag.Shorten(unitB))
	}
	return ""
}

func (e *evaluation) explainValue(t ast.Term, value Value) {
	if e.Trace == nil || e.steps > maxSteps {
		return
	}
	written, shown := brief(t), Unknown.String()
	if !is[*ast.Var](t) {
		written = e.showExpression(t)
	}
	if value.Known() {
		shown = brief(value.term)
	}
	text := written + " is " + shown
	if written == shown {
		text = "it is " + shown
	}
	e.Trace.Reasons = append(e.Trace.Reasons, text)
}
