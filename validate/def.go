package validate

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

const keyKeys = "keys"

// A definition is what a def says of its word.
type definition struct {
	*vocab.Word
	signature ast.Fields // that it is made from
	hasArity  bool       // it has well-formed :args
	hasKeys   bool       // so it is checked as a declared fact is
}

// definitionOf returns nil if m names no word. Malformed types are left out.
func definitionOf(m *ast.Message) *definition {
	if len(m.Body) == 0 {
		return nil
	}
	name, ok := m.Body[0].(*ast.Symbol)
	if !ok {
		return nil
	}
	return define(clone(name.Name), signatureOf(m))
}

func define(name string, signature ast.Fields) *definition {
	word, malformed := vocab.Define(name, signature)
	has := func(key string) bool { return signature.Get(key) != nil && malformed.Get(key) == nil }
	return &definition{Word: word, signature: signature, hasArity: has(ast.KeyArgs), hasKeys: has(keyKeys)}
}

// signatureOf returns the keys of a def that hold types, free of the message's source text.
func signatureOf(m *ast.Message) (keys ast.Fields) {
	for _, key := range [...]string{ast.KeyArgs, ast.KeyRet, keyKeys} {
		value := m.Keys.Get(key)
		if value == nil {
			continue
		}
		if own, err := codec.ParseTerm(value.String(), codec.From(codec.EncodingText)); err == nil {
			value = own
		}
		keys = append(keys, ast.Field{Key: key, Value: value})
	}
	return keys
}

// typeOfVariable returns what a variable at index i must be bound to, or nil.
func (d *definition) typeOfVariable(i int) *vocab.Type {
	if i < len(d.Args) && (d.Args[i].Type.Kind != vocab.AnyType || d.Args[i].Type.Name != "") {
		return d.Args[i].Type
	}
	return d.Ret
}

func (r *review) checkDef() {
	const types = "a type is a symbol such as number, or a form such as (qty UNIT), (list TYPE) or (in [a b])"
	m := r.m
	if len(m.Body) == 0 {
		r.report(DefTerm, m.Pos, "this def names no word").help("put the symbol to define after the route")
	} else if word := m.Body[0]; !is[*ast.Symbol](word) {
		r.report(DefTerm, word.Position(), "a def defines a symbol, not %s", quote(word)).
			help("start the body with the bare word, and list its parameters in :args")
	}
	_, malformed := vocab.Define("", m.Keys)
	if arg := malformed.Get(ast.KeyArgs); arg != nil {
		r.report(DefSig, arg.Position(), ":args must be a list of names and (name type) pairs").
			help("write it as in :args [item (count number)]; %s", types)
	}
	if malformed.Get(ast.KeyRet) != nil {
		ret := m.Keys.Get(ast.KeyRet)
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
		if given++; given == len(d.Args)+1 {
			surplus = arg
		}
		if i < len(d.Args) && !d.Args[i].Type.Admits(arg) {
			p := d.Args[i]
			r.report(SigType, arg.Position(), "the %s of %s must be %s, but is %s", short(p.Name), short(f.Head), short(p.Type.String()), quote(arg)).
				see(r.log.note(def, "the type is given here")).help("give a value of the type %s", short(p.Type.String()))
		}
	}
	if d.hasArity && surplus != nil {
		r.report(SigArity, surplus.Position(), "too many arguments for %s: %d given, %d defined", short(f.Head), given, len(d.Args)).
			see(r.log.note(def, "the arguments are listed here")).help("drop what is extra, or pass it under a :key")
	}
}
