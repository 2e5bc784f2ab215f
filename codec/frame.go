package codec

import (
	"bytes"
	"io"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

const (
	byteOrderMark = "\uFEFF"
	escape        = 0x1b // the "[" after it is part of a colour code, not a bracket
)

// A framer cuts the input into top-level terms. The one pass over a term's
// tokens balances its brackets, enforces the limits and picks its grammar, so
// the parsers never recurse too deep and never have to recover across terms.
type framer struct {
	scanner
	tokens []token // of the current term, without space and comments
	open   []bracket
	count  int  // of tokens, as the limit counts them
	dense  bool // the term has a dense spelling in it

	restart restart
	// eager lets a message in column 1 end an unclosed term at once. It is set
	// by the first such fault, so that the rest are found without reading ahead.
	eager bool
	// remark, if set, is given the comments and fences between terms.
	remark func(line uint32, text string)
	// resolve, if set, makes words of runs that are no atoms.
	resolve func(word string) (symbol string, ok bool)
}

// A bracket is an open form, list or map.
type bracket struct {
	index                int // in tokens
	lettered, ref, route bool
	awaitsValue          bool // a keyword came last
}

// A restart is the first "(" in column 1 inside a term: where to go on if the term is never closed.
type restart struct {
	found     bool
	certain   bool // a message has opened in column 1, so any fault in the brackets is blamed on this term
	index     int  // in tokens
	innermost int  // the bracket that was open there
}

// frame collects the tokens of the next term. It returns io.EOF at the end, and
// a diag.List, with the input moved past the fault, if the brackets do not balance.
func (f *framer) frame() error {
	f.tokens, f.open, f.count, f.dense, f.restart = f.tokens[:0], f.open[:0], 0, false, restart{}
	t := f.first()
	if t.kind == kindEOF {
		return io.EOF
	}
	for ; ; t = f.next() {
		switch {
		case t.kind == kindOversize || f.offset > MaxTermBytes:
			f.tokens = append(f.tokens, t)
			return f.overLimit(tooLarge, f.tokens[0])
		case t.kind == parser.AICLLexerSPACE, t.kind == parser.AICLLexerNEWLINE,
			t.kind == parser.AICLLexerCOMMENT && !t.notUTF8:
			continue
		case t.kind == kindEOF:
			return f.endedEarly(t)
		}
		if err := f.add(t); err != nil || len(f.open) == 0 {
			return err
		}
		f.skipSpace()
	}
}

// first skips what may stand between terms, and sets the mark at the token after it.
func (f *framer) first() token {
	fenceLine := uint32(0)
	for {
		f.forget()
		t := f.next()
		switch {
		case t.notUTF8:
			return t
		case t.kind == parser.AICLLexerSPACE, t.kind == parser.AICLLexerNEWLINE:
		case t.kind == parser.AICLLexerWORD && bytes.HasPrefix(f.text(t), []byte(byteOrderMark)):
			f.offset, f.pos = len(byteOrderMark), t.pos // files were joined
		case t.kind == parser.AICLLexerCOMMENT, t.kind == parser.AICLLexerFENCE,
			t.kind == parser.AICLLexerSYMBOL && t.pos.Line == fenceLine:
			if fenceLine = 0; t.kind == parser.AICLLexerFENCE && bytes.HasSuffix(f.text(t), []byte("`")) {
				fenceLine = t.pos.Line // its word may follow after a space
			}
			if f.remark != nil {
				f.remark(t.pos.Line, string(f.text(t)))
			}
		default:
			return t
		}
	}
}

func (f *framer) add(t token) error {
	if t.notUTF8 || t.kind == parser.AICLLexerFENCE {
		t.kind = parser.AICLLexerWORD
	}
	f.tokens = append(f.tokens, t)
	if f.count++; t.kind == parser.AICLLexerHEADER {
		f.count++ // an id and a route
	}
	switch {
	case f.count > MaxTermTokens:
		return f.overLimit(tooManyTokens, f.tokens[0])
	case t.kind.closes():
		return f.close(t)
	case t.kind == parser.AICLLexerBAD_STRING || (t.notUTF8 && f.text(t)[0] == '"'):
		return f.badString(t)
	case len(f.open) == 0 && t.kind == parser.AICLLexerWORD && isForeignComment(string(f.text(t))) && !f.resolves(string(f.text(t))):
		return f.unreadableLine(t)
	case t.kind == parser.AICLLexerWORD && f.text(t)[t.end-t.start-1] == escape:
		return f.unreadableLine(t)
	}
	f.watchForDense(t)
	if t.kind.opens() {
		return f.push(t)
	}
	if f.restart.found && f.opensMessageInColumnOne() {
		if f.restart.certain = true; f.eager {
			return f.unclosed("")
		}
	}
	return nil
}

func (f *framer) push(t token) error {
	if len(f.open) > 0 && !f.restart.found && t.kind == parser.AICLLexerLPAREN && t.pos.Column == 1 {
		f.restart = restart{found: true, index: len(f.tokens) - 1, innermost: f.open[len(f.open)-1].index}
	}
	if len(f.open) == MaxDepth {
		return f.overLimit(tooDeep, t)
	}
	f.open = append(f.open, bracket{index: len(f.tokens) - 1})
	return nil
}

func (f *framer) close(t token) error {
	if len(f.open) == 0 {
		return f.strayCloser(t)
	}
	opener := f.tokens[f.open[len(f.open)-1].index]
	if want, _ := opener.kind.closer(); t.kind != want {
		return f.wrongCloser(opener, t)
	}
	f.open = f.open[:len(f.open)-1]
	return nil
}

// opensMessageInColumnOne reports whether the last three tokens are "(" in column 1, an act and a part of a header.
func (f *framer) opensMessageInColumnOne() bool {
	last := f.tokens[len(f.tokens)-3:]
	if last[0].pos.Column != 1 || last[0].kind != parser.AICLLexerLPAREN {
		return false
	}
	switch last[2].kind {
	case parser.AICLLexerREF, parser.AICLLexerROUTE, parser.AICLLexerREPLY, parser.AICLLexerHEADER:
		_, isAct := actSpelled(string(f.text(last[1])))
		return isAct
	}
	return false
}

// actSpelled returns the act that head names or abbreviates.
func actSpelled(head string) (ast.Act, bool) {
	if act, ok := ast.ActLettered(head); ok {
		return act, true
	}
	return ast.ActNamed(head)
}

// watchForDense notes a merged header, a basic instant, or a form that has an act's letter, a ref and a route.
func (f *framer) watchForDense(t token) {
	if t.kind == parser.AICLLexerHEADER || t.kind == parser.AICLLexerBASIC_INSTANT {
		f.dense = true
	}
	if f.dense || len(f.open) == 0 {
		return
	}
	form := &f.open[len(f.open)-1]
	switch {
	case form.index == len(f.tokens)-2:
		if f.tokens[form.index].kind == parser.AICLLexerLPAREN && t.end-t.start == 1 {
			_, form.lettered = ast.ActLettered(string(f.text(t)))
		}
	case !form.lettered:
	case form.awaitsValue:
		form.awaitsValue = false
	default:
		form.awaitsValue = f.text(t)[0] == ':'
		form.ref = form.ref || t.kind == parser.AICLLexerREF
		form.route = form.route || t.kind == parser.AICLLexerROUTE
		f.dense = form.ref && form.route
	}
}

func (f *framer) resolves(word string) bool {
	if f.resolve == nil {
		return false
	}
	_, ok := f.resolve(strings.TrimPrefix(word, ":"))
	return ok
}

// place returns where t stands, with its source line.
func (f *framer) place(t token) diag.Place {
	return diag.Place{Pos: t.pos, Excerpt: f.excerpt(int(t.start))}
}
