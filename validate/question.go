package validate

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// A question is what the answers to an ask or a sub are compared with.
type question struct {
	variables []string               // the free ones, sorted
	demands   map[string]expectation // on some of them
}

// An expectation is what a variable must be bound to.
type expectation struct {
	def      serial // that demands a type, if one does
	arg      int    // the variable's place among the arguments of its word
	isStatus bool
	about    serial // the request whose status is asked for, if it is in the log
}

// question returns nil for a message without free variables.
func (r *review) question() *question {
	var names []string
	freeVariables(r.m.Body, withMapKeys, func(v *ast.Var) { names = append(names, v.Name) })
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	q := &question{variables: slices.Compact(names)}
	for _, t := range r.m.Body {
		ast.Walk(t, func(t ast.Term) bool {
			if f, ok := t.(*ast.Form); ok {
				r.collectDemands(q, f)
			}
			return true
		})
	}
	return q
}

// share returns a question like q that holds no source text. Most questions
// have the same few variables and no demands, and then are one value.
func (l *Log) share(q *question) *question {
	const mostShared = 1024
	if q == nil {
		return nil
	}
	names := strings.Join(q.variables, " ")
	if like := l.questions[names]; like != nil && q.demands == nil {
		return like
	}
	names = clone(names)
	q.variables = strings.Split(names, " ")
	if q.demands == nil && len(l.questions) < mostShared {
		l.questions[names] = q
	}
	return q
}

func (r *review) collectDemands(q *question, f *ast.Form) {
	if ref, value, ok := statusParts(f); ok {
		q.demand(value, expectation{isStatus: true, about: r.cited(ref.ID)})
		return
	}
	if def := r.log.defined(f.Head, r.from, r.to); def != 0 && !r.log.at(def).request.definition.hasKeys {
		for i, arg := range f.Args {
			if e := (expectation{def: def, arg: i}); r.log.demandedType(e) != nil {
				q.demand(arg, e)
			}
		}
	}
}

// demandedType returns nil if e demands none.
func (l *Log) demandedType(e expectation) *vocab.Type {
	if e.def == 0 {
		return nil
	}
	return l.at(e.def).request.definition.typeOfVariable(e.arg)
}

// demand notes e if t is a free variable. Where there are several demands, a
// status comes first and then the earliest def, in whatever order they are met.
func (q *question) demand(t ast.Term, e expectation) {
	v, ok := t.(*ast.Var)
	if !ok {
		return
	}
	_, free := slices.BinarySearch(q.variables, v.Name)
	if old, taken := q.demands[v.Name]; !free || (taken && old.def <= e.def) {
		return
	}
	if q.demands == nil {
		q.demands = map[string]expectation{}
	}
	q.demands[clone(v.Name)] = e
}

// eachRow visits the maps of an answer and the items of its lists, until visit returns false.
func eachRow(body []ast.Term, visit func(ast.Term) bool) {
	for _, t := range body {
		switch t := t.(type) {
		case *ast.Map:
			if !visit(t) {
				return
			}
		case *ast.List:
			for _, row := range t.Items {
				if !visit(row) {
					return
				}
			}
		}
	}
}

func isBindings(t ast.Term) bool {
	f, isForm := t.(*ast.Form)
	return is[*ast.Map](t) || is[*ast.List](t) || (isForm && f.Head == "none")
}

// checkAllBound voids an answer that leaves a variable of the ask without a value.
func (r *review) checkAllBound(q *question) {
	check := func(row ast.Term) bool {
		missing := q.unboundIn(row)
		if len(missing) == 0 {
			return true
		}
		pos := r.m.Pos
		if row != nil {
			pos = row.Position()
		}
		r.refuse(UnboundVar, pos, "this answer gives no value for %s", strings.Join(missing, ", ")).
			see(r.log.note(r.target, "the question")).
			help("bind every variable in each map, as in {%s value}, or answer (none)", missing[0])
		return false
	}
	switch body := r.m.Body; {
	case len(body) == 0:
		check(nil)
	case !slices.ContainsFunc(body, isBindings):
		check(body[0])
	default:
		eachRow(body, check)
	}
}

// unboundIn returns the first few variables that row does not bind, in a time that depends on row alone.
func (q *question) unboundIn(row ast.Term) []string {
	const mostNamed = 5
	var few [8]string
	bound := few[:0]
	if m, ok := row.(*ast.Map); ok {
		for _, entry := range m.Entries {
			if v, ok := entry.Key.(*ast.Var); ok {
				bound = append(bound, v.Name)
			}
		}
	}
	slices.Sort(bound)
	var missing []string
	for _, name := range q.variables {
		if _, ok := slices.BinarySearch(bound, name); ok {
			continue
		}
		if len(missing) == mostNamed {
			return append(missing, "and more")
		}
		missing = append(missing, "$"+short(name))
	}
	return missing
}

// checkBindings holds the values of an answer against what the question demands of them.
func (r *review) checkBindings(q *question) {
	if q == nil || q.demands == nil {
		return
	}
	eachRow(r.m.Body, func(row ast.Term) bool {
		if m, ok := row.(*ast.Map); ok {
			for _, entry := range m.Entries {
				if v, ok := entry.Key.(*ast.Var); ok {
					r.checkBinding(v, entry.Value, q.demands[v.Name])
				}
			}
		}
		return true
	})
}

func (r *review) checkBinding(v *ast.Var, value ast.Term, e expectation) {
	switch typ := r.log.demandedType(e); {
	case e.isStatus:
		r.checkStatus(value, e.about)
	case typ != nil && !typ.Admits(value) && r.firstTime(SigRet, v.Name):
		r.report(SigRet, value.Position(), "%s must be bound to %s, but is bound to %s", quote(v), short(typ.String()), quote(value)).
			see(r.log.note(e.def, "the type is given here")).
			help("answer with a value of the type %s", short(typ.String()))
	}
}

// A claim is a tell's word that a request is done or has failed.
type claim struct {
	by, about serial
	pos       ast.Pos
	failed    bool
}

// statusParts takes (status (ref #id) value) apart.
func statusParts(t ast.Term) (request *ast.Ref, value ast.Term, ok bool) {
	f, ok := t.(*ast.Form)
	if !ok || f.Head != "status" || len(f.Args) != 2 {
		return nil, nil, false
	}
	request, ok = refIn(f.Args[0])
	return request, f.Args[1], ok
}

// checkStatements looks at the statuses that a tell states outright.
func (r *review) checkStatements() {
	for _, t := range r.m.Body {
		if ref, value, ok := statusParts(t); ok {
			r.checkStatus(value, r.cited(ref.ID))
		}
	}
}

func (r *review) checkStatus(value ast.Term, about serial) {
	var status string
	if symbol, ok := value.(*ast.Symbol); ok {
		status = symbol.Name
	}
	switch status {
	case "pending", "unknown":
	case "done", "failed":
		if about != 0 && r.log.at(about).request != nil {
			r.claims = append(r.claims, claim{about: about, pos: value.Position(), failed: status == "failed"})
		}
	default:
		if !is[*ast.Var](value) {
			r.report(StatusValue, value.Position(), "%s is not a status", quote(value)).
				help("say pending, done, failed or unknown")
		}
	}
}
