package ast

import (
	"slices"
	"time"
)

// Sym returns the symbol name.
func Sym(name string) *Symbol { return &Symbol{Name: name} }

// Str returns the string s.
func Str(s string) *String { return &String{Value: s} }

// Variable returns the variable $name.
func Variable(name string) *Var { return &Var{Name: name} }

// Qty returns amount in the given unit.
func Qty(amount float64, unit string) *Quantity { return &Quantity{Amount: *Float(amount), Unit: unit} }

// Time returns the instant t, in t's offset and cut to the microsecond.
func Time(t time.Time) *Instant { return &Instant{Time: t.Truncate(time.Microsecond)} }

// NL returns free text in a language: (nl en "…").
func NL(lang, text string) *Form { return NewForm("nl", Sym(lang), Str(text)) }

// RefTo returns the form that cites a message: (ref #id).
func RefTo(id ID) *Form { return NewForm("ref", &Ref{ID: id}) }

// NewList returns a list of the items.
func NewList(items ...Term) *List { return &List{Items: items} }

// NewMap returns a map of the entries.
func NewMap(entries ...Entry) *Map { return &Map{Entries: entries} }

// Bind returns the map that answers a question about one variable: {$name value}.
func Bind(name string, value Term) *Map { return NewMap().Bind(name, value) }

// Bind returns a copy of m in which the variable $name has the given value.
func (m *Map) Bind(name string, value Term) *Map {
	others := slices.DeleteFunc(slices.Clone(m.Entries), func(e Entry) bool {
		v, ok := e.Key.(*Var)
		return ok && v.Name == name
	})
	return &Map{Pos: m.Pos, Entries: append(others, Entry{Key: Variable(name), Value: value})}
}

// NewForm returns the form (head args…).
func NewForm(head string, args ...Term) *Form { return &Form{Head: head, Args: args} }

// With returns a copy of f in which key has the given value.
func (f *Form) With(key string, value Term) *Form {
	changed := *f
	changed.Keys = f.Keys.With(key, value)
	return &changed
}

// WithConfidence returns a copy of f with the confidence c.
func (f *Form) WithConfidence(c float64) *Form {
	changed := *f
	changed.Conf = &Confidence{Value: c}
	return &changed
}
