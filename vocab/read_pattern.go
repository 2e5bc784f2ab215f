package vocab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// taskHead may head a pattern without being declared.
const taskHead = "coop:task"

func (r *reader) from(w *Word, t ast.Term) {
	list, ok := t.(*ast.List)
	if !ok || len(list.Items) == 0 {
		r.fault(t, "write it as in :from [(fs:stat :path $path)]", ":from must be a list of patterns, but is %s", quote(t))
		return
	}
	names := append(paramNames(w.Args), paramNames(w.Keys)...)
	for _, item := range list.Items {
		pattern, variables := r.pattern(item)
		for _, v := range variables {
			if !slices.Contains(names, v.Name) {
				r.fault(v, diag.Suggest(v.Name, names, "$", "names"), "%s is no argument or key of %s", quote(v), diag.Shorten(w.Name))
			}
		}
		if pattern == nil {
			continue
		}
		w.From = append(w.From, pattern)
		if facts := r.v.from[pattern.Head]; len(facts) == 0 || facts[len(facts)-1] != w {
			r.v.from[pattern.Head] = append(facts, w)
		}
	}
}

// pattern returns t if it is a form, and its variables, each once.
func (r *reader) pattern(t ast.Term) (f *ast.Form, variables []*ast.Var) {
	eachVariable(t, func(v *ast.Var) {
		if len(variables) <= maxVariables && !slices.ContainsFunc(variables, func(seen *ast.Var) bool { return seen.Name == v.Name }) {
			variables = append(variables, v)
		}
	})
	if len(variables) > maxVariables {
		r.fault(t, "leave out what the rule does not use", "this pattern has more than %d variables", maxVariables)
	}
	f, ok := t.(*ast.Form)
	if !ok {
		r.fault(t, "write the action's form, as in (shop:refund $order)", "a pattern must be a form, but is %s", quote(t))
		return nil, variables
	}
	switch w := r.v.Word(f.Head); {
	case w != nil && w.Kind == Fact:
		r.fault(f, "a pattern matches what is done; use a fact in :when or :must", "%s is a fact, not an action", diag.Shorten(f.Head))
		return f, variables
	case w == nil && f.Head != taskHead:
		r.undeclared(f, Action)
		return f, variables
	}
	ast.Walk(f, func(t ast.Term) bool {
		switch t := t.(type) {
		case *ast.Form:
			if t.Head != taskHead || r.v.Word(taskHead) != nil {
				r.check(Checker{Vocabulary: r.v, pattern: true}, t)
			}
			if t != f && r.v.isVague(t) {
				r.fault(t, "put a variable here, and compare it in :when", "a pattern is not evaluated, so it cannot hold %s", diag.Shorten(t.Head))
			}
		case *ast.Map:
			for _, e := range t.Entries {
				eachVariable(e.Key, func(v *ast.Var) {
					r.fault(v, "name the key", "the key of a map in a pattern cannot be the variable %s", quote(v))
				})
			}
		}
		return true
	})
	return f, variables
}

func (r *reader) check(c Checker, f *ast.Form) {
	for _, finding := range c.Form(f) {
		r.report(finding)
	}
}

func (r *reader) undeclared(f *ast.Form, kind WordKind) {
	if r.incomplete && r.mayBeLost(f.Head) {
		return
	}
	what, help := "no declared action", "declare it: (action "+diag.Shorten(f.Head)+" …)"
	var names []string
	if kind == Fact {
		what, help = "no operator and no declared fact", "declare it: (fact "+diag.Shorten(f.Head)+" … :source @agent)"
		names = operatorNames()
	}
	if r.suggestions++; r.suggestions <= maxSuggestions {
		for _, w := range r.v.words {
			if w.Kind == kind {
				names = append(names, w.Name)
			}
		}
	}
	if operators[calcPrefix+f.Head] != nil && kind == Fact {
		help, names = "write "+calcPrefix+f.Head, nil
	}
	r.fault(f, cmp.Or(diag.DidYouMean(f.Head, names, ""), help), "%s is %s", diag.Shorten(f.Head), what)
}

// mayBeLost reports whether a line with a syntax error names the word, whose absence is then no second fault.
func (l *loader) mayBeLost(word string) bool {
	for _, source := range l.v.sources {
		for _, fault := range source.faults {
			if line := fault.Place.Excerpt; strings.Contains(line.Before+line.Marked+line.After, word) {
				return true
			}
		}
	}
	return false
}
