package vocab

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab/internal/quantity"
)

// typeForms holds how each compound type is written.
var typeForms = map[string]string{
	"qty": "(qty mg)", "dim": "(dim mg)", "in": "(in [small large])", "range": "(range 0 10)",
	"or": "(or text number)", "list": "(list text)", "map": "(map text)", "opt": "(opt text)",
}

// foreignTypes holds what other languages call our types.
var foreignTypes = map[string]string{
	"boolean": "bool", "int": "integer", "float": "number", "double": "number", "decimal": "number", "str": "text",
	"array": "list", "object": "map", "dict": "map", "enum": "in", "optional": "opt", "union": "or",
	"datetime": "instant", "timestamp": "instant", "time": "instant", "quantity": "qty",
}

func (r *reader) args(t ast.Term) (params []Param) {
	const help = "write it as in :args [(order text) (count integer)]"
	list, ok := t.(*ast.List)
	if !ok {
		r.fault(t, help, ":args must be a list, but is %s", quote(t))
		return nil
	}
	if r.tooMany(t, len(list.Items)) {
		return nil
	}
	for _, item := range list.Items {
		if name, ok := item.(*ast.Symbol); ok {
			params = append(params, Param{Name: name.Name, Type: &Type{}})
		} else if f, ok := item.(*ast.Form); ok && len(f.Args) == 1 && (r.lenient || len(f.Keys) == 0) {
			params = append(params, Param{Name: f.Head, Type: r.typ(f.Args[0], 1)})
		} else {
			r.fault(item, help, "an argument is (name type), not %s", quote(item))
		}
	}
	return params
}

func (r *reader) tooMany(t ast.Term, n int) bool {
	if n > maxParams && !r.lenient {
		r.fault(t, "use (list TYPE) or (map TYPE) for so many", "this has %d names, and the limit is %d", n, maxParams)
		return true
	}
	return false
}

func (r *reader) keys(t ast.Term) (params []Param, anyKeys bool) {
	if name, ok := t.(*ast.Symbol); ok && name.Name == "any" {
		return nil, true
	}
	m, ok := t.(*ast.Map)
	if !ok {
		r.fault(t, "write it as in :keys {amount (qty EUR)}", ":keys must be a map or any, but is %s", quote(t))
		return nil, true
	}
	for _, e := range m.Entries {
		if name, ok := ast.AsText(e.Key); ok && !codec.ValidName(name) {
			r.fault(e.Key, "a key has ASCII letters, digits and _ . : / -", "%s cannot be the key of a form", quote(e.Key))
		}
	}
	return r.fields(m, 1), false
}

func (r *reader) fields(m *ast.Map, depth int) (params []Param) {
	if len(m.Entries) > maxParams {
		r.fault(m, "use (map TYPE) for so many", "this has %d keys, and the limit is %d", len(m.Entries), maxParams)
		return nil
	}
	for _, e := range m.Entries {
		name, ok := ast.AsText(e.Key)
		switch {
		case !ok:
			r.fault(e.Key, "write the bare name, as in {amount number}", "a key's name must be a symbol or a string, but is %s", quote(e.Key))
		case paramNamed(params, name) != nil:
			r.fault(e.Key, "remove one of the two", "the key %s is given twice", quote(e.Key))
		default:
			params = append(params, Param{Name: name, Type: r.typ(e.Value, depth)})
		}
	}
	return params
}

// typ returns any in place of a faulty type.
func (r *reader) typ(t ast.Term, depth int) *Type {
	if depth > maxTypeDepth && !r.lenient {
		r.fault(t, "use any for what lies deeper", "this type is nested more than %d deep", maxTypeDepth)
		return &Type{}
	}
	switch t := t.(type) {
	case *ast.Symbol:
		kind := slices.Index(typeNames, t.Name)
		if kind < 0 && !r.lenient {
			r.unknownType(t, t.Name)
		}
		return &Type{Kind: TypeKind(max(kind, 0)), Name: t.Name, verbatim: r.verbatim}
	case *ast.Map:
		return &Type{Kind: RecordType, Fields: r.fields(t, depth+1)}
	case *ast.Form:
		if typeForms[t.Head] == "" {
			r.unknownType(t, t.Head)
		} else if typ := r.compound(t, depth+1); typ != nil {
			return typ
		} else {
			r.fault(t, "write it as in "+typeForms[t.Head], "%s is no type", quote(t))
		}
	default:
		r.fault(t, "a type is a name such as text, a form such as (list text) or (in [a b]), or a map", "%s is no type", quote(t))
	}
	return &Type{}
}

func (r *reader) unknownType(at ast.Term, name string) {
	names := append(slices.Clone(typeNames), "dim", "in", "range", "or", "list", "map", "opt")
	meant := name
	if ours := foreignTypes[name]; ours != "" {
		meant = ours
	} else if nearest, ok := diag.Nearest(name, append(names, "boolean")); ok && !slices.Contains(names, name) {
		meant = nearest
	}
	if meant == "boolean" {
		meant = "bool"
	}
	help := diag.Suggest("", typeNames, "", "plain types")
	if example := typeForms[meant]; example != "" {
		help = "write it as in " + example
	} else if slices.Contains(typeNames, meant) {
		help = "did you mean " + meant + "?"
	}
	r.fault(at, help, "%s is no type", diag.Shorten(name))
}

// compound returns nil if f is not of its head's shape.
func (r *reader) compound(f *ast.Form, depth int) *Type {
	switch {
	case len(f.Keys) > 0 && !r.lenient:
		return nil
	case f.Head == "or" && len(f.Args) > 0:
		if r.options += len(f.Args); r.options > maxOptions {
			r.fault(f, "list values with (in […]), or use any", "the ors of one word have more than %d options", maxOptions)
			return &Type{}
		}
		t := &Type{Kind: OrType}
		for _, option := range f.Args {
			t.Options = append(t.Options, r.typ(option, depth))
		}
		return t
	case f.Head == "range" && len(f.Args) == 2:
		return r.rangeType(f)
	case len(f.Args) != 1:
		return nil
	}
	switch arg := f.Args[0]; f.Head {
	case "list":
		return &Type{Kind: ListType, Elem: r.typ(arg, depth)}
	case "map":
		return &Type{Kind: MapType, Elem: r.typ(arg, depth)}
	case "opt":
		t := r.typ(arg, depth)
		t.Optional = true
		return t
	case "qty":
		return r.unitType(QtyType, arg)
	case "dim":
		return r.unitType(DimType, arg)
	case "in":
		if list, ok := arg.(*ast.List); ok {
			return enumType(list.Items)
		}
	}
	return nil
}

func (r *reader) unitType(kind TypeKind, t ast.Term) *Type {
	unit, ok := ast.AsText(t)
	if !ok {
		return nil
	}
	if _, err := quantity.ParseUnit(unit); err != nil && !r.lenient {
		r.fault(t, err.Error(), "%s is no unit", quote(t))
	}
	return &Type{Kind: kind, Unit: unit}
}

func enumType(values []ast.Term) *Type {
	const searched = 8 // so few are compared sooner than a key is made
	t := &Type{Kind: EnumType, Values: values}
	if len(values) > searched {
		t.set = make(map[Key]bool, len(values))
		for _, value := range values {
			t.set[KeyOf(value)] = true
		}
	}
	return t
}

func (r *reader) rangeType(f *ast.Form) *Type {
	var ends [2]ast.Term
	for i, end := range f.Args {
		if is[*ast.Null](end) {
			continue
		}
		if !atMost(end, end) {
			return nil
		}
		ends[i] = end
	}
	if ends[0] != nil && ends[1] != nil && !atMost(ends[0], ends[1]) {
		r.fault(f, "give the lower end first, and both in one dimension", "%s admits nothing", quote(f))
	}
	return &Type{Kind: RangeType, Min: ends[0], Max: ends[1]}
}
