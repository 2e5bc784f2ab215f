package codec

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A printer writes one top-level term as text, and checks on the way that it would read back equal.
type printer struct {
	Style
	refuseReserved bool

	out           []byte
	start         int // of the term in out
	pos           ast.Pos
	depth, tokens int
	failure       diag.List

	// Stacks for sorting, shared by the forms and maps that are being written.
	fields  []ast.Field
	entries []printedEntry
}

// A printedEntry is where a map's entry stands in the output.
type printedEntry struct{ index, start, keyEnd, end int }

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
	p.Style, p.out, p.start = s, dst, len(dst)
	return p
}

// finish gives p up, and returns its output or else dst and the error.
func (p *printer) finish(dst []byte) ([]byte, error) {
	p.withinLimits()
	out, failure := p.out, p.failure
	*p = printer{fields: p.fields[:0], entries: p.entries[:0]}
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
func (p *printer) withinLimits() bool {
	if p.tokens > MaxTermTokens {
		p.fail(p.pos, tooManyTokens)
	} else if len(p.out)-p.start > MaxTermBytes {
		p.fail(p.pos, tooLarge)
	}
	return p.failure == nil
}

func (p *printer) open(bracket byte, pos ast.Pos) bool {
	if p.depth == 0 {
		p.pos = pos
	}
	if p.depth++; p.depth > MaxDepth {
		p.fail(pos, tooDeep)
	}
	p.out, p.tokens = append(p.out, bracket), p.tokens+2
	return p.failure == nil
}

func (p *printer) close(bracket byte) { p.out, p.depth = append(p.out, bracket), p.depth-1 }

func (p *printer) term(t ast.Term) {
	if !p.withinLimits() {
		return
	}
	if isNil(t) {
		p.fail(p.pos, &fault{CodeUnwritable, "a term is nil", "use &ast.Null{} for null"})
		return
	}
	switch t := t.(type) {
	case *ast.Form:
		p.form(t)
	case *ast.List:
		p.list(t)
	case *ast.Map:
		p.mapping(t)
	case ast.Atom:
		p.atom(t)
	default: // a type that embeds a term
		p.fail(p.pos, &fault{CodeUnwritable, "a term is not of one of package ast's types", ""})
	}
}

func (p *printer) list(l *ast.List) {
	if !p.open('[', l.Pos) {
		return
	}
	for i, item := range l.Items {
		if i > 0 {
			p.out = append(p.out, ' ')
		}
		p.term(item)
	}
	p.close(']')
}

func (p *printer) form(f *ast.Form) {
	if !p.open('(', f.Pos) {
		return
	}
	id, route, reply := f.Header()
	if act, isAct := ast.ActNamed(f.Head); isAct && id >= 0 && route >= 0 {
		p.act(act)
		p.header(f.Args[id], f.Args[route])
		if reply >= 0 {
			p.argument(f.Args[reply])
		}
	} else {
		p.head(f, id >= 0 && route >= 0)
		id, route, reply = -1, -1, -1
	}
	for i, arg := range f.Args {
		if i != id && i != route && i != reply {
			p.argument(arg)
		}
	}
	p.formEnd(f.Keys, f.Conf)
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
	p.argument(idTerm)
	p.argument(routeTerm)
	ref, _ := idTerm.(*ast.Ref)
	route, _ := routeTerm.(*ast.Route)
	if sender, _, dotted := strings.Cut(string(ref.ID), "."); p.Dense && dotted && sender == string(route.From) {
		p.out = append(append(append(append(p.out[:start], ' '), ref.ID...), '>'), route.To...)
	}
}

func (p *printer) argument(t ast.Term) {
	if keyword, ok := t.(*ast.Keyword); ok && keyword != nil {
		p.fail(keyword.Pos, unwritable("put it in a list, or make it a key", "the keyword `%s` is an argument of a form, where it would read as a key", keyword.String()))
	}
	p.out = append(p.out, ' ')
	p.term(t)
}

func (p *printer) formEnd(keys ast.Fields, conf *ast.Confidence) {
	base := len(p.fields)
	p.fields = slices.Grow(p.fields, len(keys))
	for _, field := range keys {
		p.requireKey(field)
		field.Key = p.spell(field.Key)
		p.fields = append(p.fields, field)
	}
	sorted := p.fields[base:]
	slices.SortFunc(sorted, byKey)
	for i, field := range sorted {
		if i > 0 && field.Key == sorted[i-1].Key {
			p.fail(field.Pos, unwritable("keep one", "the key `:%s` is given twice", field.Key))
		}
		key := field.Key
		if p.Dense {
			if short, ok := ast.ShortKey(key); ok {
				key = short
			}
		}
		p.out, p.tokens = append(append(append(p.out, " :"...), key...), ' '), p.tokens+1
		p.term(field.Value)
	}
	clear(p.fields[base:])
	p.fields = p.fields[:base]
	if conf != nil {
		p.requireConfidence(conf)
		p.out, p.tokens = conf.AppendTo(append(p.out, ' ')), p.tokens+1
	}
	p.close(')')
}

func byKey(a, b ast.Field) int { return strings.Compare(a.Key, b.Key) }

func (p *printer) spell(symbol string) string {
	if p.Spell == nil {
		return symbol
	}
	return p.Spell(symbol)
}

// mapping writes the entries as they come, and then moves them into the order of their keys' text.
func (p *printer) mapping(m *ast.Map) {
	if !p.open('{', m.Pos) {
		return
	}
	base, start := len(p.entries), len(p.out)
	entries := p.writeEntries(m, true)
	for _, again := range p.repeats(entries) {
		if p.failure == nil {
			key := m.Entries[again].Key
			p.fail(key.Position(), mapKeyTwice(key))
		}
	}
	if !slices.IsSortedFunc(entries, func(a, b printedEntry) int { return a.index - b.index }) {
		end := len(p.out)
		for _, e := range entries {
			p.out = append(p.out, p.out[e.start:e.end]...)
		}
		p.out = append(p.out[:start], p.out[end:]...)
	}
	if len(entries) > 0 {
		p.out = p.out[:len(p.out)-1] // the space after the last value
	}
	p.entries = p.entries[:base]
	p.close('}')
}

// writeEntries writes m's keys, and their values if asked, and returns them sorted, on the stack of entries.
func (p *printer) writeEntries(m *ast.Map, withValues bool) []printedEntry {
	base := len(p.entries)
	for i, entry := range m.Entries {
		e := printedEntry{index: i, start: len(p.out)}
		p.term(entry.Key)
		if e.keyEnd = len(p.out); withValues {
			p.out = append(p.out, ' ')
			p.term(entry.Value)
			p.out = append(p.out, ' ')
		}
		e.end = len(p.out)
		p.entries = append(p.entries, e)
	}
	entries := p.entries[base:]
	slices.SortFunc(entries, func(a, b printedEntry) int {
		if order := p.compareKeys(a, b); order != 0 {
			return order
		}
		return a.index - b.index
	})
	return entries
}

func (p *printer) compareKeys(a, b printedEntry) int {
	return bytes.Compare(p.out[a.start:a.keyEnd], p.out[b.start:b.keyEnd])
}

// repeats yields the indexes of each two neighbours in sorted that have the same key.
func (p *printer) repeats(sorted []printedEntry) iter.Seq2[int, int] {
	return func(yield func(first, again int) bool) {
		for i := 1; i < len(sorted); i++ {
			if p.compareKeys(sorted[i-1], sorted[i]) == 0 && !yield(sorted[i-1].index, sorted[i].index) {
				return
			}
		}
	}
}

// withSortedKeys passes use m's entries in canonical order, unless a key cannot be written.
func withSortedKeys(m *ast.Map, use func(p *printer, sorted []printedEntry)) {
	buffer := borrowBuffer()
	defer returnBuffer(buffer)
	p := newPrinter((*buffer)[:0], Style{})
	if sorted := p.writeEntries(m, false); p.failure == nil {
		use(p, sorted)
	}
	*buffer, _ = p.finish(*buffer)
}

// repeatedKeys yields the indexes of an entry of m and of a later one with an equal key.
func repeatedKeys(m *ast.Map) iter.Seq2[int, int] {
	return func(yield func(first, again int) bool) {
		if len(m.Entries) > 1 {
			withSortedKeys(m, func(p *printer, sorted []printedEntry) { p.repeats(sorted)(yield) })
		}
	}
}
