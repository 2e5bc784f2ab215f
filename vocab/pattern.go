package vocab

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
)

// A matcher matches one form against a pattern, by the one equality.
type matcher struct {
	vocabulary *Vocabulary
	exact      bool // what is missing or vague matches nothing, as in a :from
	bound      Bindings
}

func (m *matcher) form(pattern, f *ast.Form) bool {
	if pattern.Head != f.Head {
		return false
	}
	for i, arg := range pattern.Args {
		var t ast.Term
		if i < len(f.Args) {
			t = f.Args[i]
		}
		if !m.match(arg, t) {
			return false
		}
	}
	for _, field := range pattern.Keys {
		if !m.match(field.Value, f.Keys.Get(field.Key)) {
			return false
		}
	}
	return true
}

// match takes nil for what the form lacks.
func (m *matcher) match(pattern, t ast.Term) bool {
	switch {
	case m.vocabulary.isVague(t):
		return m.anything(pattern, Value{})
	case t == nil || (!m.exact && is[*ast.Null](t)):
		return m.anything(pattern, null)
	}
	switch pattern := pattern.(type) {
	case *ast.Var:
		if m.vocabulary.holdsVague(t) {
			return m.anything(pattern, Value{})
		}
		return m.bind(pattern.Name, ValueOf(t))
	case *ast.Form:
		f, ok := t.(*ast.Form)
		return ok && m.form(pattern, f)
	case *ast.List:
		list, ok := t.(*ast.List)
		return ok && slices.EqualFunc(pattern.Items, list.Items, m.match)
	case *ast.Map:
		given, ok := t.(*ast.Map)
		return ok && m.entries(pattern, given)
	}
	return Equal(pattern, t)
}

func (m *matcher) entries(pattern, given *ast.Map) bool {
	vagueKey := slices.ContainsFunc(given.Entries, func(e ast.Entry) bool { return m.vocabulary.isVague(e.Key) })
	for _, e := range pattern.Entries {
		value, isClear := entry(given, e.Key)
		if !isClear || vagueKey {
			value = &ast.Var{}
		}
		if !m.match(e.Value, value) {
			return false
		}
	}
	return true
}

// anything matches pattern without looking, and gives its variables the value, which is null or unknown.
func (m *matcher) anything(pattern ast.Term, value Value) bool {
	if m.exact {
		return false
	}
	eachVariable(pattern, func(v *ast.Var) { m.bind(v.Name, value) })
	return true
}

// bind lets a variable that comes again match an equal value, or a null or unknown one.
func (m *matcher) bind(name string, value Value) bool {
	i := m.bound.index(name)
	if i < 0 {
		if m.bound == nil {
			m.bound = make(Bindings, 0, 4)
		}
		m.bound = append(m.bound, Binding{name, value})
		return true
	}
	switch before := m.bound[i].Value; {
	case !value.Known() || (!m.exact && is[*ast.Null](before.term)):
		m.bound[i].Value = value
	case before.Known() && (m.exact || !is[*ast.Null](value.term)):
		return Equal(before.term, value.term)
	}
	return true
}

// isVague reports whether t stands for a value that it does not give.
func (v *Vocabulary) isVague(t ast.Term) bool {
	f, ok := t.(*ast.Form)
	return is[*ast.Var](t) || (ok && (isCalc(f.Head) || v.fact(f.Head) != nil))
}

func (v *Vocabulary) holdsVague(t ast.Term) (found bool) {
	ast.Walk(t, func(t ast.Term) bool {
		found = found || v.isVague(t)
		return !found
	})
	return found
}

func eachVariable(t ast.Term, visit func(*ast.Var)) {
	ast.Walk(t, func(t ast.Term) bool {
		if v, ok := t.(*ast.Var); ok {
			visit(v)
		}
		return true
	})
}

// Learn returns the forms of fact whose value is result, now that the form do
// was done with that result: one for each :from that matches. An argument or key
// that the pattern does not bind is the result's key of that name.
func (v *Vocabulary) Learn(fact *Word, do *ast.Form, result ast.Term) (forms []*ast.Form) {
	for _, pattern := range fact.From {
		m := matcher{vocabulary: v, exact: true}
		if !m.form(pattern, do) {
			continue
		}
		f, complete := fact.fill(func(p Param) ast.Term {
			if value, ok := m.bound.Get(p.Name); ok {
				return value.term
			}
			if result, ok := result.(*ast.Map); ok {
				value, _ := entry(result, ast.Str(p.Name))
				return value
			}
			return nil
		})
		if complete {
			forms = append(forms, f)
		}
	}
	return forms
}

// fill returns the form of w with the values that get gives, and whether it has all that it needs.
// An optional argument that is left out before another is null.
func (w *Word) fill(get func(Param) ast.Term) (f *ast.Form, complete bool) {
	f, complete = ast.NewForm(w.Name), true
	for i, p := range w.Args {
		value := get(p)
		if value == nil {
			complete = complete && p.Type.Optional
			if i >= w.fewestArgs() || !p.Type.Optional {
				continue
			}
		}
		for len(f.Args) < i {
			f.Args = append(f.Args, null.term)
		}
		f.Args = append(f.Args, orNull(value))
	}
	for _, p := range w.Keys {
		if value := get(p); value != nil {
			f.Keys = append(f.Keys, ast.Field{Key: p.Name, Value: value})
		} else {
			complete = complete && p.Type.Optional
		}
	}
	return f, complete
}
