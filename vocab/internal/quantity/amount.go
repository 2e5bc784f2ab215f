package quantity

import (
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// An Amount is a number in a unit, or a plain number.
type Amount struct {
	N    Number
	Unit *Unit
}

// Plain returns n without a unit.
func Plain(n Number) Amount { return Amount{n, plain} }

// Seconds returns a time.
func Seconds(n Number) Amount { return Amount{n, seconds} }

// Zero returns the empty sum, which adds to and compares with any amount.
func Zero() Amount { return Amount{Unit: anyUnit} }

// Of returns the amount of a number, a quantity, or a duration without years or months.
func Of(t ast.Term) (Amount, bool) {
	switch t := t.(type) {
	case *ast.Number:
		n, ok := NumberOf(t)
		return Plain(n), ok
	case *ast.Quantity:
		n, ok := NumberOf(&t.Amount)
		return Amount{n, UnitNamed(t.Unit)}, ok
	case *ast.Duration:
		months, rest, ok := Span(t)
		return Seconds(rest), ok && months.Sign() == 0
	}
	return Amount{}, false
}

// Span returns a duration's months and further seconds, exactly.
func Span(d *ast.Duration) (months, rest Number, ok bool) {
	text, ok := strings.CutPrefix(d.Text, "P")
	days, clock, _ := strings.Cut(text, "T")
	take := func(total *Number, text *string, letter byte, size int64) {
		if end := strings.IndexByte(*text, letter); end >= 0 {
			n, read := ParseDecimal((*text)[:end])
			*total, *text, ok = total.Add(n.Mul(Int(size))), (*text)[end+1:], ok && read
		}
	}
	take(&months, &days, 'Y', 12)
	take(&months, &days, 'M', 1)
	take(&rest, &days, 'W', 7*86400)
	take(&rest, &days, 'D', 86400)
	take(&rest, &clock, 'H', 3600)
	take(&rest, &clock, 'M', 60)
	take(&rest, &clock, 'S', 1)
	return months, rest, ok && days == "" && clock == ""
}

func (a Amount) base() Number { return a.N.Mul(a.Unit.scale) }

func (a Amount) kelvin() Number { return a.N.Add(a.Unit.heat.zero).Mul(a.Unit.heat.degree) }

// InSeconds returns a time's seconds.
func (a Amount) InSeconds() (Number, bool) { return a.base(), a.Unit.adds(seconds) }

// Index returns a plain whole number.
func (a Amount) Index() (int64, bool) {
	n, ok := a.base().Int64()
	return n, ok && a.Unit.adds(plain)
}

// aligned returns a and b in one unit.
func aligned(a, b Amount) (x, y Number, ok bool) {
	switch {
	case a.Unit == b.Unit:
		return a.N, b.N, true
	case a.Unit.heat != nil && b.Unit.heat != nil:
		return a.kelvin(), b.kelvin(), true
	}
	return a.base(), b.base(), a.Unit.adds(b.Unit)
}

// Compare orders two amounts that convert.
func (a Amount) Compare(b Amount) (order int, ok bool) {
	x, y, ok := aligned(a, b)
	return x.Compare(y), ok
}

// Near reports whether a and b convert, and differ by at most 1 % of the larger.
func (a Amount) Near(b Amount) bool {
	x, y, ok := aligned(a, b)
	gap := x.Add(y.Neg()).abs().Mul(Int(100))
	return ok && (gap.Compare(x.abs()) <= 0 || gap.Compare(y.abs()) <= 0)
}

// Neg returns -a.
func (a Amount) Neg() Amount { return Amount{a.N.Neg(), a.Unit} }

// Add returns a+b, which must be of one dimension.
func (a Amount) Add(b Amount) (Amount, bool) {
	if a.Unit == anyUnit || (a.Unit.isRatio() && b.Unit != anyUnit && b.Unit != plain) {
		a, b = b, a // the result takes the unit that says more
	}
	if a.Unit != b.Unit {
		if !a.Unit.adds(b.Unit) {
			return Amount{}, false
		}
		b.N = b.base().Div(a.Unit.scale)
	}
	return result(a.N.Add(b.N), a.Unit)
}

// Mul returns a×b.
func (a Amount) Mul(b Amount) (Amount, bool) {
	if a.Unit == anyUnit || b.Unit == anyUnit {
		return Zero(), true
	}
	if a.Unit == plain {
		a, b = b, a
	}
	if _, hasPercent := a.Unit.find(percent); b.Unit == plain && !hasPercent {
		return result(a.N.Mul(b.N), a.Unit)
	}
	return inUnit(a.base().Mul(b.base()), a.Unit.times(b.Unit, 1))
}

// Div returns a/b, unless b is zero.
func (a Amount) Div(b Amount) (Amount, bool) {
	_, hasPercent := a.Unit.find(percent)
	switch {
	case b.N.Sign() == 0:
		return Amount{}, false
	case a.Unit == anyUnit:
		return a, true
	case b.Unit == plain && a.Unit != plain && !hasPercent:
		return result(a.N.Div(b.N), a.Unit)
	}
	return inUnit(a.base().Div(b.base()), a.Unit.times(b.Unit, -1))
}

func inUnit(base Number, u *Unit) (Amount, bool) {
	if u == nil {
		return Amount{}, false
	}
	return result(base.Div(u.scale), u)
}

// result is the outcome of arithmetic. A computed temperature may be a
// reading or a difference, so it no longer converts to another scale.
func result(n Number, u *Unit) (Amount, bool) {
	if u.heat != nil {
		u = &Unit{text: u.text, scale: u.scale, dims: u.dims}
	}
	return Amount{n, u}, n.Bits() <= MaxBits
}

// AppendKey appends bytes that only an equal amount gives.
func (a Amount) AppendKey(dst []byte) []byte {
	if a.Unit.heat != nil {
		return append(a.kelvin().AppendKey(dst), "K 1,;"...)
	}
	return a.Unit.appendKey(a.base().AppendKey(dst))
}

// Dimension returns text that amounts share if they add to the same others.
func (a Amount) Dimension() string {
	if a.Unit == anyUnit {
		return "*"
	}
	key := a.Unit.appendKey(nil)
	for _, p := range a.Unit.dims {
		if p.computed {
			key = append(append(key, p.base...), ' ')
		}
	}
	return string(key)
}

// Term returns a as a number or quantity, rounded if it is no decimal that can
// be written. An amount in a unit that cannot be written, such as kg*m, is a string.
func (a Amount) Term() ast.Atom {
	n, unit := a.N.Term(), a.Unit.String()
	switch {
	case unit == "":
		return n
	case unitShape.MatchString(unit):
		return &ast.Quantity{Amount: *n, Unit: unit}
	}
	return ast.Str(n.String() + " " + unit)
}
