package vocab

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A Rule says what must hold before an action is taken on. It must not be changed.
type Rule struct {
	Name, Gloss string
	On          *ast.Form // the pattern of the forms that it applies to
	To          ast.Name  // if set, only what this agent takes on is judged, or counts as earlier
	Given       *ast.Map  // variables with their expressions; nil if there are none
	When, Must  ast.Term  // nil if absent
	Once        []string  // variables of On, without the dollar sign
	HasOnce     bool      // with no variables, it means once in all
	Approvers   []ast.Name

	Form  *ast.Form // the declaration
	Place diag.Place

	vocabulary *Vocabulary
	lookups    map[*ast.Form]*lookup // by their calc:earlier forms
}

// Match reports whether r's pattern matches f, and what it binds.
//
// So that vagueness gets round no rule, what f lacks or has as null matches any
// pattern, whose variables are then null. So does a variable, fact or calc: form
// in f, and the variables are then unknown.
func (r *Rule) Match(f *ast.Form) (Bindings, bool) {
	m := matcher{vocabulary: r.vocabulary}
	if !m.form(r.On, f) {
		return nil, false
	}
	return m.bound, true
}

// Eval returns the value of r.When or r.Must, or of a part of one. The scope's Vars are those of [Rule.Match].
func (r *Rule) Eval(expr ast.Term, s Scope) Value { return newEvaluation(r.vocabulary, r, s).run(expr) }

// given returns the index of a variable in r.Given, or -1.
func (r *Rule) given(name string) int {
	for i := 0; r != nil && r.Given != nil && i < len(r.Given.Entries); i++ {
		if v, ok := r.Given.Entries[i].Key.(*ast.Var); ok && v.Name == name {
			return i
		}
	}
	return -1
}
