// Package termgen draws random terms for property tests.
package termgen

import (
	"flag"
	"math"
	"math/big"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

var fixSeed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return nil
	}
	return flag.Set("rapid.seed", "20261225")
})

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func upTo(t *rapid.T, most int) int { return rapid.IntRange(0, most).Draw(t, "count") }

func name(t *rapid.T) string {
	return pick(t, "a", "b", "hub", "eu.west", "7", "db-2", "n/7", "k:v", "_x", "a.1", "b.2.3")
}

// Term draws a term that every encoding can write.
func Term(t *rapid.T) ast.Term { return term(t, 3) }

// Message draws a message that every encoding can write. It need not be valid.
func Message(t *rapid.T) *ast.Message { return message(t, 3) }

func message(t *rapid.T, depth int) *ast.Message {
	from, to := ast.Name(name(t)), pick(t, ast.Name(name(t)), ast.Everyone)
	parts := form(t, depth)
	m := ast.NewMessage(pick(t, ast.Acts()...), ast.ID(pick(t, string(from)+".12", name(t))), from, to, parts.Args...)
	m.Keys, m.Conf, m.ReplyTo = parts.Keys, parts.Conf, ast.ID(pick(t, "", name(t)))
	m, _ = ast.AsMessage(m.Form()) // a reply in the body may be the header's
	return m
}

func term(t *rapid.T, depth int) ast.Term {
	if depth == 0 {
		return atom(t)
	}
	switch upTo(t, 6) {
	case 0:
		return form(t, depth)
	case 1:
		return message(t, depth).Form()
	case 2:
		list := ast.NewList()
		for range upTo(t, 4) {
			list.Items = append(list.Items, term(t, depth-1))
		}
		return list
	case 3:
		m, seen := ast.NewMap(), map[string]bool{}
		for range upTo(t, 4) {
			if key := term(t, depth-1); !seen[codec.Sprint(key)] {
				seen[codec.Sprint(key)] = true
				m.Entries = append(m.Entries, ast.Entry{Key: key, Value: term(t, depth-1)})
			}
		}
		return m
	}
	return atom(t)
}

func form(t *rapid.T, depth int) *ast.Form {
	f := ast.NewForm(pick(t, "temp", "done", "tell", "ns:op", "<=", "and", "q"))
	for range upTo(t, 4) {
		arg := term(t, depth-1)
		if _, isKeyword := arg.(*ast.Keyword); !isKeyword {
			f.Args = append(f.Args, arg)
		}
	}
	for range upTo(t, 3) {
		f = f.With(pick(t, "at", "by", "why", "unit", "args", "Zz", "9z", "z", "long-key"), term(t, depth-1))
	}
	if upTo(t, 3) == 0 {
		f = f.WithConfidence(rapid.Float64Range(0, 1).Draw(t, "confidence"))
	}
	return f
}

func number(t *rapid.T) *ast.Number {
	n := rapid.Int64().Draw(t, "integer")
	return pick(t, ast.Int(n), ast.BigInt(new(big.Int).Lsh(big.NewInt(n), uint(upTo(t, 100)))),
		ast.Float(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64).Draw(t, "float")), ast.Float(float64(n)/100))
}

func moment(t *rapid.T) time.Time {
	const year2, year9998 = -62_100_000_000, 253_340_000_000
	offset := pick(t, 0, 540, -30, 345, -660, 1439) * 60
	at := time.Unix(rapid.Int64Range(year2, year9998).Draw(t, "seconds"), pick[int64](t, 0, 0, 500_000_000, 1000, 999)).In(time.FixedZone("", offset))
	return pick(t, at, at.Truncate(time.Minute))
}

func atom(t *rapid.T) ast.Term {
	switch upTo(t, 8) {
	case 0:
		return number(t)
	case 1:
		return &ast.Quantity{Amount: *number(t), Unit: pick(t, "C", "%", "m/s^2", "e", "EUR", "eV", "T")}
	case 2:
		return ast.Str(rapid.String().Draw(t, "text") + pick(t, "", "\"\\\n", "; (x) ```", "東京\u3000\u2028"))
	case 3:
		return &ast.Instant{Time: moment(t)}
	case 4:
		year, month, day := moment(t).Date()
		return &ast.Date{Year: year, Month: month, Day: day}
	case 5:
		return pick(t, &ast.Duration{Text: "P1Y2M3W4DT5H6M7.50S"}, ast.Span(time.Duration(rapid.Int64Min(0).Draw(t, "span"))))
	case 6:
		return ast.Sym(pick(t, "tokyo", "A", "T", "PT", "e5", "a.b/c:d-e", ">=", "True"))
	}
	n := name(t)
	return pick[ast.Term](t, &ast.Keyword{Name: n}, ast.Variable(n), &ast.Agent{Name: ast.Name(n)}, &ast.Ref{ID: ast.ID(n)}, &ast.Reply{ID: ast.ID(n)},
		&ast.Route{From: ast.Name(n), To: pick(t, ast.Everyone, "b")}, &ast.Bool{Value: n == "a"}, &ast.Null{})
}
