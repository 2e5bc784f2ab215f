package vocab

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
)

// buckets returns those whose forms match l with the variables as they are bound now.
func (e *evaluation) buckets(l *lookup) (found []bucket, ok bool) {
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
			if b, ok := x.buckets[bucketKey(vague, values)]; ok {
				found = append(found, e.History.buckets[b])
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
	var counted []int32
	for _, b := range buckets {
		if !e.spend(e.History.totalOf(b).count) {
			return Value{}
		}
		counted = slices.AppendSeq(counted, e.History.countedIn(b))
	}
	slices.Sort(counted)
	var values collector
	for _, i := range counted {
		r := e.History.records[i]
		if l.fixed {
			values.add(e, ValueOf(r.value))
			continue
		}
		release := e.bind(*r.bound...)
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
	totals := make([]*total, len(buckets))
	for i, b := range buckets {
		totals[i] = e.History.totalOf(b)
	}
	if f.Head == "count" {
		return countOf(totals), true
	}
	return sumOf(totals)
}
