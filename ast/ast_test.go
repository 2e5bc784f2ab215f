package ast_test

import (
	"math"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
)

func TestDurationLength(t *testing.T) {
	const varies = -1
	for text, want := range map[string]time.Duration{
		"PT30M": 30 * time.Minute, "P1W2DT3H4M5.5S": 9*24*time.Hour + 3*time.Hour + 4*time.Minute + 5500*time.Millisecond,
		"P0Y0M1D": 24 * time.Hour, "P1M": varies, "P1YT1M": varies, "P99999999999999999999DT1S": math.MaxInt64, "soon": varies,
	} {
		if got, ok := (&ast.Duration{Text: text}).Length(); ok != (want != varies) || (ok && got != want) {
			t.Errorf("%s: got %v, %t", text, got, ok)
		}
	}
}

func TestSpan(t *testing.T) {
	for span, want := range map[time.Duration]string{0: "PT0S", 90 * time.Minute: "PT1H30M", 61500 * time.Millisecond: "PT1M1.5S", 1: "PT0.000000001S"} {
		if got := ast.Span(span).Text; got != want {
			t.Errorf("%v: got %s, want %s", span, got, want)
		}
	}
}

func TestTheHeaderIsFoundWhereverItStands(t *testing.T) {
	first, second := ast.Sym("x"), &ast.Ref{ID: "z"}
	m, ok := ast.AsMessage(ast.NewForm("ok", &ast.Reply{ID: "a.1"}, first, &ast.Route{From: "b", To: "a"}, &ast.Ref{ID: "b.1"}, second))
	if !ok || m.ID != "b.1" || m.From != "b" || m.To != "a" || m.ReplyTo != "a.1" || len(m.Body) != 2 || m.Body[0] != first || m.Body[1] != second {
		t.Errorf("got %+v", m)
	}
	if _, ok := ast.AsMessage(ast.NewForm("done", ast.RefTo("a.1"))); ok {
		t.Error("a form without a header is a message")
	}
}

func TestWithLeavesTheOriginalAlone(t *testing.T) {
	original := ast.NewMessage(ast.Tell, "a.1", "a", "b").With("conv", ast.Sym("one"))
	changed := original.With("conv", ast.Sym("two"))
	if conv := original.Reply(ast.Why, "b.1").Keys.Get("conv").(*ast.Symbol); conv.Name != "one" || len(changed.Keys) != 1 {
		t.Errorf("the reply is in %s, and the copy has the keys %v", conv, changed.Keys)
	}
}

func TestEachActHasItsOwnNameAndLetter(t *testing.T) {
	for _, act := range ast.Acts() {
		named, _ := ast.ActNamed(act.String())
		lettered, _ := ast.ActLettered(string(act.Letter()))
		if named != act || lettered != act {
			t.Errorf("%s: its name is %s's and its letter %s's", act, named, lettered)
		}
	}
}

func TestBindLeavesItsMapAlone(t *testing.T) {
	first := ast.Bind("x", ast.Int(1))
	second := first.Bind("y", ast.Int(2)).Bind("x", ast.Int(3))
	x := func(m *ast.Map) string { return m.Get(ast.Variable("x")).(ast.Atom).String() }
	if len(first.Entries) != 1 || x(first) != "1" || len(second.Entries) != 2 || x(second) != "3" {
		t.Errorf("got %v and %v", first.Entries, second.Entries)
	}
}
