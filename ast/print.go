package ast

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
)

// String returns the form's canonical text. It checks nothing; the encoders do.
func (f *Form) String() string { return text(f) }

// String returns the list's canonical text. It checks nothing; the encoders do.
func (l *List) String() string { return text(l) }

// String returns the map's canonical text. It checks nothing; the encoders do.
func (m *Map) String() string { return text(m) }

// String returns the message's canonical text. It checks nothing; the encoders do.
func (m *Message) String() string {
	if m == nil {
		return text(nil)
	}
	return text(m.Form())
}

func text(t Term) string { return string(Print(nil, t, canonical{})) }

// A Notation spells the words of a text, while [Print] orders its parts and
// sets its brackets and spaces. It is how package codec checks and shortens what
// it writes; other programs want a term's String method, or codec.Text.
type Notation interface {
	// Term sees each term first, inside depth brackets. It appends an atom, and
	// reports whether Print is to write a form, a list or a map.
	Term(dst []byte, t Term, depth int) (out []byte, enter bool)
	// Head appends what follows a form's bracket, and returns the arguments that are left to write.
	Head(dst []byte, f *Form) (out []byte, rest []Term)
	// Key returns the words by which a form's key is sorted and written.
	Key(field Field) (sorted, written string)
	// Repeated is told of a key that stands again in a form or a map.
	Repeated(in, key Term)
}

// Print appends t on one line, in the given notation.
func Print(dst []byte, t Term, n Notation) []byte {
	p := newPrinter(dst, n)
	defer p.release()
	p.term(t, 0)
	return p.out
}

// deepestPrinted ends the text of a term that holds itself. No term that was read is as deep.
const deepestPrinted = 1000

// canonical is the notation that takes each word as it is.
type canonical struct{}

func (canonical) Term(dst []byte, t Term, depth int) ([]byte, bool) {
	if IsNil(t) {
		return append(dst, "<nil>"...), false
	}
	if atom, ok := t.(Atom); ok {
		return atom.AppendTo(dst), false
	}
	if depth > deepestPrinted {
		return append(dst, "…"...), false
	}
	return dst, true
}

func (canonical) Head(dst []byte, f *Form) ([]byte, []Term) {
	return append(dst, f.Head...), f.OrderedArgs()
}
func (canonical) Key(field Field) (sorted, written string) { return field.Key, field.Key }
func (canonical) Repeated(_, _ Term)                       {}

type printer struct {
	notation Notation
	out      []byte

	// Stacks for sorting, shared by the forms and maps that are being written.
	fields  []printedField
	entries []printedEntry
	scratch []byte // the output when only the order is wanted
}

type printedField struct {
	index           int
	sorted, written string
}

// A printedEntry is where a map's entry stands in the output.
type printedEntry struct{ index, start, keyEnd, end int }

var printers = sync.Pool{New: func() any { return new(printer) }}

func newPrinter(dst []byte, n Notation) *printer {
	p, _ := printers.Get().(*printer)
	p.notation, p.out = n, dst
	return p
}

func (p *printer) release() {
	*p = printer{fields: p.fields[:0], entries: p.entries[:0], scratch: p.scratch}
	printers.Put(p)
}

func (p *printer) term(t Term, depth int) {
	var enter bool
	if p.out, enter = p.notation.Term(p.out, t, depth); !enter {
		return
	}
	switch t := t.(type) {
	case *Form:
		p.form(t, depth+1)
	case *List:
		p.out = append(p.out, '[')
		for i, item := range t.Items {
			if i > 0 {
				p.out = append(p.out, ' ')
			}
			p.term(item, depth+1)
		}
		p.out = append(p.out, ']')
	case *Map:
		p.mapping(t, depth+1)
	}
}

func (p *printer) form(f *Form, depth int) {
	var args []Term
	p.out, args = p.notation.Head(append(p.out, '('), f)
	for _, arg := range args {
		p.out = append(p.out, ' ')
		p.term(arg, depth)
	}
	base := len(p.fields)
	for i, field := range f.Keys {
		sorted, written := p.notation.Key(field)
		p.fields = append(p.fields, printedField{i, sorted, written})
	}
	fields := p.fields[base:]
	slices.SortFunc(fields, func(a, b printedField) int { return cmp.Or(strings.Compare(a.sorted, b.sorted), a.index-b.index) })
	for i, field := range fields {
		if i > 0 && field.sorted == fields[i-1].sorted {
			p.notation.Repeated(f, &Keyword{Pos: f.Keys[field.index].Pos, Name: field.sorted})
		}
		p.out = append(append(append(p.out, " :"...), field.written...), ' ')
		p.term(f.Keys[field.index].Value, depth)
	}
	clear(p.fields[base:])
	p.fields = p.fields[:base]
	if f.Conf != nil {
		p.out = f.Conf.AppendTo(append(p.out, ' '))
	}
	p.out = append(p.out, ')')
}

// mapping writes the entries as they come, and then moves them into the order of their keys' text.
func (p *printer) mapping(m *Map, depth int) {
	p.out = append(p.out, '{')
	base, start := len(p.entries), len(p.out)
	entries := p.writeEntries(m, depth, true)
	for i, e := range entries {
		if i > 0 && p.compareKeys(entries[i-1], e) == 0 {
			p.notation.Repeated(m, m.Entries[e.index].Key)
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
	p.out = append(p.out, '}')
}

// writeEntries writes m's keys, and their values if asked, and returns them sorted, on the stack of entries.
func (p *printer) writeEntries(m *Map, depth int, withValues bool) []printedEntry {
	base := len(p.entries)
	for i, entry := range m.Entries {
		e := printedEntry{index: i, start: len(p.out)}
		p.term(entry.Key, depth)
		if e.keyEnd = len(p.out); withValues {
			p.out = append(p.out, ' ')
			p.term(entry.Value, depth)
			p.out = append(p.out, ' ')
		}
		e.end = len(p.out)
		p.entries = append(p.entries, e)
	}
	entries := p.entries[base:]
	slices.SortFunc(entries, func(a, b printedEntry) int { return cmp.Or(p.compareKeys(a, b), a.index-b.index) })
	return entries
}

func (p *printer) compareKeys(a, b printedEntry) int {
	return bytes.Compare(p.out[a.start:a.keyEnd], p.out[b.start:b.keyEnd])
}

// Order yields the index of each entry, in the order of canonical text, and
// whether its key is the same as the one before.
func (m *Map) Order() iter.Seq2[int, bool] { return m.order }

func (m *Map) order(yield func(index int, repeated bool) bool) {
	if len(m.Entries) == 1 {
		yield(0, false)
		return
	}
	p := newPrinter(nil, canonical{})
	defer p.release()
	p.out = p.scratch[:0]
	entries := p.writeEntries(m, 1, false)
	p.scratch = p.out
	for i, e := range entries {
		if !yield(e.index, i > 0 && p.compareKeys(entries[i-1], e) == 0) {
			return
		}
	}
}

// OrderedArgs returns the arguments in the order of canonical text, where a
// message's header comes first. The result may be f.Args itself.
func (f *Form) OrderedArgs() []Term {
	if id, route, reply := f.Header(); id >= 0 && route >= 0 && (id != 0 || route != 1 || reply > 2) {
		if _, isAct := ActNamed(f.Head); isAct {
			args := append(make([]Term, 0, len(f.Args)), f.Args[id], f.Args[route])
			if reply >= 0 {
				args = append(args, f.Args[reply])
			}
			for i, arg := range f.Args {
				if i != id && i != route && i != reply {
					args = append(args, arg)
				}
			}
			return args
		}
	}
	return f.Args
}
