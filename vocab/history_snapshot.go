package vocab

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/snapshot"
)

// Save writes a snapshot of h. It is a cache and no stored format: only the same build of a program reads it.
func (h *History) Save(w io.Writer) error { return snapshot.Save(w, h.code) }

// RestoreHistory returns the history that [History.Save] wrote for an equal vocabulary, and leaves what follows in r unread.
func (v *Vocabulary) RestoreHistory(r io.Reader) (*History, error) {
	h := v.NewHistory()
	if err := snapshot.Restore(r, h.code); err != nil {
		return nil, err
	}
	return h, nil
}

func (h *History) code(c *snapshot.Coder) {
	c.Expect("vocabulary", h.vocabulary.Digest())
	buckets, records := len(h.buckets), len(h.records)
	if snapshot.Ints(c, &buckets, &records); c.Reading() {
		h.buckets, h.records = make([]bucket, buckets), make([]record, 0, records+records/8)
	}
	// A digest says nothing of the order of rules. Lookups with one name hold the same.
	lookups := slices.Concat(slices.Collect(maps.Values(h.vocabulary.lookups))...)
	names := map[*lookup]string{}
	for _, l := range lookups {
		names[l] = fmt.Sprint(l.rule.Name, l.index, l.pattern, l.expr)
	}
	slices.SortStableFunc(lookups, func(a, b *lookup) int { return strings.Compare(names[a], names[b]) })
	for _, l := range lookups {
		c.Expect("vocabulary", names[l])
		h.codeIndex(c, l)
	}
	r := new(record)
	snapshot.Each(c, len(h.records), func(i int) {
		if *r = (record{}); !c.Reading() {
			*r = h.records[i]
		}
		h.codeRecord(c, r)
	})
}

func (h *History) codeIndex(c *snapshot.Coder, l *lookup) {
	x := h.indexes[l]
	snapshot.Optional(c, &x, func(c *snapshot.Coder, x *index) {
		snapshot.Slice(c, &x.vague, snapshot.Int)
		snapshot.Map(c, &x.buckets, snapshot.Text, snapshot.Int)
	})
	if x != nil && c.Reading() && c.Err() == nil {
		h.indexes[l] = x
		for _, b := range x.buckets {
			h.buckets[b].lookup = l
		}
	}
}

// codeRecord leaves out a value that follows from the record's bindings.
func (h *History) codeRecord(c *snapshot.Coder, r *record) {
	snapshot.Int(c, &r.bucket)
	snapshot.Bool(c, &r.counted)
	snapshot.Optional(c, &r.bound, func(c *snapshot.Coder, bound *Bindings) {
		snapshot.Slice(c, bound, func(c *snapshot.Coder, b *Binding) {
			snapshot.Text(c, &b.Name)
			snapshot.Bool(c, &b.Value.told)
			h.codeTerm(c, &b.Value.term)
		})
	})
	if r.bound == nil {
		h.codeTerm(c, &r.value)
	}
	if c.Reading() && c.Err() == nil {
		if r.bound != nil {
			r.value = h.valueOf(h.buckets[r.bucket].lookup, *r.bound)
		}
		h.push(*r)
	}
}

// codeTerm takes nil too.
func (h *History) codeTerm(c *snapshot.Coder, t *ast.Term) {
	text := snapshot.TermText(c, *t)
	if !c.Reading() || text == "" {
		return
	}
	if *t = h.atoms[text]; *t == nil {
		parsed, err := codec.ParseTerm(text, codec.From(codec.EncodingText))
		*t = h.share(text, parsed)
		c.Fail(err)
	}
}
