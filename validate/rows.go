package validate

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// mostFilled bounds the work that one answer can cause: its rows times the
// bytes of its request's body. An answer past it says nothing.
const mostFilled = 16 << 20

// A row is the body of an ask or a sub with one row of an answer put in.
type row struct {
	pos  ast.Pos
	body []ast.Term
}

// requestOf returns the body and the :if of an ask, sub or do, as far as they are kept.
func (l *Log) requestOf(n serial) (body []ast.Term, condition ast.Term) {
	if k := l.at(n).request.content; k != nil {
		if f, ok := l.trees.term(k).(*ast.Form); ok {
			return f.Args, f.Keys.Get(ast.KeyIf)
		}
	}
	return nil, nil
}

func (l *Log) keepRequest(m *ast.Message, q *request) {
	content := &ast.Form{Head: "request", Args: m.Body}
	if condition := m.Keys.Get(ast.KeyIf); condition != nil && m.Act == ast.Do {
		content.Keys, q.condition = ast.Fields{{Key: ast.KeyIf, Value: condition}}, &conditionState{timed: holdsHead(condition, "calc:now")}
		q.condition.noteTime(m)
	}
	q.content = &keptTerm{}
	l.trees.keep(q.content, content)
}

// readRows puts each row of an answer or an event into its request, and checks what that makes.
func (r *review) readRows(q *question) {
	if r.asked, _ = r.log.requestOf(r.target); q == nil || r.asked == nil {
		return
	}
	size := len(r.log.at(r.target).request.content.text)
	eachRow(r.m.Body, func(t ast.Term) bool {
		if len(r.rows)*size > mostFilled {
			r.rows = nil
			return false
		}
		m, ok := t.(*ast.Map)
		if !ok {
			return true
		}
		bound := q.bindingsIn(m)
		filled := row{pos: m.Pos, body: make([]ast.Term, len(r.asked))}
		for i, asked := range r.asked {
			filled.body[i] = ast.Rewrite(asked, func(t ast.Term) ast.Term {
				if f, ok := t.(*ast.Form); ok {
					r.checkFilled(f, bound)
				}
				return bound.valueOf(t)
			})
		}
		r.rows = append(r.rows, filled)
		return true
	})
}

// bindings are the values of a question's variables, by index; nil where there is none.
type bindings struct {
	variables []string
	values    []ast.Term
}

func (q *question) bindingsIn(m *ast.Map) bindings {
	b := bindings{q.variables, make([]ast.Term, len(q.variables))}
	for _, entry := range m.Entries {
		if v, ok := entry.Key.(*ast.Var); ok {
			if i, asked := slices.BinarySearch(q.variables, v.Name); asked {
				b.values[i] = entry.Value
			}
		}
	}
	return b
}

func (b bindings) named(variable string) ast.Term {
	if i, ok := slices.BinarySearch(b.variables, variable); ok {
		return b.values[i]
	}
	return nil
}

// valueOf returns nil unless t is a variable that is bound.
func (b bindings) valueOf(t ast.Term) ast.Term {
	if v, ok := t.(*ast.Var); ok {
		return b.named(v.Name)
	}
	return nil
}

// checkFilled holds a row against one form of the request.
func (r *review) checkFilled(f *ast.Form, bound bindings) {
	if r.log.hasTypes() {
		r.checkTyped(func(c vocab.Checker) diag.List { return c.Answer(f, bound.named) })
	}
	if r.quiet {
		return
	}
	if vocab.IsComparison(f.Head) {
		r.checkFilledComparison(f, bound)
	}
	if unit, ok := ast.AsText(f.Keys.Get(ast.KeyUnit)); ok {
		q, isQuantity := bound.valueOf(soleVariable(f)).(*ast.Quantity)
		if isQuantity && !vocab.Converts(q.Unit, unit) && r.firstTime(UnitMismatch, "answer") {
			r.report(UnitMismatch, q.Pos, "the question wants %s, and %s does not convert to that", short(unit), quote(q)).
				see(r.log.note(r.target, "the question")).help("answer in %s, or in a unit that converts to it", short(unit))
		}
	}
}

func (r *review) checkFilledComparison(f *ast.Form, bound bindings) {
	filled, pos := slices.Clone(f.Args), ast.Pos{}
	for i, arg := range f.Args {
		if value := bound.valueOf(arg); value != nil {
			filled[i], pos = value, value.Position()
		}
	}
	if wrongAlready, _ := unlikeUnits(f.Args); wrongAlready != nil {
		return
	}
	if a, b := unlikeUnits(filled); a != nil && r.firstTime(UnitMismatch, "answer") {
		r.report(UnitMismatch, pos, "with this answer the question compares %s with %s, which do not convert", quote(a), quote(b)).
			see(r.log.note(r.target, "the question")).help("answer in the unit that the question compares with")
	}
}

// soleVariable returns the one variable among the arguments and keys of f, or nil.
func soleVariable(f *ast.Form) (sole ast.Term) {
	count := 0
	for _, arg := range f.Args {
		if is[*ast.Var](arg) {
			sole, count = arg, count+1
		}
	}
	for _, field := range f.Keys {
		if is[*ast.Var](field.Value) {
			sole, count = field.Value, count+1
		}
	}
	if count != 1 {
		return nil
	}
	return sole
}
