package vocab

import (
	"github.com/aicl-go/aicl/ast"
)

// An operand is one side of a comparison.
type operand struct {
	written ast.Term // nil for an item of a list that was not written out
	Value
}

func (e *evaluation) operand(t ast.Term) operand { return operand{t, e.eval(t)} }

func (e *evaluation) comparison(op string, left, right ast.Term) Value {
	mark := e.Trace.mark()
	a, b := e.operand(left), e.operand(right)
	truth := e.compare(op, a, b)
	e.explainPair(mark, a, op, b, truth)
	return truth.value()
}

func (e *evaluation) compare(op string, a, b operand) Truth {
	if !a.Known() || !b.Known() || !e.comparable(a, b) || !e.handle(a.term) || !e.handle(b.term) {
		return Unknown
	}
	switch op {
	case "=":
		return e.equal(a, b)
	case "!=":
		return e.equal(a, b).not()
	}
	order, ok := Compare(a.term, b.term)
	if !ok {
		return Unknown
	}
	if order == 0 {
		return truthOf(op == "<=" || op == ">=")
	}
	return truthOf((order < 0) == (op[0] == '<'))
}

// comparable is false for a null in a rule, which may be anything that a form
// left out, and for a symbol outside rules, which may be a name for anything.
func (e *evaluation) comparable(a, b operand) bool {
	if e.rule != nil {
		return is[*ast.Null](a.written) || is[*ast.Null](b.written) || (!is[*ast.Null](a.term) && !is[*ast.Null](b.term))
	}
	isName := func(t ast.Term) bool { return is[*ast.Agent](t) || is[*ast.Symbol](Atom(t)) }
	return a.told || b.told || (!isName(a.term) && !isName(b.term))
}

func (e *evaluation) equal(a, b operand) Truth {
	left, right := timeSpelt(a.term), timeSpelt(b.term)
	x, isAmount := amountOf(left)
	y, isOther := amountOf(right)
	if !isAmount || !isOther {
		return truthOf(Equal(left, right))
	}
	order, ok := x.Compare(y)
	if !ok || (order != 0 && e.Rounding && mayBeRounded(a, b) && x.Near(y)) {
		return Unknown
	}
	return truthOf(order == 0)
}

// mayBeRounded reports whether it takes arithmetic or a conversion to compare two amounts.
func mayBeRounded(a, b operand) bool {
	unitA, _ := UnitOf(a.term)
	unitB, _ := UnitOf(b.term)
	return is[*computed](a.term) || is[*computed](b.term) || unitA != unitB || is[*ast.Quantity](a.term) != is[*ast.Quantity](b.term)
}

// member evaluates (in X LIST), an or of =.
func (e *evaluation) member(f *ast.Form) Value {
	mark := e.Trace.mark()
	x, listed := e.operand(f.Args[0]), e.operand(f.Args[1])
	truth := Unknown
	if list, ok := listed.term.(*ast.List); ok && x.Known() {
		written, _ := listed.written.(*ast.List)
		truth = e.junction(True, len(list.Items), func(i int) Truth {
			item := operand{Value: Value{list.Items[i], listed.told}}
			if written != nil {
				item.written = written.Items[i]
			} else {
				e.spend(1)
			}
			return e.compare("=", x, item)
		}).Truth()
	}
	e.explainPair(mark, x, "in", listed, truth)
	return truth.value()
}
