package codec

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/aicl-go/aicl/ast"
)

// JSON returns t's canonical JSON; see [AppendJSON].
func JSON(t ast.Term) ([]byte, error) { return AppendJSON(nil, t) }

// AppendJSON appends t's canonical JSON, on one line. A reader takes a top-level
// array for a run of terms, so a list is written inside another array.
func AppendJSON(dst []byte, t ast.Term) ([]byte, error) {
	if err := checkWritable(t); err != nil {
		return dst, err
	}
	if _, isList := t.(*ast.List); isList {
		return appendJSONArray(dst, t), nil
	}
	return appendJSON(dst, t), nil
}

func appendJSON(dst []byte, t ast.Term) []byte {
	switch t := t.(type) {
	case *ast.Form:
		return appendJSONForm(dst, t)
	case *ast.List:
		return appendJSONArray(dst, t.Items...)
	case *ast.Map:
		dst = append(dst, `{"map":[`...)
		for i, entry := range canonicalEntries(t) {
			dst = appendJSONArray(appendComma(dst, i), entry.Key, entry.Value)
		}
		return append(dst, "]}"...)
	case *ast.String:
		return append(t.AppendTo(append(dst, `{"s":`...)), '}')
	case *ast.Number:
		return appendJSONNumber(dst, t)
	case *ast.Quantity:
		dst = appendJSONNumber(append(dst, `{"q":`...), &t.Amount)
		return append(append(append(dst, `,"u":"`...), t.Unit...), `"}`...)
	case *ast.Instant:
		return append(t.AppendTo(append(dst, `{"t":"`...)), `"}`...)
	case *ast.Date:
		return append(t.AppendTo(append(dst, `{"d":"`...)), `"}`...)
	case *ast.Duration:
		return append(t.AppendTo(append(dst, `{"dur":"`...)), `"}`...)
	case *ast.Bool:
		return t.AppendTo(dst)
	case *ast.Null:
		return t.AppendTo(dst)
	case ast.Atom: // names have nothing to escape
		return append(t.AppendTo(append(dst, '"')), '"')
	}
	return dst
}

func appendComma(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ',')
}

func appendJSONArray(dst []byte, items ...ast.Term) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		dst = appendJSON(appendComma(dst, i), item)
	}
	return append(dst, ']')
}

func appendJSONForm(dst []byte, f *ast.Form) []byte {
	dst = appendJSONArray(append(dst, `{"a":`...), canonicalArgs(f)...)
	if f.Conf != nil {
		dst = appendJSONNumber(append(dst, `,"c":`...), ast.Float(f.Conf.Value))
		if f.Conf.Value == 0 || f.Conf.Value == 1 {
			dst = append(dst, ".0"...)
		}
	}
	dst = append(append(append(dst, `,"f":"`...), f.Head...), '"')
	if keys := f.Keys; len(keys) > 0 {
		if !slices.IsSortedFunc(keys, byKey) {
			keys = slices.SortedFunc(slices.Values(keys), byKey)
		}
		dst = append(dst, `,"k":{`...)
		for i, field := range keys {
			dst = append(append(append(appendComma(dst, i), '"'), field.Key...), `":`...)
			dst = appendJSON(dst, field.Value)
		}
		dst = append(dst, '}')
	}
	return append(dst, '}')
}

// appendJSONNumber spells n as text does, but keeps the plus of an exponent.
func appendJSONNumber(dst []byte, n *ast.Number) []byte {
	start := len(dst)
	if dst = n.AppendTo(dst); bytes.IndexByte(dst[start:], 'e') >= 0 {
		return strconv.AppendFloat(dst[:start], n.Float64(), 'e', -1, 64)
	}
	return dst
}
