package vocab

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab/internal/quantity"
)

// A fitting holds values against types.
type fitting struct {
	checker *Checker                       // tells which forms stand for a value; nil if none do
	bound   func(variable string) ast.Term // an answer's bindings, or nil
	open    bool                           // a map may have other keys, as in a result
}

// A misfit is the first part of a value that its type does not admit. It is put into words only if it is reported.
type misfit struct {
	path     string // from the value down to the part, such as ".items[2].id"
	part     ast.Term
	want     *Type
	missing  string // the key that part, a map, lacks
	surplus  bool   // part is a key that want does not have
	variable string // that part was bound to
}

func (c *fitting) misfit(t *Type, value ast.Term) *misfit {
	switch value := value.(type) {
	case *ast.Var:
		return c.variableMisfit(t, value)
	case *ast.Null:
		if t.Optional {
			return nil
		}
	case *ast.Form:
		if c.checker != nil && c.checker.standsForValue(value) {
			return nil
		}
	}
	switch t.Kind {
	case OrType:
		return c.optionMisfit(t, value)
	case ListType:
		if list, ok := value.(*ast.List); ok {
			for i, item := range list.Items {
				if m := c.misfit(t.Elem, item); m != nil {
					return m.under("[" + strconv.Itoa(i) + "]")
				}
			}
			return nil
		}
	case MapType, RecordType:
		if m, ok := value.(*ast.Map); ok {
			return c.mapMisfit(t, m)
		}
	default:
		if t.admitsWhole(value) {
			return nil
		}
	}
	return &misfit{part: value, want: t}
}

func (m *misfit) under(step string) *misfit {
	m.path = step + m.path
	return m
}

func (c *fitting) variableMisfit(t *Type, v *ast.Var) *misfit {
	if c.bound == nil {
		return nil
	}
	value, settled := c.bound(v.Name), fitting{checker: c.checker, open: c.open}
	if value == nil {
		return nil
	}
	m := settled.misfit(t, value)
	if m != nil {
		m.variable = v.Name
	}
	return m
}

// optionMisfit blames the inside of the value if only one option is of its shape.
func (c *fitting) optionMisfit(t *Type, value ast.Term) *misfit {
	var inner *misfit
	alike := 0
	for _, option := range t.Options {
		m := c.misfit(option, value)
		if m == nil {
			return nil
		}
		if m.part != value || m.missing != "" {
			inner, alike = m, alike+1
		}
	}
	if alike == 1 {
		return inner
	}
	return &misfit{part: value, want: t}
}

func (c *fitting) mapMisfit(t *Type, m *ast.Map) *misfit {
	partial := c.checker != nil && c.checker.pattern
	for _, e := range m.Entries {
		want := t.Elem
		if field := t.field(e.Key); field != nil {
			want = field.Type
		}
		switch {
		case want != nil:
			if found := c.misfit(want, e.Value); found != nil {
				return found.under("." + quote(e.Key))
			}
		case is[*ast.Var](e.Key):
			partial = true
		case !c.open:
			return &misfit{part: e.Key, want: t, surplus: true}
		}
	}
	for _, field := range t.Fields {
		named := func(e ast.Entry) bool { return isNamed(e.Key, field.Name) }
		if !partial && !field.Type.Optional && !slices.ContainsFunc(m.Entries, named) {
			return &misfit{part: m, want: t, missing: codec.Word(field.Name).String()}
		}
	}
	return nil
}

func (t *Type) field(key ast.Term) *Param {
	for i := range t.Fields {
		if isNamed(key, t.Fields[i].Name) {
			return &t.Fields[i]
		}
	}
	return nil
}

func isNamed(key ast.Term, name string) bool {
	if text, ok := ast.AsText(key); ok {
		return text == name
	}
	return (is[*ast.Date](key) || is[*ast.Instant](key) || is[*ast.Duration](key)) && Equal(key, ast.Str(name))
}

// admitsWhole judges the types that do not look inside a value.
func (t *Type) admitsWhole(value ast.Term) bool {
	spelt := value
	if !t.verbatim && t.Kind >= SymbolType && t.Kind <= DurationType {
		spelt = Atom(value)
	}
	switch t.Kind {
	case BoolType:
		return is[*ast.Bool](value)
	case NumberType:
		return is[*ast.Number](value)
	case IntegerType:
		a, ok := quantity.Of(value)
		return ok && is[*ast.Number](value) && a.N.IsInt()
	case StringType:
		return is[*ast.String](value)
	case TextType:
		_, ok := ast.AsText(value)
		return ok
	case SymbolType:
		return is[*ast.Symbol](spelt)
	case AgentType:
		return is[*ast.Agent](value)
	case InstantType:
		return is[*ast.Instant](spelt)
	case DateType:
		return is[*ast.Date](spelt)
	case DurationType:
		return is[*ast.Duration](spelt)
	case RefType:
		_, ok := ast.AsRef(value)
		return ok || is[*ast.Ref](value)
	case TermType:
		return !is[ast.Atom](value)
	case QtyType:
		q, ok := value.(*ast.Quantity)
		return ok && (t.Unit == "" || q.Unit == t.Unit)
	case DimType:
		unit, ok := UnitOf(value)
		return ok && Converts(unit, t.Unit)
	case EnumType:
		if t.set != nil {
			return t.set[KeyOf(value)]
		}
		return slices.ContainsFunc(t.Values, func(allowed ast.Term) bool { return Equal(allowed, value) })
	case RangeType:
		return (t.Min == nil || atMost(t.Min, value)) && (t.Max == nil || atMost(value, t.Max))
	}
	return true
}

func atMost(a, b ast.Term) bool {
	order, ok := Compare(a, b)
	return ok && order <= 0
}

// describe says what is wrong with the place of that name in the word, and how to mend it.
func (m *misfit) describe(place, word string) (text, help string) {
	where := fmt.Sprintf("the %s%s of %s", diag.Shorten(place), m.path, diag.Shorten(word))
	want := quote(m.want.required())
	switch {
	case m.missing != "":
		return fmt.Sprintf("%s lacks the key %s", where, m.missing), "give a map of the type " + want
	case m.surplus:
		return fmt.Sprintf("%s has no key %s", where, quote(m.part)), diag.Suggest(quote(m.part), paramNames(m.want.Fields), "", "keys")
	case m.variable != "":
		text = fmt.Sprintf("%s must be %s, but $%s gives it %s", where, want, diag.Shorten(m.variable), quote(m.part))
	default:
		text = fmt.Sprintf("%s must be %s, but is %s", where, want, quote(m.part))
	}
	return text, m.mend()
}

func (m *misfit) mend() string {
	switch t := m.want; t.Kind {
	case EnumType:
		values := make([]string, len(t.Values))
		for i, value := range t.Values {
			values[i] = quote(Atom(value))
		}
		return diag.Suggest(quote(Atom(m.part)), values, "", "values")
	case QtyType, DimType:
		if n, ok := m.part.(*ast.Number); ok && t.Unit != "" {
			return fmt.Sprintf("add the unit, as in %s%s", quote(n), diag.Shorten(t.Unit))
		}
		if unit, ok := UnitOf(m.part); ok && Converts(unit, t.Unit) {
			return fmt.Sprintf("convert it to %s; only (dim %[1]s) admits other units", quote(codec.Word(t.Unit)))
		}
	case StringType, TextType:
		if atom, ok := m.part.(ast.Atom); ok && !is[*ast.Null](atom) {
			return "if it is meant as text, quote it: " + quote(ast.Str(atom.String()))
		}
	}
	return "give a value of the type " + quote(m.want.required())
}
