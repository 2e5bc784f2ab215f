// Code generated from AICL.g4 by ANTLR 4.13.2. DO NOT EDIT.

package parser // AICL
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

type AICL struct {
	*antlr.BaseParser
}

var AICLParserStaticData struct {
	once                   sync.Once
	serializedATN          []int32
	LiteralNames           []string
	SymbolicNames          []string
	RuleNames              []string
	PredictionContextCache *antlr.PredictionContextCache
	atn                    *antlr.ATN
	decisionToDFA          []*antlr.DFA
}

func aiclParserInit() {
	staticData := &AICLParserStaticData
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
		"document", "form", "list", "mapping", "terms",
	}
	staticData.PredictionContextCache = antlr.NewPredictionContextCache()
	staticData.serializedATN = []int32{
		4, 1, 31, 75, 2, 0, 7, 0, 2, 1, 7, 1, 2, 2, 7, 2, 2, 3, 7, 3, 2, 4, 7,
		4, 1, 0, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
		1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
		1, 1, 1, 5, 1, 36, 8, 1, 10, 1, 12, 1, 39, 9, 1, 1, 1, 1, 1, 1, 2, 1, 2,
		1, 2, 1, 2, 1, 3, 1, 3, 1, 3, 1, 3, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4,
		1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4, 1, 4,
		1, 4, 5, 4, 70, 8, 4, 10, 4, 12, 4, 73, 9, 4, 1, 4, 0, 0, 5, 0, 2, 4, 6,
		8, 0, 1, 2, 0, 27, 27, 31, 31, 108, 0, 10, 1, 0, 0, 0, 2, 13, 1, 0, 0,
		0, 4, 42, 1, 0, 0, 0, 6, 46, 1, 0, 0, 0, 8, 71, 1, 0, 0, 0, 10, 11, 3,
		8, 4, 0, 11, 12, 5, 0, 0, 1, 12, 1, 1, 0, 0, 0, 13, 14, 5, 1, 0, 0, 14,
		37, 7, 0, 0, 0, 15, 36, 5, 10, 0, 0, 16, 36, 5, 11, 0, 0, 17, 36, 5, 12,
		0, 0, 18, 36, 5, 13, 0, 0, 19, 36, 5, 14, 0, 0, 20, 36, 5, 15, 0, 0, 21,
		36, 5, 16, 0, 0, 22, 36, 5, 17, 0, 0, 23, 36, 5, 19, 0, 0, 24, 36, 5, 20,
		0, 0, 25, 36, 5, 21, 0, 0, 26, 36, 5, 25, 0, 0, 27, 36, 5, 26, 0, 0, 28,
		36, 5, 27, 0, 0, 29, 36, 5, 28, 0, 0, 30, 36, 5, 31, 0, 0, 31, 36, 5, 18,
		0, 0, 32, 36, 3, 2, 1, 0, 33, 36, 3, 4, 2, 0, 34, 36, 3, 6, 3, 0, 35, 15,
		1, 0, 0, 0, 35, 16, 1, 0, 0, 0, 35, 17, 1, 0, 0, 0, 35, 18, 1, 0, 0, 0,
		35, 19, 1, 0, 0, 0, 35, 20, 1, 0, 0, 0, 35, 21, 1, 0, 0, 0, 35, 22, 1,
		0, 0, 0, 35, 23, 1, 0, 0, 0, 35, 24, 1, 0, 0, 0, 35, 25, 1, 0, 0, 0, 35,
		26, 1, 0, 0, 0, 35, 27, 1, 0, 0, 0, 35, 28, 1, 0, 0, 0, 35, 29, 1, 0, 0,
		0, 35, 30, 1, 0, 0, 0, 35, 31, 1, 0, 0, 0, 35, 32, 1, 0, 0, 0, 35, 33,
		1, 0, 0, 0, 35, 34, 1, 0, 0, 0, 36, 39, 1, 0, 0, 0, 37, 35, 1, 0, 0, 0,
		37, 38, 1, 0, 0, 0, 38, 40, 1, 0, 0, 0, 39, 37, 1, 0, 0, 0, 40, 41, 5,
		2, 0, 0, 41, 3, 1, 0, 0, 0, 42, 43, 5, 3, 0, 0, 43, 44, 3, 8, 4, 0, 44,
		45, 5, 4, 0, 0, 45, 5, 1, 0, 0, 0, 46, 47, 5, 5, 0, 0, 47, 48, 3, 8, 4,
		0, 48, 49, 5, 6, 0, 0, 49, 7, 1, 0, 0, 0, 50, 70, 5, 10, 0, 0, 51, 70,
		5, 11, 0, 0, 52, 70, 5, 12, 0, 0, 53, 70, 5, 13, 0, 0, 54, 70, 5, 14, 0,
		0, 55, 70, 5, 15, 0, 0, 56, 70, 5, 16, 0, 0, 57, 70, 5, 17, 0, 0, 58, 70,
		5, 19, 0, 0, 59, 70, 5, 20, 0, 0, 60, 70, 5, 21, 0, 0, 61, 70, 5, 25, 0,
		0, 62, 70, 5, 26, 0, 0, 63, 70, 5, 27, 0, 0, 64, 70, 5, 28, 0, 0, 65, 70,
		5, 31, 0, 0, 66, 70, 3, 2, 1, 0, 67, 70, 3, 4, 2, 0, 68, 70, 3, 6, 3, 0,
		69, 50, 1, 0, 0, 0, 69, 51, 1, 0, 0, 0, 69, 52, 1, 0, 0, 0, 69, 53, 1,
		0, 0, 0, 69, 54, 1, 0, 0, 0, 69, 55, 1, 0, 0, 0, 69, 56, 1, 0, 0, 0, 69,
		57, 1, 0, 0, 0, 69, 58, 1, 0, 0, 0, 69, 59, 1, 0, 0, 0, 69, 60, 1, 0, 0,
		0, 69, 61, 1, 0, 0, 0, 69, 62, 1, 0, 0, 0, 69, 63, 1, 0, 0, 0, 69, 64,
		1, 0, 0, 0, 69, 65, 1, 0, 0, 0, 69, 66, 1, 0, 0, 0, 69, 67, 1, 0, 0, 0,
		69, 68, 1, 0, 0, 0, 70, 73, 1, 0, 0, 0, 71, 69, 1, 0, 0, 0, 71, 72, 1,
		0, 0, 0, 72, 9, 1, 0, 0, 0, 73, 71, 1, 0, 0, 0, 4, 35, 37, 69, 71,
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

// AICLInit initializes any static state used to implement AICL. By default the
// static state used to implement the parser is lazily initialized during the first call to
// NewAICL(). You can call this function if you wish to initialize the static state ahead
// of time.
func AICLInit() {
	staticData := &AICLParserStaticData
	staticData.once.Do(aiclParserInit)
}

// NewAICL produces a new parser instance for the optional input antlr.TokenStream.
func NewAICL(input antlr.TokenStream) *AICL {
	AICLInit()
	this := new(AICL)
	this.BaseParser = antlr.NewBaseParser(input)
	staticData := &AICLParserStaticData
	this.Interpreter = antlr.NewParserATNSimulator(this, staticData.atn, staticData.decisionToDFA, staticData.PredictionContextCache)
	this.RuleNames = staticData.RuleNames
	this.LiteralNames = staticData.LiteralNames
	this.SymbolicNames = staticData.SymbolicNames
	this.GrammarFileName = "AICL.g4"

	return this
}

// AICL tokens.
const (
	AICLEOF           = antlr.TokenEOF
	AICLLPAREN        = 1
	AICLRPAREN        = 2
	AICLLBRACKET      = 3
	AICLRBRACKET      = 4
	AICLLBRACE        = 5
	AICLRBRACE        = 6
	AICLNEWLINE       = 7
	AICLSPACE         = 8
	AICLCOMMENT       = 9
	AICLBOOLEAN       = 10
	AICLNULL          = 11
	AICLROUTE         = 12
	AICLAGENT         = 13
	AICLREF           = 14
	AICLVARIABLE      = 15
	AICLKEYWORD       = 16
	AICLREPLY         = 17
	AICLCONFIDENCE    = 18
	AICLINSTANT       = 19
	AICLDATE          = 20
	AICLDURATION      = 21
	AICLBASIC_INSTANT = 22
	AICLHEADER        = 23
	AICLTARGET        = 24
	AICLNUMBER        = 25
	AICLQUANTITY      = 26
	AICLSYMBOL        = 27
	AICLSTRING        = 28
	AICLFENCE         = 29
	AICLBAD_STRING    = 30
	AICLWORD          = 31
)

// AICL rules.
const (
	AICLRULE_document = 0
	AICLRULE_form     = 1
	AICLRULE_list     = 2
	AICLRULE_mapping  = 3
	AICLRULE_terms    = 4
)

// IDocumentContext is an interface to support dynamic dispatch.
type IDocumentContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	Terms() ITermsContext
	EOF() antlr.TerminalNode

	// IsDocumentContext differentiates from other interfaces.
	IsDocumentContext()
}

type DocumentContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyDocumentContext() *DocumentContext {
	var p = new(DocumentContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_document
	return p
}

func InitEmptyDocumentContext(p *DocumentContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_document
}

func (*DocumentContext) IsDocumentContext() {}

func NewDocumentContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *DocumentContext {
	var p = new(DocumentContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLRULE_document

	return p
}

func (s *DocumentContext) GetParser() antlr.Parser { return s.parser }

func (s *DocumentContext) Terms() ITermsContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(ITermsContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(ITermsContext)
}

func (s *DocumentContext) EOF() antlr.TerminalNode {
	return s.GetToken(AICLEOF, 0)
}

func (s *DocumentContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *DocumentContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *DocumentContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLVisitor:
		return t.VisitDocument(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICL) Document() (localctx IDocumentContext) {
	localctx = NewDocumentContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 0, AICLRULE_document)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(10)
		p.Terms()
	}
	{
		p.SetState(11)
		p.Match(AICLEOF)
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

// IFormContext is an interface to support dynamic dispatch.
type IFormContext interface {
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
	AllCONFIDENCE() []antlr.TerminalNode
	CONFIDENCE(i int) antlr.TerminalNode
	AllForm() []IFormContext
	Form(i int) IFormContext
	AllList() []IListContext
	List(i int) IListContext
	AllMapping() []IMappingContext
	Mapping(i int) IMappingContext

	// IsFormContext differentiates from other interfaces.
	IsFormContext()
}

type FormContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyFormContext() *FormContext {
	var p = new(FormContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_form
	return p
}

func InitEmptyFormContext(p *FormContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_form
}

func (*FormContext) IsFormContext() {}

func NewFormContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *FormContext {
	var p = new(FormContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLRULE_form

	return p
}

func (s *FormContext) GetParser() antlr.Parser { return s.parser }

func (s *FormContext) LPAREN() antlr.TerminalNode {
	return s.GetToken(AICLLPAREN, 0)
}

func (s *FormContext) RPAREN() antlr.TerminalNode {
	return s.GetToken(AICLRPAREN, 0)
}

func (s *FormContext) AllSYMBOL() []antlr.TerminalNode {
	return s.GetTokens(AICLSYMBOL)
}

func (s *FormContext) SYMBOL(i int) antlr.TerminalNode {
	return s.GetToken(AICLSYMBOL, i)
}

func (s *FormContext) AllWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLWORD)
}

func (s *FormContext) WORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLWORD, i)
}

func (s *FormContext) AllBOOLEAN() []antlr.TerminalNode {
	return s.GetTokens(AICLBOOLEAN)
}

func (s *FormContext) BOOLEAN(i int) antlr.TerminalNode {
	return s.GetToken(AICLBOOLEAN, i)
}

func (s *FormContext) AllNULL() []antlr.TerminalNode {
	return s.GetTokens(AICLNULL)
}

func (s *FormContext) NULL(i int) antlr.TerminalNode {
	return s.GetToken(AICLNULL, i)
}

func (s *FormContext) AllROUTE() []antlr.TerminalNode {
	return s.GetTokens(AICLROUTE)
}

func (s *FormContext) ROUTE(i int) antlr.TerminalNode {
	return s.GetToken(AICLROUTE, i)
}

func (s *FormContext) AllAGENT() []antlr.TerminalNode {
	return s.GetTokens(AICLAGENT)
}

func (s *FormContext) AGENT(i int) antlr.TerminalNode {
	return s.GetToken(AICLAGENT, i)
}

func (s *FormContext) AllREF() []antlr.TerminalNode {
	return s.GetTokens(AICLREF)
}

func (s *FormContext) REF(i int) antlr.TerminalNode {
	return s.GetToken(AICLREF, i)
}

func (s *FormContext) AllVARIABLE() []antlr.TerminalNode {
	return s.GetTokens(AICLVARIABLE)
}

func (s *FormContext) VARIABLE(i int) antlr.TerminalNode {
	return s.GetToken(AICLVARIABLE, i)
}

func (s *FormContext) AllKEYWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLKEYWORD)
}

func (s *FormContext) KEYWORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLKEYWORD, i)
}

func (s *FormContext) AllREPLY() []antlr.TerminalNode {
	return s.GetTokens(AICLREPLY)
}

func (s *FormContext) REPLY(i int) antlr.TerminalNode {
	return s.GetToken(AICLREPLY, i)
}

func (s *FormContext) AllINSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLINSTANT)
}

func (s *FormContext) INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLINSTANT, i)
}

func (s *FormContext) AllDATE() []antlr.TerminalNode {
	return s.GetTokens(AICLDATE)
}

func (s *FormContext) DATE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDATE, i)
}

func (s *FormContext) AllDURATION() []antlr.TerminalNode {
	return s.GetTokens(AICLDURATION)
}

func (s *FormContext) DURATION(i int) antlr.TerminalNode {
	return s.GetToken(AICLDURATION, i)
}

func (s *FormContext) AllNUMBER() []antlr.TerminalNode {
	return s.GetTokens(AICLNUMBER)
}

func (s *FormContext) NUMBER(i int) antlr.TerminalNode {
	return s.GetToken(AICLNUMBER, i)
}

func (s *FormContext) AllQUANTITY() []antlr.TerminalNode {
	return s.GetTokens(AICLQUANTITY)
}

func (s *FormContext) QUANTITY(i int) antlr.TerminalNode {
	return s.GetToken(AICLQUANTITY, i)
}

func (s *FormContext) AllSTRING() []antlr.TerminalNode {
	return s.GetTokens(AICLSTRING)
}

func (s *FormContext) STRING(i int) antlr.TerminalNode {
	return s.GetToken(AICLSTRING, i)
}

func (s *FormContext) AllCONFIDENCE() []antlr.TerminalNode {
	return s.GetTokens(AICLCONFIDENCE)
}

func (s *FormContext) CONFIDENCE(i int) antlr.TerminalNode {
	return s.GetToken(AICLCONFIDENCE, i)
}

func (s *FormContext) AllForm() []IFormContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IFormContext); ok {
			len++
		}
	}

	tst := make([]IFormContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IFormContext); ok {
			tst[i] = t.(IFormContext)
			i++
		}
	}

	return tst
}

func (s *FormContext) Form(i int) IFormContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IFormContext); ok {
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

	return t.(IFormContext)
}

func (s *FormContext) AllList() []IListContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IListContext); ok {
			len++
		}
	}

	tst := make([]IListContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IListContext); ok {
			tst[i] = t.(IListContext)
			i++
		}
	}

	return tst
}

func (s *FormContext) List(i int) IListContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IListContext); ok {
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

	return t.(IListContext)
}

func (s *FormContext) AllMapping() []IMappingContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IMappingContext); ok {
			len++
		}
	}

	tst := make([]IMappingContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IMappingContext); ok {
			tst[i] = t.(IMappingContext)
			i++
		}
	}

	return tst
}

func (s *FormContext) Mapping(i int) IMappingContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IMappingContext); ok {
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

	return t.(IMappingContext)
}

func (s *FormContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *FormContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *FormContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLVisitor:
		return t.VisitForm(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICL) Form() (localctx IFormContext) {
	localctx = NewFormContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 2, AICLRULE_form)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(13)
		p.Match(AICLLPAREN)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(14)
		_la = p.GetTokenStream().LA(1)

		if !(_la == AICLSYMBOL || _la == AICLWORD) {
			p.GetErrorHandler().RecoverInline(p)
		} else {
			p.GetErrorHandler().ReportMatch(p)
			p.Consume()
		}
	}
	p.SetState(37)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&2654993450) != 0 {
		p.SetState(35)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}

		switch p.GetTokenStream().LA(1) {
		case AICLBOOLEAN:
			{
				p.SetState(15)
				p.Match(AICLBOOLEAN)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLNULL:
			{
				p.SetState(16)
				p.Match(AICLNULL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLROUTE:
			{
				p.SetState(17)
				p.Match(AICLROUTE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLAGENT:
			{
				p.SetState(18)
				p.Match(AICLAGENT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLREF:
			{
				p.SetState(19)
				p.Match(AICLREF)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLVARIABLE:
			{
				p.SetState(20)
				p.Match(AICLVARIABLE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLKEYWORD:
			{
				p.SetState(21)
				p.Match(AICLKEYWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLREPLY:
			{
				p.SetState(22)
				p.Match(AICLREPLY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLINSTANT:
			{
				p.SetState(23)
				p.Match(AICLINSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDATE:
			{
				p.SetState(24)
				p.Match(AICLDATE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDURATION:
			{
				p.SetState(25)
				p.Match(AICLDURATION)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLNUMBER:
			{
				p.SetState(26)
				p.Match(AICLNUMBER)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLQUANTITY:
			{
				p.SetState(27)
				p.Match(AICLQUANTITY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLSYMBOL:
			{
				p.SetState(28)
				p.Match(AICLSYMBOL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLSTRING:
			{
				p.SetState(29)
				p.Match(AICLSTRING)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLWORD:
			{
				p.SetState(30)
				p.Match(AICLWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLCONFIDENCE:
			{
				p.SetState(31)
				p.Match(AICLCONFIDENCE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLLPAREN:
			{
				p.SetState(32)
				p.Form()
			}

		case AICLLBRACKET:
			{
				p.SetState(33)
				p.List()
			}

		case AICLLBRACE:
			{
				p.SetState(34)
				p.Mapping()
			}

		default:
			p.SetError(antlr.NewNoViableAltException(p, nil, nil, nil, nil, nil))
			goto errorExit
		}

		p.SetState(39)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}
		_la = p.GetTokenStream().LA(1)
	}
	{
		p.SetState(40)
		p.Match(AICLRPAREN)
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

// IListContext is an interface to support dynamic dispatch.
type IListContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LBRACKET() antlr.TerminalNode
	Terms() ITermsContext
	RBRACKET() antlr.TerminalNode

	// IsListContext differentiates from other interfaces.
	IsListContext()
}

type ListContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyListContext() *ListContext {
	var p = new(ListContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_list
	return p
}

func InitEmptyListContext(p *ListContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_list
}

func (*ListContext) IsListContext() {}

func NewListContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *ListContext {
	var p = new(ListContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLRULE_list

	return p
}

func (s *ListContext) GetParser() antlr.Parser { return s.parser }

func (s *ListContext) LBRACKET() antlr.TerminalNode {
	return s.GetToken(AICLLBRACKET, 0)
}

func (s *ListContext) Terms() ITermsContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(ITermsContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(ITermsContext)
}

func (s *ListContext) RBRACKET() antlr.TerminalNode {
	return s.GetToken(AICLRBRACKET, 0)
}

func (s *ListContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *ListContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *ListContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLVisitor:
		return t.VisitList(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICL) List() (localctx IListContext) {
	localctx = NewListContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 4, AICLRULE_list)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(42)
		p.Match(AICLLBRACKET)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(43)
		p.Terms()
	}
	{
		p.SetState(44)
		p.Match(AICLRBRACKET)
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

// IMappingContext is an interface to support dynamic dispatch.
type IMappingContext interface {
	antlr.ParserRuleContext

	// GetParser returns the parser.
	GetParser() antlr.Parser

	// Getter signatures
	LBRACE() antlr.TerminalNode
	Terms() ITermsContext
	RBRACE() antlr.TerminalNode

	// IsMappingContext differentiates from other interfaces.
	IsMappingContext()
}

type MappingContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyMappingContext() *MappingContext {
	var p = new(MappingContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_mapping
	return p
}

func InitEmptyMappingContext(p *MappingContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_mapping
}

func (*MappingContext) IsMappingContext() {}

func NewMappingContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *MappingContext {
	var p = new(MappingContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLRULE_mapping

	return p
}

func (s *MappingContext) GetParser() antlr.Parser { return s.parser }

func (s *MappingContext) LBRACE() antlr.TerminalNode {
	return s.GetToken(AICLLBRACE, 0)
}

func (s *MappingContext) Terms() ITermsContext {
	var t antlr.RuleContext
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(ITermsContext); ok {
			t = ctx.(antlr.RuleContext)
			break
		}
	}

	if t == nil {
		return nil
	}

	return t.(ITermsContext)
}

func (s *MappingContext) RBRACE() antlr.TerminalNode {
	return s.GetToken(AICLRBRACE, 0)
}

func (s *MappingContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *MappingContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *MappingContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLVisitor:
		return t.VisitMapping(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICL) Mapping() (localctx IMappingContext) {
	localctx = NewMappingContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 6, AICLRULE_mapping)
	p.EnterOuterAlt(localctx, 1)
	{
		p.SetState(46)
		p.Match(AICLLBRACE)
		if p.HasError() {
			// Recognition error - abort rule
			goto errorExit
		}
	}
	{
		p.SetState(47)
		p.Terms()
	}
	{
		p.SetState(48)
		p.Match(AICLRBRACE)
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

// ITermsContext is an interface to support dynamic dispatch.
type ITermsContext interface {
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
	AllForm() []IFormContext
	Form(i int) IFormContext
	AllList() []IListContext
	List(i int) IListContext
	AllMapping() []IMappingContext
	Mapping(i int) IMappingContext

	// IsTermsContext differentiates from other interfaces.
	IsTermsContext()
}

type TermsContext struct {
	antlr.BaseParserRuleContext
	parser antlr.Parser
}

func NewEmptyTermsContext() *TermsContext {
	var p = new(TermsContext)
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_terms
	return p
}

func InitEmptyTermsContext(p *TermsContext) {
	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, nil, -1)
	p.RuleIndex = AICLRULE_terms
}

func (*TermsContext) IsTermsContext() {}

func NewTermsContext(parser antlr.Parser, parent antlr.ParserRuleContext, invokingState int) *TermsContext {
	var p = new(TermsContext)

	antlr.InitBaseParserRuleContext(&p.BaseParserRuleContext, parent, invokingState)

	p.parser = parser
	p.RuleIndex = AICLRULE_terms

	return p
}

func (s *TermsContext) GetParser() antlr.Parser { return s.parser }

func (s *TermsContext) AllBOOLEAN() []antlr.TerminalNode {
	return s.GetTokens(AICLBOOLEAN)
}

func (s *TermsContext) BOOLEAN(i int) antlr.TerminalNode {
	return s.GetToken(AICLBOOLEAN, i)
}

func (s *TermsContext) AllNULL() []antlr.TerminalNode {
	return s.GetTokens(AICLNULL)
}

func (s *TermsContext) NULL(i int) antlr.TerminalNode {
	return s.GetToken(AICLNULL, i)
}

func (s *TermsContext) AllROUTE() []antlr.TerminalNode {
	return s.GetTokens(AICLROUTE)
}

func (s *TermsContext) ROUTE(i int) antlr.TerminalNode {
	return s.GetToken(AICLROUTE, i)
}

func (s *TermsContext) AllAGENT() []antlr.TerminalNode {
	return s.GetTokens(AICLAGENT)
}

func (s *TermsContext) AGENT(i int) antlr.TerminalNode {
	return s.GetToken(AICLAGENT, i)
}

func (s *TermsContext) AllREF() []antlr.TerminalNode {
	return s.GetTokens(AICLREF)
}

func (s *TermsContext) REF(i int) antlr.TerminalNode {
	return s.GetToken(AICLREF, i)
}

func (s *TermsContext) AllVARIABLE() []antlr.TerminalNode {
	return s.GetTokens(AICLVARIABLE)
}

func (s *TermsContext) VARIABLE(i int) antlr.TerminalNode {
	return s.GetToken(AICLVARIABLE, i)
}

func (s *TermsContext) AllKEYWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLKEYWORD)
}

func (s *TermsContext) KEYWORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLKEYWORD, i)
}

func (s *TermsContext) AllREPLY() []antlr.TerminalNode {
	return s.GetTokens(AICLREPLY)
}

func (s *TermsContext) REPLY(i int) antlr.TerminalNode {
	return s.GetToken(AICLREPLY, i)
}

func (s *TermsContext) AllINSTANT() []antlr.TerminalNode {
	return s.GetTokens(AICLINSTANT)
}

func (s *TermsContext) INSTANT(i int) antlr.TerminalNode {
	return s.GetToken(AICLINSTANT, i)
}

func (s *TermsContext) AllDATE() []antlr.TerminalNode {
	return s.GetTokens(AICLDATE)
}

func (s *TermsContext) DATE(i int) antlr.TerminalNode {
	return s.GetToken(AICLDATE, i)
}

func (s *TermsContext) AllDURATION() []antlr.TerminalNode {
	return s.GetTokens(AICLDURATION)
}

func (s *TermsContext) DURATION(i int) antlr.TerminalNode {
	return s.GetToken(AICLDURATION, i)
}

func (s *TermsContext) AllNUMBER() []antlr.TerminalNode {
	return s.GetTokens(AICLNUMBER)
}

func (s *TermsContext) NUMBER(i int) antlr.TerminalNode {
	return s.GetToken(AICLNUMBER, i)
}

func (s *TermsContext) AllQUANTITY() []antlr.TerminalNode {
	return s.GetTokens(AICLQUANTITY)
}

func (s *TermsContext) QUANTITY(i int) antlr.TerminalNode {
	return s.GetToken(AICLQUANTITY, i)
}

func (s *TermsContext) AllSYMBOL() []antlr.TerminalNode {
	return s.GetTokens(AICLSYMBOL)
}

func (s *TermsContext) SYMBOL(i int) antlr.TerminalNode {
	return s.GetToken(AICLSYMBOL, i)
}

func (s *TermsContext) AllSTRING() []antlr.TerminalNode {
	return s.GetTokens(AICLSTRING)
}

func (s *TermsContext) STRING(i int) antlr.TerminalNode {
	return s.GetToken(AICLSTRING, i)
}

func (s *TermsContext) AllWORD() []antlr.TerminalNode {
	return s.GetTokens(AICLWORD)
}

func (s *TermsContext) WORD(i int) antlr.TerminalNode {
	return s.GetToken(AICLWORD, i)
}

func (s *TermsContext) AllForm() []IFormContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IFormContext); ok {
			len++
		}
	}

	tst := make([]IFormContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IFormContext); ok {
			tst[i] = t.(IFormContext)
			i++
		}
	}

	return tst
}

func (s *TermsContext) Form(i int) IFormContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IFormContext); ok {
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

	return t.(IFormContext)
}

func (s *TermsContext) AllList() []IListContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IListContext); ok {
			len++
		}
	}

	tst := make([]IListContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IListContext); ok {
			tst[i] = t.(IListContext)
			i++
		}
	}

	return tst
}

func (s *TermsContext) List(i int) IListContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IListContext); ok {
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

	return t.(IListContext)
}

func (s *TermsContext) AllMapping() []IMappingContext {
	children := s.GetChildren()
	len := 0
	for _, ctx := range children {
		if _, ok := ctx.(IMappingContext); ok {
			len++
		}
	}

	tst := make([]IMappingContext, len)
	i := 0
	for _, ctx := range children {
		if t, ok := ctx.(IMappingContext); ok {
			tst[i] = t.(IMappingContext)
			i++
		}
	}

	return tst
}

func (s *TermsContext) Mapping(i int) IMappingContext {
	var t antlr.RuleContext
	j := 0
	for _, ctx := range s.GetChildren() {
		if _, ok := ctx.(IMappingContext); ok {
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

	return t.(IMappingContext)
}

func (s *TermsContext) GetRuleContext() antlr.RuleContext {
	return s
}

func (s *TermsContext) ToStringTree(ruleNames []string, recog antlr.Recognizer) string {
	return antlr.TreesStringTree(s, ruleNames, recog)
}

func (s *TermsContext) Accept(visitor antlr.ParseTreeVisitor) interface{} {
	switch t := visitor.(type) {
	case AICLVisitor:
		return t.VisitTerms(s)

	default:
		return t.VisitChildren(s)
	}
}

func (p *AICL) Terms() (localctx ITermsContext) {
	localctx = NewTermsContext(p, p.GetParserRuleContext(), p.GetState())
	p.EnterRule(localctx, 8, AICLRULE_terms)
	var _la int

	p.EnterOuterAlt(localctx, 1)
	p.SetState(71)
	p.GetErrorHandler().Sync(p)
	if p.HasError() {
		goto errorExit
	}
	_la = p.GetTokenStream().LA(1)

	for (int64(_la) & ^0x3f) == 0 && ((int64(1)<<_la)&2654731306) != 0 {
		p.SetState(69)
		p.GetErrorHandler().Sync(p)
		if p.HasError() {
			goto errorExit
		}

		switch p.GetTokenStream().LA(1) {
		case AICLBOOLEAN:
			{
				p.SetState(50)
				p.Match(AICLBOOLEAN)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLNULL:
			{
				p.SetState(51)
				p.Match(AICLNULL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLROUTE:
			{
				p.SetState(52)
				p.Match(AICLROUTE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLAGENT:
			{
				p.SetState(53)
				p.Match(AICLAGENT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLREF:
			{
				p.SetState(54)
				p.Match(AICLREF)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLVARIABLE:
			{
				p.SetState(55)
				p.Match(AICLVARIABLE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLKEYWORD:
			{
				p.SetState(56)
				p.Match(AICLKEYWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLREPLY:
			{
				p.SetState(57)
				p.Match(AICLREPLY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLINSTANT:
			{
				p.SetState(58)
				p.Match(AICLINSTANT)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDATE:
			{
				p.SetState(59)
				p.Match(AICLDATE)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLDURATION:
			{
				p.SetState(60)
				p.Match(AICLDURATION)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLNUMBER:
			{
				p.SetState(61)
				p.Match(AICLNUMBER)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLQUANTITY:
			{
				p.SetState(62)
				p.Match(AICLQUANTITY)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLSYMBOL:
			{
				p.SetState(63)
				p.Match(AICLSYMBOL)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLSTRING:
			{
				p.SetState(64)
				p.Match(AICLSTRING)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLWORD:
			{
				p.SetState(65)
				p.Match(AICLWORD)
				if p.HasError() {
					// Recognition error - abort rule
					goto errorExit
				}
			}

		case AICLLPAREN:
			{
				p.SetState(66)
				p.Form()
			}

		case AICLLBRACKET:
			{
				p.SetState(67)
				p.List()
			}

		case AICLLBRACE:
			{
				p.SetState(68)
				p.Mapping()
			}

		default:
			p.SetError(antlr.NewNoViableAltException(p, nil, nil, nil, nil, nil))
			goto errorExit
		}

		p.SetState(73)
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
