// Package quantity does exact arithmetic on numbers with units.
package quantity

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/aicl-go/aicl/ast"
)

// MaxBits is the most that the numerator and denominator of a result may hold together.
// Any number that can be written fits twice.
const MaxBits = 1 << 15

// A Number is an exact fraction. The zero Number is 0.
type Number struct {
	// In lowest terms, each value has one representation: large is set only if these cannot hold it.
	num, denLess1 int64
	large         *big.Rat
}

// Int returns n.
func Int(n int64) Number {
	if n == math.MinInt64 {
		return Number{large: new(big.Rat).SetInt64(n)}
	}
	return Number{num: n}
}

// NumberOf returns the decimal that n prints as. It is not ok for what cannot be printed, such as NaN.
func NumberOf(n *ast.Number) (Number, bool) {
	if small, ok := n.Int64(); ok {
		return Int(small), true
	}
	if n.IsInt() {
		return ofRat(new(big.Rat).SetInt(n.BigInt())), true
	}
	// Two decimals of up to 15 digits never share a float, so one that reads back is the one printed.
	f := n.Float64()
	for scale := 10.0; scale <= 1e15 && math.Abs(f*scale) < 1e15; scale *= 10 {
		if digits := math.Round(f * scale); digits/scale == f {
			return fraction(int64(digits), int64(scale)), true
		}
	}
	return ParseDecimal(strconv.FormatFloat(f, 'e', -1, 64))
}

// ParseDecimal reads digits with an optional point, or a fraction such as 5/9.
func ParseDecimal(text string) (Number, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(n), true
	}
	if len(text) > MaxBits/7 { // a digit takes under 3.5 bits, above and below the line
		return Number{}, false
	}
	r, ok := new(big.Rat).SetString(text)
	if !ok {
		return Number{}, false
	}
	return ofRat(r), true
}

// fraction takes a positive den.
func fraction(num, den int64) Number {
	divisor := den
	for rest := max(num, -num); rest != 0 && divisor != 1; {
		divisor, rest = rest, divisor%rest
	}
	return Number{num: num / divisor, denLess1: den/divisor - 1}
}

func ofRat(r *big.Rat) Number {
	if num, den := r.Num(), r.Denom(); num.IsInt64() && den.IsInt64() && num.Int64() != math.MinInt64 {
		return Number{num: num.Int64(), denLess1: den.Int64() - 1}
	}
	return Number{large: r}
}

func (n Number) den() int64 { return n.denLess1 + 1 }

func (n Number) rat() *big.Rat {
	if n.large != nil {
		return n.large
	}
	return big.NewRat(n.num, n.den())
}

// product is ok if a×b is small enough for two such to be added.
func product(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, high == 0 && low < 1<<62
}

// crossed returns the numerators of n and m over their denominators' product.
func crossed(n, m Number) (a, b int64, ok bool) {
	a, okA := product(n.num, m.den())
	b, okB := product(m.num, n.den())
	return a, b, okA && okB && n.large == nil && m.large == nil
}

// Add returns n+m.
func (n Number) Add(m Number) Number {
	if a, b, ok := crossed(n, m); ok {
		if den, ok := product(n.den(), m.den()); ok {
			return fraction(a+b, den)
		}
	}
	return ofRat(new(big.Rat).Add(n.rat(), m.rat()))
}

// Neg returns -n.
func (n Number) Neg() Number {
	if n.large != nil {
		return ofRat(new(big.Rat).Neg(n.large))
	}
	n.num = -n.num
	return n
}

// Mul returns n×m.
func (n Number) Mul(m Number) Number {
	num, okNum := product(n.num, m.num)
	den, okDen := product(n.den(), m.den())
	if okNum && okDen && n.large == nil && m.large == nil {
		return fraction(num, den)
	}
	return ofRat(new(big.Rat).Mul(n.rat(), m.rat()))
}

// Div returns n/m, where m is not zero.
func (n Number) Div(m Number) Number {
	if m.large != nil {
		return n.Mul(ofRat(new(big.Rat).Inv(m.large)))
	}
	return n.Mul(Number{num: m.den() * int64(m.Sign()), denLess1: max(m.num, -m.num) - 1})
}

// scaled returns n times factor to the power of exp.
func (n Number) scaled(factor Number, exp int) Number {
	for ; exp > 0; exp-- {
		n = n.Mul(factor)
	}
	for ; exp < 0; exp++ {
		n = n.Div(factor)
	}
	return n
}

// Compare returns -1, 0 or 1 as n is less than, equal to or greater than m.
func (n Number) Compare(m Number) int {
	if a, b, ok := crossed(n, m); ok {
		return cmp.Compare(a, b)
	}
	return n.rat().Cmp(m.rat())
}

// Sign returns -1, 0 or 1.
func (n Number) Sign() int {
	if n.large != nil {
		return n.large.Sign()
	}
	return cmp.Compare(n.num, 0)
}

func (n Number) abs() Number {
	if n.Sign() < 0 {
		return n.Neg()
	}
	return n
}

// Bits returns the size of a number that does not fit machine words, and else 0.
func (n Number) Bits() int {
	if n.large == nil {
		return 0
	}
	return n.large.Num().BitLen() + n.large.Denom().BitLen()
}

// IsInt reports whether n is whole.
func (n Number) IsInt() bool { return n.denLess1 == 0 && (n.large == nil || n.large.IsInt()) }

// Int64 returns n, if it is whole and fits.
func (n Number) Int64() (int64, bool) { return n.num, n.large == nil && n.denLess1 == 0 }

// Split returns n's whole part, toward zero, and the rest.
func (n Number) Split() (whole, rest Number) {
	if n.large != nil {
		whole = ofRat(new(big.Rat).SetInt(new(big.Int).Quo(n.large.Num(), n.large.Denom())))
	} else {
		whole = Int(n.num / n.den())
	}
	return whole, n.Add(whole.Neg())
}

// Term returns n if it is whole, and else the nearest float, or whole number if no float is that large.
func (n Number) Term() *ast.Number {
	if f, _ := n.rat().Float64(); !n.IsInt() && !math.IsInf(f, 0) {
		return ast.Float(f)
	}
	whole, _ := n.Split()
	return ast.BigInt(whole.rat().Num())
}

// AppendKey appends bytes that only an equal number gives.
func (n Number) AppendKey(dst []byte) []byte {
	if n.large != nil {
		dst = append(n.large.Num().Append(dst, 16), '/')
		return append(n.large.Denom().Append(dst, 16), ';')
	}
	dst = strconv.AppendInt(dst, n.num, 16)
	if n.denLess1 != 0 {
		dst = strconv.AppendInt(append(dst, '/'), n.den(), 16)
	}
	return append(dst, ';')
}
