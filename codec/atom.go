package codec

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/parser"
)

// parseAtom returns the value of text, which the lexer gave the kind. If there
// is both an atom and a fault, the fault is a warning.
func parseAtom(kind tokenKind, text string, pos ast.Pos) (ast.Atom, *fault) {
	switch kind {
	case parser.AICLLexerSYMBOL:
		return &ast.Symbol{Pos: pos, Name: text}, nil
	case parser.AICLLexerKEYWORD:
		return &ast.Keyword{Pos: pos, Name: text[1:]}, nil
	case parser.AICLLexerVARIABLE:
		return &ast.Var{Pos: pos, Name: text[1:]}, nil
	case parser.AICLLexerAGENT:
		return &ast.Agent{Pos: pos, Name: ast.Name(text[1:])}, nil
	case parser.AICLLexerROUTE:
		from, to, _ := strings.Cut(text[1:], ">")
		return &ast.Route{Pos: pos, From: ast.Name(from), To: ast.Name(strings.TrimPrefix(to, "@"))}, nil
	case parser.AICLLexerREF:
		return &ast.Ref{Pos: pos, ID: ast.ID(text[1:])}, nil
	case parser.AICLLexerREPLY:
		return &ast.Reply{Pos: pos, ID: ast.ID(strings.TrimPrefix(text[1:], "#"))}, nil
	case parser.AICLLexerBOOLEAN:
		return &ast.Bool{Pos: pos, Value: text == "true"}, nil
	case parser.AICLLexerNULL:
		return &ast.Null{Pos: pos}, nil
	case parser.AICLLexerSTRING:
		return parseString(text, pos)
	case parser.AICLLexerNUMBER:
		return parseNumberAtom(text, pos)
	case parser.AICLLexerQUANTITY:
		return parseQuantity(text, pos)
	case parser.AICLLexerINSTANT:
		return parseInstant(text, pos)
	case parser.AICLLexerBASIC_INSTANT:
		return parseBasicInstant(text, pos)
	case parser.AICLLexerDATE:
		return parseDate(text, pos)
	case parser.AICLLexerDURATION:
		return &ast.Duration{Pos: pos, Text: text}, nil
	}
	return nil, explainWord(text)
}

var loneSurrogate = &fault{CodeSyntax, "this string has a lone surrogate: half of a \\uD800-\\uDFFF pair", "write the character itself, or both halves"}

func parseString(quoted string, pos ast.Pos) (ast.Atom, *fault) {
	if !strings.Contains(quoted, `\`) {
		return &ast.String{Pos: pos, Value: quoted[1 : len(quoted)-1]}, nil
	}
	value, err := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	if err != nil { // the lexer has checked all else
		return nil, loneSurrogate
	}
	return &ast.String{Pos: pos, Value: string(value)}, nil
}
