package ast

import (
	"reflect"
	"strconv"
)

// A Pos is a place in the source. Both parts count from 1, and Column counts
// code points. The zero Pos belongs to a term that was built, not read.
type Pos struct{ Line, Column uint32 }

// IsValid reports whether p names a place.
func (p Pos) IsValid() bool { return p.Line > 0 }

// String returns "line:column".
func (p Pos) String() string {
	return strconv.FormatUint(uint64(p.Line), 10) + ":" + strconv.FormatUint(uint64(p.Column), 10)
}

// A Term is a [*Form], a [*List], a [*Map] or an [Atom].
type Term interface {
	// Position returns where the term starts.
	Position() Pos
	// String returns the canonical text. It checks nothing; the encoders do.
	String() string
	term()
}

// IsNil reports whether t is nil or a nil pointer, which is no term. Null is [*Null].
func IsNil(t Term) bool {
	value := reflect.ValueOf(t)
	return t == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

// A Form is a head with positional terms, keys and a confidence: (head arg… :key value… ~0.9).
type Form struct {
	Pos  Pos
	Head string
	Args []Term
	Keys Fields
	Conf *Confidence // nil if there is none
}

// A Field is a key of a form with its value.
type Field struct {
	Pos   Pos
	Key   string // without the colon
	Value Term
}

// Fields are the keys of a form. Their order carries no meaning.
type Fields []Field

// Get returns the value of key, or nil.
func (fs Fields) Get(key string) Term {
	for i := range fs {
		if fs[i].Key == key {
			return fs[i].Value
		}
	}
	return nil
}

// Without returns a copy of fs that lacks key.
func (fs Fields) Without(key string) Fields {
	rest := make(Fields, 0, len(fs)+1)
	for _, f := range fs {
		if f.Key != key {
			rest = append(rest, f)
		}
	}
	return rest
}

// With returns a copy of fs in which key has the given value.
func (fs Fields) With(key string, value Term) Fields {
	return append(fs.Without(key), Field{Key: key, Value: value})
}

// A Confidence is a degree of belief from 0 to 1: ~0.85. Only a form carries one.
type Confidence struct {
	Pos   Pos
	Value float64
}

// A List is an ordered run of terms: [a b c].
type List struct {
	Pos   Pos
	Items []Term
}

// A Map pairs distinct keys with values: {key value …}. The order of its entries carries no meaning.
type Map struct {
	Pos     Pos
	Entries []Entry
}

// An Entry is a key of a map with its value.
type Entry struct{ Key, Value Term }

// Get returns the value whose key is the given atom, or nil.
func (m *Map) Get(key Atom) Term {
	want := key.String()
	for _, e := range m.Entries {
		if atom, ok := e.Key.(Atom); ok && atom.String() == want {
			return e.Value
		}
	}
	return nil
}

// Position implements [Term].
func (f *Form) Position() Pos { return f.Pos }

// Position implements [Term].
func (l *List) Position() Pos { return l.Pos }

// Position implements [Term].
func (m *Map) Position() Pos { return m.Pos }

func (*Form) term() {}
func (*List) term() {}
func (*Map) term()  {}
