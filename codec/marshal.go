package codec

import (
	"encoding"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
)

// A Marshaler gives its own term.
type Marshaler interface {
	MarshalAICL() (ast.Term, error)
}

// Marshal returns v as a term, which can be written. [Unmarshal] is its reverse.
//
//	bool, integers, floats, big.Int    true, 7, 0.5
//	string                             "text"
//	ast.Name, ast.ID                   @agent, #id
//	time.Time, time.Duration           an instant, a duration
//	slice, array                       a list
//	map with string keys               a map
//	struct                             a map, or a form if it has a head
//	nil pointer or interface           null
//	a term, such as ast.Quantity       itself
//	Marshaler, encoding.TextMarshaler  what it gives
//
// An exported field of a struct is the key of its name in lower case, or the one
// that its tag gives: `aicl:"max-size,optional"`. The tag "-" leaves it out, and the
// fields of an embedded struct count as the outer one's. The options are:
//
//	optional  it may be absent or null, and is left out when zero (also: omitempty)
//	head      the struct is a form. On a field _ the tag names the head; a string field holds it
//	arg       the form's next argument
//	rest      a slice of the form's remaining arguments
//	symbol    the string is a symbol
//	word      the string is written as a symbol where it can be
//	unit=kg   the number is a quantity of exactly that unit
//	positive  Unmarshal refuses a number or duration that is not above zero
//	nonempty  Unmarshal refuses an empty string or list
//
// A tag `help:"…"` is the mend that Unmarshal offers for the field. A field of type
// [ast.Pos] is given the term's position, and an [*ast.Confidence] the form's confidence.
func Marshal(v any) (ast.Term, error) {
	t, err := marshalValue(reflect.ValueOf(v), tagOptions{}, 0)
	if err == nil {
		err = Check(t)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func marshalValue(v reflect.Value, o tagOptions, depth int) (ast.Term, error) {
	if depth > 3*MaxDepth { // an interface and a pointer may stand at each level
		return nil, refusal(tooDeep, ast.Pos{}, nil)
	}
	switch {
	case !v.IsValid() || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil():
		return &ast.Null{}, nil
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return marshalValue(v.Elem(), o, depth+1)
	case !v.CanAddr(): // so that the pointer's methods count
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	switch known := v.Addr().Interface().(type) {
	case Marshaler:
		return known.MarshalAICL()
	case ast.Term:
		return known, nil
	case *ast.Message:
		return known.Form(), nil
	case *ast.Name:
		return &ast.Agent{Name: *known}, nil
	case *ast.ID:
		return &ast.Ref{ID: *known}, nil
	case *time.Time:
		return ast.Time(*known), nil
	case *time.Duration:
		return ast.Span(*known), nil
	case *big.Int:
		return o.number(ast.BigInt(known)), nil
	case encoding.TextMarshaler:
		text, err := known.MarshalText()
		return o.text(string(text)), err
	}
	return marshalKind(v, o, depth+1)
}

func marshalKind(v reflect.Value, o tagOptions, depth int) (t ast.Term, err error) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		return &ast.Bool{Value: v.Bool()}, nil
	case kind == reflect.String:
		return o.text(v.String()), nil
	case v.CanInt():
		return o.number(ast.Int(v.Int())), nil
	case v.CanUint():
		return o.number(ast.BigInt(new(big.Int).SetUint64(v.Uint()))), nil
	case v.CanFloat(): // by way of its text, so that a float32 of 0.1 is 0.1
		f, err := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), 64)
		return o.number(ast.Float(f)), err
	case kind == reflect.Slice || kind == reflect.Array:
		items, err := marshalItems(v, o, depth)
		return ast.NewList(items...), err
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		m := ast.NewMap()
		for key, value := range v.Seq2() {
			if t, err = marshalValue(value, o, depth); err != nil {
				return nil, err
			}
			m.Entries = append(m.Entries, ast.Entry{Key: Word(key.String()), Value: t})
		}
		slices.SortFunc(m.Entries, func(a, b ast.Entry) int { return strings.Compare(plainText(a.Key), plainText(b.Key)) })
		return m, nil
	case kind == reflect.Struct:
		return marshalStruct(v, depth)
	}
	return nil, fmt.Errorf("codec: a %s has no term", v.Type())
}

func marshalItems(v reflect.Value, o tagOptions, depth int) (items []ast.Term, err error) {
	items = make([]ast.Term, v.Len())
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = marshalValue(v.Index(i), o, depth)
	}
	return items, err
}

func (o tagOptions) text(s string) ast.Term {
	switch {
	case o.symbol:
		return ast.Sym(s)
	case o.word:
		return Word(s)
	}
	return ast.Str(s)
}

func (o tagOptions) number(n *ast.Number) ast.Term {
	if o.unit != "" {
		return &ast.Quantity{Amount: *n, Unit: o.unit}
	}
	return n
}

func marshalStruct(v reflect.Value, depth int) (ast.Term, error) {
	shape, err := shapeOfStruct(v.Type())
	if err != nil {
		return nil, err
	}
	leftOut := func(f structField) bool {
		value := v.FieldByIndex(f.index)
		if kind := value.Kind(); kind == reflect.Slice || kind == reflect.Map {
			return (f.optional || f.rest) && value.Len() == 0
		}
		return f.optional && value.IsZero()
	}
	form, args := ast.NewForm(shape.head), shape.args
	for len(args) > 0 && leftOut(args[len(args)-1]) {
		args = args[:len(args)-1]
	}
	for _, f := range args {
		t, err := marshalValue(v.FieldByIndex(f.index), f.tagOptions, depth)
		if err != nil {
			return nil, err
		}
		if list, ok := t.(*ast.List); ok && f.rest {
			form.Args = append(form.Args, list.Items...)
		} else {
			form.Args = append(form.Args, t)
		}
	}
	m := ast.NewMap()
	for _, f := range shape.keys {
		if leftOut(f) {
			continue
		}
		t, err := marshalValue(v.FieldByIndex(f.index), f.tagOptions, depth)
		if err != nil {
			return nil, err
		}
		if shape.isForm() {
			form.Keys = append(form.Keys, ast.Field{Key: f.name, Value: t})
		} else {
			m.Entries = append(m.Entries, ast.Entry{Key: Word(f.name), Value: t})
		}
	}
	if !shape.isForm() {
		return m, nil
	}
	if shape.headField != nil {
		form.Head = v.FieldByIndex(shape.headField).String()
	}
	if shape.conf != nil {
		form.Conf, _ = reflect.TypeAssert[*ast.Confidence](v.FieldByIndex(shape.conf))
	}
	return form, nil
}
