package codec

import (
	"sync"

	"github.com/antlr4-go/antlr/v4"

	"github.com/aicl-go/aicl/parser"
)

// parsers are the generated parsers over one stream. They are costly to make, so they are reused.
type parsers struct {
	stream   tokenStream
	strategy stopAtFirstError
	children *childSlices
	readable *parser.AICL
	dense    *parser.AICLDense
}

var parserPool = sync.Pool{New: func() any {
	p := &parsers{children: newChildSlices()}
	p.strategy = stopAtFirstError{DefaultErrorStrategy: antlr.NewDefaultErrorStrategy(), stream: &p.stream}
	return p
}}

// A startRule says how a term's tokens are parsed.
type startRule uint8

const (
	startReadable startRule = iota
	startDense
	startDraft
)

// parse returns the tree of the tokens, whose last is EOF, or else the index of the first that does not fit.
// The tree is good until p is used again.
func (p *parsers) parse(tokens []token, rule startRule) (tree antlr.ParseTree, offending int) {
	p.children.begin(len(tokens))
	p.stream, p.strategy.offending = tokenStream{tokens: tokens}, -1
	isForm := tokens[0].kind == parser.AICLLexerLPAREN
	switch {
	case rule == startDraft:
		tree = p.denseParser().Draft()
	case rule == startDense && isForm:
		tree = p.denseParser().DenseForm()
	case rule == startDense:
		tree = p.denseParser().DenseDocument()
	case isForm:
		tree = p.readableParser().Form()
	default:
		tree = p.readableParser().Document()
	}
	offending, p.stream.tokens = p.strategy.offending, nil
	if offending >= 0 {
		return nil, offending
	}
	return tree, -1
}

func (p *parsers) readableParser() *parser.AICL {
	if p.readable == nil {
		p.readable = parser.NewAICL(&p.stream)
		p.readable.SetErrorHandler(&p.strategy)
		p.readable.AddParseListener(p.children)
	}
	return p.readable
}

func (p *parsers) denseParser() *parser.AICLDense {
	if p.dense == nil {
		p.dense = parser.NewAICLDense(&p.stream)
		p.dense.SetErrorHandler(&p.strategy)
		p.dense.AddParseListener(p.children)
	}
	return p.dense
}

// stopAtFirstError is an error strategy that notes the first offending token and
// skips to the end, so that every rule returns. ANTLR's own recovery is
// super-linear, and its bailing strategy prints and panics.
type stopAtFirstError struct {
	*antlr.DefaultErrorStrategy // for the interface's unexported method
	stream                      *tokenStream
	offending                   int
}

func (s *stopAtFirstError) stop() {
	if s.offending < 0 {
		s.offending = s.stream.index
	}
	s.stream.Seek(s.stream.Size() - 1)
}

func (s *stopAtFirstError) RecoverInline(p antlr.Parser) antlr.Token {
	s.stop()
	return p.GetCurrentToken()
}

func (s *stopAtFirstError) Recover(antlr.Parser, antlr.RecognitionException)   { s.stop() }
func (*stopAtFirstError) ReportError(antlr.Parser, antlr.RecognitionException) {}
func (*stopAtFirstError) ReportMatch(antlr.Parser)                             {}
func (*stopAtFirstError) Sync(antlr.Parser)                                    {}
func (*stopAtFirstError) InErrorRecoveryMode(antlr.Parser) bool                { return false }
