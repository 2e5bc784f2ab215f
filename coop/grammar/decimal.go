package grammar

import (
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// This file spells a range of numbers as a regular expression.

// A decimal is an end of a range. The nil one is no end.
type decimal struct {
	negative        bool
	whole, fraction string // digits, without needless zeros
}

// decimalOf takes nil, a number or a quantity apart. It is not ok for any other term, or one of too many digits.
func decimalOf(t ast.Term) (d *decimal, unit string, ok bool) {
	var n *ast.Number
	switch t := t.(type) {
	case nil:
		return nil, "", true
	case *ast.Number:
		n = t
	case *ast.Quantity:
		n, unit = &t.Amount, t.Unit
	default:
		return nil, "", false
	}
	text := n.String()
	if !n.IsInt() {
		text = strconv.FormatFloat(n.Float64(), 'f', -1, 64)
	}
	d = new(decimal)
	text, d.negative = strings.CutPrefix(text, "-")
	d.whole, d.fraction, _ = strings.Cut(text, ".")
	return d, unit, max(len(d.whole), len(d.fraction)) <= mostDigits
}

// decimals returns the numbers from low to high.
func decimals(low, high *decimal) (numbers alt) {
	zero := &decimal{whole: "0"}
	if high == nil || !high.negative {
		from := low
		if low == nil || low.negative {
			from = zero
		}
		numbers = magnitudes(from, high)
	}
	if low == nil || low.negative {
		from := high
		if high == nil || !high.negative {
			from = zero
		}
		if below := magnitudes(from, low); len(below) > 0 {
			numbers = append(numbers, seq{lit("-"), below})
		}
	}
	return numbers
}

// magnitudes returns the numbers without a sign from low to high, the longest first.
func magnitudes(low, high *decimal) (numbers alt) {
	shortest, longest := len(low.whole), mostDigits+1
	if high != nil {
		if longest = len(high.whole); longest < shortest || longest == shortest && high.whole+high.fraction < low.whole+low.fraction {
			return nil
		}
		if longest == shortest {
			return alt{digitRange{low, high, longest}.from(0)}
		}
		numbers = alt{digitRange{&decimal{whole: "1" + strings.Repeat("0", longest-1)}, high, longest}.from(0)}
	}
	if longest-shortest > 1 {
		numbers = append(numbers, seq{in("19"), repeat{digit(), shortest, longest - 2}, fraction()})
	}
	return append(numbers, digitRange{low, nil, shortest}.from(0))
}

// A digitRange is the numbers with so many digits before the point. An end is nil once the digits so far are inside it.
type digitRange struct {
	low, high *decimal
	whole     int
}

// from returns the digits from the ith on.
func (r digitRange) from(i int) expr {
	if r.low != nil && strings.Trim(r.low.rest(i), "0") == "" {
		r.low = nil
	}
	switch {
	case r.low == nil && r.high == nil && i > r.whole:
		return repeat{digit(), 0, mostDigits}
	case r.low == nil && r.high == nil && i == r.whole:
		return fraction()
	case r.low == nil && r.high == nil:
		return seq{times(digit(), r.whole-i), fraction()}
	}
	var next expr = r.digitAt(i)
	if i == r.whole {
		next = seq{lit("."), next}
	}
	if i >= r.whole && r.low == nil {
		return opt(next)
	}
	return next
}

func (r digitRange) digitAt(i int) (choices alt) {
	if r.low == nil && r.high.rest(i) == "" {
		return alt{repeat{lit("0"), 1, mostDigits}}
	}
	first, last := byte('0'), byte('9')
	if r.low != nil {
		first = (r.low.rest(i) + "0")[0]
	}
	if r.high != nil {
		last = (r.high.rest(i) + "0")[0]
	}
	if first == last {
		return alt{seq{lit([]byte{first}), r.from(i + 1)}}
	}
	if r.low != nil {
		choices, first = append(choices, seq{lit([]byte{first}), digitRange{r.low, nil, r.whole}.from(i + 1)}), first+1
	}
	if r.high != nil {
		choices, last = append(choices, seq{lit([]byte{last}), digitRange{nil, r.high, r.whole}.from(i + 1)}), last-1
	}
	if first <= last {
		choices = append(choices, seq{in(string([]byte{first, last})), digitRange{whole: r.whole}.from(i + 1)})
	}
	return choices
}

// rest returns d's digits from the ith on.
func (d *decimal) rest(i int) string {
	all := d.whole + d.fraction
	return all[min(i, len(all)):]
}
