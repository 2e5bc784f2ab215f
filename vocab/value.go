package vocab

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab/internal/quantity"
)

// A Truth is the outcome of a condition.
type Truth uint8

// The three truths.
const (
	Unknown Truth = iota
	False
	True
)

// String returns "unknown", "false" or "true".
func (t Truth) String() string { return [...]string{"unknown", "false", "true"}[t] }

func truthOf(b bool) Truth {
	if b {
		return True
	}
	return False
}

func (t Truth) not() Truth { return [...]Truth{Unknown, True, False}[t] }

var truthTerms = [...]ast.Term{nil, &ast.Bool{}, &ast.Bool{Value: true}}

func (t Truth) value() Value { return Value{term: truthTerms[t]} }

// A Value is what an expression comes to. The zero Value is unknown.
type Value struct {
	term ast.Term // may hold a *computed
	told bool     // it is a fact's value, or a part of one
}

// computed is an exact result of arithmetic, which no atom can always hold. It never leaves the package.
type computed struct {
	ast.Null
	amount quantity.Amount
}

var null = Value{term: &ast.Null{}}

// ValueOf returns t as a value, unevaluated. That of nil is unknown.
func ValueOf(t ast.Term) Value { return Value{term: t} }

func amountValue(a quantity.Amount, ok bool) Value {
	if !ok {
		return Value{}
	}
	return Value{term: &computed{amount: a}}
}

// Known reports whether v is not unknown.
func (v Value) Known() bool { return v.term != nil }

// Truth returns v as a condition: unknown unless it is a boolean.
func (v Value) Truth() Truth {
	if b, ok := v.term.(*ast.Bool); ok {
		return truthOf(b.Value)
	}
	return Unknown
}

// Term returns v as a term, or nil if it is unknown. A fraction such as a third is rounded.
func (v Value) Term() ast.Term {
	if v.term == nil {
		return nil
	}
	return ast.Rewrite(v.term, func(t ast.Term) ast.Term {
		if c, ok := t.(*computed); ok {
			return c.amount.Term()
		}
		return nil
	})
}

// String returns v's canonical text, or "unknown".
func (v Value) String() string {
	if v.term == nil {
		return Unknown.String()
	}
	return codec.Sprint(v.Term())
}

// A Binding gives a variable its value.
type Binding struct {
	Name  string // without the dollar sign
	Value Value
}

// Bindings are the values of variables. Of two with one name, the later counts.
type Bindings []Binding

// Get returns the value of a variable, and whether it is bound. A bound one may be unknown.
func (bs Bindings) Get(name string) (Value, bool) {
	if i := bs.index(name); i >= 0 {
		return bs[i].Value, true
	}
	return Value{}, false
}

func (bs Bindings) index(name string) int {
	for i := range slices.Backward(bs) {
		if bs[i].Name == name {
			return i
		}
	}
	return -1
}

// Key returns the key of the named variables' values, if all are known.
func (bs Bindings) Key(names []string) (key Key, known bool) {
	values := make([]ast.Term, 0, 4)
	for _, name := range names {
		v, _ := bs.Get(name)
		if !v.Known() {
			return "", false
		}
		values = append(values, v.term)
	}
	return KeyOf(values...), true
}

// Atom returns the symbol, date, instant or duration that a string spells, and any other term as it is.
func Atom(t ast.Term) ast.Term {
	t = timeSpelt(t)
	if s, ok := t.(*ast.String); ok && codec.ValidSymbol(s.Value) {
		return &ast.Symbol{Pos: s.Pos, Name: s.Value}
	}
	return t
}

// timeShape spares the reader most strings that are no date, instant or duration, and all with a space or comment.
var timeShape = regexp.MustCompile(`^(\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d))?|PT?\d[\dYMWDTHS.]*)$`)

// timeSpelt is [Atom] for those who treat strings and symbols alike.
func timeSpelt(t ast.Term) ast.Term {
	s, ok := t.(*ast.String)
	if !ok || len(s.Value) < len("P1D") {
		return t
	}
	if text := s.Value; (text[0] == 'P' || (len(text) > 4 && text[4] == '-')) && timeShape.MatchString(text) {
		if atom, err := codec.ParseTerm(text); err == nil {
			return atom
		}
	}
	return t
}

// amountOf takes a term that has been through [timeSpelt].
func amountOf(t ast.Term) (quantity.Amount, bool) {
	if c, ok := t.(*computed); ok {
		return c.amount, true
	}
	return quantity.Of(t)
}

// UnitOf returns the unit of a quantity, or "s" for a duration without years or months.
func UnitOf(t ast.Term) (string, bool) {
	switch t := timeSpelt(t).(type) {
	case *ast.Quantity:
		return t.Unit, true
	case *ast.Duration:
		if _, ok := quantity.Of(t); ok {
			return "s", true
		}
	}
	return "", false
}

// Converts reports whether quantities in the two units compare.
func Converts(unitA, unitB string) bool {
	return unitA == unitB || quantity.UnitNamed(unitA).Converts(quantity.UnitNamed(unitB))
}

// UnitsLike returns unit and each unit of one name, such as kg or Mbps, that converts to it, sorted.
func UnitsLike(unit string) []string { return quantity.Like(unit) }

// Compare orders two numbers, quantities of one dimension, instants, dates, or
// symbols and strings. The order is -1, 0 or 1; other terms have none.
func Compare(a, b ast.Term) (order int, ok bool) {
	a, b = timeSpelt(a), timeSpelt(b)
	switch a := a.(type) {
	case *ast.String, *ast.Symbol:
		x, _ := ast.AsText(a)
		y, ok := ast.AsText(b)
		return strings.Compare(x, y), ok
	case *ast.Instant:
		if b, ok := b.(*ast.Instant); ok {
			return a.Time.Compare(b.Time), true
		}
	case *ast.Date:
		if b, ok := b.(*ast.Date); ok {
			return slices.Compare([]int{a.Year, int(a.Month), a.Day}, []int{b.Year, int(b.Month), b.Day}), true
		}
	}
	if x, ok := amountOf(a); ok {
		if y, ok := amountOf(b); ok {
			return x.Compare(y)
		}
	}
	return 0, false
}

// Equal reports whether a and b are the same value, however they are spelt:
// "A1" is A1, 1kg is 1000g, and PT30M is 30min. Confidence is ignored.
func Equal(a, b ast.Term) bool {
	if order, ok := Compare(a, b); ok {
		return order == 0
	}
	switch a := a.(type) {
	case *ast.Map:
		b, ok := b.(*ast.Map)
		return ok && equalMaps(a, b)
	case *ast.List: // part by part, since a computed ratio equals amounts that differ from each other
		b, ok := b.(*ast.List)
		return ok && slices.EqualFunc(a.Items, b.Items, Equal)
	case *ast.Bool:
		b, ok := b.(*ast.Bool)
		return ok && a.Value == b.Value
	case *ast.Symbol, *ast.Number, *ast.Quantity, *computed:
		return false
	}
	return KeyOf(a) == KeyOf(b)
}

func equalMaps(a, b *ast.Map) bool {
	if len(a.Entries) != len(b.Entries) {
		return false
	}
	unmatched := make(map[Key]ast.Term, len(a.Entries))
	for _, e := range a.Entries {
		unmatched[KeyOf(e.Key)] = e.Value
	}
	if len(unmatched) < len(a.Entries) { // it spells one key in two ways
		return KeyOf(a) == KeyOf(b)
	}
	for _, e := range b.Entries {
		key := KeyOf(e.Key)
		if value, ok := unmatched[key]; !ok || !Equal(value, e.Value) {
			return false
		}
		delete(unmatched, key)
	}
	return true
}

func is[T ast.Term](t ast.Term) bool {
	_, ok := t.(T)
	return ok
}

// quote returns t's text for a finding.
func quote(t ast.Term) string { return diag.Shorten(ValueOf(t).String()) }
