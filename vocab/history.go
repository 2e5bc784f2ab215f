package vocab

import (
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// A lookup is one calc:earlier of a rule.
type lookup struct {
	rule    *Rule
	pattern *ast.Form
	expr    ast.Term
	index   []string // the pattern's variables that are bound around it
	fixed   bool     // the pattern's variables alone settle expr, so it is evaluated once for each form
}

// A History holds the forms that were taken on, as the calc:earlier forms of a
// vocabulary need them: indexed by the variables that their rules bind, with
// running totals. It is not safe for concurrent use.
type History struct {
	vocabulary *Vocabulary
	indexes    map[*lookup]*index
	buckets    []bucket
	records    []record
	atoms      map[string]ast.Term // recent values, by their text, for records to share
}

// An index holds the forms that match one lookup's pattern. A form that is vague
// about a variable matches any value of it, so it is filed under the others alone.
type index struct {
	buckets map[Key]int32
	vague   []uint64 // each set of variables that a form was vague about
}

// A bucket is a list of records, from the last back.
type bucket struct {
	lookup     *lookup
	last, size int32
	total      *total // nil while it is small; most stay so
}

const largestUntotalled = 8

// A record is one form under one lookup.
type record struct {
	value            ast.Term  // if the lookup is fixed
	bound            *Bindings // if it is not, or if the value is computed
	bucket, previous int32
	counted          bool
}

// NewHistory returns an empty history for v's rules.
func (v *Vocabulary) NewHistory() *History {
	return &History{vocabulary: v.orEmpty(), indexes: map[*lookup]*index{}, atoms: map[string]ast.Term{}}
}

// Add records that taker took f on. It copies what it needs of f.
func (h *History) Add(f *ast.Form, taker ast.Name) {
	for _, l := range h.vocabulary.lookups[f.Head] {
		m := matcher{vocabulary: h.vocabulary}
		if (l.rule.To != "" && l.rule.To != taker) || !m.form(l.pattern, f) {
			continue
		}
		r := record{bucket: h.bucketFor(l, m.bound), counted: true, value: h.valueOf(l, m.bound)}
		if !l.fixed || holdsComputed(r.value) {
			r.bound = new(m.bound)
			for i := range m.bound {
				m.bound[i].Value.term = h.keep(m.bound[i].Value.term)
			}
		}
		h.push(r)
	}
}

// valueOf returns the value of a fixed lookup for one form, and nil for any other.
func (h *History) valueOf(l *lookup, bound Bindings) ast.Term {
	if !l.fixed {
		return nil
	}
	e := newEvaluation(h.vocabulary, l.rule, Scope{})
	e.locals = bound
	return h.keep(e.run(l.expr).term)
}

func holdsComputed(t ast.Term) (found bool) {
	ast.Walk(t, func(t ast.Term) bool {
		found = found || is[*computed](t)
		return !found
	})
	return found
}

// keep returns a copy of t, or an equal number or quantity that is kept already.
func (h *History) keep(t ast.Term) ast.Term {
	if !is[*ast.Number](t) && !is[*ast.Quantity](t) {
		return detach(t)
	}
	text := t.String()
	if kept := h.atoms[text]; kept != nil {
		return kept
	}
	return h.share(text, detach(t))
}

func (h *History) share(text string, t ast.Term) ast.Term {
	const mostShared = 1024
	if len(h.atoms) == mostShared {
		clear(h.atoms)
	}
	h.atoms[text] = t
	return t
}

// detach returns t without the references to source text that would keep all of that in memory.
func detach(t ast.Term) ast.Term {
	if t == nil {
		return nil
	}
	return ast.Rewrite(t, func(t ast.Term) ast.Term {
		switch t := t.(type) {
		case *ast.String:
			return ast.Str(strings.Clone(t.Value))
		case *ast.Symbol:
			return ast.Sym(strings.Clone(t.Name))
		case *ast.Number:
			n := *t
			n.Literal = ""
			return &n
		case *ast.Quantity:
			q := &ast.Quantity{Amount: t.Amount, Unit: strings.Clone(t.Unit)}
			q.Amount.Literal = ""
			return q
		}
		return nil // other atoms are rare as values
	})
}

func (h *History) bucketFor(l *lookup, bound Bindings) int32 {
	x := h.indexes[l]
	if x == nil {
		x = &index{buckets: map[Key]int32{}}
		h.indexes[l] = x
	}
	var vague uint64
	values := make([]ast.Term, len(l.index))
	for i, name := range l.index {
		value, _ := bound.Get(name)
		if values[i] = value.term; !value.Known() || is[*ast.Null](value.term) {
			vague |= 1 << i
		}
	}
	if !slices.Contains(x.vague, vague) {
		x.vague = append(x.vague, vague)
	}
	key := bucketKey(vague, values)
	b, ok := x.buckets[key]
	if !ok {
		b = int32(len(h.buckets))
		x.buckets[key], h.buckets = b, append(h.buckets, bucket{lookup: l})
	}
	return b
}

func (h *History) push(r record) {
	b := &h.buckets[r.bucket]
	r.previous, b.last, b.size = b.last, int32(len(h.records)), b.size+1
	switch h.records = append(h.records, r); {
	case b.total == nil && b.size > largestUntotalled:
		b.total = h.totalOf(*b)
	case b.total != nil && r.counted:
		b.total.change(ValueOf(r.value), true)
	}
}

// countedIn yields the places of the records of b that count, from the last back.
func (h *History) countedIn(b bucket) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, left := b.last, b.size; left > 0; i, left = h.records[i].previous, left-1 {
			if h.records[i].counted && !yield(i) {
				return
			}
		}
	}
}

func (h *History) totalOf(b bucket) *total {
	if b.total != nil {
		return b.total
	}
	t := new(total)
	for _, i := range slices.Sorted(h.countedIn(b)) { // a sum is in the unit of its first amount
		t.change(ValueOf(h.records[i].value), true)
	}
	return t
}

func bucketKey(vague uint64, values []ast.Term) Key {
	return buildKey(func(dst []byte) []byte {
		dst = binary.AppendUvarint(dst, vague)
		for i, value := range values {
			if vague&(1<<i) == 0 {
				dst = appendKey(dst, value)
			}
		}
		return dst
	})
}

// Len returns a mark for [History.Truncate] and [History.SetCounted]. It grows with each form that matters to a rule.
func (h *History) Len() int { return len(h.records) }

// Truncate forgets what was added since Len was n.
func (h *History) Truncate(n int) {
	h.SetCounted(n, h.Len(), false)
	for _, r := range slices.Backward(h.records[n:]) {
		b := &h.buckets[r.bucket]
		b.last, b.size = r.previous, b.size-1
	}
	h.records = h.records[:n]
}

// SetCounted takes what was added between two marks out of the history, or puts it back.
func (h *History) SetCounted(from, to int, counted bool) {
	for i := from; i < to; i++ {
		r := &h.records[i]
		if t := h.buckets[r.bucket].total; t != nil && r.counted != counted {
			t.change(ValueOf(r.value), counted)
		}
		r.counted = counted
	}
}
