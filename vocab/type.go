package vocab

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// A TypeKind says what a [Type] admits, and which of its fields are set.
type TypeKind uint8

// The kinds of type.
const (
	AnyType      TypeKind = iota // any
	BoolType                     // bool
	NumberType                   // number
	IntegerType                  // integer: a whole number
	StringType                   // string
	TextType                     // text: a string or a symbol
	SymbolType                   // symbol
	AgentType                    // agent
	InstantType                  // instant
	DateType                     // date
	DurationType                 // duration
	RefType                      // ref: #x or (ref #x)
	TermType                     // term: a form, list or map
	QtyType                      // qty, or (qty Unit): exactly that unit
	DimType                      // (dim Unit): whatever converts to it
	EnumType                     // (in [Values…])
	RangeType                    // (range Min Max)
	OrType                       // (or Options…)
	ListType                     // (list Elem)
	MapType                      // (map Elem): a map with any keys
	RecordType                   // {Fields…}
)

// typeNames holds the symbol of each kind that has one.
var typeNames = []string{
	AnyType: "any", BoolType: "bool", NumberType: "number", IntegerType: "integer", StringType: "string",
	TextType: "text", SymbolType: "symbol", AgentType: "agent", InstantType: "instant", DateType: "date",
	DurationType: "duration", RefType: "ref", TermType: "term", QtyType: "qty",
}

// A Type says which values a place admits. It must not be changed.
type Type struct {
	Kind     TypeKind
	Name     string // the symbol that was written, if the type is one
	Optional bool   // (opt …): it may be null, or left out

	Unit     string
	Values   []ast.Term
	Min, Max ast.Term // nil where there is no end
	Options  []*Type
	Elem     *Type
	Fields   []Param

	verbatim bool         // a string is not the atom that it spells, as in a def without :keys
	set      map[Key]bool // the Values, if they are many
}

// A Param is an argument or key of a word, or a key of a map.
type Param struct {
	Name string
	Type *Type
	Note string // from the word's :notes
}

func paramNamed(params []Param, name string) *Param {
	for i := range params {
		if params[i].Name == name {
			return &params[i]
		}
	}
	return nil
}

func paramNames(params []Param) []string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	return names
}

// Admits reports whether value is of the type. A variable may yet be of any.
func (t *Type) Admits(value ast.Term) bool { return (&fitting{}).misfit(t, value) == nil }

// String returns the type as it is written.
func (t *Type) String() string { return codec.Sprint(t.Term()) }

// Term returns the type as it is written.
func (t *Type) Term() ast.Term {
	if t.Optional {
		return ast.NewForm("opt", t.required())
	}
	return t.required()
}

func (t *Type) required() ast.Term {
	switch {
	case t.Name != "":
		return ast.Sym(t.Name)
	case t.Kind == QtyType && t.Unit != "":
		return ast.NewForm("qty", codec.Word(t.Unit))
	}
	switch t.Kind {
	case DimType:
		return ast.NewForm("dim", codec.Word(t.Unit))
	case EnumType:
		return ast.NewForm("in", ast.NewList(t.Values...))
	case RangeType:
		return ast.NewForm("range", orNull(t.Min), orNull(t.Max))
	case OrType:
		f := ast.NewForm("or")
		for _, option := range t.Options {
			f.Args = append(f.Args, option.Term())
		}
		return f
	case ListType:
		return ast.NewForm("list", t.Elem.Term())
	case MapType:
		return ast.NewForm("map", t.Elem.Term())
	case RecordType:
		m := ast.NewMap()
		for _, field := range t.Fields {
			m.Entries = append(m.Entries, ast.Entry{Key: codec.Word(field.Name), Value: field.Type.Term()})
		}
		return m
	}
	return ast.Sym(typeNames[t.Kind])
}

func orNull(t ast.Term) ast.Term {
	if t == nil {
		return null.term
	}
	return t
}
