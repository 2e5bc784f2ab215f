package ast

import (
	"errors"
	"slices"
)

// The methods by which json.Marshal gives the JSON encoding. Package codec reads it back.

func marshalJSON(t Term) ([]byte, error) {
	if !isWhole(t, 0) {
		return nil, errors.New("the term has a nil part, or holds itself")
	}
	return AppendJSON(nil, t), nil
}

func isWhole(t Term, depth int) bool {
	if IsNil(t) || depth > deepestPrinted {
		return false
	}
	broken := func(part Term) bool { return !isWhole(part, depth+1) }
	switch t := t.(type) {
	case *Form:
		return !slices.ContainsFunc(t.Args, broken) && !slices.ContainsFunc(t.Keys, func(f Field) bool { return broken(f.Value) })
	case *List:
		return !slices.ContainsFunc(t.Items, broken)
	case *Map:
		return !slices.ContainsFunc(t.Entries, func(e Entry) bool { return broken(e.Key) || broken(e.Value) })
	}
	return true
}

// MarshalJSON returns the JSON encoding of the message's form; see [AppendJSON].
func (m *Message) MarshalJSON() ([]byte, error) { return marshalJSON(m.Form()) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (f *Form) MarshalJSON() ([]byte, error) { return marshalJSON(f) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (l *List) MarshalJSON() ([]byte, error) { return marshalJSON(l) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (m *Map) MarshalJSON() ([]byte, error) { return marshalJSON(m) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Symbol) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Keyword) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Var) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Agent) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Route) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Ref) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Reply) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *String) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Bool) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Null) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Number) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Quantity) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Instant) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Date) MarshalJSON() ([]byte, error) { return marshalJSON(a) }

// MarshalJSON returns the JSON encoding; see [AppendJSON].
func (a *Duration) MarshalJSON() ([]byte, error) { return marshalJSON(a) }
