package vocab

import (
	"cmp"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// Read returns a term that came from plain JSON as the type has it: 0.9 is 0.9%
// for (qty "%"), and "PT5M" is PT5M for duration. What does not fit is left as it
// is, for a check to report. A nil Type changes nothing.
func (t *Type) Read(plain ast.Term) ast.Term {
	if t == nil {
		return plain
	}
	switch plain := plain.(type) {
	case *ast.List:
		if t.Kind == ListType {
			list := &ast.List{Pos: plain.Pos, Items: make([]ast.Term, len(plain.Items))}
			for i, item := range plain.Items {
				list.Items[i] = t.Elem.Read(item)
			}
			return list
		}
	case *ast.Map:
		if t.Kind == MapType || t.Kind == RecordType {
			m := &ast.Map{Pos: plain.Pos, Entries: slices.Clone(plain.Entries)}
			for i, e := range m.Entries {
				want := t.Elem
				if field := t.field(e.Key); field != nil {
					want = field.Type
				}
				m.Entries[i].Value = want.Read(e.Value)
			}
			return m
		}
	}
	if t.Kind == OrType {
		return t.readOption(plain)
	}
	if reading := t.readAtom(plain); reading != nil && t.Admits(reading) {
		return reading
	}
	return plain
}

// readOption prefers an option that admits the value as it is.
func (t *Type) readOption(plain ast.Term) ast.Term {
	var converted ast.Term
	for _, option := range t.Options {
		reading, fit := option.Read(plain), fitting{open: true}
		if fit.misfit(option, plain) == nil {
			return reading
		}
		if converted == nil && fit.misfit(option, reading) == nil {
			converted = reading
		}
	}
	return cmp.Or(converted, plain)
}

// readAtom returns what a string or number may stand for, or nil.
func (t *Type) readAtom(plain ast.Term) ast.Term {
	switch plain := plain.(type) {
	case *ast.Number:
		unit := t.Unit
		if end, ok := UnitOf(cmp.Or(t.Min, t.Max)); ok {
			unit = end
		}
		if q := (&ast.Quantity{Pos: plain.Pos, Amount: *plain, Unit: unit}); unit != "" && codec.Check(q) == nil {
			return q
		}
	case *ast.String:
		if t.Kind == AnyType || t.Kind == StringType || t.Kind == TextType {
			return nil
		}
		// A number or boolean would have come as one. The comparison leaves out comments and spaces around an atom.
		spelt := Atom(plain)
		if parsed, err := codec.ParseTerm(plain.Value); err == nil && spelt == ast.Term(plain) && parsed.String() == plain.Value {
			spelt = parsed
		}
		_, isRef := ast.AsRef(spelt)
		if isRef || (is[ast.Atom](spelt) && !is[*ast.Number](spelt) && !is[*ast.Bool](spelt) && !is[*ast.Null](spelt) && !is[*ast.Var](spelt)) {
			return spelt
		}
	}
	return nil
}

// Object returns the arguments and keys of f, a form of w, under their declared
// names; keys that are not declared keep theirs. Those that are variables are
// left out, and returned by name in want. A fact's value is in neither.
func (w *Word) Object(f *ast.Form) (object *ast.Map, want ast.Fields) {
	object = &ast.Map{Pos: f.Pos}
	add := func(name string, value ast.Term) {
		if is[*ast.Var](value) {
			want = append(want, ast.Field{Pos: value.Position(), Key: name, Value: value})
		} else {
			object.Entries = append(object.Entries, ast.Entry{Key: codec.Word(name), Value: value})
		}
	}
	given := w.Args[:min(len(w.Args), len(f.Args))]
	for i, p := range given {
		add(p.Name, f.Args[i])
	}
	for _, field := range f.Keys {
		if paramNamed(given, field.Key) == nil {
			add(field.Key, field.Value)
		}
	}
	return object, want
}

// FormOf is the reverse of [Word.Object]. It reads each value by its type, as
// [Type.Read] does. Its error is a [diag.List] of all that does not fit w.
func (w *Word) FormOf(object *ast.Map) (*ast.Form, error) {
	var faults diag.List
	f, _ := w.fill(func(p Param) ast.Term {
		value, _ := entry(object, ast.Str(p.Name))
		if value == nil && !p.Type.Optional && paramNamed(w.Args, p.Name) != nil {
			faults = append(faults, w.finding(CodeSigArity, object.Pos, "give it a value of the type "+quote(p.Type.Term()),
				"%s lacks its %s", diag.Shorten(w.Name), diag.Shorten(p.Name)))
		}
		return p.Type.Read(value)
	})
	f.Pos = object.Pos
	for _, e := range object.Entries {
		name, ok := ast.AsText(e.Key)
		switch {
		case !ok || !codec.ValidName(name):
			faults = append(faults, w.finding(CodeSigKey, e.Key.Position(), "leave it out", "%s has no key %s", diag.Shorten(w.Name), quote(e.Key)))
		case paramNamed(w.Args, name) == nil && paramNamed(w.Keys, name) == nil:
			f.Keys = append(f.Keys, ast.Field{Pos: e.Key.Position(), Key: name, Value: e.Value})
		}
	}
	if len(faults) == 0 {
		faults = Checker{Defined: func(head string) *Word {
			if head == w.Name {
				return w
			}
			return nil
		}}.Form(f)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return f, nil
}
