// Package match fits patterns to terms, and puts values in the place of variables.
//
// A pattern is a term. A variable matches any term, the same one each time. A
// form matches one with the same head and as many arguments; keys that the pattern
// does not name do not count, and one that the form lacks is null. A map
// matches as a form's keys do, and a list item by item. Any other term
// matches what has its canonical text. Confidence is ignored.
package match

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aicl-go/aicl/ast"
)

// Bindings are the values of variables, by name without the dollar sign.
type Bindings map[string]ast.Term

// Match returns the bindings under which pattern matches t, if there are any.
func Match(pattern, t ast.Term) (Bindings, bool) {
	b := Bindings{}
	if !b.unify(pattern, t) {
		return nil, false
	}
	return b, true
}

func (b Bindings) unify(pattern, t ast.Term) bool {
	if ast.IsNil(pattern) || ast.IsNil(t) {
		return false
	}
	differs := func(pattern, t ast.Term) bool { return !b.unify(pattern, cmp.Or[ast.Term](t, &ast.Null{})) }
	switch pattern := pattern.(type) {
	case *ast.Var:
		if bound := b[pattern.Name]; bound != nil {
			return equal(bound, t)
		}
		b[pattern.Name] = t
		return true
	case *ast.List:
		list, ok := t.(*ast.List)
		return ok && slices.EqualFunc(pattern.Items, list.Items, b.unify)
	case *ast.Form:
		f, ok := ast.AsForm(t, pattern.Head)
		return ok && slices.EqualFunc(pattern.Args, f.Args, b.unify) &&
			!slices.ContainsFunc(pattern.Keys, func(key ast.Field) bool { return differs(key.Value, f.Keys.Get(key.Key)) })
	case *ast.Map:
		m, ok := t.(*ast.Map)
		if !ok {
			return false
		}
		values := make(map[string]ast.Term, len(m.Entries))
		for _, e := range m.Entries {
			values[e.Key.String()] = e.Value
		}
		return !slices.ContainsFunc(pattern.Entries, func(e ast.Entry) bool { return differs(e.Value, values[e.Key.String()]) })
	}
	return equal(pattern, t)
}

func equal(a, b ast.Term) bool { return a.String() == b.String() }

// FromMap returns what an answer such as {$x 1} binds. Keys that are no variables are left out.
func FromMap(row *ast.Map) Bindings {
	b := make(Bindings, len(row.Entries))
	for _, e := range row.Entries {
		if v, ok := e.Key.(*ast.Var); ok {
			b[v.Name] = e.Value
		}
	}
	return b
}

// Map returns b as an answer gives it: {$name value …}.
func (b Bindings) Map() *ast.Map {
	row := ast.NewMap()
	for _, name := range slices.Sorted(maps.Keys(b)) {
		row.Entries = append(row.Entries, ast.Entry{Key: ast.Variable(name), Value: b[name]})
	}
	return row
}

// Substitute returns t with each variable that b binds replaced by its value. The values are not looked into.
func (b Bindings) Substitute(t ast.Term) ast.Term {
	return ast.Rewrite(t, func(part ast.Term) ast.Term {
		if v, ok := part.(*ast.Var); ok {
			return b[v.Name]
		}
		return nil
	})
}

// Variables returns the names of the variables in t, each once, in the order of [ast.Walk].
func Variables(t ast.Term) (names []string) {
	seen := map[string]bool{}
	ast.Walk(t, func(part ast.Term) bool {
		if v, ok := part.(*ast.Var); ok && !seen[v.Name] {
			names, seen[v.Name] = append(names, v.Name), true
		}
		return true
	})
	return names
}

// Answer returns the body of the tell that answers an ask for pattern, and whether
// any fact matches. That is true or false if pattern has no variable, and else
// its bindings, a list of them if the facts give different ones, or (none).
func Answer(pattern ast.Term, facts []ast.Term) (answer ast.Term, found bool) {
	var rows []ast.Term
	told := map[string]bool{}
	for _, fact := range facts {
		if b, ok := Match(pattern, fact); ok {
			row := b.Map()
			if text := row.String(); !told[text] {
				rows, told[text] = append(rows, row), true
			}
		}
	}
	switch {
	case len(Variables(pattern)) == 0:
		return &ast.Bool{Value: len(rows) > 0}, len(rows) > 0
	case len(rows) == 0:
		return ast.NewForm("none"), false
	case len(rows) == 1:
		return rows[0], true
	}
	return ast.NewList(rows...), true
}
