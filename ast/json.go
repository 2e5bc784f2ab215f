package ast

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

// AppendJSON appends t in the JSON encoding, as it stands inside another value.
// It checks nothing; codec.AppendJSON does.
func AppendJSON(dst []byte, t Term) []byte {
	switch t := t.(type) {
	case *Form:
		return appendJSONForm(dst, t)
	case *List:
		return appendJSONArray(dst, t.Items...)
	case *Map:
		return appendJSONMap(dst, t)
	case *String:
		return append(t.AppendTo(append(dst, `{"s":`...)), '}')
	case *Number:
		return appendJSONNumber(dst, t)
	case *Quantity:
		dst = appendJSONNumber(append(dst, `{"q":`...), &t.Amount)
		return append(appendQuoted(append(dst, `,"u":`...), t.Unit), '}')
	case *Instant:
		return append(t.AppendTo(append(dst, `{"t":"`...)), `"}`...)
	case *Date:
		return append(t.AppendTo(append(dst, `{"d":"`...)), `"}`...)
	case *Duration:
		return append(appendQuoted(append(dst, `{"dur":`...), t.Text), '}')
	case *Bool:
		return t.AppendTo(dst)
	case *Null:
		return t.AppendTo(dst)
	case *Symbol:
		return appendQuoted(dst, t.Name)
	case Atom:
		start := len(dst)
		if dst = t.AppendTo(append(dst, '"')); slices.ContainsFunc(dst[start+1:], needsEscape) {
			return appendQuoted(dst[:start], t.String())
		}
		return append(dst, '"')
	}
	return dst
}

func appendComma(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ',')
}

func appendJSONArray(dst []byte, items ...Term) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		dst = AppendJSON(appendComma(dst, i), item)
	}
	return append(dst, ']')
}

func appendJSONMap(dst []byte, m *Map) []byte {
	dst = append(dst, `{"map":[`...)
	written := 0
	for i := range m.order {
		dst = appendJSONArray(appendComma(dst, written), m.Entries[i].Key, m.Entries[i].Value)
		written++
	}
	return append(dst, "]}"...)
}

func appendJSONForm(dst []byte, f *Form) []byte {
	dst = appendJSONArray(append(dst, `{"a":`...), f.OrderedArgs()...)
	if f.Conf != nil {
		dst = appendJSONNumber(append(dst, `,"c":`...), Float(f.Conf.Value))
		if f.Conf.Value == 0 || f.Conf.Value == 1 {
			dst = append(dst, ".0"...)
		}
	}
	dst = appendQuoted(append(dst, `,"f":`...), f.Head)
	if keys := f.Keys; len(keys) > 0 {
		if !slices.IsSortedFunc(keys, byKey) {
			keys = slices.SortedFunc(slices.Values(keys), byKey)
		}
		dst = append(dst, `,"k":{`...)
		for i, field := range keys {
			dst = append(appendQuoted(appendComma(dst, i), field.Key), ':')
			dst = AppendJSON(dst, field.Value)
		}
		dst = append(dst, '}')
	}
	return append(dst, '}')
}

// appendJSONNumber spells n as text does, but keeps the plus of an exponent.
func appendJSONNumber(dst []byte, n *Number) []byte {
	start := len(dst)
	if dst = n.AppendTo(dst); bytes.IndexByte(dst[start:], 'e') >= 0 {
		return strconv.AppendFloat(dst[:start], n.Float64(), 'e', -1, 64)
	}
	return dst
}

func byKey(a, b Field) int { return strings.Compare(a.Key, b.Key) }
