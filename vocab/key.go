package vocab

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab/internal/quantity"
)

// A Key stands for values in a Go map: two keys are the same if the values are
// [Equal]. Its bytes may change between releases, so it is not for storing.
type Key string

var keyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// buildKey returns what write appends, with one allocation.
func buildKey(write func(dst []byte) []byte) Key {
	const largestKept = 4096
	buffer := keyBuffers.Get().(*[]byte)
	*buffer = write((*buffer)[:0])
	key := Key(*buffer)
	if cap(*buffer) <= largestKept {
		keyBuffers.Put(buffer)
	}
	return key
}

// KeyOf returns the key of a run of terms.
func KeyOf(terms ...ast.Term) Key {
	return buildKey(func(dst []byte) []byte {
		for _, t := range terms {
			dst = appendKey(dst, t)
		}
		return dst
	})
}

// FactKey returns the key under which the value of f is kept. It leaves out
// :unit and, in a declared fact, an undeclared :at.
func (v *Vocabulary) FactKey(f *ast.Form) Key {
	return buildKey(func(dst []byte) []byte {
		return appendFormKey(dst, f, func(key string) bool { return v.isIncidental(f.Head, key) })
	})
}

// isIncidental reports whether a form is the same with the key and without it.
func (v *Vocabulary) isIncidental(head, key string) bool {
	if key != ast.KeyAt {
		return key == ast.KeyUnit
	}
	w := v.fact(head)
	return w != nil && paramNamed(w.Keys, key) == nil
}

// identity returns f without the keys that do not make it another form.
func (v *Vocabulary) identity(f *ast.Form) *ast.Form {
	incidental := func(field ast.Field) bool { return v.isIncidental(f.Head, field.Key) }
	if !slices.ContainsFunc(f.Keys, incidental) {
		return f
	}
	keys := slices.DeleteFunc(slices.Clone(f.Keys), incidental)
	return &ast.Form{Pos: f.Pos, Head: f.Head, Args: f.Args, Keys: keys}
}

func appendText(dst []byte, tag byte, text string) []byte {
	return append(binary.AppendUvarint(append(dst, tag), uint64(len(text))), text...)
}

func appendKey(dst []byte, t ast.Term) []byte {
	t = timeSpelt(t)
	if text, ok := ast.AsText(t); ok {
		return appendText(dst, '"', text)
	}
	if amount, ok := amountOf(t); ok {
		return amount.AppendKey(append(dst, '0'))
	}
	switch t := t.(type) {
	case *ast.Form:
		return appendFormKey(dst, t, nil)
	case *ast.List:
		dst = append(dst, '[')
		for _, item := range t.Items {
			dst = appendKey(dst, item)
		}
		return append(dst, ']')
	case *ast.Map:
		entries := make([][]byte, len(t.Entries))
		for i, e := range t.Entries {
			entries[i] = appendKey(appendKey(nil, e.Key), e.Value)
		}
		slices.SortFunc(entries, bytes.Compare)
		return append(append(append(dst, '{'), bytes.Join(entries, nil)...), '}')
	case *ast.Instant:
		dst = binary.AppendVarint(append(dst, 'T'), t.Time.Unix())
		return binary.AppendVarint(dst, int64(t.Time.Nanosecond()))
	case *ast.Duration:
		if months, seconds, ok := quantity.Span(t); ok {
			return seconds.AppendKey(months.AppendKey(append(dst, 'P')))
		}
	}
	if atom, ok := t.(ast.Atom); ok {
		return appendText(dst, '\'', atom.String())
	}
	return append(dst, '?')
}

// appendFormKey leaves out the keys of f that omit, unless it is nil, picks.
func appendFormKey(dst []byte, f *ast.Form, omit func(key string) bool) []byte {
	dst = appendText(dst, '(', f.Head)
	for _, arg := range f.Args {
		dst = appendKey(dst, arg)
	}
	var few [8]int
	order := few[:0]
	for i, field := range f.Keys {
		if omit == nil || !omit(field.Key) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(f.Keys[i].Key, f.Keys[j].Key) })
	for _, i := range order {
		dst = appendKey(appendText(dst, ':', f.Keys[i].Key), f.Keys[i].Value)
	}
	return append(dst, ')')
}

// entry returns m's value for a key, or nil. It is not clear if two spellings of the key have different values.
func entry(m *ast.Map, key ast.Term) (value ast.Term, isClear bool) {
	for _, e := range m.Entries {
		if Equal(e.Key, key) {
			if value != nil && !Equal(value, e.Value) {
				return nil, false
			}
			value = e.Value
		}
	}
	return value, true
}
