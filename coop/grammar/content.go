package grammar

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/validate"
)

// This file says what follows the header of each act in a narrowed grammar. Each
// part is held to what the validator wants, and a body is one term.

// content is the body, the keys and the closing bracket. target is the zero Entry unless the draft is a reply.
func (b *builder) content(act ast.Act, target validate.Entry) expr {
	if act == ast.Tell {
		return seq{b.tell(target), lit(")")}
	}
	return b.rule(act.String()+"-content", func() expr {
		fact, pattern := slot{depth: 1}, slot{depth: 1, variables: true}
		var parts seq
		switch act {
		case ast.Ask, ast.Do, ast.Prop, ast.Sub:
			at := fact
			if act == ast.Ask || act == ast.Sub {
				at = pattern
			}
			parts = seq{spaced(b.form(at)), eitherOrder(opt(field(ast.KeyBy, b.instant())), opt(field(ast.KeyIf, b.form(fact))))}
		case ast.Ok:
			parts = seq{opt(field(ast.KeyEta, b.duration()))}
		case ast.Done:
			parts = seq{b.result()}
		case ast.Def:
			parts = seq{spaced(b.name()), b.definition()}
		case ast.Clar:
			parts = seq{spaced(b.doubt())}
		}
		switch why := field(ast.KeyWhy, b.term(fact)); {
		case act.Needs().Code:
			parts = append(parts, eitherOrder(field(ast.KeyCode, lits(ast.FailCodes()...)), why))
		case act.Needs().Why:
			parts = append(parts, why)
		}
		return append(parts, lit(")"))
	})
}

func eitherOrder(a, b expr) expr { return alt{seq{a, b}, seq{b, a}} }

func (b *builder) result() expr {
	task, err := codec.Text(ast.Sym(string(b.turn.Task)))
	if err != nil {
		return opt(spaced(b.term(slot{depth: 1})))
	}
	content, mime := field("content", b.str()), field("mime", b.str())
	return seq{
		lit(" (coop:artifact "), b.name(), eitherOrder(field("type", b.name()), field("task", lit(task))),
		alt{seq{content, opt(mime)}, seq{mime, content}}, lit(")"),
	}
}

func (b *builder) definition() expr {
	typ := b.rule("type", is(alt{b.name(), seq{lit("(qty "), b.name(), lit(")")}, seq{lit("(list "), b.name(), lit(")")}}))
	args := opt(field(ast.KeyArgs, listOf(alt{b.name(), seq{lit("("), b.name(), spaced(typ), lit(")")}})))
	meaning := alt{field(ast.KeyGloss, b.nl()), field(ast.KeyURI, b.str())}
	return seq{eitherOrder(meaning, args), opt(field(ast.KeyRet, typ))}
}

func (b *builder) tell(target validate.Entry) expr {
	fact := b.term(slot{depth: 1})
	src, confidence := field(ast.KeySrc, fact), opt(spaced(b.confidence()))
	if target.Act != ast.Why {
		src = opt(src)
	}
	body := fact
	switch variables := b.turn.Log.Variables(target.N); {
	case len(variables) > 0:
		row := b.bindings(target.N, variables, fact)
		body = alt{row, listOf(row), lit("(none)")}
	case target.Act == ast.Ask:
		body = lits("true", "false")
	}
	return seq{spaced(body), eitherOrder(src, confidence)}
}

// bindings is a map that binds each of the variables: in any order if they are few, else sorted.
func (b *builder) bindings(n int, variables []string, value expr) expr {
	const mostInAnyOrder = 4
	var entries func(left []string) expr
	entries = func(left []string) expr {
		if len(left) == 1 || len(left) > mostInAnyOrder {
			var sorted seq
			for _, name := range left {
				sorted = append(sorted, lit(" "), lit("$"+name), spaced(value))
			}
			return sorted[1:]
		}
		var orders alt
		for i := range left {
			rest := slices.Concat(left[:i], left[i+1:])
			orders = append(orders, seq{entries(left[i : i+1]), spaced(entries(rest))})
		}
		return orders
	}
	return b.rule(fmt.Sprintf("bindings-%d", n), is(seq{lit("{"), entries(variables), lit("}")}))
}
