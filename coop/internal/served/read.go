package served

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

// Read is the reverse of [Query.Answer]. None is null, or rows that are empty
// and not nil. What binds no variable of q is given as the value, as it was said.
func (q *Query) Read(said ast.Term) Result {
	_, want := q.Object(q.Bare)
	_, isNone := ast.AsForm(said, "none")
	hasRows := len(want) > 0
	if _, isVariable := q.Value.(*ast.Var); isVariable {
		want = append(want, ast.Field{Key: "value", Value: q.Value})
	}
	switch rows := rowsIn(said, want); {
	case isNone && hasRows:
		return Result{Rows: []*ast.Map{}}
	case isNone:
		return Result{Value: &ast.Null{}}
	case len(rows) == 1 && !hasRows:
		return Result{Value: rows[0].Entries[0].Value}
	case len(rows) > 0:
		return Result{Rows: rows}
	}
	if f, ok := said.(*ast.Form); ok {
		if bare, value := q.Split(f); value != nil && vocab.Equal(bare, q.Bare) {
			return Result{Value: value}
		} else if f.Head == "=" && len(f.Args) == 2 && vocab.Equal(f.Args[0], q.Bare) {
			return Result{Value: f.Args[1]}
		}
	}
	return Result{Value: said}
}

// rowsIn returns the bindings in said under the names of want, or nil unless each binds one of them.
func rowsIn(said ast.Term, want ast.Fields) (rows []*ast.Map) {
	items := []ast.Term{said}
	if list, ok := said.(*ast.List); ok {
		items = list.Items
	}
	for _, item := range items {
		bound, ok := item.(*ast.Map)
		if !ok {
			return nil
		}
		row := &ast.Map{}
		for _, field := range want {
			if i := slices.IndexFunc(bound.Entries, func(e ast.Entry) bool { return e.Key.String() == field.Value.String() }); i >= 0 {
				row.Entries = append(row.Entries, ast.Entry{Key: codec.Word(field.Key), Value: bound.Entries[i].Value})
			}
		}
		if rows = append(rows, row); len(row.Entries) == 0 {
			return nil
		}
	}
	return rows
}
