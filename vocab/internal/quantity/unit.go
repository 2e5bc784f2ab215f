package quantity

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// The limits of a unit.
const (
	MaxExponent = 12 // of one dimension, written or computed
	MaxParts    = 8  // between slashes, and the dimensions of a product
	maxCached   = 4096
	maxCachedBy = 64 // bytes of a unit's text
)

// A Unit is a scale and a dimension. Units are immutable.
type Unit struct {
	text  string
	scale Number
	dims  []power      // sorted by base
	heat  *thermometer // set for C, F and K written alone
}

// A power is one dimension of a unit. One that has cancelled stays, with the
// exponent 0, so that mg/kg is neither a number nor mL/L.
type power struct {
	base string
	exp  int
	// computed marks a dimension that cancelled in arithmetic: a ratio, which
	// compares with a number and with % as well.
	computed bool
	shown    string // the unit in which to show a result
}

var (
	plain = &Unit{scale: Int(1)}
	// anyUnit is that of the empty sum.
	anyUnit = &Unit{scale: Int(1)}
	seconds = UnitNamed(second)

	cache  sync.Map // text to *Unit
	cached atomic.Int32

	unitShape = regexp.MustCompile(`^[A-Za-z%][A-Za-z0-9/^%]*$`)
)

// UnitNamed returns the unit with that text. One that [ParseUnit] refuses is a dimension of its own.
func UnitNamed(text string) *Unit {
	if u, ok := cache.Load(text); ok {
		return u.(*Unit)
	}
	text = strings.Clone(text)
	u, err := ParseUnit(text)
	if err != nil {
		u = &Unit{text: text, scale: Int(1), dims: []power{{base: text, exp: 1, shown: text}}}
	}
	if len(text) <= maxCachedBy && cached.Load() < maxCached {
		cached.Add(1)
		cache.Store(text, u)
	}
	return u
}

// ParseUnit reads names joined by "/", each with an optional "^n".
func ParseUnit(text string) (*Unit, error) {
	if !unitShape.MatchString(text) {
		return nil, fmt.Errorf("a unit starts with a letter or %%, and has only letters, digits, %%, / and ^")
	}
	if strings.Count(text, "/") >= MaxParts {
		return nil, fmt.Errorf("a unit has at most %d parts", MaxParts)
	}
	u, sign := &Unit{text: text, scale: Int(1), heat: thermometers[text]}, 1
	for part := range strings.SplitSeq(text, "/") {
		name, digits, raised := strings.Cut(part, "^")
		exp, err := strconv.Atoi(digits)
		switch {
		case name == "":
			return nil, fmt.Errorf("a unit needs a name on both sides of each /")
		case !raised:
			exp = 1
		case err != nil || exp < 1 || exp > MaxExponent:
			return nil, fmt.Errorf("a unit's exponent is a whole number from 1 to %d", MaxExponent)
		}
		u.include(name, exp*sign)
		sign = -1
	}
	return u, nil
}

func (u *Unit) include(name string, exp int) {
	known, ok := table[name]
	if !ok {
		known = named{base: name, scale: Int(1)}
	}
	u.scale = u.scale.scaled(known.scale, exp)
	if known.perTime {
		name = known.base
		u.dimension(second, second).exp -= exp
	}
	if known.base != "" {
		u.dimension(known.base, name).exp += exp
	}
}

// dimension returns u's power of base, which it adds if there is none.
func (u *Unit) dimension(base, shown string) *power {
	i, found := slices.BinarySearchFunc(u.dims, base, func(p power, base string) int { return strings.Compare(p.base, base) })
	if !found {
		u.dims = slices.Insert(u.dims, i, power{base: base, shown: shown})
	}
	return &u.dims[i]
}

func (u *Unit) find(base string) (power, bool) {
	for _, p := range u.dims {
		if p.base == base {
			return p, true
		}
	}
	return power{}, false
}

func (u *Unit) isRatio() bool {
	return slices.ContainsFunc(u.dims, func(p power) bool { return p.computed })
}

// within reports whether other has each dimension that u insists on.
func (u *Unit) within(other *Unit) bool {
	for _, p := range u.dims {
		q, found := other.find(p.base)
		asRatio := p.base == percent && p.exp == 1 && q.exp == 0 && other.isRatio()
		if !p.computed && !asRatio && (!found || p.exp != q.exp) {
			return false
		}
	}
	return true
}

// adds reports whether u and other are of one dimension, where each scale of temperature is its own.
func (u *Unit) adds(other *Unit) bool {
	return u == other || u == anyUnit || other == anyUnit || (u.within(other) && other.within(u))
}

// Converts reports whether amounts in u and other compare.
func (u *Unit) Converts(other *Unit) bool {
	return u.adds(other) || (u.heat != nil && other.heat != nil)
}

// times returns the unit of a product, or of a quotient if sign is -1. It is nil past the limits.
func (u *Unit) times(other *Unit, sign int) *Unit {
	result := &Unit{scale: Int(1), dims: slices.Clone(u.dims)}
	for _, q := range other.dims {
		_, shared := u.find(q.base)
		p := result.dimension(q.base, q.shown)
		switch {
		case !shared:
			p.computed = q.computed
		case p.exp != 0 || q.exp != 0:
			p.computed = p.exp+q.exp*sign == 0
		default: // two ratios
			p.computed = (p.computed && q.computed) || (sign < 0 && p.computed == q.computed)
		}
		p.exp += q.exp * sign
	}
	if _, found := result.find(percent); found || (sign < 0 && len(result.dims) == 0) {
		*result.dimension(percent, percent) = power{base: percent, computed: true}
	}
	for _, p := range result.dims {
		if max(p.exp, -p.exp) > MaxExponent || len(result.dims) > MaxParts {
			return nil
		}
		if known, ok := table[p.shown]; ok {
			result.scale = result.scale.scaled(known.scale, p.exp)
		}
	}
	return result
}

// String returns the unit as written, or else as computed. It is "" for a number.
func (u *Unit) String() string {
	if u.text != "" {
		return u.text
	}
	var above, below []string
	for _, p := range u.dims {
		text := p.shown
		if size := max(p.exp, -p.exp); size > 1 {
			text += "^" + strconv.Itoa(size)
		}
		if !p.computed && p.exp >= 0 {
			above = append(above, text)
		}
		if !p.computed && p.exp <= 0 {
			below = append(below, "/"+text)
		}
	}
	return strings.Join(above, "*") + strings.Join(below, "")
}

// appendKey appends bytes that only a unit of the same dimension gives.
func (u *Unit) appendKey(dst []byte) []byte {
	for _, p := range u.dims {
		if !p.computed {
			dst = strconv.AppendInt(append(append(dst, p.base...), ' '), int64(p.exp), 10)
			dst = append(dst, ',')
		}
	}
	return append(dst, ';')
}
