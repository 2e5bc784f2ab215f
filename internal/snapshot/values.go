package snapshot

import (
	"encoding/binary"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64
}

// Int codes a whole number.
func Int[T integer](c *Coder, n *T) {
	if c.Reading() {
		*n = T(c.read())
	} else {
		c.write(uint64(*n))
	}
}

func (c *Coder) write(n uint64) {
	if len(c.chunk) >= chunkSize {
		c.flush()
	}
	c.chunk = binary.AppendUvarint(c.chunk, n)
}

func (c *Coder) read() uint64 {
	if len(c.chunk) == 0 {
		c.load()
	}
	n, size := binary.Uvarint(c.chunk)
	if size <= 0 {
		c.Fail(errDamaged)
		return 0
	}
	c.chunk = c.chunk[size:]
	return n
}

// Ints codes several numbers of one type.
func Ints[T integer](c *Coder, numbers ...*T) {
	for _, n := range numbers {
		Int(c, n)
	}
}

// Flags codes up to 64 booleans.
func Flags(c *Coder, flags ...*bool) {
	var bits uint64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if Int(c, &bits); c.Reading() {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

// Bool codes one boolean.
func Bool(c *Coder, flag *bool) { Flags(c, flag) }

// Text codes a string.
func Text[S ~string](c *Coder, s *S) {
	size := uint64(len(*s))
	switch Int(c, &size); {
	case !c.Reading():
		c.chunk = append(c.chunk, *s...)
	case size > uint64(len(c.chunk)):
		c.Fail(errDamaged)
	default:
		*s, c.chunk = S(c.chunk[:size]), c.chunk[size:]
	}
}

// Time codes a moment with its offset.
func Time(c *Coder, t *time.Time) {
	seconds, nanoseconds := t.Unix(), t.Nanosecond()
	_, offset := t.Zone()
	Int(c, &seconds)
	if Ints(c, &nanoseconds, &offset); c.Reading() {
		if *t = time.Unix(seconds, int64(nanoseconds)).UTC(); offset != 0 {
			*t = t.In(time.FixedZone("", offset))
		}
	}
}

// TermText codes the canonical text of t, and returns the text that it wrote or read. That of nil is empty.
func TermText(c *Coder, t ast.Term) (text string) {
	if t != nil {
		var err error
		text, err = codec.Text(t)
		c.Fail(err)
	}
	Text(c, &text)
	return text
}

// Fields codes keys with their values, as canonical text.
func Fields(c *Coder, fields *ast.Fields) {
	Slice(c, fields, func(c *Coder, field *ast.Field) {
		Text(c, &field.Key)
		if text := TermText(c, field.Value); c.Reading() {
			var err error
			field.Value, err = codec.ParseTerm(text, codec.From(codec.EncodingText))
			c.Fail(err)
		}
	})
}

// Optional codes a value that may be absent.
func Optional[T any](c *Coder, p **T, code func(*Coder, *T)) {
	present := *p != nil
	if Flags(c, &present); present {
		if c.Reading() {
			*p = new(T)
		}
		code(c, *p)
	}
}

// Chain codes a linked list, whose next link code returns.
func Chain[T any](c *Coder, link **T, code func(*Coder, *T) (next **T)) {
	for more := true; more; {
		more = false
		Optional(c, link, func(c *Coder, item *T) { link, more = code(c, item), true })
	}
}

// Each codes the count, and calls code so often, with 0 first.
func Each(c *Coder, count int, code func(i int)) {
	Int(c, &count)
	for i := 0; i < count && c.err == nil; i++ {
		code(i)
	}
}

// Slice codes a slice. What is read replaces it.
func Slice[S ~[]T, T any](c *Coder, items *S, code func(*Coder, *T)) {
	if c.Reading() {
		*items = nil
	}
	Each(c, len(*items), func(i int) {
		if c.Reading() {
			*items = append(*items, *new(T))
		}
		code(c, &(*items)[i])
	})
}

// Map codes a map, in no order. What is read is added to it.
func Map[M ~map[K]V, K comparable, V any](c *Coder, m *M, codeKey func(*Coder, *K), codeValue func(*Coder, *V)) {
	made := *m != nil
	if Flags(c, &made); !made {
		return
	}
	var key K
	var value V
	if !c.Reading() {
		c.write(uint64(len(*m)))
		for key, value = range *m {
			codeKey(c, &key)
			codeValue(c, &value)
		}
		return
	}
	count := c.read()
	if len(*m) == 0 {
		*m = make(M, min(count, 1<<20))
	}
	for ; count > 0 && c.err == nil; count-- {
		key, value = *new(K), *new(V)
		codeKey(c, &key)
		codeValue(c, &value)
		(*m)[key] = value
	}
}
