package vocab

import (
	"cmp"
	"encoding/binary"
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
	records    []*record
}

// An index holds the forms that match one lookup's pattern. A form that is vague
// about a variable matches any value of it, so it is filed under the others alone.
type index struct {
	buckets map[Key]*bucket
	vague   []uint64 // each set of variables that a form was vague about
}

type bucket struct {
	records []*record
	total   total
}

// A record is one form under one lookup.
type record struct {
	order   int
	bucket  *bucket
	counted bool
	value   Value    // if the lookup is fixed
	bound   Bindings // if it is not
}

// NewHistory returns an empty history for v's rules.
func (v *Vocabulary) NewHistory() *History {
	return &History{vocabulary: v.orEmpty(), indexes: map[*lookup]*index{}}
}

// Add records that taker took f on. It copies what it needs of f.
func (h *History) Add(f *ast.Form, taker ast.Name) {
	for _, l := range h.vocabulary.lookups[f.Head] {
		m := matcher{vocabulary: h.vocabulary}
		if (l.rule.To != "" && l.rule.To != taker) || !m.form(l.pattern, f) {
			continue
		}
		r := &record{order: len(h.records), bucket: h.bucket(l, m.bound), bound: m.bound}
		if l.fixed {
			e := newEvaluation(h.vocabulary, l.rule, Scope{})
			e.locals = m.bound
			r.value, r.bound = ValueOf(detach(e.run(l.expr).term)), nil
		}
		for i := range r.bound {
			r.bound[i].Value.term = detach(r.bound[i].Value.term)
		}
		r.bucket.records, h.records = append(r.bucket.records, r), append(h.records, r)
		r.setCounted(true)
	}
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

func (h *History) bucket(l *lookup, bound Bindings) *bucket {
	x := h.indexes[l]
	if x == nil {
		x = &index{buckets: map[Key]*bucket{}}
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
	if x.buckets[key] == nil {
		x.buckets[key] = &bucket{}
	}
	return x.buckets[key]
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
	for _, r := range slices.Backward(h.records[n:]) {
		r.setCounted(false)
		r.bucket.records = r.bucket.records[:len(r.bucket.records)-1]
	}
	h.records = h.records[:n]
}

// SetCounted takes what was added between two marks out of the history, or puts it back.
func (h *History) SetCounted(from, to int, counted bool) {
	for _, r := range h.records[from:to] {
		r.setCounted(counted)
	}
}

func (r *record) setCounted(counted bool) {
	if r.counted != counted {
		r.counted = counted
		r.bucket.total.change(r.value, counted)
	}
}

// buckets returns those whose forms match l with the variables as they are bound now.
func (e *evaluation) buckets(l *lookup) (found []*bucket, ok bool) {
	if l == nil || e.History == nil || e.History.vocabulary != e.vocabulary {
		return nil, false
	}
	values := make([]ast.Term, len(l.index))
	for i, name := range l.index {
		if values[i] = e.variable(name).term; values[i] == nil || !e.handle(values[i]) {
			return nil, false
		}
	}
	if x := e.History.indexes[l]; x != nil && e.spend(len(x.vague)) {
		for _, vague := range x.vague {
			if b := x.buckets[bucketKey(vague, values)]; b != nil {
				found = append(found, b)
			}
		}
	}
	return found, true
}

func (e *evaluation) earlier(f *ast.Form) Value {
	if e.rule == nil {
		return Value{}
	}
	l := e.rule.lookups[f]
	buckets, ok := e.buckets(l)
	if !ok {
		return Value{}
	}
	var records []*record
	for _, b := range buckets {
		if !e.spend(b.total.count) {
			return Value{}
		}
		for _, r := range b.records {
			if r.counted {
				records = append(records, r)
			}
		}
	}
	slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(a.order, b.order) })
	var values collector
	for _, r := range records {
		if l.fixed {
			values.add(e, r.value)
			continue
		}
		release := e.bind(r.bound...)
		values.add(e, e.eval(l.expr))
		release()
	}
	return values.list()
}

// runningTotal answers the count or calc:sum f without going through the
// history, if it is of a fixed calc:earlier, written there or named in :given.
func (e *evaluation) runningTotal(f *ast.Form) (value Value, ok bool) {
	if e.rule == nil || e.rule.lookups == nil {
		return Value{}, false
	}
	locals, listed := e.locals, f.Args[0]
	defer func() { e.locals = locals }()
	for {
		v, ok := listed.(*ast.Var)
		if !ok || e.locals.index(v.Name) >= 0 || e.rule.given(v.Name) < 0 {
			break
		}
		listed, e.locals = e.rule.Given.Entries[e.rule.given(v.Name)].Value, nil
	}
	earlier, _ := listed.(*ast.Form)
	l := e.rule.lookups[earlier]
	if l == nil || !l.fixed {
		return Value{}, false
	}
	buckets, ok := e.buckets(l)
	if !ok {
		return Value{}, true
	}
	if f.Head == "count" {
		return countOf(buckets), true
	}
	return sumOf(buckets)
}
