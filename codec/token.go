package codec

import (
	"github.com/antlr4-go/antlr/v4"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/parser"
)

// A tokenKind is a token type of AICLLexer.g4, or one of the scanner's own below zero.
type tokenKind int8

const (
	kindEOF      tokenKind = antlr.TokenEOF
	kindOversize tokenKind = -2 // longer than a whole term may be
)

func (k tokenKind) opens() bool {
	return k == parser.AICLLexerLPAREN || k == parser.AICLLexerLBRACKET || k == parser.AICLLexerLBRACE
}

func (k tokenKind) closes() bool {
	return k == parser.AICLLexerRPAREN || k == parser.AICLLexerRBRACKET || k == parser.AICLLexerRBRACE
}

// closer returns the kind and the text of the bracket that closes k.
func (k tokenKind) closer() (tokenKind, string) {
	switch k {
	case parser.AICLLexerLBRACKET:
		return parser.AICLLexerRBRACKET, "]"
	case parser.AICLLexerLBRACE:
		return parser.AICLLexerRBRACE, "}"
	}
	return parser.AICLLexerRPAREN, ")"
}

// A token is what the scanner finds and the generated parsers consume.
type token struct {
	text       string // set once the term's extent is known
	pos        ast.Pos
	start, end int32 // bytes from the start of the top-level term
	kind       tokenKind
	notUTF8    bool
	reported   bool // its fault is already among the diagnostics
}

// The methods of antlr.Token. The parsers use the type alone.

func (t *token) GetTokenType() int                         { return int(t.kind) }
func (t *token) GetText() string                           { return t.text }
func (t *token) SetText(text string)                       { t.text = text }
func (t *token) String() string                            { return t.text }
func (t *token) GetStart() int                             { return int(t.start) }
func (t *token) GetStop() int                              { return int(t.end) - 1 }
func (t *token) GetLine() int                              { return int(t.pos.Line) }
func (t *token) GetColumn() int                            { return int(t.pos.Column) - 1 }
func (*token) GetChannel() int                             { return antlr.TokenDefaultChannel }
func (*token) GetTokenIndex() int                          { return 0 }
func (*token) SetTokenIndex(int)                           {}
func (*token) GetSource() *antlr.TokenSourceCharStreamPair { return nil }
func (*token) GetTokenSource() antlr.TokenSource           { return nil }
func (*token) GetInputStream() antlr.CharStream            { return nil }

// A tokenStream is an antlr.TokenStream over one top-level term. Its last token is EOF.
type tokenStream struct {
	tokens []token
	index  int
}

func (s *tokenStream) at(k int) *token {
	if k < 0 {
		k++ // there is no token 0: -1 is the one before 1
	}
	return &s.tokens[min(max(s.index+k-1, 0), len(s.tokens)-1)]
}

func (s *tokenStream) LA(k int) int              { return int(s.at(k).kind) }
func (s *tokenStream) LT(k int) antlr.Token      { return s.at(k) }
func (s *tokenStream) Get(index int) antlr.Token { return &s.tokens[index] }
func (s *tokenStream) Consume()                  { s.index++ }
func (s *tokenStream) Index() int                { return s.index }
func (s *tokenStream) Seek(index int)            { s.index = index }
func (s *tokenStream) Reset()                    { s.index = 0 }
func (s *tokenStream) Size() int                 { return len(s.tokens) }

// The rest serves prediction and the stock error messages, of which neither is used.

func (*tokenStream) Mark() int                                       { return 0 }
func (*tokenStream) Release(int)                                     {}
func (*tokenStream) GetSourceName() string                           { return "" }
func (*tokenStream) GetTokenSource() antlr.TokenSource               { return nil }
func (*tokenStream) SetTokenSource(antlr.TokenSource)                {}
func (*tokenStream) GetAllText() string                              { return "" }
func (*tokenStream) GetTextFromInterval(antlr.Interval) string       { return "" }
func (*tokenStream) GetTextFromRuleContext(antlr.RuleContext) string { return "" }
func (*tokenStream) GetTextFromTokens(_, _ antlr.Token) string       { return "" }
