package codec

import (
	"strings"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A printer is the [ast.Notation] of one top-level term in a [Style]. It checks
// on the way that the text would read back equal.
type printer struct {
	Style
	refuseReserved bool
	draft          *ast.Message // whose header stands in place of the next head

	out     []byte
	start   int // of the term in out
	pos     ast.Pos
	tokens  int
	failure diag.List
	keyword []byte // room to spell a key
}

var (
	printerPool = sync.Pool{New: func() any { return new(printer) }}
	bufferPool  = sync.Pool{New: func() any { return new([]byte) }}
)

func borrowBuffer() *[]byte {
	buffer, _ := bufferPool.Get().(*[]byte)
	return buffer
}

func returnBuffer(buffer *[]byte) { bufferPool.Put(buffer) }

func newPrinter(dst []byte, s Style) *printer {
	p, _ := printerPool.Get().(*printer)
	p.Style, p.start = s, len(dst)
	return p
}

// print appends t and gives p up. After an error it returns dst.
func (p *printer) print(dst []byte, t ast.Term) ([]byte, error) {
	out := ast.Print(dst, t, p)
	p.withinLimits(out)
	failure := p.failure
	*p = printer{keyword: p.keyword}
	printerPool.Put(p)
	if failure != nil {
		return dst, failure
	}
	return out, nil
}

func (p *printer) fail(pos ast.Pos, f *fault) {
	if p.failure == nil {
		p.failure = diag.List{f.at(pos)}
	}
}

// withinLimits reports whether writing can go on.
func (p *printer) withinLimits(out []byte) bool {
	if p.tokens > MaxTermTokens {
		p.fail(p.pos, tooManyTokens)
	} else if len(out)-p.start > MaxTermBytes {
		p.fail(p.pos, tooLarge)
	}
	return p.failure == nil
}

func (p *printer) Term(dst []byte, t ast.Term, depth int) ([]byte, bool) {
	if !p.withinLimits(dst) {
		return dst, false
	}
	if ast.IsNil(t) {
		p.fail(p.pos, &fault{CodeUnwritable, "a term is nil", "use &ast.Null{} for null"})
		return dst, false
	}
	switch t := t.(type) {
	case *ast.Form, *ast.List, *ast.Map:
		if p.tokens += 2; depth == 0 {
			p.pos = t.Position()
		} else if depth >= MaxDepth {
			p.fail(t.Position(), tooDeep)
		}
		return dst, p.failure == nil
	case ast.Atom:
		p.out = dst
		p.atom(t)
		return p.out, false
	}
	p.fail(p.pos, &fault{CodeUnwritable, "a term is not of one of package ast's types", ""})
	return dst, false
}

func (p *printer) Head(dst []byte, f *ast.Form) (out []byte, rest []ast.Term) {
	p.out, rest = dst, f.Args
	headed := hasHeader(f)
	if draft := p.draft; draft != nil {
		p.draft = nil
		p.draftHeader(draft)
	} else if act, isAct := ast.ActNamed(f.Head); isAct && headed {
		args := f.OrderedArgs()
		p.act(act)
		p.header(args[0], args[1])
		rest = args[2:]
	} else {
		p.head(f, headed)
	}
	for _, arg := range rest {
		if keyword, ok := arg.(*ast.Keyword); ok && keyword != nil {
			p.fail(keyword.Pos, unwritable("put it in a list, or make it a key", "the keyword `%s` is an argument of a form, where it would read as a key", keyword.String()))
		}
	}
	if f.Conf != nil {
		p.tokens++
		p.requireConfidence(f.Conf)
	}
	return p.out, rest
}

func (p *printer) act(act ast.Act) {
	if p.tokens++; p.Dense {
		p.out = append(p.out, act.Letter())
	} else {
		p.out = append(p.out, act.String()...)
	}
}

// header writes a message's id and route, merged if the style is dense and the id starts with the sender.
func (p *printer) header(idTerm, routeTerm ast.Term) {
	start := len(p.out)
	ref, _ := idTerm.(*ast.Ref)
	route, _ := routeTerm.(*ast.Route)
	p.argument(ref)
	p.argument(route)
	if sender, _, dotted := strings.Cut(string(ref.ID), "."); p.Dense && dotted && sender == string(route.From) {
		p.out = append(append(append(append(p.out[:start], ' '), ref.ID...), '>'), route.To...)
	}
}

func (p *printer) argument(a ast.Atom) {
	p.out = append(p.out, ' ')
	p.atom(a)
}

func (p *printer) Key(field ast.Field) (sorted, written string) {
	p.tokens++
	p.requireKey(field)
	sorted = p.spell(field.Key)
	if p.Dense {
		if short, ok := ast.ShortKey(sorted); ok {
			return sorted, short
		}
	}
	return sorted, sorted
}

func (p *printer) Repeated(in, key ast.Term) {
	if _, inForm := in.(*ast.Form); inForm {
		p.fail(key.Position(), unwritable("keep one", "the key `%s` is given twice", key.String()))
	} else if p.failure == nil {
		p.fail(key.Position(), mapKeyTwice(key))
	}
}

func (p *printer) spell(symbol string) string {
	if p.Spell == nil {
		return symbol
	}
	return p.Spell(symbol)
}
