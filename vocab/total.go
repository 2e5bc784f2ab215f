package vocab

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab/internal/quantity"
)

// A total is the count and sum of values that come and go.
type total struct {
	count, unknown int
	instants       int // one of these and some times add up to an instant
	others         int // known values that add to nothing
	sums           []subtotal
	overflowed     bool // the sums were given up at a limit
}

// A subtotal adds the amounts of one dimension.
type subtotal struct {
	dimension string
	count     int
	sum       quantity.Amount
}

// maxSubtotals bounds the search for a subtotal. Amounts of two dimensions have no sum anyway.
const maxSubtotals = 16

func (t *total) change(v Value, in bool) {
	step := -1
	if in {
		step = 1
	}
	t.count += step
	term := timeSpelt(v.term)
	amount, isAmount := amountOf(term)
	switch {
	case !v.Known():
		t.unknown += step
	case is[*ast.Instant](term):
		t.instants += step
	case !isAmount:
		t.others += step
	case t.overflowed:
	case in:
		t.add(amount, step)
	default:
		t.add(amount.Neg(), step)
	}
	if t.count == 0 {
		*t = total{}
	}
}

func (t *total) add(amount quantity.Amount, step int) {
	i := slices.IndexFunc(t.sums, func(s subtotal) bool { return s.sum.Unit == amount.Unit })
	if i < 0 {
		dimension := amount.Dimension()
		if i = slices.IndexFunc(t.sums, func(s subtotal) bool { return s.dimension == dimension }); i < 0 {
			i, t.sums = len(t.sums), append(t.sums, subtotal{dimension: dimension, sum: quantity.Zero()})
		}
	}
	s := &t.sums[i]
	sum, ok := s.sum.Add(amount)
	t.overflowed = !ok || len(t.sums) > maxSubtotals
	if s.sum, s.count = sum, s.count+step; s.count == 0 {
		t.sums = slices.Delete(t.sums, i, i+1)
	}
}

func countOf(totals []*total) Value {
	count := 0
	for _, t := range totals {
		if count += t.count; t.unknown > 0 {
			return Value{}
		}
	}
	return ValueOf(ast.Int(int64(count)))
}

// sumOf is not ok if the values must be gone through after all.
func sumOf(totals []*total) (value Value, ok bool) {
	sum := quantity.Zero()
	for _, t := range totals {
		if t.unknown+t.others > 0 {
			return Value{}, true
		}
		if t.instants > 0 || t.overflowed {
			return Value{}, false
		}
		for _, s := range t.sums {
			if sum, ok = sum.Add(s.sum); !ok {
				return Value{}, true
			}
		}
	}
	return amountValue(sum, true), true
}
