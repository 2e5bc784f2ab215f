package codec

import (
	"errors"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

// A textDecoder reads readable and dense text: the framer cuts a term, a
// generated parser builds its tree, and a visitor lowers that.
type textDecoder struct {
	framer
	lowerer  lowerer
	readable readableVisitor
	expander denseVisitor
	rule     startRule // unless a term shows itself to be dense
	source   string    // of the current term
}

func newTextDecoder(input window, rule startRule, c *config) *textDecoder {
	d := &textDecoder{rule: rule}
	d.window, d.pos, d.eager = input, ast.Pos{Line: 1, Column: 1}, c.growing
	d.open = make([]bracket, 0, 8)
	d.lowerer = lowerer{resolve: c.resolve, place: d.place}
	d.resolve = c.resolve
	d.readable.lowerer, d.expander.lowerer = &d.lowerer, &d.lowerer
	return d
}

func (d *textDecoder) decode() (ast.Term, findings, error) {
	d.lowerer.findings, d.lowerer.words = findings{}, wordExplainer{muted: d.bare}
	err := d.frame()
	if d.err != nil && (err != nil || len(d.tokens) == 1) { // a lone atom may have been cut short
		return nil, findings{}, d.err
	}
	if broken, ok := errors.AsType[*brokenTerm](err); ok {
		return nil, findings{errors: d.explainBroken(broken)}, nil
	}
	if err != nil {
		return nil, findings{}, err
	}
	d.source = string(d.held()[:d.offset])
	for i := range d.tokens {
		t := &d.tokens[i]
		t.text = d.source[t.start:t.end]
	}
	d.tokens = append(d.tokens, token{kind: kindEOF, pos: d.pos, start: int32(d.offset), end: int32(d.offset)})
	term := d.lower()
	found := d.lowerer.findings
	if len(found.errors) == 0 && d.mostCanonicalBytes() > MaxTermBytes && d.rule != startDraft {
		found.errors, _ = errors.AsType[diag.List](Check(term))
	}
	if len(found.errors) > 0 {
		d.annotate(found.errors)
	}
	return term, found, nil
}

// annotate orders the errors of the current term, and adds what only the whole term shows.
func (d *textDecoder) annotate(errs diag.List) {
	errs.Sort()
	markUnread(errs, d.header())
	if d.tokens[0].kind == parser.AICLLexerWORD && d.rule != startDraft {
		errs[0].Related = append(errs[0].Related, diag.Note{Text: proseNote})
	}
}

// mostCanonicalBytes bounds the size of the current term's canonical text.
func (d *textDecoder) mostCanonicalBytes() int {
	const mostGrowth = len(" 1000000000000000.0") - len("1e15") // of a token
	size := len(d.source) + mostGrowth*len(d.tokens)
	if d.lowerer.dense { // a merged header spells its sender once, and canonical text twice
		size += len(d.source)
	}
	return size
}

// lower parses and visits the term. An atom that the grammar refuses is reported
// and parsed again as a word, so that the faults after it are found too.
func (d *textDecoder) lower() ast.Term {
	const attempts = 10
	rule := d.rule
	if d.dense && rule == startReadable {
		rule = startDense
	}
	d.lowerer.visitor, d.lowerer.dense = &d.readable, rule != startReadable
	if d.lowerer.dense {
		d.lowerer.visitor = &d.expander
	}
	p, _ := parserPool.Get().(*parsers)
	defer parserPool.Put(p)
	for range attempts {
		tree, offending := p.parse(d.tokens, rule)
		if tree != nil {
			return d.lowerer.term(tree)
		}
		t := &d.tokens[offending]
		d.lowerer.report(t, d.explainOffending(offending))
		if t.kind.opens() || t.kind.closes() || t.kind == parser.AICLLexerWORD || t.kind == kindEOF {
			break
		}
		t.kind, t.reported = parser.AICLLexerWORD, true
	}
	for i := range d.tokens {
		if t := &d.tokens[i]; t.kind == parser.AICLLexerWORD {
			d.lowerer.atom(t)
		}
	}
	return nil
}

func (d *textDecoder) explainOffending(index int) *fault {
	t := &d.tokens[index]
	switch {
	case d.rule == startDraft && index == 0:
		return syntaxFault("a message is a form, such as (T …)", "`%s` does not start a message", t.text)
	case d.rule == startDraft && index == 1:
		return notAnAct(t.text)
	}
	return misplaced(t, index > 0 && d.tokens[index-1].kind == parser.AICLLexerLPAREN)
}

func (d *textDecoder) explainBroken(broken *brokenTerm) diag.List {
	found := findings{errors: diag.List{broken.fault}}
	for _, word := range broken.words {
		if d.resolves(word.text) {
			continue
		}
		if problem := d.lowerer.words.explain(word.text, d.lowerer.resolve != nil); problem != nil {
			found.add(problem, word.place)
		}
	}
	found.errors.Sort()
	markUnread(found.errors, broken.fault.Unread)
	return found.errors
}
