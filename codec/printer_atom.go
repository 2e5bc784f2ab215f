package codec

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/parser"
)

// This file writes atoms, heads and keys, and refuses those that would read back as something else.

const nameRule = "a name has ASCII letters, digits and _ . : / -; other text is a string"

func unwritable(help, format string, words ...string) *fault {
	f := syntaxFault(help, format, words...)
	f.code = CodeUnwritable
	return f
}

func (p *printer) atom(a ast.Atom) {
	start := len(p.out)
	p.out, p.tokens = a.AppendTo(p.out), p.tokens+1
	if problem := checkAtom(a, p.out[start:]); problem != nil {
		p.fail(a.Position(), problem)
		return
	}
	switch a := a.(type) {
	case *ast.Symbol:
		if p.Spell != nil {
			p.out = append(p.out[:start], p.Spell(a.Name)...)
		}
	case *ast.Keyword:
		if p.Spell != nil {
			p.out = append(p.out[:start+1], p.Spell(a.Name)...)
		}
	case *ast.Instant:
		if p.Dense && a.Time.Nanosecond() < int(time.Microsecond) {
			p.out = appendBasicInstant(p.out[:start], a.Time)
		}
	}
}

// requireWritable checks a without writing it.
func (p *printer) requireWritable(a ast.Atom) {
	start := len(p.out)
	p.atom(a)
	p.out = p.out[:start]
}

// checkAtom returns why text, which is a's, does not read back as a.
func checkAtom(a ast.Atom, text []byte) *fault {
	switch a := a.(type) {
	case *ast.Symbol:
		return requireKind(text, parser.AICLLexerSYMBOL, "a symbol", "a symbol starts with a letter; "+nameRule)
	case *ast.Keyword:
		return requireKind(text, parser.AICLLexerKEYWORD, "a keyword", nameRule)
	case *ast.Var:
		return requireKind(text, parser.AICLLexerVARIABLE, "a variable", nameRule)
	case *ast.Agent:
		return requireKind(text, parser.AICLLexerAGENT, "an agent", nameRule)
	case *ast.Route:
		return requireKind(text, parser.AICLLexerROUTE, "a route", nameRule)
	case *ast.Ref:
		return requireKind(text, parser.AICLLexerREF, "an id", nameRule)
	case *ast.Reply:
		if strings.HasPrefix(string(a.ID), "#") {
			return unwritable("give the id without its #", "`%s` is not an id", string(a.ID))
		}
		return requireKind(text, parser.AICLLexerREPLY, "a reply", nameRule)
	case *ast.Duration:
		return requireKind(text, parser.AICLLexerDURATION, "a duration", "a duration is like PT30M or P1DT12H, and is not negative")
	case *ast.String:
		if !utf8.ValidString(a.Value) {
			return unwritable("convert the text, or send the bytes as a (blob …)", "the string %s has bytes that are not UTF-8", string(text))
		}
	case *ast.Number:
		return checkNumber(text)
	case *ast.Quantity:
		if !readsAsQuantity(text, a.Unit) {
			return unwritable("a unit starts with a letter or %, goes on with letters, digits and / ^ %, and does not look like an exponent",
				"`%s` with the unit `%s` does not read back as that quantity", a.Amount.String(), a.Unit)
		}
		return checkNumber(text[:len(text)-len(a.Unit)])
	case *ast.Instant:
		return checkInstant(a.Time)
	case *ast.Date:
		if why := (moment{year: a.Year, month: int(a.Month), day: a.Day}).impossible(); why != "" {
			return unwritable(why, "a date names a day that does not exist")
		}
	case *ast.Bool, *ast.Null:
	default:
		return unwritable("", "a term is not of one of package ast's types")
	}
	return nil
}

func requireKind(text []byte, want tokenKind, what, help string) *fault {
	if classify(text) != want {
		return unwritable(help, "`%s` does not read as %s", string(text), what)
	}
	return nil
}

func checkNumber(text []byte) *fault {
	if hasTooManyDigits(text) {
		return tooManyDigits
	}
	return requireKind(text, parser.AICLLexerNUMBER, "a number", "NaN and the infinities have no spelling; send null or a symbol")
}

func checkInstant(t time.Time) *fault {
	const day = 24 * 60 * 60
	if _, offset := t.Zone(); offset%60 != 0 || offset <= -day || offset >= day || t.Year() < 1 || t.Year() > 9999 {
		return unwritable("years go from 0001 to 9999, and an offset is whole minutes below 24 hours", "the instant %s cannot be written", t.String())
	}
	return nil
}

// head writes the head of a form that is no message.
func (p *printer) head(f *ast.Form, hasHeader bool) {
	if classify(f.Head) != parser.AICLLexerSYMBOL {
		p.fail(f.Pos, unwritable("a symbol starts with a letter; "+nameRule, "the head `%s` is not a symbol", f.Head))
	}
	if ast.IsReservedHead(f.Head) {
		if act, ok := ast.ActLettered(f.Head); ok && hasHeader {
			p.fail(f.Pos, unwritable("for a message, use the head "+act.String(), "a form with the head `%s`, an id and a route would read as a dense message", f.Head))
		} else if p.refuseReserved {
			p.fail(f.Pos, &fault{CodeReservedHead, "the head `" + f.Head + "` is a single capital, which dense text keeps for acts", "give it a longer name, or use another encoding"})
		}
	}
	p.out, p.tokens = append(p.out, p.spell(f.Head)...), p.tokens+1
}

func (p *printer) requireKey(field ast.Field) {
	p.keyword = append(append(p.keyword[:0], ':'), field.Key...)
	if problem := requireKind(p.keyword, parser.AICLLexerKEYWORD, "a key", nameRule); problem != nil {
		p.fail(field.Pos, problem)
	}
	if long, ok := ast.LongKey(field.Key); ok && p.refuseReserved {
		p.fail(field.Pos, &fault{CodeReservedKey, "the key `:" + field.Key + "` would read back from dense text as `:" + long + "`", "give it a longer name, or use another encoding"})
	}
}

func (p *printer) requireConfidence(c *ast.Confidence) {
	if inRange := c.Value >= 0 && c.Value <= 1; !inRange {
		p.fail(c.Pos, unwritable("a confidence goes from 0 to 1", "%s is not a confidence", ast.Float(c.Value).String()))
	}
}
