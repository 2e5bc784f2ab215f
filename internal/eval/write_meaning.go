package eval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// This file rewrites terms that say the same into terms that are [vocab.Equal].

var (
	mirrored = map[string]string{">": "<", ">=": "<="}
	// dual is the head of a negation: of a comparison with its sides swapped, or of a junction with its parts negated.
	dual = map[string]string{"<": "<=", "<=": "<", "and": "or", "or": "and"}
)

// normalBody returns the body as one term. The rows of an answer lose their order, and a question's variables their names.
// A do is no condition: an action that it has twice is done twice.
func normalBody(act ast.Act, body []ast.Term) ast.Term {
	if act == ast.Do {
		if len(body) == 1 {
			if action, ok := body[0].(*ast.Form); ok {
				return normalParts(action)
			}
		}
		return ast.NewList(body...)
	}
	t := normal(ast.NewForm("and", body...))
	if rows, ok := t.(*ast.List); ok && act == ast.Tell && len(rows.Items) > 0 {
		return junction("or", rows.Items)
	}
	if act != ast.Ask && act != ast.Sub {
		return t
	}
	var names []string
	return ast.Rewrite(t, func(t ast.Term) ast.Term {
		v, ok := t.(*ast.Var)
		if !ok {
			return nil
		}
		if !slices.Contains(names, v.Name) {
			names = append(names, v.Name)
		}
		return ast.Variable("v" + strconv.Itoa(slices.Index(names, v.Name)))
	})
}

// normal returns t with bare references, its arithmetic done, and its conditions in one form.
func normal(t ast.Term) ast.Term {
	return ast.Rewrite(t, func(t ast.Term) ast.Term {
		f, ok := t.(*ast.Form)
		if !ok {
			return nil
		}
		if id, ok := ast.AsRef(f); ok {
			return &ast.Ref{ID: id}
		}
		if strings.HasPrefix(f.Head, "calc:") {
			if value := (*vocab.Vocabulary)(nil).Eval(f, vocab.Scope{}); value.Known() {
				return value.Term()
			}
		}
		return normalCondition(normalParts(f))
	})
}

// normalParts drops the keys that change no meaning: those that are null, and :unit.
func normalParts(f *ast.Form) *ast.Form {
	out := ast.NewForm(f.Head)
	for _, arg := range f.Args {
		out.Args = append(out.Args, normal(arg))
	}
	for _, field := range f.Keys {
		if _, isNull := field.Value.(*ast.Null); !isNull && field.Key != ast.KeyUnit {
			out.Keys = append(out.Keys, ast.Field{Key: field.Key, Value: normal(field.Value)})
		}
	}
	return out
}

// normalCondition takes a form whose parts are normal.
func normalCondition(f *ast.Form) ast.Term {
	if last := len(f.Args) - 1; last >= 0 && !vocab.IsOperator(f.Head) {
		if truth, ok := f.Args[last].(*ast.Bool); ok {
			return equation(&ast.Form{Head: f.Head, Args: f.Args[:last], Keys: f.Keys}, truth)
		}
	}
	switch {
	case len(f.Keys) > 0:
		return f
	case f.Head == "and" || f.Head == "or":
		return junction(f.Head, f.Args)
	case f.Head == "not" && len(f.Args) == 1:
		return negation(f.Args[0])
	case len(f.Args) != 2:
		return f
	case f.Head == "if":
		return junction("or", []ast.Term{negation(f.Args[0]), f.Args[1]})
	case mirrored[f.Head] != "":
		return ast.NewForm(mirrored[f.Head], f.Args[1], f.Args[0])
	case f.Head == "=":
		return equation(f.Args[0], f.Args[1])
	case f.Head == "!=":
		return negation(equation(f.Args[0], f.Args[1]))
	}
	return f
}

// junction flattens and sorts the parts of an and or an or.
func junction(head string, parts []ast.Term) ast.Term {
	var flat []ast.Term
	for _, part := range parts {
		if inner, ok := ast.AsForm(part, head); ok {
			flat = append(flat, inner.Args...)
		} else {
			flat = append(flat, part)
		}
	}
	if flat = asSet(flat); len(flat) == 1 {
		return flat[0]
	}
	return ast.NewForm(head, flat...)
}

func asSet(terms []ast.Term) []ast.Term {
	slices.SortFunc(terms, func(a, b ast.Term) int { return cmp.Compare(vocab.KeyOf(a), vocab.KeyOf(b)) })
	return slices.CompactFunc(terms, vocab.Equal)
}

func negation(t ast.Term) ast.Term {
	f, ok := t.(*ast.Form)
	switch {
	case !ok || len(f.Keys) > 0:
	case f.Head == "not" && len(f.Args) == 1:
		return f.Args[0]
	case f.Head == "and" || f.Head == "or":
		var parts []ast.Term
		for _, arg := range f.Args {
			parts = append(parts, negation(arg))
		}
		return junction(dual[f.Head], parts)
	case (f.Head == "<" || f.Head == "<=") && len(f.Args) == 2:
		return ast.NewForm(dual[f.Head], f.Args[1], f.Args[0])
	}
	return ast.NewForm("not", t)
}

// equation turns (= FACT V) into the fact with its value, and (= FACT false) into its negation.
func equation(a, b ast.Term) ast.Term {
	if _, isForm := b.(*ast.Form); isForm {
		a, b = b, a
	}
	fact, isForm := a.(*ast.Form)
	switch b := b.(type) {
	case *ast.Form:
	case *ast.Bool:
		if b.Value {
			return a
		}
		return negation(a)
	default:
		if isForm && !vocab.IsOperator(fact.Head) {
			return &ast.Form{Head: fact.Head, Args: append(slices.Clone(fact.Args), b), Keys: fact.Keys}
		}
	}
	return ast.NewForm("=", asSet([]ast.Term{a, b})...)
}
