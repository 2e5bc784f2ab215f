package validate

import (
	"github.com/aicl-go/aicl/ast"
)

// A definition is what a def says of its word.
type definition struct {
	word     string
	params   []parameter
	hasArity bool       // it has well-formed :args
	ret      *valueType // nil if it gives none
}

type parameter struct {
	name string
	typ  *valueType // nil if it gives none
}

// A valueType is a type of :args or :ret.
type valueType struct {
	name string
	unit string     // of (qty UNIT)
	item *valueType // of (list TYPE)
}

// definitionOf returns nil if m names no word. Malformed types are left out.
func definitionOf(m *ast.Message) *definition {
	if len(m.Body) == 0 {
		return nil
	}
	word, ok := m.Body[0].(*ast.Symbol)
	if !ok {
		return nil
	}
	d := &definition{word: clone(word.Name), ret: typeOf(m.Keys.Get(ast.KeyRet))}
	if args := m.Keys.Get(ast.KeyArgs); args != nil {
		var malformed ast.Term
		d.params, malformed = parametersOf(args)
		d.hasArity = malformed == nil
	}
	return d
}

func parametersOf(args ast.Term) (params []parameter, malformed ast.Term) {
	list, ok := args.(*ast.List)
	if !ok {
		return nil, args
	}
	for _, item := range list.Items {
		if name, ok := item.(*ast.Symbol); ok {
			params = append(params, parameter{name: clone(name.Name)})
			continue
		}
		f, ok := item.(*ast.Form)
		if !ok || len(f.Args) != 1 {
			return nil, item
		}
		typ := typeOf(f.Args[0])
		if typ == nil {
			return nil, f.Args[0]
		}
		params = append(params, parameter{name: clone(f.Head), typ: typ})
	}
	return params, nil
}

// typeOf returns nil if t is no type.
func typeOf(t ast.Term) *valueType {
	if symbol, ok := t.(*ast.Symbol); ok {
		return &valueType{name: clone(symbol.Name)}
	}
	f, ok := t.(*ast.Form)
	if !ok || len(f.Args) != 1 {
		return nil
	}
	switch f.Head {
	case "list":
		if item := typeOf(f.Args[0]); item != nil {
			return &valueType{name: "list", item: item}
		}
	case "qty":
		switch unit := f.Args[0].(type) {
		case *ast.Symbol:
			return &valueType{name: "qty", unit: clone(unit.Name)}
		case *ast.String: // for units such as % that are no symbols
			return &valueType{name: "qty", unit: clone(unit.Value)}
		}
	}
	return nil
}

func (t *valueType) String() string {
	switch {
	case t.item != nil:
		return short("(list " + t.item.String() + ")")
	case t.unit != "":
		return "(qty " + short(t.unit) + ")"
	}
	return short(t.name)
}

// admits reports whether value is of the type. A variable may yet be of any.
func (t *valueType) admits(value ast.Term) bool {
	if is[*ast.Var](value) {
		return true
	}
	if t.item != nil {
		list, ok := value.(*ast.List)
		for i := 0; ok && i < len(list.Items); i++ {
			ok = t.item.admits(list.Items[i])
		}
		return ok
	}
	switch t.name {
	case "bool":
		return is[*ast.Bool](value)
	case "number":
		return is[*ast.Number](value)
	case "string":
		return is[*ast.String](value)
	case "symbol":
		return is[*ast.Symbol](value)
	case "agent":
		return is[*ast.Agent](value)
	case "instant":
		return is[*ast.Instant](value)
	case "date":
		return is[*ast.Date](value)
	case "duration":
		return is[*ast.Duration](value)
	case "qty":
		q, ok := value.(*ast.Quantity)
		return ok && (t.unit == "" || q.Unit == t.unit)
	case "ref":
		_, ok := refIn(value)
		return ok || is[*ast.Ref](value)
	case "term":
		return !is[ast.Atom](value)
	}
	return true // any, or a name that only documents
}

// typeOfVariable returns what a variable at index i must be bound to, or nil.
func (d *definition) typeOfVariable(i int) *valueType {
	if i < len(d.params) && d.params[i].typ != nil {
		return d.params[i].typ
	}
	return d.ret
}

func (r *review) checkDef() {
	const types = "a type is a symbol such as number, or (qty UNIT), or (list TYPE)"
	m := r.m
	if len(m.Body) == 0 {
		r.report(DefTerm, m.Pos, "this def names no word").help("put the symbol to define after the route")
	} else if word := m.Body[0]; !is[*ast.Symbol](word) {
		r.report(DefTerm, word.Position(), "a def defines a symbol, not %s", quote(word)).
			help("start the body with the bare word, and list its parameters in :args")
	}
	if args := m.Keys.Get(ast.KeyArgs); args != nil {
		if _, malformed := parametersOf(args); malformed != nil {
			r.report(DefSig, malformed.Position(), ":args must be a list of names and (name type) pairs").
				help("write it as in :args [item (count number)]; %s", types)
		}
	}
	if ret := m.Keys.Get(ast.KeyRet); ret != nil && typeOf(ret) == nil {
		r.report(DefSig, ret.Position(), ":ret must be a type, but is %s", quote(ret)).help(types)
	}
}

// checkUse holds a form's arguments against the def of its head.
func (r *review) checkUse(f *ast.Form, def serial) {
	d := r.log.at(def).request.definition
	given := 0
	var surplus ast.Term
	for i, arg := range f.Args {
		if is[*ast.Var](arg) {
			continue
		}
		if given++; given == len(d.params)+1 {
			surplus = arg
		}
		if i < len(d.params) && d.params[i].typ != nil && !d.params[i].typ.admits(arg) {
			p := d.params[i]
			r.report(SigType, arg.Position(), "the %s of %s must be %s, but is %s", short(p.name), short(f.Head), p.typ, quote(arg)).
				see(r.log.note(def, "the type is given here")).help("give a value of the type %s", p.typ)
		}
	}
	if d.hasArity && surplus != nil {
		r.report(SigArity, surplus.Position(), "too many arguments for %s: %d given, %d defined", short(f.Head), given, len(d.params)).
			see(r.log.note(def, "the arguments are listed here")).help("drop what is extra, or pass it under a :key")
	}
}
