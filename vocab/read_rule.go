package vocab

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

func (r *reader) declareRule(f *ast.Form, name *ast.Symbol) {
	rule := &Rule{
		Name: name.Name, Gloss: r.text(f.Keys.Get(ast.KeyGloss), ":gloss"),
		When: f.Keys.Get("when"), Must: f.Keys.Get("must"), HasOnce: f.Keys.Get("once") != nil,
		Approvers: r.agents(f.Keys.Get("approval"), "approval"),
		Form:      f, Place: r.locate(f.Pos), vocabulary: r.v,
	}
	if to := f.Keys.Get("to"); to != nil {
		if agent, ok := to.(*ast.Agent); ok {
			rule.To = agent.Name
		} else {
			r.fault(to, "write it as @name", ":to must be one agent, but is %s", quote(to))
		}
	}
	if f.Keys.Get("on") == nil {
		r.fault(f, "add the pattern of the action that it guards, as in :on (shop:refund $order)", "the rule %s has no :on", quote(name))
	}
	if rule.Must == nil && !rule.HasOnce && f.Keys.Get("approval") == nil {
		r.fault(f, "add :must, :once or :approval", "the rule %s demands nothing", quote(name))
	}
	if first := r.ruleNamed[rule.Name]; first != nil {
		r.givenTwice(name, "rule", first.Place)
	} else {
		r.ruleNamed[rule.Name] = rule
	}
	r.rules, r.v.rules = append(r.rules, rule), append(r.v.rules, rule)
}

// resolve checks the patterns and expressions of the source, now that all words are known.
func (r *reader) resolve() {
	for _, w := range r.words {
		if from := w.Form.Keys.Get("from"); from != nil && w.Kind == Fact {
			r.from(w, from)
		}
	}
	for _, rule := range r.rules {
		(&ruleReader{reader: r, rule: rule}).read()
	}
}

// A ruleReader checks the variables and expressions of one rule.
type ruleReader struct {
	*reader
	rule  *Rule
	scope []string // the pattern's variables, those of :given, and then those of the enclosing forms
	outer int      // how many of scope are the pattern's and :given's
	uses  []int    // the entries of :given that were used since this was last cleared
}

func (r *ruleReader) read() {
	rule, keys := r.rule, r.rule.Form.Keys
	if on := keys.Get("on"); on != nil {
		var variables []*ast.Var
		if rule.On, variables = r.pattern(on); rule.On != nil {
			r.v.rulesOn[rule.On.Head] = append(r.v.rulesOn[rule.On.Head], rule)
		}
		for _, v := range variables {
			r.scope = append(r.scope, v.Name)
		}
	}
	if rule.HasOnce {
		r.once(keys.Get("once"))
	}
	r.outer = len(r.scope)
	if given := keys.Get("given"); given != nil {
		r.given(given)
	}
	r.expression(rule.When)
	r.expression(rule.Must)
}

func (r *ruleReader) once(t ast.Term) {
	list, ok := t.(*ast.List)
	if !ok {
		r.fault(t, "write it as in :once [$order], or [] for once in all", ":once must be a list of variables, but is %s", quote(t))
		return
	}
	for _, item := range list.Items {
		if v, ok := item.(*ast.Var); ok && slices.Contains(r.scope, v.Name) {
			r.rule.Once = append(r.rule.Once, v.Name)
		} else {
			help := diag.Suggest(strings.TrimPrefix(quote(item), "$"), r.scope, "$", "variables")
			r.fault(item, help, ":once takes variables of the rule's pattern, and %s is none", quote(item))
		}
	}
}

func (r *ruleReader) given(t ast.Term) {
	const help = "write it as in :given {$total (calc:add $price $fee)}"
	m, ok := t.(*ast.Map)
	if !ok {
		r.fault(t, help, ":given must be a map, but is %s", quote(t))
		return
	}
	if len(m.Entries) > maxVariables {
		r.fault(t, "split the rule up", "this :given has more than %d names", maxVariables)
		r.rule.When, r.rule.Must = nil, nil
		return
	}
	r.rule.Given = m
	for _, e := range m.Entries {
		switch v, ok := e.Key.(*ast.Var); {
		case !ok:
			r.fault(e.Key, help, "a name in :given must be a variable, but is %s", quote(e.Key))
		case slices.Contains(r.scope, v.Name):
			r.fault(v, "choose another name", "%s is bound by the pattern already", quote(v))
		default:
			r.scope = append(r.scope, v.Name)
		}
	}
	r.outer = len(r.scope)
	uses := make([][]int, len(m.Entries))
	for i, e := range m.Entries {
		r.uses = nil
		r.expression(e.Value)
		uses[i] = r.uses
	}
	r.circles(m, uses)
}

func (r *ruleReader) circles(given *ast.Map, uses [][]int) {
	visited := make([]bool, len(uses))
	var path []int
	var visit func(i int)
	visit = func(i int) {
		if start := slices.Index(path, i); start >= 0 {
			var names []string
			for _, step := range append(slices.Clone(path[start:]), i) {
				names = append(names, quote(given.Entries[step].Key))
			}
			r.fault(given.Entries[i].Key, "give one of them a value without the others", ":given goes in a circle: %s", strings.Join(names, " needs "))
		}
		if visited[i] {
			return
		}
		visited[i], path = true, append(path, i)
		for _, next := range uses[i] {
			visit(next)
		}
		path = path[:len(path)-1]
	}
	for i := range uses {
		visit(i)
	}
}

func (r *ruleReader) expression(t ast.Term) {
	ast.Walk(t, func(t ast.Term) bool {
		switch t := t.(type) {
		case *ast.Var:
			r.variable(t)
		case *ast.Form:
			if IsOperator(t.Head) {
				return r.operator(t)
			}
			r.fact(t)
		}
		return true
	})
}

func (r *ruleReader) variable(v *ast.Var) {
	if !slices.Contains(r.scope, v.Name) {
		help := cmp.Or(diag.DidYouMean(v.Name, r.scope, "$"), "bind it in :on or :given")
		r.fault(v, help, "nothing binds %s in the rule %s", quote(v), diag.Shorten(r.rule.Name))
	} else if i := r.rule.given(v.Name); i >= 0 && !slices.Contains(r.scope[r.outer:], v.Name) && !slices.Contains(r.uses, i) {
		r.uses = append(r.uses, i)
	}
}

func (r *ruleReader) fact(f *ast.Form) {
	switch w := r.v.Word(f.Head); {
	case w == nil:
		r.undeclared(f, Fact)
	case w.Kind == Action:
		r.fault(f, "to ask what was done before, use (calc:earlier PATTERN EXPR)", "%s is an action, and has no value", diag.Shorten(w.Name))
	default:
		if w.Form.Keys.Get("source") == nil && w.Form.Keys.Get("from") == nil {
			r.fault(f, "say in its declaration who may tell it, with :source, or which result gives it, with :from",
				"a rule cannot trust %s, which anybody may tell", diag.Shorten(w.Name))
		}
		r.check(Checker{Vocabulary: r.v, expression: true}, f)
	}
}

// operator checks f, and reports whether its parts are still to be checked.
func (r *ruleReader) operator(f *ast.Form) bool {
	op := operators[f.Head]
	if op == nil {
		r.fault(f, diag.Suggest(strings.TrimPrefix(f.Head, calcPrefix), calcNames(), calcPrefix, "operators"), "%s is no operator", diag.Shorten(f.Head))
		return true
	}
	for _, field := range f.Keys {
		if f.Head != "calc:each" || field.Key != keyWhere {
			r.fault(keyTerm(field), "write it as "+op.usage, "%s has no key %s", f.Head, quote(keyTerm(field)))
		}
	}
	if fault := op.countFault(f); fault != "" {
		r.fault(f, "write it as "+op.usage, "%s", fault)
		return !op.binds
	}
	switch f.Head {
	case "=":
		r.check(Checker{Vocabulary: r.v, expression: true}, f)
	case "calc:matches":
		if pattern, ok := f.Args[1].(*ast.String); ok {
			if _, err := compileRegexp(pattern.Value); err != nil {
				r.fault(pattern, `the syntax is RE2's, and a backslash is doubled in a string`, "%s is no regular expression: %s", quote(pattern), diag.Shorten(err.Error()))
			}
		}
	case "calc:earlier":
		r.earlier(f)
	case "all", "some":
		r.binder(f, nil, f.Args[1])
	case "calc:each":
		r.binder(f, f.Args[1], f.Args[2], f.Keys.Get(keyWhere))
	}
	return !op.binds
}

// binder checks a form that binds its first argument in the inner expressions.
func (r *ruleReader) binder(f *ast.Form, outer ast.Term, inner ...ast.Term) {
	v, ok := f.Args[0].(*ast.Var)
	if !ok {
		r.fault(f.Args[0], "write it as "+operators[f.Head].usage, "%s binds a variable, not %s", f.Head, quote(f.Args[0]))
		return
	}
	if _, list, condition := quantifier(f); list != nil {
		outer, inner = list, []ast.Term{condition}
	}
	r.expression(outer)
	r.within([]string{v.Name}, inner...)
}

func (r *ruleReader) within(variables []string, expressions ...ast.Term) {
	r.scope = append(r.scope, variables...)
	for _, t := range expressions {
		r.expression(t)
	}
	r.scope = r.scope[:len(r.scope)-len(variables)]
}

func (r *ruleReader) earlier(f *ast.Form) {
	pattern, variables := r.pattern(f.Args[0])
	l := &lookup{rule: r.rule, pattern: pattern, expr: f.Args[1]}
	var own []string
	for _, v := range variables {
		if own = append(own, v.Name); slices.Contains(r.scope, v.Name) {
			r.variable(v)
			l.index = append(l.index, v.Name)
		}
	}
	r.within(own, l.expr)
	if pattern == nil {
		return
	}
	l.fixed = isFixed(l.expr, own)
	if r.rule.lookups == nil {
		r.rule.lookups = map[*ast.Form]*lookup{}
	}
	r.rule.lookups[f], r.v.lookups[pattern.Head] = l, append(r.v.lookups[pattern.Head], l)
}

// isFixed reports whether the variables alone settle the value of expr.
func isFixed(expr ast.Term, variables []string) bool {
	fixed := true
	ast.Walk(expr, func(t ast.Term) bool {
		switch t := t.(type) {
		case *ast.Var:
			fixed = fixed && slices.Contains(variables, t.Name)
		case *ast.Form:
			op := operators[t.Head]
			if op == nil || t.Head == "calc:now" || t.Head == "calc:earlier" || op.countFault(t) != "" {
				fixed = false
			} else if v, list, condition := quantifier(t); list != nil {
				fixed = fixed && isFixed(list, variables) && isFixed(condition, append(slices.Clip(variables), v.Name))
				return false
			} else if v, ok := firstVariable(t); ok && t.Head == "calc:each" {
				inner := append(slices.Clip(variables), v.Name)
				fixed = fixed && isFixed(t.Args[1], variables) && isFixed(t.Args[2], inner) && isFixed(t.Keys.Get(keyWhere), inner)
				return false
			}
		}
		return fixed
	})
	return fixed
}
