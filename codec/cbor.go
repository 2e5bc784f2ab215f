package codec

import (
	"math"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/aicl-go/aicl/ast"
)

var cborEncoding = sync.OnceValues(cbor.CoreDetEncOptions().EncMode)

// CBOR returns t in the deterministic encoding of RFC 8949, section 4.2.1.
func CBOR(t ast.Term) ([]byte, error) { return AppendCBOR(nil, t) }

// AppendCBOR appends what [CBOR] returns. Terms appended in turn make an RFC 8742 sequence.
func AppendCBOR(dst []byte, t ast.Term) ([]byte, error) {
	if err := Check(t); err != nil {
		return dst, err
	}
	mode, err := cborEncoding()
	if err != nil {
		return dst, err
	}
	data, err := mode.Marshal(cborOf(t))
	return append(dst, data...), err
}

// A cborItem is whatever the library encodes or decodes.
type cborItem = any

type cborForm struct {
	Args       []cborItem          `cbor:"a"`
	Confidence *float64            `cbor:"c,omitzero"`
	Head       string              `cbor:"f"`
	Keys       map[string]cborItem `cbor:"k,omitzero"`
}

type cborQuantity struct {
	Amount cborItem `cbor:"q"`
	Unit   string   `cbor:"u"`
}

func cborOf(t ast.Term) cborItem {
	switch t := t.(type) {
	case *ast.Form:
		return cborOfForm(t)
	case *ast.List:
		return cborOfAll(t.Items)
	case *ast.Map:
		return map[string][][2]cborItem{"map": cborOfEntries(t)}
	case *ast.String:
		return map[string]string{"s": t.Value}
	case *ast.Number:
		return cborOfNumber(t)
	case *ast.Quantity:
		return cborQuantity{Amount: cborOfNumber(&t.Amount), Unit: t.Unit}
	case *ast.Instant:
		return map[string]string{"t": t.String()}
	case *ast.Date:
		return map[string]string{"d": t.String()}
	case *ast.Duration:
		return map[string]string{"dur": t.Text}
	case *ast.Bool:
		return t.Value
	case *ast.Null:
		return nil
	case ast.Atom:
		return t.String()
	}
	return nil
}

// cborOfAll never returns a nil slice, which the library would encode as null.
func cborOfAll(terms []ast.Term) []cborItem {
	items := make([]cborItem, len(terms))
	for i, t := range terms {
		items[i] = cborOf(t)
	}
	return items
}

func cborOfEntries(m *ast.Map) [][2]cborItem {
	entries := make([][2]cborItem, 0, len(m.Entries))
	for i := range m.Order() {
		entries = append(entries, [2]cborItem{cborOf(m.Entries[i].Key), cborOf(m.Entries[i].Value)})
	}
	return entries
}

func cborOfForm(f *ast.Form) *cborForm {
	form := &cborForm{Head: f.Head, Args: cborOfAll(f.OrderedArgs())}
	if f.Conf != nil {
		form.Confidence = new(math.Abs(f.Conf.Value)) // never the negative zero
	}
	if len(f.Keys) > 0 {
		form.Keys = make(map[string]cborItem, len(f.Keys))
		for _, field := range f.Keys {
			form.Keys[field.Key] = cborOf(field.Value)
		}
	}
	return form
}

func cborOfNumber(n *ast.Number) cborItem {
	if small, ok := n.Int64(); ok {
		return small
	}
	if n.IsInt() {
		return n.BigInt()
	}
	return n.Float64()
}
