package codec_test

import (
	"math"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

func TestWhatCannotBeWrittenIsAnError(t *testing.T) {
	cycle := ast.NewList(nil)
	cycle.Items[0] = cycle
	one := ast.Int(1)
	for name, term := range map[string]ast.Term{
		"nil":                      nil,
		"a nil form":               (*ast.Form)(nil),
		"a nil ref in a message":   ast.NewForm("tell", (*ast.Ref)(nil), &ast.Route{From: "a", To: "b"}),
		"a nil key":                ast.NewMap(ast.Entry{}, ast.Entry{}),
		"a cycle":                  cycle,
		"a symbol with a space":    ast.Sym("a b"),
		"a symbol that is true":    ast.Sym("true"),
		"a symbol like a span":     ast.Sym("P1D"),
		"an empty head":            ast.NewForm(""),
		"a key with a bracket":     ast.NewForm("f").With("a)", one),
		"a key twice":              &ast.Form{Head: "f", Keys: ast.Fields{{Key: "k", Value: one}, {Key: "k", Value: one}}},
		"a map key twice":          ast.NewMap(ast.Entry{Key: one, Value: one}, ast.Entry{Key: ast.Float(1), Value: one}),
		"a keyword as an argument": ast.NewForm("f", &ast.Keyword{Name: "k"}, one),
		"an agent like a route":    &ast.Agent{Name: "a>@b"},
		"a reply with a hash sign": &ast.Reply{ID: "#a"},
		"a sender who is everyone": ast.NewMessage(ast.Tell, "a.1", ast.Everyone, "b").Form(),
		"no act":                   ast.NewMessage(0, "a.1", "a", "b").Form(),
		"a letter for an act":      ast.NewForm("T", &ast.Ref{ID: "a"}, &ast.Route{From: "a", To: "b"}),
		"NaN":                      ast.Float(math.NaN()),
		"infinity with a unit":     ast.Qty(math.Inf(1), "m"),
		"no unit":                  ast.Qty(1, ""),
		"a unit of digits":         ast.Qty(1, "0m"),
		"a confidence above one":   ast.NewForm("f").WithConfidence(1.5),
		"a confidence of NaN":      ast.NewForm("f").WithConfidence(math.NaN()),
		"bytes that are not text":  ast.Str("\xff"),
		"30 February":              &ast.Date{Year: 2027, Month: time.February, Day: 30},
		"an offset with seconds":   ast.Time(time.Unix(0, 0).In(time.FixedZone("", 61))),
		"a negative span":          ast.Span(-time.Second),
	} {
		for encoding, encode := range encoders {
			if out, err := encode([]byte("kept"), term); err == nil || string(out) != "kept" {
				t.Errorf("%s in %s: got %q and %v", name, encoding, out, err)
			}
		}
	}
}

func TestPrintingDoesNotAllocate(t *testing.T) {
	term, err := codec.ParseTerm(`(tell #b.1 @b>@a ^a.1 {$z 18.5C $a "x"} :src (f 2027-01-05T09:00+01:00) :at 1 ~0.9)`)
	if err != nil {
		t.Fatal(err)
	}
	// The race detector makes pools drop some of what they are given, hence not zero.
	var line []byte
	if allocations := testing.AllocsPerRun(1000, func() { line, _ = codec.AppendText(line[:0], term) }); allocations > 1 {
		t.Errorf("%v allocations for %s", allocations, line)
	}
}

func TestValidNamesAreThoseThatCanBeWritten(t *testing.T) {
	for _, name := range []string{"", "a", "1a", "a b", "a>@b", "a>*", "<=", "true", "P1D", "a:b/c-d.e", "año", "-a", "_", "a\n"} {
		if want := codec.Check(&ast.Agent{Name: ast.Name(name)}) == nil; codec.ValidName(name) != want {
			t.Errorf("ValidName(%q) is not %t", name, want)
		}
		if want := codec.Check(ast.Sym(name)) == nil; codec.ValidSymbol(name) != want {
			t.Errorf("ValidSymbol(%q) is not %t", name, want)
		}
	}
}
