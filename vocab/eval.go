package vocab

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab/internal/quantity"
)

// Facts gives the value of each form by its [Vocabulary.FactKey]. That of a form that is just true is true.
type Facts interface {
	Fact(Key) Value
}

// A FactMap is [Facts] for a program that has no log.
type FactMap map[Key]ast.Term

// Fact implements [Facts].
func (m FactMap) Fact(key Key) Value { return ValueOf(m[key]) }

// A Scope is what an expression is evaluated in. Each part may be absent, and what needs it is then unknown.
type Scope struct {
	Facts   Facts
	Now     *ast.Instant // for calc:now
	Vars    Bindings
	History *History // for calc:earlier, in a rule
	// Rounding makes an = unknown, not false, if it needs a conversion or
	// arithmetic and is off by at most 1 % of the larger side.
	Rounding bool
	Trace    *Trace // if set, it is told how the value came about
}

// Eval returns the value of an expression that is no part of a rule.
//
// A symbol may be a name for something here, so it compares only with a fact.
// A form that comes out unknown has the value that was told of it as it is written, if any.
func (v *Vocabulary) Eval(expr ast.Term, s Scope) Value { return newEvaluation(v, nil, s).run(expr) }

// An evaluation is one run over an expression.
type evaluation struct {
	Scope
	vocabulary *Vocabulary
	rule       *Rule    // nil outside rules
	locals     Bindings // of the enclosing all, some, calc:each and calc:earlier
	givens     []given
	steps      int
}

// A given is an entry of :given, which is evaluated when it is first used.
type given struct {
	value Value
	done  bool
}

func newEvaluation(v *Vocabulary, r *Rule, s Scope) *evaluation {
	return &evaluation{Scope: s, vocabulary: v, rule: r}
}

func (e *evaluation) run(expr ast.Term) Value {
	mark := e.Trace.mark()
	value := e.eval(expr)
	if e.steps > maxSteps {
		e.Trace.exhausted(mark)
		return Value{}
	}
	if e.Trace != nil && e.Trace.mark() == mark && value.Truth() != True && expr != nil {
		e.explainValue(expr, value)
	}
	return value
}

// spend counts steps, and reports whether they were there to spend.
func (e *evaluation) spend(steps int) bool {
	e.steps += steps
	return e.steps <= maxSteps
}

// handle spends what it costs to go through all of a value, which may be far larger than the expression that gave it.
func (e *evaluation) handle(t ast.Term) bool {
	const partsInStep, bytesInPart = 16, 64
	parts, most := 0, (maxSteps-e.steps+1)*partsInStep
	ast.Walk(t, func(t ast.Term) bool {
		parts++
		switch t := t.(type) {
		case *ast.String:
			parts += len(t.Value) / bytesInPart
		case *ast.Symbol:
			parts += len(t.Name) / bytesInPart
		case *ast.Duration:
			parts += len(t.Text) / 4
		case *ast.Quantity:
			parts += len(t.Unit)/4 + numberParts(&t.Amount)
		case *ast.Number:
			parts += numberParts(t)
		case *computed:
			parts += t.amount.N.Bits() / 4
		}
		return parts <= most
	})
	return e.spend(parts / partsInStep)
}

func numberParts(n *ast.Number) int {
	if _, small := n.Int64(); small {
		return 0
	}
	exact, _ := quantity.NumberOf(n)
	return exact.Bits() / 4
}

func (e *evaluation) eval(t ast.Term) Value {
	if !e.spend(1) {
		return Value{}
	}
	switch t := t.(type) {
	case *ast.Var:
		return e.variable(t.Name)
	case *ast.List:
		items, told, ok := e.values(t.Items)
		if !ok {
			return Value{}
		}
		return Value{&ast.List{Pos: t.Pos, Items: items}, told}
	case *ast.Map:
		return e.entries(t)
	case *ast.Form:
		mark := e.Trace.mark()
		value := e.form(t)
		if !value.Known() && e.rule == nil && e.Facts != nil && !e.isPlainFact(t) {
			if value = e.asWritten(t); value.Known() {
				e.Trace.rewind(mark)
				e.explainValue(t, value)
			}
		}
		return value
	}
	return ValueOf(t)
}

// values evaluates all terms, so that a trace has each fact that is missing. It is ok if all are known.
func (e *evaluation) values(terms []ast.Term) (values []ast.Term, told, ok bool) {
	values, ok = make([]ast.Term, len(terms)), true
	for i, t := range terms {
		v := e.eval(t)
		values[i], told, ok = v.term, told || v.told, ok && v.Known() && e.handle(v.term)
	}
	return values, told, ok
}

func (e *evaluation) entries(m *ast.Map) Value {
	result, known, told := &ast.Map{Pos: m.Pos, Entries: make([]ast.Entry, len(m.Entries))}, true, false
	for i, entry := range m.Entries {
		both, fromFact, ok := e.values([]ast.Term{entry.Key, entry.Value})
		result.Entries[i], known, told = ast.Entry{Key: both[0], Value: both[1]}, known && ok, told || fromFact
	}
	if !known {
		return Value{}
	}
	return Value{result, told}
}

func (e *evaluation) variable(name string) Value {
	if value, ok := e.locals.Get(name); ok {
		return value
	}
	i := e.rule.given(name)
	if i < 0 {
		value, _ := e.Vars.Get(name)
		return value
	}
	if e.givens == nil {
		e.givens = make([]given, len(e.rule.Given.Entries))
	}
	if !e.givens[i].done {
		locals := e.locals
		e.locals = nil
		e.givens[i] = given{e.eval(e.rule.Given.Entries[i].Value), true}
		e.locals = locals
	}
	return e.givens[i].value
}

func (e *evaluation) form(f *ast.Form) Value {
	op := operators[f.Head]
	switch {
	case op == nil && !isCalc(f.Head):
		return e.fact(f)
	case op == nil || !op.takes(len(f.Args)):
		return Value{}
	case IsComparison(f.Head):
		return e.comparison(f.Head, f.Args[0], f.Args[1])
	}
	switch f.Head {
	case "and", "or":
		decisive := truthOf(f.Head == "or")
		return e.junction(decisive, len(f.Args), func(i int) Truth { return e.condition(f.Args[i]) })
	case "not":
		return e.condition(f.Args[0]).not().value()
	case "if":
		return e.conditional(f)
	case "in":
		return e.member(f)
	case "all", "some":
		return e.quantified(f)
	}
	return e.calculate(f)
}

func (e *evaluation) condition(t ast.Term) Truth {
	mark := e.Trace.mark()
	value := e.eval(t)
	if e.Trace != nil && e.Trace.mark() == mark {
		e.explainValue(t, value)
	}
	return value.Truth()
}

// junction is an and of n parts if decisive is False, and an or if it is True.
// The trace keeps the reasons of the parts that settle it.
func (e *evaluation) junction(decisive Truth, n int, part func(i int) Truth) Value {
	result, start := decisive.not(), e.Trace.mark()
	for i := 0; i < n && e.steps <= maxSteps; i++ {
		mark := e.Trace.mark()
		switch truth := part(i); {
		case truth == decisive:
			e.Trace.cut(start, mark)
			return decisive.value()
		case truth == Unknown && result != Unknown:
			e.Trace.cut(start, mark)
			result = Unknown
		case truth != result:
			e.Trace.rewind(mark)
		}
	}
	return result.value()
}

func (e *evaluation) conditional(f *ast.Form) Value {
	if len(f.Args) == 2 {
		return e.junction(True, 2, func(i int) Truth {
			if i == 0 {
				return e.condition(f.Args[0]).not()
			}
			return e.condition(f.Args[1])
		})
	}
	switch e.condition(f.Args[0]) {
	case True:
		return e.eval(f.Args[1])
	case False:
		return e.eval(f.Args[2])
	}
	return Value{}
}

func (e *evaluation) quantified(f *ast.Form) Value {
	v, listed, condition := quantifier(f)
	if listed == nil {
		return Value{}
	}
	value := e.eval(listed)
	list, ok := value.term.(*ast.List)
	if !ok {
		e.explainValue(listed, value)
		return Value{}
	}
	return e.junction(truthOf(f.Head == "some"), len(list.Items), func(i int) Truth {
		defer e.bind(Binding{v.Name, Value{list.Items[i], value.told}})()
		return e.condition(condition)
	})
}

// bind adds local variables until the function that it returns is called.
func (e *evaluation) bind(bindings ...Binding) (release func()) {
	n := len(e.locals)
	e.locals = append(e.locals, bindings...)
	return func() { e.locals = e.locals[:n] }
}

func (e *evaluation) fact(f *ast.Form) Value {
	if bare, value := e.vocabulary.fact(f.Head).Split(f); value != nil {
		return e.comparison("=", bare, value)
	}
	if f = e.vocabulary.identity(f); isPlain(f) {
		if !e.spend(len(f.Args)+len(f.Keys)) || !e.handle(f) {
			return Value{}
		}
		return e.lookUp(f, true)
	}
	args, known := e.arguments(f.Args)
	evaluated := ast.Form{Pos: f.Pos, Head: f.Head, Args: args, Keys: slices.Clone(f.Keys)}
	for i, field := range f.Keys {
		value, ok := e.arguments([]ast.Term{field.Value})
		evaluated.Keys[i].Value, known = value[0], known && ok
	}
	if !known {
		return Value{}
	}
	return e.lookUp(&evaluated, true)
}

// isPlain reports whether each argument and key of f is its own value.
func isPlain(f *ast.Form) bool {
	mayDiffer := func(t ast.Term) bool { return !is[ast.Atom](t) || is[*ast.Var](t) }
	return !slices.ContainsFunc(f.Args, mayDiffer) && !slices.ContainsFunc(f.Keys, func(field ast.Field) bool { return mayDiffer(field.Value) })
}

// isPlainFact reports whether to evaluate f is to look it up as it is written.
func (e *evaluation) isPlainFact(f *ast.Form) bool {
	_, value := e.vocabulary.fact(f.Head).Split(f)
	return value == nil && !IsOperator(f.Head) && isPlain(f)
}

// arguments is values, but a form that only names or quotes something stands for itself.
func (e *evaluation) arguments(terms []ast.Term) (values []ast.Term, ok bool) {
	values, ok = make([]ast.Term, len(terms)), true
	for i, t := range terms {
		if f, isForm := t.(*ast.Form); !isForm || (f.Head != "ref" && f.Head != "nl" && f.Head != "blob") {
			t = e.eval(t).term
		}
		values[i], ok = t, ok && t != nil && e.handle(t)
	}
	return values, ok
}

// lookUp traces a form that has no value only if it is needed.
func (e *evaluation) lookUp(f *ast.Form, needed bool) Value {
	key := e.vocabulary.FactKey(f)
	var value Value
	if e.Facts != nil {
		value = e.Facts.Fact(key)
		value.told = value.Known()
	}
	if e.Trace != nil && (needed || value.Known()) {
		e.Trace.lookedUp(*f, key, value)
	}
	return value
}

// asWritten returns what was told of f itself, such as of a comparison.
func (e *evaluation) asWritten(f *ast.Form) Value {
	if !e.handle(f) {
		return Value{}
	}
	if len(e.locals)+len(e.Vars) > 0 {
		f = e.substitute(f).(*ast.Form)
	}
	if bare, value := e.vocabulary.fact(f.Head).Split(f); value != nil {
		f = ast.NewForm("=", bare, value)
	}
	if !e.handle(f) {
		return Value{}
	}
	return e.lookUp(e.vocabulary.identity(f), false)
}

// substitute returns t with the values of its variables, where they are known.
func (e *evaluation) substitute(t ast.Term) ast.Term {
	return ast.Rewrite(t, func(t ast.Term) ast.Term {
		if v, ok := t.(*ast.Var); ok {
			if value := e.variable(v.Name); value.Known() {
				return value.term
			}
		}
		return nil
	})
}
