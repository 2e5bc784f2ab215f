package grammar

import (
	"fmt"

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
		fact, pattern := factSlot(), patternSlot()
		var parts seq
		switch act {
		case ast.Ask, ast.Do, ast.Prop, ast.Sub:
			at := fact
			if act == ast.Ask || act == ast.Sub {
				at = pattern
			}
			parts = seq{spaced(b.form(at)), b.conditions()}
		case ast.Ok:
			parts = seq{opt(field(ast.KeyEta, b.duration()))}
		case ast.Done:
			parts = seq{b.result()}
		case ast.Def:
			parts = seq{spaced(b.name()), b.definition()}
		case ast.Clar:
			parts = seq{spaced(bracketed(b.doubt()))}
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

// conditions are the keys of a request.
func (b *builder) conditions() expr {
	return b.rule("conditions", func() expr {
		return eitherOrder(opt(field(ast.KeyBy, b.instant())), opt(field(ast.KeyIf, b.form(factSlot()))))
	})
}

func eitherOrder(a, b expr) expr { return alt{seq{a, b}, seq{b, a}} }

func (b *builder) result() expr {
	task := b.turn.Task
	if !codec.ValidSymbol(task) {
		return opt(spaced(b.term(factSlot())))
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
	meaning := alt{field(ast.KeyGloss, bracketed(b.nl())), field(ast.KeyURI, b.str())}
	return seq{eitherOrder(meaning, args), opt(field(ast.KeyRet, typ))}
}

func (b *builder) tell(target validate.Entry) expr {
	fact := b.term(factSlot())
	var src expr = b.rule("source", is(field(ast.KeySrc, fact)))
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
	return seq{spaced(body), eitherOrder(src, opt(spaced(b.confidence())))}
}

// bindings is a map that binds each of the variables.
func (b *builder) bindings(n int, variables []string, value expr) expr {
	return b.rule(fmt.Sprintf("bindings-%d", n), func() expr {
		entries := make([]member, len(variables))
		for i, name := range variables {
			entries[i] = member{expr: seq{lit("$" + name), spaced(value)}}
		}
		return seq{lit("{"), members(entries), lit("}")}
	})
}
