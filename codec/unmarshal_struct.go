package codec

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// namedEntries returns m's entries by the names of their keys, each name once.
func (u *unmarshaller) namedEntries(s slot, m *ast.Map) ast.Fields {
	fields, seen := make(ast.Fields, 0, len(m.Entries)), make(map[string]bool, len(m.Entries))
	for _, entry := range m.Entries {
		name, ok := ast.AsText(entry.Key)
		switch key := entry.Key.(type) {
		case *ast.Keyword:
			name, ok = key.Name, true
		case *ast.Var:
			name, ok = key.Name, true
		}
		switch {
		case !ok:
			u.fault(entry.Key.Position(), "write {name value …}", "a key of %s is a symbol or a string, not %s", s, diag.Shorten(entry.Key.String()))
		case seen[name]:
			u.fault(entry.Key.Position(), "keep one", "the key %s is given twice", diag.Shorten(name))
		default:
			fields, seen[name] = append(fields, ast.Field{Pos: entry.Key.Position(), Key: name, Value: entry.Value}), true
		}
	}
	return fields
}

func (u *unmarshaller) mapping(s slot, m *ast.Map, target reflect.Value) {
	if target.IsNil() {
		target.Set(reflect.MakeMapWithSize(target.Type(), len(m.Entries)))
	}
	for _, field := range u.namedEntries(s, m) {
		value := reflect.New(target.Type().Elem()).Elem()
		u.value(s.member(field.Key, s.inner()), field.Value, value)
		target.SetMapIndex(reflect.ValueOf(field.Key).Convert(target.Type().Key()), value)
	}
}

func (u *unmarshaller) structure(s slot, t ast.Term, target reflect.Value) {
	shape, err := shapeOfStruct(target.Type())
	if err != nil {
		u.misuse = err
		return
	}
	set := func(index []int, value reflect.Value) {
		if index != nil {
			field := target.FieldByIndex(index)
			field.Set(value.Convert(field.Type()))
		}
	}
	form, isForm := t.(*ast.Form)
	m, isMap := t.(*ast.Map)
	switch {
	case isForm && (shape.head == "" || shape.head == form.Head):
		set(shape.pos, reflect.ValueOf(form.Pos))
		set(shape.headField, reflect.ValueOf(form.Head))
		set(shape.conf, reflect.ValueOf(form.Conf))
		// A form is named by its head, and its parts by their own names.
		owner, inner := "("+diag.Shorten(form.Head)+" …)", slot{depth: s.depth}
		u.arguments(inner, owner, form, shape, target)
		u.keys(keyOwner{inner, owner, ":", form.Pos}, form.Keys, shape, target)
	case isMap && !shape.isForm():
		set(shape.pos, reflect.ValueOf(m.Pos))
		u.keys(keyOwner{s, cmp.Or(diag.Shorten(s.path), "the map"), "", m.Pos}, u.namedEntries(s, m), shape, target)
	case shape.head != "":
		help := "write " + shape.usage(shape.head)
		if isForm {
			help = cmp.Or(diag.DidYouMean(form.Head, []string{shape.head}, ""), help)
		}
		u.wrong(s, t, "a form ("+shape.head+" …)", help)
	case shape.isForm():
		u.wrong(s, t, "a form in ( )", "")
	default:
		u.wrong(s, t, "a map in { }", "")
	}
}

func (u *unmarshaller) arguments(s slot, owner string, form *ast.Form, shape *structShape, target reflect.Value) {
	args := form.Args
	for _, f := range shape.args {
		at := s.inside("the "+f.name+" of "+owner, f.tagOptions)
		switch {
		case f.rest && (len(args) > 0 || f.nonEmpty):
			u.items(at, &ast.List{Pos: form.Pos, Items: args}, target.FieldByIndex(f.index))
			return
		case len(args) > 0:
			u.value(at, args[0], target.FieldByIndex(f.index))
			args = args[1:]
		case !f.optional && !f.rest:
			u.fault(form.Pos, cmp.Or(f.help, "write "+shape.usage(form.Head)), "%s needs its %s", owner, f.name)
			return
		}
	}
	if len(args) > 0 {
		u.fault(args[0].Position(), "each value follows its :key, and several values go in [ ]", "%s has no place in %s", diag.Shorten(args[0].String()), owner)
	}
}

// A keyOwner is the form or map whose keys are read.
type keyOwner struct {
	slot
	name, sigil string
	pos         ast.Pos
}

func (u *unmarshaller) keys(owner keyOwner, given ast.Fields, shape *structShape, target reflect.Value) {
	names := shape.keyNames()
	var unknown, meant []string
	for _, field := range given {
		if i := slices.Index(names, field.Key); i >= 0 {
			u.value(owner.member(owner.sigil+field.Key, shape.keys[i].tagOptions), field.Value, target.FieldByIndex(shape.keys[i].index))
		} else if u.AllowUnknown {
			unknown = append(unknown, field.Key)
		} else if len(u.faults) < MaxErrors {
			help := diag.Suggest(field.Key, names, owner.sigil, "keys")
			if len(names) == 0 {
				help = "it takes no keys"
			}
			u.fault(field.Pos, help, "%s has no key %s", owner.name, diag.Shorten(owner.sigil+field.Key))
			near, _ := diag.Nearest(field.Key, names)
			meant = append(meant, near)
		}
	}
	for _, f := range shape.keys {
		if f.optional || given.Get(f.name) != nil || slices.Contains(meant, f.name) {
			continue
		}
		help := f.help
		if near, ok := diag.Nearest(f.name, unknown); ok {
			help = "is " + owner.sigil + near + " meant for it?"
		}
		u.fault(owner.pos, help, "%s needs %s", owner.name, owner.sigil+f.name)
	}
}
