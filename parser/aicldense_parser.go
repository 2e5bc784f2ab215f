// Code generated from AICLDense.g4 by ANTLR 4.13.2. DO NOT EDIT.

package parser // AICLDense
import (
	"fmt"
	"strconv"
	"sync"

	"github.com/antlr4-go/antlr/v4"
)

// Suppress unused import errors
var _ = fmt.Printf
var _ = strconv.Itoa
var _ = sync.Once{}

type AICLDense struct {
	*antlr.BaseParser
}

var AICLDenseParserStaticData struct {
	once                   sync.Once
	serializedATN          []int32
	LiteralNames           []string
	SymbolicNames          []string
	RuleNames              []string
	PredictionContextCache *antlr.PredictionContextCache
	atn                    *antlr.ATN
	decisionToDFA          []*antlr.DFA
}

func aicldenseParserInit() {
	staticData := &AICLDenseParserStaticData
	staticData.LiteralNames = []string{
		"", "'('", "')'", "'['", "']'", "'{'", "'}'", "", "", "", "", "'null'",
	}
	staticData.SymbolicNames = []string{
		"", "LPAREN", "RPAREN", "LBRACKET", "RBRACKET", "LBRACE", "RBRACE",
		"NEWLINE", "SPACE", "COMMENT", "BOOLEAN", "NULL", "ROUTE", "AGENT",
		"REF", "VARIABLE", "KEYWORD", "REPLY", "CONFIDENCE", "INSTANT", "DATE",
		"DURATION", "BASIC_INSTANT", "HEADER", "TARGET", "NUMBER", "QUANTITY",
		"SYMBOL", "STRING", "FENCE", "BAD_STRING", "WORD",
	}
	staticData.RuleNames = []string{
		"denseDocument", "draft", "denseForm", "denseList", "denseMapping",
		"denseTerms",
	}
	staticData.PredictionContextCache = antlr.NewPredictionContextCache()
	staticData.serializedATN = []int32{
		4, 1, 31, 112, 2, 0, 7, 0, 2, 1, 7, 1, 2, 2, 7, 2, 2, 3, 7, 3, 2, 4, 7,
		4, 2, 5, 7, 5, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
		1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
		1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 5, 1, 41, 8, 1, 10, 1, 12, 1, 44,
		9, 1, 1, 1, 1, 1, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2,
		1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2,
		1, 2, 1, 2, 1, 2, 5, 2, 72, 8, 2, 10, 2, 12, 2, 75, 9, 2, 1, 2, 1, 2, 1,
		3, 1, 3, 1, 3, 1, 3, 1, 4, 1, 4, 1, 4, 1, 4, 1, 5, 1, 5, 1, 5, 1, 5, 1,
		5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5, 1, 5, 1,
		5, 1, 5, 1, 5, 1, 5, 5, 5, 107, 8, 5, 10, 5, 12, 5, 110, 9, 5, 1, 5, 0,
		0, 6, 0, 2, 4, 6, 8, 10, 0, 1, 2, 0, 27, 27, 31, 31, 170, 0, 12, 1, 0,
		0, 0, 2, 15, 1, 0, 0, 0, 4, 47, 1, 0, 0, 0, 6, 78, 1, 0, 0, 0, 8, 82, 1,
		0, 0, 0, 10, 108, 1, 0, 0, 0, 12, 13, 3, 10, 5, 0, 13, 14, 5, 0, 0, 1,
		14, 1, 1, 0, 0, 0, 15, 16, 5, 1, 0, 0, 16, 42, 5, 27, 0, 0, 17, 41, 5,
		10, 0, 0, 18, 41, 5, 11, 0, 0, 19, 41, 5, 12, 0, 0, 20, 41, 5, 13, 0, 0,
		21, 41, 5, 14, 0, 0, 22, 41, 5, 15, 0, 0, 23, 41, 5, 16, 0, 0, 24, 41,
		5, 17, 0, 0, 25, 41, 5, 19, 0, 0, 26, 41, 5, 20, 0, 0, 27, 41, 5, 21, 0,
		0, 28, 41, 5, 25, 0, 0, 29, 41, 5, 26, 0, 0, 30, 41, 5, 27, 0, 0, 31, 41,
		5, 28, 0, 0, 32, 41, 5, 31, 0, 0, 33, 41, 5, 22, 0, 0, 34, 41, 5, 18, 0,
		0, 35, 41, 5, 23, 0, 0, 36, 41, 5, 24, 0, 0, 37, 41, 3, 4, 2, 0, 38, 41,
		3, 6, 3, 0, 39, 41, 3, 8, 4, 0, 40, 17, 1, 0, 0, 0, 40, 18, 1, 0, 0, 0,
		40, 19, 1, 0, 0, 0, 40, 20, 1, 0, 0, 0, 40, 21, 1, 0, 0, 0, 40, 22, 1,
		0, 0, 0, 40, 23, 1, 0, 0, 0, 40, 24, 1, 0, 0, 0, 40, 25, 1, 0, 0, 0, 40,
		26, 1, 0, 0, 0, 40, 27, 1, 0, 0, 0, 40, 28, 1, 0, 0, 0, 40, 29, 1, 0, 0,
		0, 40, 30, 1, 0, 0, 0, 40, 31, 1, 0, 0, 0, 40, 32, 1, 0, 0, 0, 40, 33,
		1, 0, 0, 0, 40, 34, 1, 0, 0, 0, 40, 35, 1, 0, 0, 0, 40, 36, 1, 0, 0, 0,
		40, 37, 1, 0, 0, 0, 40, 38, 1, 0, 0, 0, 40, 39, 1, 0, 0, 0, 41, 44, 1,
		0, 0, 0, 42, 40, 1, 0, 0, 0, 42, 43, 1, 0, 0, 0, 43, 45, 1, 0, 0, 0, 44,
		42, 1, 0, 0, 0, 45, 46, 5, 2, 0, 0, 46, 3, 1, 0, 0, 0, 47, 48, 5, 1, 0,
		0, 48, 73, 7, 0, 0, 0, 49, 72, 5, 10, 0, 0, 50, 72, 5, 11, 0, 0, 51, 72,
		5, 12, 0, 0, 52, 72, 5, 13, 0, 0, 53, 72, 5, 14, 0, 0, 54, 72, 5, 15, 0,
		0, 55, 72, 5, 16, 0, 0, 56, 72, 5, 17, 0, 0, 57, 72, 5, 19, 0, 0, 58, 72,
		5, 20, 0, 0, 59, 72, 5, 21, 0, 0, 60, 72, 5, 25, 0, 0, 61, 72, 5, 26, 0,
		0, 62, 72, 5, 27, 0, 0, 63, 72, 5, 28, 0, 0, 64, 72, 5, 31, 0, 0, 65, 72,
		5, 22, 0, 0, 66, 72, 5, 18, 0, 0, 67, 72, 5, 23, 0, 0, 68, 72, 3, 4, 2,
		0, 69, 72, 3, 6, 3, 0, 70, 72, 3, 8, 4, 0, 71, 49, 1, 0, 0, 0, 71, 50,
		1, 0, 0, 0, 71, 51, 1, 0, 0, 0, 71, 52, 1, 0, 0, 0, 71, 53, 1, 0, 0, 0,
		71, 54, 1, 0, 0, 0, 71, 55, 1, 0, 0, 0, 71, 56, 1, 0, 0, 0, 71, 57, 1,
		0, 0, 0, 71, 58, 1, 0, 0, 0, 71, 59, 1, 0, 0, 0, 71, 60, 1, 0, 0, 0, 71,
		61, 1, 0, 0, 0, 71, 62, 1, 0, 0, 0, 71, 63, 1, 0, 0, 0, 71, 64, 1, 0, 0,
		0, 71, 65, 1, 0, 0, 0, 71, 66, 1, 0, 0, 0, 71, 67, 1, 0, 0, 0, 71, 68,
		1, 0, 0, 0, 71, 69, 1, 0, 0, 0, 71, 70, 1, 0, 0, 0, 72, 75, 1, 0, 0, 0,
		73, 71, 1, 0, 0, 0, 73, 74, 1, 0, 0, 0, 74, 76, 1, 0, 0, 0, 75, 73, 1,
		0, 0, 0, 76, 77, 5, 2, 0, 0, 77, 5, 1, 0, 0, 0, 78, 79, 5, 3, 0, 0, 79,
		80, 3, 10, 5, 0, 80, 81, 5, 4, 0, 0, 81, 7, 1, 0, 0, 0, 82, 83, 5, 5, 0,
		0, 83, 84, 3, 10, 5, 0, 84, 85, 5, 6, 0, 0, 85, 9, 1, 0, 0, 0, 86, 107,
		5, 10, 0, 0, 87, 107, 5, 11, 0, 0, 88, 107, 5, 12, 0, 0, 89, 107, 5, 13,
		0, 0, 90, 107, 5, 14, 0, 0, 91, 107, 5, 15, 0, 0, 92, 107, 5, 16, 0, 0,
		93, 107, 5, 17, 0, 0, 94, 107, 5, 19, 0, 0, 95, 107, 5, 20, 0, 0, 96, 107,
		5, 21, 0, 0, 97, 107, 5, 25, 0, 0, 98, 107, 5, 26, 0, 0, 99, 107, 5, 27,
		0, 0, 100, 107, 5, 28, 0, 0, 101, 107, 5, 31, 0, 0, 102, 107, 5, 22, 0,
		0, 103, 107, 3, 4, 2, 0, 104, 107, 3, 6, 3, 0, 105, 107, 3, 8, 4, 0, 106,
		86, 1, 0, 0, 0, 106, 87, 1, 0, 0, 0, 106, 88, 1, 0, 0, 0, 106, 89, 1, 0,
		0, 0, 106, 90, 1, 0, 0, 0, 106, 91, 1, 0, 0, 0, 106, 92, 1, 0, 0, 0, 106,
		93, 1, 0, 0, 0, 106, 94, 1, 0, 0, 0, 106, 95, 1, 0, 0, 0, 106, 96, 1, 0,
		0, 0, 106, 97, 1, 0, 0, 0, 106, 98, 1, 0, 0, 0, 106, 99, 1, 0, 0, 0, 106,
		100, 1, 0, 0, 0, 106, 101, 1, 0, 0, 0, 106, 102, 1, 0, 0, 0, 106, 103,
		1, 0, 0, 0, 106, 104, 1, 0, 0, 0, 106, 105, 1, 0, 0, 0, 107, 110, 1, 0,
		0, 0, 108, 106, 1, 0, 0, 0, 108, 109, 1, 0, 0, 0, 109, 11, 1, 0, 0, 0,
		110, 108, 1, 0, 0, 0, 6, 40, 42, 71, 73, 106, 108,
	}
	deserializer := antlr.NewATNDeserializer(nil)
	staticData.atn = deserializer.Deserialize(staticData.serializedATN)
	atn := staticData.atn
	staticData.decisionToDFA = make([]*antlr.DFA, len(atn.DecisionToState))
	decisionToDFA := staticData.decisionToDFA
	for index, state := range atn.DecisionToState {
		decisionToDFA[index] = antlr.NewDFA(state, index)
	}
}

// AICLDenseInit initializes any static state used to implement AICLDense. By default the
// static state used to implement the parser is lazily initialized during the first call to
// NewAICLDense(). You can call this function if you wish to initialize the static state ahead
// of time.
func AICLDenseInit() {
	staticData := &AICLDenseParserStaticData
	staticData.once.Do(aicldenseParserInit)
}

// NewAICLDense produces a new parser instance for the optional input antlr.TokenStream.
func NewAICLDense(input antlr.TokenStream) *AICLDense {
	AICLDenseInit()
	this := new(AICLDense)
	this.BaseParser = antlr.NewBaseParser(input)
	staticData := &AICLDenseParserStaticData
	this.Interpreter = antlr.NewParserATNSimulator(this, staticData.atn, staticData.decisionToDFA, staticData.PredictionContextCache)
	this.RuleNames = staticData.RuleNames
	this.LiteralNames = staticData.LiteralNames
	this.SymbolicNames = staticData.SymbolicNames
	this.GrammarFileName = "AICLDense.g4"

	return this
}

// AICLDense tokens.
const (
	AICLDenseEOF           = antlr.TokenEOF
	AICLDenseLPAREN        = 1
	AICLDenseRPAREN        = 2
	AICLDenseLBRACKET      = 3
	AICLDenseRBRACKET      = 4
	AICLDenseLBRACE        = 5
	AICLDenseRBRACE        = 6
	AICLDenseNEWLINE       = 7
	AICLDenseSPACE         = 8
	AICLDenseCOMMENT       = 9
	AICLDenseBOOLEAN       = 10
	AICLDenseNULL          = 11
	AICLDenseROUTE         = 12
	AICLDenseAGENT         = 13
	AICLDenseREF           = 14
	AICLDenseVARIABLE      = 15
	AICLDenseKEYWORD       = 16
	AICLDenseREPLY         = 17
	AICLDenseCONFIDENCE    = 18
	AICLDenseINSTANT       = 19
	AICLDenseDATE          = 20
	AICLDenseDURATION      = 21
	AICLDenseBASIC_INSTANT = 22
	AICLDenseHEADER        = 23
	AICLDenseTARGET        = 24
	AICLDenseNUMBER        = 25
	AICLDenseQUANTITY      = 26
	AICLDenseSYMBOL        = 27
	AICLDenseSTRING        = 28
	AICLDenseFENCE         = 29
	AICLDenseBAD_STRING    = 30
	AICLDenseWORD          = 31
)

// AICLDense rules.
const (
	AICLDenseRULE_denseDocument = 0
	AICLDenseRULE_draft         = 1
	AICLDenseRULE_denseForm     = 2
	AICLDenseRULE_denseList     = 3
	AICLDenseRULE_denseMapping  = 4
	AICLDenseRULE_denseTerms    = 5
)

// IDenseDocumentContext is an interface to support dynamic dispatch.
type IDenseDocumentContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	DenseTerms() IDenseTermsContext
	EOF() antlr.TerminalNode

	// IsDenseDocumentContext differentiates from other interfaces.
	IsDenseDocumentContext()
}

type DenseDocumentContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyDenseDocumentContext() *DenseDocumentContext {
	var p = new(DenseDocumentContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseDocument
	return p
}

func InitEmptyDenseDocumentContext(p *DenseDocumentContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseDocument
}

func (*DenseDocumentContext) IsDenseDocumentContext() {}

func NewDenseDocumentContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *DenseDocumentContext {
	var p = new(DenseDocumentContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLDenseRULE_denseDocument

	return p
}

func (s *DenseDocumentContext) GetParser() antlr.Parser { return s.parser }

func (s *DenseDocumentContext) DenseTerms() IDenseTermsContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseTermsContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseTermsContext)
}

func (s *DenseDocumentContext) EOF() antlr.TerminalNode {
	return s.GetToken(AICLDenseEOF, 0)
}

func (s *DenseDocumentContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *DenseDocumentContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *DenseDocumentContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLDenseVisitor:
		return t.VisitDenseDocument(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICLDense) DenseDocument() (localctx IDenseDocumentContext) {
	localctx = NewDenseDocumentContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 0, AICLDenseRULE_denseDocument)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(12)
		p.DenseTerms()
	}
	{
		p.SetState(13)
		p.Match(AICLDenseEOF)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
	goto errorExit // Trick to prevent compiler error if the label is not used
}

// IDraftContext is an interface to support dynamic dispatch.
type IDraftContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LPAREN() antlr.TerminalNode
	AllSYMBOL() []antlr.TerminalNode
	SYMBOL(i int) antlr.TerminalNode
	RPAREN() antlr.TerminalNode
	AllBOOLEAN() []antlr.TerminalNode
	BOOLEAN(i int) antlr.TerminalNode
	AllNULL() []antlr.TerminalNode
	NULL(i int) antlr.TerminalNode
	AllROUTE() []antlr.TerminalNode
	ROUTE(i int) antlr.TerminalNode
	AllAGENT() []antlr.TerminalNode
	AGENT(i int) antlr.TerminalNode
	AllREF() []antlr.TerminalNode
	REF(i int) antlr.TerminalNode
	AllVARIABLE() []antlr.TerminalNode
	VARIABLE(i int) antlr.TerminalNode
	AllKEYWORD() []antlr.TerminalNode
	KEYWORD(i int) antlr.TerminalNode
	AllREPLY() []antlr.TerminalNode
	REPLY(i int) antlr.TerminalNode
	AllINSTANT() []antlr.TerminalNode
	INSTANT(i int) antlr.TerminalNode
	AllDATE() []antlr.TerminalNode
	DATE(i int) antlr.TerminalNode
	AllDURATION() []antlr.TerminalNode
	DURATION(i int) antlr.TerminalNode
	AllNUMBER() []antlr.TerminalNode
	NUMBER(i int) antlr.TerminalNode
	AllQUANTITY() []antlr.TerminalNode
	QUANTITY(i int) antlr.TerminalNode
	AllSTRING() []antlr.TerminalNode
	STRING(i int) antlr.TerminalNode
	AllWORD() []antlr.TerminalNode
	WORD(i int) antlr.TerminalNode
	AllBASIC_INSTANT() []antlr.TerminalNode
	BASIC_INSTANT(i int) antlr.TerminalNode
	AllCONFIDENCE() []antlr.TerminalNode
	CONFIDENCE(i int) antlr.TerminalNode
	AllHEADER() []antlr.TerminalNode
	HEADER(i int) antlr.TerminalNode
	AllTARGET() []antlr.TerminalNode
	TARGET(i int) antlr.TerminalNode
	AllDenseForm() []IDenseFormContext
	DenseForm(i int) IDenseFormContext
	AllDenseList() []IDenseListContext
	DenseList(i int) IDenseListContext
	AllDenseMapping() []IDenseMappingContext
	DenseMapping(i int) IDenseMappingContext

	// IsDraftContext differentiates from other interfaces.
	IsDraftContext()
}

type DraftContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyDraftContext() *DraftContext {
	var p = new(DraftContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_draft
	return p
}

func InitEmptyDraftContext(p *DraftContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_draft
}

func (*DraftContext) IsDraftContext() {}

func NewDraftContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *DraftContext {
	var p = new(DraftContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLDenseRULE_draft

	return p
}

func (s *DraftContext) GetParser() antlr.Parser { return s.parser }

func (s *DraftContext) LPAREN() antlr.TerminalNode {
	return s.GetToken(AICLDenseLPAREN, 0)
}

func (s *DraftContext) AllSYMBOL() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseSYMBOL)
}

func (s *DraftContext) SYMBOL(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseSYMBOL, i)
}

func (s *DraftContext) RPAREN() antlr.TerminalNode {
	return s.GetToken(AICLDenseRPAREN, 0)
}

func (s *DraftContext) AllBOOLEAN() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseBOOLEAN)
}

func (s *DraftContext) BOOLEAN(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseBOOLEAN, i)
}

func (s *DraftContext) AllNULL() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseNULL)
}

func (s *DraftContext) NULL(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseNULL, i)
}

func (s *DraftContext) AllROUTE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseROUTE)
}

func (s *DraftContext) ROUTE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseROUTE, i)
}

func (s *DraftContext) AllAGENT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseAGENT)
}

func (s *DraftContext) AGENT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseAGENT, i)
}

func (s *DraftContext) AllREF() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseREF)
}

func (s *DraftContext) REF(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseREF, i)
}

func (s *DraftContext) AllVARIABLE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseVARIABLE)
}

func (s *DraftContext) VARIABLE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseVARIABLE, i)
}

func (s *DraftContext) AllKEYWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseKEYWORD)
}

func (s *DraftContext) KEYWORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseKEYWORD, i)
}

func (s *DraftContext) AllREPLY() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseREPLY)
}

func (s *DraftContext) REPLY(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseREPLY, i)
}

func (s *DraftContext) AllINSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseINSTANT)
}

func (s *DraftContext) INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseINSTANT, i)
}

func (s *DraftContext) AllDATE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseDATE)
}

func (s *DraftContext) DATE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseDATE, i)
}

func (s *DraftContext) AllDURATION() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseDURATION)
}

func (s *DraftContext) DURATION(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseDURATION, i)
}

func (s *DraftContext) AllNUMBER() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseNUMBER)
}

func (s *DraftContext) NUMBER(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseNUMBER, i)
}

func (s *DraftContext) AllQUANTITY() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseQUANTITY)
}

func (s *DraftContext) QUANTITY(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseQUANTITY, i)
}

func (s *DraftContext) AllSTRING() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseSTRING)
}

func (s *DraftContext) STRING(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseSTRING, i)
}

func (s *DraftContext) AllWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseWORD)
}

func (s *DraftContext) WORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseWORD, i)
}

func (s *DraftContext) AllBASIC_INSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseBASIC_INSTANT)
}

func (s *DraftContext) BASIC_INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseBASIC_INSTANT, i)
}

func (s *DraftContext) AllCONFIDENCE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseCONFIDENCE)
}

func (s *DraftContext) CONFIDENCE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseCONFIDENCE, i)
}

func (s *DraftContext) AllHEADER() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseHEADER)
}

func (s *DraftContext) HEADER(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseHEADER, i)
}

func (s *DraftContext) AllTARGET() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseTARGET)
}

func (s *DraftContext) TARGET(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseTARGET, i)
}

func (s *DraftContext) AllDenseForm() []IDenseFormContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseFormContext); ok {
			len++
		}
	}

	tst := make([]IDenseFormContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseFormContext); ok {
			tst[i] = t.(IDenseFormContext)
			i++
		}
	}

	return tst
}

func (s *DraftContext) DenseForm(i int) IDenseFormContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseFormContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseFormContext)
}

func (s *DraftContext) AllDenseList() []IDenseListContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseListContext); ok {
			len++
		}
	}

	tst := make([]IDenseListContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseListContext); ok {
			tst[i] = t.(IDenseListContext)
			i++
		}
	}

	return tst
}

func (s *DraftContext) DenseList(i int) IDenseListContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseListContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseListContext)
}

func (s *DraftContext) AllDenseMapping() []IDenseMappingContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseMappingContext); ok {
			len++
		}
	}

	tst := make([]IDenseMappingContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseMappingContext); ok {
			tst[i] = t.(IDenseMappingContext)
			i++
		}
	}

	return tst
}

func (s *DraftContext) DenseMapping(i int) IDenseMappingContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseMappingContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseMappingContext)
}

func (s *DraftContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *DraftContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *DraftContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLDenseVisitor:
		return t.VisitDraft(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICLDense) Draft() (localctx IDraftContext) {
	localctx = NewDraftContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 2, AICLDenseRULE_draft)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(15)
		p.Match(AICLDenseLPAREN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(16)
		p.Match(AICLDenseSYMBOL)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	p.SetState(42)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&2684353578) != 0 {
		p.SetState(40)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}

		switch p.GetTokenStream().LA(1) {
		case AICLDenseBOOLEAN:
			{
				p.SetState(17)
				p.Match(AICLDenseBOOLEAN)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseNULL:
			{
				p.SetState(18)
				p.Match(AICLDenseNULL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseROUTE:
			{
				p.SetState(19)
				p.Match(AICLDenseROUTE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseAGENT:
			{
				p.SetState(20)
				p.Match(AICLDenseAGENT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseREF:
			{
				p.SetState(21)
				p.Match(AICLDenseREF)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseVARIABLE:
			{
				p.SetState(22)
				p.Match(AICLDenseVARIABLE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseKEYWORD:
			{
				p.SetState(23)
				p.Match(AICLDenseKEYWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseREPLY:
			{
				p.SetState(24)
				p.Match(AICLDenseREPLY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseINSTANT:
			{
				p.SetState(25)
				p.Match(AICLDenseINSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseDATE:
			{
				p.SetState(26)
				p.Match(AICLDenseDATE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseDURATION:
			{
				p.SetState(27)
				p.Match(AICLDenseDURATION)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseNUMBER:
			{
				p.SetState(28)
				p.Match(AICLDenseNUMBER)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseQUANTITY:
			{
				p.SetState(29)
				p.Match(AICLDenseQUANTITY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseSYMBOL:
			{
				p.SetState(30)
				p.Match(AICLDenseSYMBOL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseSTRING:
			{
				p.SetState(31)
				p.Match(AICLDenseSTRING)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseWORD:
			{
				p.SetState(32)
				p.Match(AICLDenseWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseBASIC_INSTANT:
			{
				p.SetState(33)
				p.Match(AICLDenseBASIC_INSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseCONFIDENCE:
			{
				p.SetState(34)
				p.Match(AICLDenseCONFIDENCE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseHEADER:
			{
				p.SetState(35)
				p.Match(AICLDenseHEADER)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseTARGET:
			{
				p.SetState(36)
				p.Match(AICLDenseTARGET)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseLPAREN:
			{
				p.SetState(37)
				p.DenseForm()
			}

		case AICLDenseLBRACKET:
			{
				p.SetState(38)
				p.DenseList()
			}

		case AICLDenseLBRACE:
			{
				p.SetState(39)
				p.DenseMapping()
			}

		default:
			p.SetError(antlr.NewNoViableAltException(p, nil, nil, nil, nil, nil))
			goto errorExit
		}

		p.SetState(44)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}
	{
		p.SetState(45)
		p.Match(AICLDenseRPAREN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
	goto errorExit // Trick to prevent compiler error if the label is not used
}

// IDenseFormContext is an interface to support dynamic dispatch.
type IDenseFormContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LPAREN() antlr.TerminalNode
	RPAREN() antlr.TerminalNode
	AllSYMBOL() []antlr.TerminalNode
	SYMBOL(i int) antlr.TerminalNode
	AllWORD() []antlr.TerminalNode
	WORD(i int) antlr.TerminalNode
	AllBOOLEAN() []antlr.TerminalNode
	BOOLEAN(i int) antlr.TerminalNode
	AllNULL() []antlr.TerminalNode
	NULL(i int) antlr.TerminalNode
	AllROUTE() []antlr.TerminalNode
	ROUTE(i int) antlr.TerminalNode
	AllAGENT() []antlr.TerminalNode
	AGENT(i int) antlr.TerminalNode
	AllREF() []antlr.TerminalNode
	REF(i int) antlr.TerminalNode
	AllVARIABLE() []antlr.TerminalNode
	VARIABLE(i int) antlr.TerminalNode
	AllKEYWORD() []antlr.TerminalNode
	KEYWORD(i int) antlr.TerminalNode
	AllREPLY() []antlr.TerminalNode
	REPLY(i int) antlr.TerminalNode
	AllINSTANT() []antlr.TerminalNode
	INSTANT(i int) antlr.TerminalNode
	AllDATE() []antlr.TerminalNode
	DATE(i int) antlr.TerminalNode
	AllDURATION() []antlr.TerminalNode
	DURATION(i int) antlr.TerminalNode
	AllNUMBER() []antlr.TerminalNode
	NUMBER(i int) antlr.TerminalNode
	AllQUANTITY() []antlr.TerminalNode
	QUANTITY(i int) antlr.TerminalNode
	AllSTRING() []antlr.TerminalNode
	STRING(i int) antlr.TerminalNode
	AllBASIC_INSTANT() []antlr.TerminalNode
	BASIC_INSTANT(i int) antlr.TerminalNode
	AllCONFIDENCE() []antlr.TerminalNode
	CONFIDENCE(i int) antlr.TerminalNode
	AllHEADER() []antlr.TerminalNode
	HEADER(i int) antlr.TerminalNode
	AllDenseForm() []IDenseFormContext
	DenseForm(i int) IDenseFormContext
	AllDenseList() []IDenseListContext
	DenseList(i int) IDenseListContext
	AllDenseMapping() []IDenseMappingContext
	DenseMapping(i int) IDenseMappingContext

	// IsDenseFormContext differentiates from other interfaces.
	IsDenseFormContext()
}

type DenseFormContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyDenseFormContext() *DenseFormContext {
	var p = new(DenseFormContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseForm
	return p
}

func InitEmptyDenseFormContext(p *DenseFormContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseForm
}

func (*DenseFormContext) IsDenseFormContext() {}

func NewDenseFormContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *DenseFormContext {
	var p = new(DenseFormContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLDenseRULE_denseForm

	return p
}

func (s *DenseFormContext) GetParser() antlr.Parser { return s.parser }

func (s *DenseFormContext) LPAREN() antlr.TerminalNode {
	return s.GetToken(AICLDenseLPAREN, 0)
}

func (s *DenseFormContext) RPAREN() antlr.TerminalNode {
	return s.GetToken(AICLDenseRPAREN, 0)
}

func (s *DenseFormContext) AllSYMBOL() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseSYMBOL)
}

func (s *DenseFormContext) SYMBOL(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseSYMBOL, i)
}

func (s *DenseFormContext) AllWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseWORD)
}

func (s *DenseFormContext) WORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseWORD, i)
}

func (s *DenseFormContext) AllBOOLEAN() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseBOOLEAN)
}

func (s *DenseFormContext) BOOLEAN(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseBOOLEAN, i)
}

func (s *DenseFormContext) AllNULL() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseNULL)
}

func (s *DenseFormContext) NULL(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseNULL, i)
}

func (s *DenseFormContext) AllROUTE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseROUTE)
}

func (s *DenseFormContext) ROUTE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseROUTE, i)
}

func (s *DenseFormContext) AllAGENT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseAGENT)
}

func (s *DenseFormContext) AGENT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseAGENT, i)
}

func (s *DenseFormContext) AllREF() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseREF)
}

func (s *DenseFormContext) REF(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseREF, i)
}

func (s *DenseFormContext) AllVARIABLE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseVARIABLE)
}

func (s *DenseFormContext) VARIABLE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseVARIABLE, i)
}

func (s *DenseFormContext) AllKEYWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseKEYWORD)
}

func (s *DenseFormContext) KEYWORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseKEYWORD, i)
}

func (s *DenseFormContext) AllREPLY() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseREPLY)
}

func (s *DenseFormContext) REPLY(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseREPLY, i)
}

func (s *DenseFormContext) AllINSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseINSTANT)
}

func (s *DenseFormContext) INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseINSTANT, i)
}

func (s *DenseFormContext) AllDATE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseDATE)
}

func (s *DenseFormContext) DATE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseDATE, i)
}

func (s *DenseFormContext) AllDURATION() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseDURATION)
}

func (s *DenseFormContext) DURATION(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseDURATION, i)
}

func (s *DenseFormContext) AllNUMBER() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseNUMBER)
}

func (s *DenseFormContext) NUMBER(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseNUMBER, i)
}

func (s *DenseFormContext) AllQUANTITY() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseQUANTITY)
}

func (s *DenseFormContext) QUANTITY(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseQUANTITY, i)
}

func (s *DenseFormContext) AllSTRING() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseSTRING)
}

func (s *DenseFormContext) STRING(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseSTRING, i)
}

func (s *DenseFormContext) AllBASIC_INSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseBASIC_INSTANT)
}

func (s *DenseFormContext) BASIC_INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseBASIC_INSTANT, i)
}

func (s *DenseFormContext) AllCONFIDENCE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseCONFIDENCE)
}

func (s *DenseFormContext) CONFIDENCE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseCONFIDENCE, i)
}

func (s *DenseFormContext) AllHEADER() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseHEADER)
}

func (s *DenseFormContext) HEADER(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseHEADER, i)
}

func (s *DenseFormContext) AllDenseForm() []IDenseFormContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseFormContext); ok {
			len++
		}
	}

	tst := make([]IDenseFormContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseFormContext); ok {
			tst[i] = t.(IDenseFormContext)
			i++
		}
	}

	return tst
}

func (s *DenseFormContext) DenseForm(i int) IDenseFormContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseFormContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseFormContext)
}

func (s *DenseFormContext) AllDenseList() []IDenseListContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseListContext); ok {
			len++
		}
	}

	tst := make([]IDenseListContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseListContext); ok {
			tst[i] = t.(IDenseListContext)
			i++
		}
	}

	return tst
}

func (s *DenseFormContext) DenseList(i int) IDenseListContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseListContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseListContext)
}

func (s *DenseFormContext) AllDenseMapping() []IDenseMappingContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseMappingContext); ok {
			len++
		}
	}

	tst := make([]IDenseMappingContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseMappingContext); ok {
			tst[i] = t.(IDenseMappingContext)
			i++
		}
	}

	return tst
}

func (s *DenseFormContext) DenseMapping(i int) IDenseMappingContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseMappingContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseMappingContext)
}

func (s *DenseFormContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *DenseFormContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *DenseFormContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLDenseVisitor:
		return t.VisitDenseForm(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICLDense) DenseForm() (localctx IDenseFormContext) {
	localctx = NewDenseFormContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 4, AICLDenseRULE_denseForm)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(47)
		p.Match(AICLDenseLPAREN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(48)
		_la = p.GetTokenStream().LA(1)

		if !(_la == AICLDenseSYMBOL || _la == AICLDenseWORD) {
			p.GetErrorHandler().RecoverInline(p)
		} else {
			p.GetErrorHandler().ReportMatch(p)
			p.Consume()
		}
	}
	p.SetState(73)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&2667576362) != 0 {
		p.SetState(71)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}

		switch p.GetTokenStream().LA(1) {
		case AICLDenseBOOLEAN:
			{
				p.SetState(49)
				p.Match(AICLDenseBOOLEAN)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseNULL:
			{
				p.SetState(50)
				p.Match(AICLDenseNULL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseROUTE:
			{
				p.SetState(51)
				p.Match(AICLDenseROUTE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseAGENT:
			{
				p.SetState(52)
				p.Match(AICLDenseAGENT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseREF:
			{
				p.SetState(53)
				p.Match(AICLDenseREF)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseVARIABLE:
			{
				p.SetState(54)
				p.Match(AICLDenseVARIABLE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseKEYWORD:
			{
				p.SetState(55)
				p.Match(AICLDenseKEYWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseREPLY:
			{
				p.SetState(56)
				p.Match(AICLDenseREPLY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseINSTANT:
			{
				p.SetState(57)
				p.Match(AICLDenseINSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseDATE:
			{
				p.SetState(58)
				p.Match(AICLDenseDATE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseDURATION:
			{
				p.SetState(59)
				p.Match(AICLDenseDURATION)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseNUMBER:
			{
				p.SetState(60)
				p.Match(AICLDenseNUMBER)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseQUANTITY:
			{
				p.SetState(61)
				p.Match(AICLDenseQUANTITY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseSYMBOL:
			{
				p.SetState(62)
				p.Match(AICLDenseSYMBOL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseSTRING:
			{
				p.SetState(63)
				p.Match(AICLDenseSTRING)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseWORD:
			{
				p.SetState(64)
				p.Match(AICLDenseWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseBASIC_INSTANT:
			{
				p.SetState(65)
				p.Match(AICLDenseBASIC_INSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseCONFIDENCE:
			{
				p.SetState(66)
				p.Match(AICLDenseCONFIDENCE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseHEADER:
			{
				p.SetState(67)
				p.Match(AICLDenseHEADER)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseLPAREN:
			{
				p.SetState(68)
				p.DenseForm()
			}

		case AICLDenseLBRACKET:
			{
				p.SetState(69)
				p.DenseList()
			}

		case AICLDenseLBRACE:
			{
				p.SetState(70)
				p.DenseMapping()
			}

		default:
			p.SetError(antlr.NewNoViableAltException(p, nil, nil, nil, nil, nil))
			goto errorExit
		}

		p.SetState(75)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}
	{
		p.SetState(76)
		p.Match(AICLDenseRPAREN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
	goto errorExit // Trick to prevent compiler error if the label is not used
}

// IDenseListContext is an interface to support dynamic dispatch.
type IDenseListContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LBRACKET() antlr.TerminalNode
	DenseTerms() IDenseTermsContext
	RBRACKET() antlr.TerminalNode

	// IsDenseListContext differentiates from other interfaces.
	IsDenseListContext()
}

type DenseListContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyDenseListContext() *DenseListContext {
	var p = new(DenseListContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseList
	return p
}

func InitEmptyDenseListContext(p *DenseListContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseList
}

func (*DenseListContext) IsDenseListContext() {}

func NewDenseListContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *DenseListContext {
	var p = new(DenseListContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLDenseRULE_denseList

	return p
}

func (s *DenseListContext) GetParser() antlr.Parser { return s.parser }

func (s *DenseListContext) LBRACKET() antlr.TerminalNode {
	return s.GetToken(AICLDenseLBRACKET, 0)
}

func (s *DenseListContext) DenseTerms() IDenseTermsContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseTermsContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseTermsContext)
}

func (s *DenseListContext) RBRACKET() antlr.TerminalNode {
	return s.GetToken(AICLDenseRBRACKET, 0)
}

func (s *DenseListContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *DenseListContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *DenseListContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLDenseVisitor:
		return t.VisitDenseList(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICLDense) DenseList() (localctx IDenseListContext) {
	localctx = NewDenseListContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 6, AICLDenseRULE_denseList)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(78)
		p.Match(AICLDenseLBRACKET)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(79)
		p.DenseTerms()
	}
	{
		p.SetState(80)
		p.Match(AICLDenseRBRACKET)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
	goto errorExit // Trick to prevent compiler error if the label is not used
}

// IDenseMappingContext is an interface to support dynamic dispatch.
type IDenseMappingContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LBRACE() antlr.TerminalNode
	DenseTerms() IDenseTermsContext
	RBRACE() antlr.TerminalNode

	// IsDenseMappingContext differentiates from other interfaces.
	IsDenseMappingContext()
}

type DenseMappingContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyDenseMappingContext() *DenseMappingContext {
	var p = new(DenseMappingContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseMapping
	return p
}

func InitEmptyDenseMappingContext(p *DenseMappingContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseMapping
}

func (*DenseMappingContext) IsDenseMappingContext() {}

func NewDenseMappingContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *DenseMappingContext {
	var p = new(DenseMappingContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLDenseRULE_denseMapping

	return p
}

func (s *DenseMappingContext) GetParser() antlr.Parser { return s.parser }

func (s *DenseMappingContext) LBRACE() antlr.TerminalNode {
	return s.GetToken(AICLDenseLBRACE, 0)
}

func (s *DenseMappingContext) DenseTerms() IDenseTermsContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseTermsContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseTermsContext)
}

func (s *DenseMappingContext) RBRACE() antlr.TerminalNode {
	return s.GetToken(AICLDenseRBRACE, 0)
}

func (s *DenseMappingContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *DenseMappingContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *DenseMappingContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLDenseVisitor:
		return t.VisitDenseMapping(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICLDense) DenseMapping() (localctx IDenseMappingContext) {
	localctx = NewDenseMappingContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 8, AICLDenseRULE_denseMapping)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(82)
		p.Match(AICLDenseLBRACE)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(83)
		p.DenseTerms()
	}
	{
		p.SetState(84)
		p.Match(AICLDenseRBRACE)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}

errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
	goto errorExit // Trick to prevent compiler error if the label is not used
}

// IDenseTermsContext is an interface to support dynamic dispatch.
type IDenseTermsContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	AllBOOLEAN() []antlr.TerminalNode
	BOOLEAN(i int) antlr.TerminalNode
	AllNULL() []antlr.TerminalNode
	NULL(i int) antlr.TerminalNode
	AllROUTE() []antlr.TerminalNode
	ROUTE(i int) antlr.TerminalNode
	AllAGENT() []antlr.TerminalNode
	AGENT(i int) antlr.TerminalNode
	AllREF() []antlr.TerminalNode
	REF(i int) antlr.TerminalNode
	AllVARIABLE() []antlr.TerminalNode
	VARIABLE(i int) antlr.TerminalNode
	AllKEYWORD() []antlr.TerminalNode
	KEYWORD(i int) antlr.TerminalNode
	AllREPLY() []antlr.TerminalNode
	REPLY(i int) antlr.TerminalNode
	AllINSTANT() []antlr.TerminalNode
	INSTANT(i int) antlr.TerminalNode
	AllDATE() []antlr.TerminalNode
	DATE(i int) antlr.TerminalNode
	AllDURATION() []antlr.TerminalNode
	DURATION(i int) antlr.TerminalNode
	AllNUMBER() []antlr.TerminalNode
	NUMBER(i int) antlr.TerminalNode
	AllQUANTITY() []antlr.TerminalNode
	QUANTITY(i int) antlr.TerminalNode
	AllSYMBOL() []antlr.TerminalNode
	SYMBOL(i int) antlr.TerminalNode
	AllSTRING() []antlr.TerminalNode
	STRING(i int) antlr.TerminalNode
	AllWORD() []antlr.TerminalNode
	WORD(i int) antlr.TerminalNode
	AllBASIC_INSTANT() []antlr.TerminalNode
	BASIC_INSTANT(i int) antlr.TerminalNode
	AllDenseForm() []IDenseFormContext
	DenseForm(i int) IDenseFormContext
	AllDenseList() []IDenseListContext
	DenseList(i int) IDenseListContext
	AllDenseMapping() []IDenseMappingContext
	DenseMapping(i int) IDenseMappingContext

	// IsDenseTermsContext differentiates from other interfaces.
	IsDenseTermsContext()
}

type DenseTermsContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyDenseTermsContext() *DenseTermsContext {
	var p = new(DenseTermsContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseTerms
	return p
}

func InitEmptyDenseTermsContext(p *DenseTermsContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLDenseRULE_denseTerms
}

func (*DenseTermsContext) IsDenseTermsContext() {}

func NewDenseTermsContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *DenseTermsContext {
	var p = new(DenseTermsContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLDenseRULE_denseTerms

	return p
}

func (s *DenseTermsContext) GetParser() antlr.Parser { return s.parser }

func (s *DenseTermsContext) AllBOOLEAN() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseBOOLEAN)
}

func (s *DenseTermsContext) BOOLEAN(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseBOOLEAN, i)
}

func (s *DenseTermsContext) AllNULL() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseNULL)
}

func (s *DenseTermsContext) NULL(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseNULL, i)
}

func (s *DenseTermsContext) AllROUTE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseROUTE)
}

func (s *DenseTermsContext) ROUTE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseROUTE, i)
}

func (s *DenseTermsContext) AllAGENT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseAGENT)
}

func (s *DenseTermsContext) AGENT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseAGENT, i)
}

func (s *DenseTermsContext) AllREF() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseREF)
}

func (s *DenseTermsContext) REF(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseREF, i)
}

func (s *DenseTermsContext) AllVARIABLE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseVARIABLE)
}

func (s *DenseTermsContext) VARIABLE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseVARIABLE, i)
}

func (s *DenseTermsContext) AllKEYWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseKEYWORD)
}

func (s *DenseTermsContext) KEYWORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseKEYWORD, i)
}

func (s *DenseTermsContext) AllREPLY() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseREPLY)
}

func (s *DenseTermsContext) REPLY(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseREPLY, i)
}

func (s *DenseTermsContext) AllINSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseINSTANT)
}

func (s *DenseTermsContext) INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseINSTANT, i)
}

func (s *DenseTermsContext) AllDATE() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseDATE)
}

func (s *DenseTermsContext) DATE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseDATE, i)
}

func (s *DenseTermsContext) AllDURATION() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseDURATION)
}

func (s *DenseTermsContext) DURATION(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseDURATION, i)
}

func (s *DenseTermsContext) AllNUMBER() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseNUMBER)
}

func (s *DenseTermsContext) NUMBER(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseNUMBER, i)
}

func (s *DenseTermsContext) AllQUANTITY() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseQUANTITY)
}

func (s *DenseTermsContext) QUANTITY(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseQUANTITY, i)
}

func (s *DenseTermsContext) AllSYMBOL() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseSYMBOL)
}

func (s *DenseTermsContext) SYMBOL(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseSYMBOL, i)
}

func (s *DenseTermsContext) AllSTRING() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseSTRING)
}

func (s *DenseTermsContext) STRING(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseSTRING, i)
}

func (s *DenseTermsContext) AllWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseWORD)
}

func (s *DenseTermsContext) WORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseWORD, i)
}

func (s *DenseTermsContext) AllBASIC_INSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLDenseBASIC_INSTANT)
}

func (s *DenseTermsContext) BASIC_INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLDenseBASIC_INSTANT, i)
}

func (s *DenseTermsContext) AllDenseForm() []IDenseFormContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseFormContext); ok {
			len++
		}
	}

	tst := make([]IDenseFormContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseFormContext); ok {
			tst[i] = t.(IDenseFormContext)
			i++
		}
	}

	return tst
}

func (s *DenseTermsContext) DenseForm(i int) IDenseFormContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseFormContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseFormContext)
}

func (s *DenseTermsContext) AllDenseList() []IDenseListContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseListContext); ok {
			len++
		}
	}

	tst := make([]IDenseListContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseListContext); ok {
			tst[i] = t.(IDenseListContext)
			i++
		}
	}

	return tst
}

func (s *DenseTermsContext) DenseList(i int) IDenseListContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseListContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseListContext)
}

func (s *DenseTermsContext) AllDenseMapping() []IDenseMappingContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IDenseMappingContext); ok {
			len++
		}
	}

	tst := make([]IDenseMappingContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IDenseMappingContext); ok {
			tst[i] = t.(IDenseMappingContext)
			i++
		}
	}

	return tst
}

func (s *DenseTermsContext) DenseMapping(i int) IDenseMappingContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IDenseMappingContext); ok {
			if j == i {
				t = ctx.(antlr.RuleContext)
				break
			}
			j++
		}
	}

	if t == nil {
		return nil
	}

	return t.(IDenseMappingContext)
}

func (s *DenseTermsContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *DenseTermsContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *DenseTermsContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLDenseVisitor:
		return t.VisitDenseTerms(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICLDense) DenseTerms() (localctx IDenseTermsContext) {
	localctx = NewDenseTermsContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 10, AICLDenseRULE_denseTerms)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	p.SetState(108)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&2658925610) != 0 {
		p.SetState(106)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}

		switch p.GetTokenStream().LA(1) {
		case AICLDenseBOOLEAN:
			{
				p.SetState(86)
				p.Match(AICLDenseBOOLEAN)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseNULL:
			{
				p.SetState(87)
				p.Match(AICLDenseNULL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseROUTE:
			{
				p.SetState(88)
				p.Match(AICLDenseROUTE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseAGENT:
			{
				p.SetState(89)
				p.Match(AICLDenseAGENT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseREF:
			{
				p.SetState(90)
				p.Match(AICLDenseREF)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseVARIABLE:
			{
				p.SetState(91)
				p.Match(AICLDenseVARIABLE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseKEYWORD:
			{
				p.SetState(92)
				p.Match(AICLDenseKEYWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseREPLY:
			{
				p.SetState(93)
				p.Match(AICLDenseREPLY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseINSTANT:
			{
				p.SetState(94)
				p.Match(AICLDenseINSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseDATE:
			{
				p.SetState(95)
				p.Match(AICLDenseDATE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseDURATION:
			{
				p.SetState(96)
				p.Match(AICLDenseDURATION)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseNUMBER:
			{
				p.SetState(97)
				p.Match(AICLDenseNUMBER)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseQUANTITY:
			{
				p.SetState(98)
				p.Match(AICLDenseQUANTITY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseSYMBOL:
			{
				p.SetState(99)
				p.Match(AICLDenseSYMBOL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseSTRING:
			{
				p.SetState(100)
				p.Match(AICLDenseSTRING)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseWORD:
			{
				p.SetState(101)
				p.Match(AICLDenseWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseBASIC_INSTANT:
			{
				p.SetState(102)
				p.Match(AICLDenseBASIC_INSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDenseLPAREN:
			{
				p.SetState(103)
				p.DenseForm()
			}

		case AICLDenseLBRACKET:
			{
				p.SetState(104)
				p.DenseList()
			}

		case AICLDenseLBRACE:
			{
				p.SetState(105)
				p.DenseMapping()
			}

		default:
			p.SetError(antlr.NewNoViableAltException(p, nil, nil, nil, nil, nil))
			goto errorExit
		}

		p.SetState(110)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}

errorExit:
	if p.HasError() {
		v := p.GetError()
		localctx.SetException(v)
		p.GetErrorHandler().ReportError(p, v)
		p.GetErrorHandler().Recover(p, v)
		p.SetError(nil)
	}
	p.ExitRule()
	return localctx
	goto errorExit // Trick to prevent compiler error if the label is not used
}
