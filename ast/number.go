package ast

import (
	"math"
	"math/big"
	"strconv"
)

const (
	wholeFloatLimit = 1e15 // a whole float below this is the same value as the integer
	plainFloatMin   = 1e-4 // floats from here to below plainFloatLimit print without an exponent
	plainFloatLimit = 1e16
)

// A Number is an exact integer of any size or a 64-bit float. A whole float
// below 1e15 is held as an integer, so equal text means equal numbers.
// The zero Number is the integer 0.
type Number struct {
	Pos Pos
	// Literal is the spelling that a text reader met, such as "007". It is
	// empty otherwise, and no encoder looks at it.
	Literal string

	small int64
	large *big.Int // set only if the integer does not fit small
	float float64  // not zero only if the number is no integer
}

// Int returns the integer n.
func Int(n int64) *Number { return &Number{small: n} }

// BigInt returns an integer with the value of n.
func BigInt(n *big.Int) *Number {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return &Number{large: new(big.Int).Set(n)}
}

// Float returns the number f. NaN and the infinities cannot be encoded.
func Float(f float64) *Number {
	if f == math.Trunc(f) && math.Abs(f) < wholeFloatLimit {
		return Int(int64(f))
	}
	return &Number{float: f}
}

// IsInt reports whether a is an integer.
func (a *Number) IsInt() bool { return a.float == 0 }

// Int64 returns the value, if it is an integer that fits.
func (a *Number) Int64() (n int64, ok bool) { return a.small, a.IsInt() && a.large == nil }

// BigInt returns a copy of the value, or nil if it is no integer.
func (a *Number) BigInt() *big.Int {
	switch {
	case !a.IsInt():
		return nil
	case a.large != nil:
		return new(big.Int).Set(a.large)
	}
	return big.NewInt(a.small)
}

// Float64 returns the nearest float.
func (a *Number) Float64() float64 {
	switch {
	case !a.IsInt():
		return a.float
	case a.large != nil:
		f, _ := a.large.Float64()
		return f
	}
	return float64(a.small)
}

// AppendTo implements [Atom].
func (a *Number) AppendTo(dst []byte) []byte {
	switch {
	case !a.IsInt():
		return appendFloat(dst, a.float)
	case a.large != nil:
		return a.large.Append(dst, 10)
	}
	return strconv.AppendInt(dst, a.small, 10)
}

func appendFloat(dst []byte, f float64) []byte {
	if size := math.Abs(f); size >= plainFloatMin && size < plainFloatLimit {
		return appendPlain(dst, f)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'e', -1, 64)
	for i := start + 1; i < len(dst); i++ {
		if dst[i] == '+' {
			return append(dst[:i], dst[i+1:]...)
		}
	}
	return dst
}

// appendPlain writes f without an exponent and with a digit after the point.
func appendPlain(dst []byte, f float64) []byte {
	dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
	if f == math.Trunc(f) {
		dst = append(dst, ".0"...)
	}
	return dst
}

// AppendTo appends the canonical text of c, such as "~1.0".
func (c *Confidence) AppendTo(dst []byte) []byte {
	if c.Value == 0 { // also the negative zero
		return append(dst, "~0.0"...)
	}
	return appendPlain(append(dst, '~'), c.Value)
}

// A Quantity is a number with its unit: 18.5C, 9.8m/s^2.
type Quantity struct {
	Pos    Pos
	Amount Number
	Unit   string
}

// AppendTo implements [Atom].
func (a *Quantity) AppendTo(dst []byte) []byte { return append(a.Amount.AppendTo(dst), a.Unit...) }
