package grammar

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

// typed returns the values of a type. Types that are written alike share a rule.
func (b *builder) typed(t *vocab.Type) expr {
	return b.once(ruleKey{typ: t.String()}, func() expr {
		values := b.values(t)
		if t.Optional {
			return alt{values, lit("null")}
		}
		return values
	})
}

func (b *builder) values(t *vocab.Type) expr {
	at := factSlot()
	switch t.Kind {
	case vocab.BoolType:
		return lits("true", "false")
	case vocab.NumberType:
		return b.number()
	case vocab.IntegerType:
		return b.token("whole", is(seq{opt(lit("-")), b.integer()}))
	case vocab.StringType:
		return b.str()
	case vocab.TextType:
		return alt{b.str(), b.name()}
	case vocab.SymbolType:
		return b.name()
	case vocab.AgentType:
		return b.agent()
	case vocab.InstantType:
		return b.instant()
	case vocab.DateType:
		return b.date()
	case vocab.DurationType:
		return b.duration()
	case vocab.RefType:
		return alt{b.ref(), bracketed(seq{lit("ref "), b.ref()})}
	case vocab.TermType:
		return alt{listOf(b.term(at)), b.form(at), b.mapping(at)}
	case vocab.QtyType:
		if t.Unit == "" {
			return b.token("quantity", is(seq{b.number(), unit()}))
		}
		return sharedToken(seq{b.number(), lit(t.Unit)})
	case vocab.DimType:
		return b.dimension(t.Unit)
	case vocab.EnumType:
		return enum(t.Values)
	case vocab.RangeType:
		return b.between(t.Min, t.Max)
	case vocab.OrType:
		var options alt
		for _, option := range t.Options {
			options = append(options, b.typed(option))
		}
		return options
	case vocab.ListType:
		return listOf(b.typed(t.Elem))
	case vocab.MapType:
		if t.Elem.Kind == vocab.AnyType {
			return b.mapping(at)
		}
		return seq{lit("{"), opt(distinct(b.entryClasses(), b.typed(t.Elem), true)), lit("}")}
	case vocab.RecordType:
		var entries []member
		for _, f := range t.Fields {
			entries = append(entries, member{seq{spelling(codec.Word(f.Name)), spaced(b.typed(f.Type))}, f.Type.Optional})
		}
		return seq{lit("{"), orNone(entries, func(e expr) expr { return e }), lit("}")}
	}
	return b.term(at)
}

// number has no exponent, so that a unit can follow.
func (b *builder) number() expr {
	return b.token("number", is(seq{opt(lit("-")), b.integer(), fraction()}))
}

// dimension is a quantity in any unit of the table that converts, so that a model that means 2kg need not write 2g.
func (b *builder) dimension(unit string) expr {
	units := vocab.UnitsLike(unit)
	slices.SortStableFunc(units, func(x, y string) int { return len(y) - len(x) })
	quantity := sharedToken(seq{b.number(), lits(units...)})
	if vocab.Converts(unit, "s") {
		return alt{quantity, b.duration()}
	}
	return quantity
}

func enum(values []ast.Term) (choices alt) {
	for _, value := range values {
		choices = append(choices, spelling(value))
		if atom := vocab.Atom(value); atom.String() != value.String() {
			choices = append(choices, spelling(atom))
		}
	}
	return choices
}

// spelling is the canonical text of t. A string is one token, whatever it holds.
func spelling(t ast.Term) expr {
	if _, isString := t.(*ast.String); isString {
		return sharedToken(lit(t.String()))
	}
	return lit(t.String())
}

// between returns the values from low to high, of which one may be nil. Ends other
// than numbers, or quantities of one unit, give only the kind: the validator checks those.
func (b *builder) between(low, high ast.Term) expr {
	if low == nil && high == nil {
		return b.term(factSlot())
	}
	from, fromUnit, fromOK := decimalOf(low)
	to, toUnit, toOK := decimalOf(high)
	end := low
	if end == nil {
		end, fromUnit = high, toUnit
	}
	if fromOK && toOK && (high == nil || fromUnit == toUnit) {
		if numbers := decimals(from, to); len(numbers) > 0 {
			return sharedToken(seq{numbers, text(fromUnit)})
		}
	}
	if unit, ok := vocab.UnitOf(end); ok {
		return b.dimension(unit)
	}
	switch vocab.Atom(end).(type) {
	case *ast.Number:
		return b.number()
	case *ast.Instant:
		return b.instant()
	case *ast.Date:
		return b.date()
	}
	return alt{b.str(), b.name()}
}
