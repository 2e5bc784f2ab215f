package validate

import "github.com/aicl-go/aicl/ast"

type mapKeyRule bool

const (
	skipMapKeys mapKeyRule = true // a variable that is a map's key names a binding
	withMapKeys mapKeyRule = false
)

// freeVariables visits each use of a variable that no enclosing all, some or
// calc:each binds, nor a task's :each, and that is not inside the set of a count.
func freeVariables(terms []ast.Term, rule mapKeyRule, visit func(*ast.Var)) {
	s := scope{rule: rule}
	for _, t := range terms {
		s.walk(t, visit)
	}
}

// FreeVariables returns each use of a variable in t that nothing in t binds. A nil t has none.
func FreeVariables(t ast.Term) (free []*ast.Var) {
	freeVariables([]ast.Term{t}, withMapKeys, func(v *ast.Var) { free = append(free, v) })
	return free
}

type scope struct {
	rule  mapKeyRule
	bound map[string]int // how many enclosing forms bind each name
}

func (s *scope) walk(t ast.Term, visit func(*ast.Var)) {
	switch t := t.(type) {
	case *ast.Var:
		if s.bound[t.Name] == 0 {
			visit(t)
		}
	case *ast.Form:
		s.walkForm(t, visit)
	case *ast.List:
		for _, item := range t.Items {
			s.walk(item, visit)
		}
	case *ast.Map:
		for _, entry := range t.Entries {
			if s.rule == withMapKeys || !is[*ast.Var](entry.Key) {
				s.walk(entry.Key, visit)
			}
			s.walk(entry.Value, visit)
		}
	}
}

func (s *scope) walkForm(f *ast.Form, visit func(*ast.Var)) {
	args := f.Args
	switch {
	case len(args) == 0:
	case f.Head == "count" && !is[*ast.Var](args[0]):
		args = args[1:]
	case f.Head == "all" || f.Head == "some" || f.Head == "calc:each":
		v, ok := args[0].(*ast.Var)
		if !ok {
			break
		}
		if f.Head == "calc:each" && len(args) > 1 {
			s.walk(args[1], visit) // the list is outside the binding
			args = args[2:]
		}
		defer s.bind(v.Name)()
	case f.Head == "coop:task" && f.Keys.Get("each") != nil:
		defer s.bind("item")()
	}
	for _, arg := range args {
		s.walk(arg, visit)
	}
	for _, field := range f.Keys {
		s.walk(field.Value, visit)
	}
}

func (s *scope) bind(name string) (unbind func()) {
	if s.bound == nil {
		s.bound = map[string]int{}
	}
	s.bound[name]++
	return func() { s.bound[name]-- }
}

func holdsVariable(t ast.Term) bool {
	found := false
	ast.Walk(t, func(t ast.Term) bool {
		found = found || is[*ast.Var](t)
		return !found
	})
	return found
}
