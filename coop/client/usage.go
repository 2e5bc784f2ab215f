package client

import (
	"math"

	"github.com/aicl-go/aicl/ast"
)

// The keys under which a message says what the model calls cost that led to it.
const (
	KeyUsage = "usage" // {in N out N}, in tokens
	KeyCalls = "calls" // how many they were, if more than one
)

// Usage is what model calls have cost, in tokens as their provider counted them.
type Usage struct {
	Calls int64 `json:"calls"`
	In    int64 `json:"in"`
	Out   int64 `json:"out"`
}

// Plus returns the sum of u and more.
func (u Usage) Plus(more Usage) Usage {
	return Usage{u.Calls + more.Calls, u.In + more.In, u.Out + more.Out}
}

// UsageOf returns the usage that m states. It leaves out what is no count that a call could have, so that no sum overflows.
func UsageOf(m *ast.Message) (u Usage) {
	counts, ok := m.Keys.Get(KeyUsage).(*ast.Map)
	if !ok {
		return u
	}
	u.Calls = max(countIn(m.Keys.Get(KeyCalls)), 1)
	for _, entry := range counts.Entries {
		switch name, _ := ast.AsText(entry.Key); name {
		case "in":
			u.In = countIn(entry.Value)
		case "out":
			u.Out = countIn(entry.Value)
		}
	}
	return u
}

func countIn(t ast.Term) int64 {
	if number, ok := t.(*ast.Number); ok {
		if n, ok := number.Int64(); ok && n > 0 && n <= math.MaxInt32 {
			return n
		}
	}
	return 0
}

// On returns a copy of m that states u and no other usage. The zero Usage is not stated.
func (u Usage) On(m *ast.Message) *ast.Message {
	stated := *m
	stated.Keys = m.Keys.Without(KeyUsage).Without(KeyCalls)
	if u.Calls > 1 {
		stated.Keys = stated.Keys.With(KeyCalls, ast.Int(u.Calls))
	}
	if u != (Usage{}) {
		stated.Keys = stated.Keys.With(KeyUsage, &ast.Map{Entries: []ast.Entry{
			{Key: ast.Sym("in"), Value: ast.Int(u.In)}, {Key: ast.Sym("out"), Value: ast.Int(u.Out)},
		}})
	}
	return &stated
}
