package codec

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// ParsePlainJSON returns the term of one ordinary JSON value, such as a tool takes or
// gives. An object is a map, whose keys are symbols where they can be; an array
// is a list; a string stays a string, and an integer keeps every digit. Terms
// have the positions of their JSON. A member that is given twice is an error.
//
// Unlike the JSON encoding, this mapping cannot spell every term; see [PlainJSON].
func ParsePlainJSON(data []byte, options ...Option) (ast.Term, error) {
	var only ast.Term
	for t, err := range PlainJSONValues(bytes.NewReader(data), options...) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, refusal(syntaxFault("give one value", "a second JSON value follows the first"), t.Position(), options)
		}
		only = t
	}
	if only == nil {
		return nil, refusal(&fault{CodeIncomplete, "the input is empty", "give one JSON value"}, ast.Pos{}, options)
	}
	return only, nil
}

// PlainJSONValues yields the term of each value of r, such as the lines of JSON
// Lines, as [ParsePlainJSON] reads it. It stops after the first error.
func PlainJSONValues(r io.Reader, options ...Option) iter.Seq2[ast.Term, error] {
	return func(yield func(ast.Term, error) bool) {
		c := configure(options)
		d := newJSONDecoder(window{src: r}, &config{})
		for {
			t, found, err := d.decodePlain()
			for _, list := range []diag.List{found.errors, found.warnings} {
				for i := range list {
					list[i].Place.File = c.name
				}
			}
			if err = cmp.Or(err, found.errors.Err()); err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
			for i := 0; c.warn != nil && i < len(found.warnings); i++ {
				c.warn(found.warnings[i])
			}
			if !yield(t, nil) {
				return
			}
		}
	}
}

func (d *jsonDecoder) decodePlain() (ast.Term, findings, error) {
	d.startValue()
	switch err := d.value("", 0); {
	case err == nil:
		t, found := d.model.checked(d.values, d.model.plain(d.values))
		return t, found, nil
	case d.err != nil || errors.Is(err, io.EOF):
		return nil, findings{}, cmp.Or(d.err, err)
	default:
		return nil, d.recover(err, true), nil
	}
}

func (m *modelReader) plain(t tree) ast.Term {
	switch v := t[0]; v.kind {
	case valueString:
		return &ast.String{Pos: v.pos, Value: v.text}
	case valueArray:
		list := &ast.List{Pos: v.pos}
		for child := range t.children {
			list.Items = append(list.Items, m.plain(child))
		}
		return list
	case valueObject:
		object := &ast.Map{Pos: v.pos}
		for child := range t.children {
			var key ast.Term = &ast.String{Pos: child[0].pos, Value: child[0].name}
			if ValidSymbol(child[0].name) {
				key = &ast.Symbol{Pos: child[0].pos, Name: child[0].name}
			}
			object.Entries = append(object.Entries, ast.Entry{Key: key, Value: m.plain(child)})
		}
		return object
	default:
		return m.term(t)
	}
}

// PlainJSON returns t as ordinary JSON, on one line: the reverse of
// [ParsePlainJSON]. Whatever JSON lacks is a string of its text: a symbol, 5kg,
// an instant, a form. Members are in the order of the map's entries.
func PlainJSON(t ast.Term) ([]byte, error) {
	if err := Check(t); err != nil {
		return nil, err
	}
	return appendPlainJSON(nil, t)
}

func appendPlainJSON(dst []byte, t ast.Term) (_ []byte, err error) {
	switch t := t.(type) {
	case *ast.Number, *ast.Bool, *ast.Null:
		return ast.AppendJSON(dst, t), nil
	case *ast.List:
		dst = append(dst, '[')
		for i, item := range t.Items {
			if i > 0 {
				dst = append(dst, ',')
			}
			if dst, err = appendPlainJSON(dst, item); err != nil {
				return nil, err
			}
		}
		return append(dst, ']'), nil
	case *ast.Map:
		dst = append(dst, '{')
		seen := make(map[string]bool, len(t.Entries))
		for i, entry := range t.Entries {
			name := plainText(entry.Key)
			if seen[name] {
				return nil, refusal(unwritable("keep one", "two keys of this map are both the JSON member %q", name), entry.Key.Position(), nil)
			}
			if seen[name] = true; i > 0 {
				dst = append(dst, ',')
			}
			if dst, err = appendPlainJSON(append(ast.Str(name).AppendTo(dst), ':'), entry.Value); err != nil {
				return nil, err
			}
		}
		return append(dst, '}'), nil
	}
	return ast.Str(plainText(t)).AppendTo(dst), nil
}

func plainText(t ast.Term) string {
	if s, ok := t.(*ast.String); ok {
		return s.Value
	}
	return t.String()
}
