package codec_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

func faults(t *testing.T, err error) diag.List {
	t.Helper()
	list, ok := errors.AsType[diag.List](err)
	if !ok || len(list) == 0 {
		t.Fatalf("got %v, want diagnostics", err)
	}
	return list
}

// outline gives each term's text and each error's code and place, in order.
func outline(t *testing.T, input io.Reader, options ...codec.Option) string {
	t.Helper()
	var parts []string
	for term, err := range codec.NewReader(input, options...).Terms() {
		if err == nil {
			parts = append(parts, diag.Shorten(codec.Sprint(term)))
			continue
		}
		for _, d := range faults(t, err) {
			parts = append(parts, fmt.Sprintf("%s@%s", d.Code, d.Place.Pos))
		}
	}
	return strings.Join(parts, " ")
}

func TestReadingGoesOnAfterAFault(t *testing.T) {
	const end = "(end #a.9 @a>@b)"
	for input, want := range map[string]string{
		"(f (g 1)\n" + end:                               "syntax@1:1 " + end,
		"(f [1\n(g)\n" + end:                             "syntax@1:4 (g) " + end,
		"(f 1,5\n(h)\n(i":                                "syntax@1:1 syntax@1:4 (h) incomplete@3:1",
		"(f\n(g)\n)":                                     "(f (g))",
		"(f [1) x)\n" + end:                              "syntax@1:6 " + end,
		"(f)) (g)":                                       "(f) syntax@1:4 (g)",
		"(f \"a\nb\")\n" + end:                           "syntax@1:4 " + end,
		"(f \"a\\q\" 2026-02-30) (g)":                    "syntax@1:4 syntax@1:10 (g)",
		"(f [~0.5 ~0.6] 2026-02-30 a&b) (g)":             "syntax@1:5 syntax@1:10 syntax@1:16 syntax@1:27 (g)",
		"(f () a&b)":                                     "syntax@1:5 syntax@1:7",
		"(f “a, b c” x,)":                                "syntax@1:4 syntax@1:13",
		"# a heading (with brackets)\n(g)":               "syntax@1:1 (g)",
		"(f 2026-11-":                                    "incomplete@1:1",
		"(f \"a\\":                                       "incomplete@1:4",
		"; caf\xe9\n(f ; \xe9\n)\n(g)":                   "syntax@1:1 syntax@2:4 (g)",
		"(f)\n\uFEFF; joined\n\uFEFF(g)":                 "(f) (g)",
		"``` aicl\n(f)\n```\nx":                          "(f) x",
		"\x1b[32m(f)\x1b[0m\n(g)":                        "syntax@1:1 (g)",
		"```json\n{\"s\":\"x\"}\n```\n```\n[1]\n```":     "\"x\" 1",
		"(f x.y>3)":                                      "syntax@1:4",
		"(T :k #a.1 @a>@b :a 1)":                         "(T @a>@b :a 1 :k #a.1)",
		"(T @a>@b (g :a 1) #m)":                          "(tell #m @a>@b (g :at 1))",
		"(f 3e5/s 1e3m 2e)":                              "(f 3e5/s 1000m 2e)",
		"(f 20261105.0T0900Z)":                           "syntax@1:4",
		"{\"f\":\"g\",\"a\":[\n{\"s\":\"x\"}\n[1]":       "syntax@3:1 \"x\" 1",
		"[{\"s\":1},\n {\"s\":\"x\"}]":                   "syntax@1:7 \"x\"",
		"[{\"s\":\"x\"},":                                "\"x\" incomplete@1:11",
		"{\"f\":\"g\",\"a\":[],\"k\":{\"x\":1,\"x\":2}}": "syntax@1:32",
		`{"a" :b}`:                                       `{"a" :b}`,
		"[1 2]":                                          "[1 2]",
		"[[1,2]]":                                        "[1 2]",
		"a2616180616661 67\n":                            "(g)",
		"\x82\xf7\x01\x81\x01\x82\x01":                   "syntax@1:1 [1] incomplete@3:1",
		"\x9f\x01\x02\xff":                               "[1 2]",
	} {
		for _, r := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
			if got := outline(t, r); got != want {
				t.Errorf("%q\n got %s\nwant %s", input, got, want)
			}
		}
	}
}

func TestMistakesNameTheirMend(t *testing.T) {
	for word, mend := range map[string]string{
		"https://x.org/a?b=1,2": `quote it: "https://x.org/a?b=1,2"`,
		`C:\data`:               `quote it: "C:\\data"`,
		"1.2.3":                 `quote it: "1.2.3"`,
		"10.0.0.1":              `quote it: "10.0.0.1"`,
		"$1$2":                  `"$1$2"`,
		"1,000USD":              "drop the comma",
		"1,5kg":                 "write 1.5kg",
		"a,":                    "drop the comma",
		"2026-11-05T09:00":      "add an offset: 2026-11-05T09:00Z",
		"09:00":                 "time is absolute",
		"11/05/2026":            "YYYY-MM-DD",
		"'x'":                   "straight double quotes",
		"//":                    "comments start with `;`",
		"a>b":                   "a route is @a>@b",
		">b":                    "a route is @a>@b",
		"~80%":                  "from ~0 to ~1",
		"?x":                    "write $x",
		"unit=C":                "write :unit C",
		"20°C":                  "write 20C",
		"€5":                    "4.50EUR",
		"18.5C$x":               "18.5C $x",
		"a\u200bb":              "delete it",
		"\"a\tb\"":              `write it as \t`,
		`"\u12"`:                `write a backslash as \\`,
		"2027-02-29":            "February 2027 has the days 01 to 28",
		"@a>@*":                 "@a>*",
		"a.1>@*":                "a.1>*",
		"@a>@b,@c":              "send a message to each",
		"#a.1>b":                "without the #: a.1>b",
		"a1>b":                  "a dense header has a dot",
		"~.9":                   "write ~0.9",
		"20261105T09:00Z":       "without colons",
		"2026-11-05T09:00+0900": "write 2026-11-05T09:00+09:00",
		"<name>":                "is a $variable",
		"-PT5M":                 "write PT5M",
		"($t > 5)":              "(> $t 5)",
		"(#a.1 @a>@b)":          "starts with its act",
		"(tel a.1>b)":           "did you mean tell (T)?",
	} {
		_, err := codec.Parse("(f " + word + " x)")
		if list := faults(t, err); len(list) != 1 || !strings.Contains(list[0].Help, mend) {
			t.Errorf("%s: got %v, want one error with %q", word, err, mend)
		}
	}
}

func TestLimitsHoldInEveryEncoding(t *testing.T) {
	nested := func(depth int) (term ast.Term) {
		for term = ast.Qty(1, "m"); depth > 0; depth-- {
			term = ast.Bind("k", term)
		}
		return term
	}
	wide := func(tokens int) ast.Term { return ast.NewList(slices.Repeat([]ast.Term{ast.Int(1)}, tokens-2)...) }
	long := func(size int) ast.Term { return ast.Str(strings.Repeat("x", size-2)) }
	for limit, build := range map[int]func(int) ast.Term{codec.MaxDepth: nested, codec.MaxTermTokens: wide, codec.MaxTermBytes: long} {
		if limit == codec.MaxDepth || !testing.Short() {
			requireRoundTrip(t, build(limit), false)
		}
		for encoding, encode := range encoders {
			if _, err := encode(nil, build(limit+1)); !faults(t, err).Has(codec.CodeLimit) {
				t.Errorf("writing %s past %d: %v", encoding, limit, err)
			}
		}
	}
	repeat := strings.Repeat
	for _, c := range []struct {
		from        codec.Encoding
		input, says string
	}{
		{codec.EncodingText, repeat("(", 1e6), "256"},
		{codec.EncodingText, repeat("(\n", 1e5), "256"},
		{codec.EncodingJSON, repeat("[", 1e6), "256"},
		{codec.EncodingJSON, repeat("[", 258) + repeat("]", 258), "256"},
		{codec.EncodingCBOR, repeat("\x9f", 1e6), "256"},
		{codec.EncodingCBOR, repeat("\x82", 1e6), "256"},
		{codec.EncodingCBOR, repeat("\x81", 257) + "\x01", "256"},
		{codec.EncodingText, "[" + repeat("1 ", 5e5) + "]", "500,000"},
		{codec.EncodingCBOR, "\x9f" + repeat("\x01", 3e6) + "\xff", "500,000"},
		{codec.EncodingText, "[" + repeat("1e15 ", 1e5) + repeat("a", 15e6) + "]", "16 MiB"},
		{codec.EncodingJSON, "[[" + repeat("1,", 5e5) + "1]]", "500,000"},
		{codec.EncodingCBOR, "\x9f" + repeat("\xa1\x61s\x60", 6e5), "500,000"},
		{codec.EncodingCBOR, "\x9b\x10\x00\x00\x00\x00\x00\x00\x00", "500,000"},
		{codec.EncodingText, repeat("x", 17<<20), "16 MiB"},
		{codec.EncodingJSON, `"` + repeat("x", 33<<20), "16 MiB"},
		{codec.EncodingCBOR, "\x7a\x06\x00\x00\x00", "16 MiB"},
		{codec.EncodingText, "0." + repeat("1", 4300), "4,300"},
		{codec.EncodingJSON, repeat("1", 4301), "4,300"},
		{codec.EncodingCBOR, "\xc2\x59\x07\x00" + repeat("\xff", 0x700), "4,300"},
	} {
		_, err := codec.Parse(c.input, codec.From(c.from))
		if first := faults(t, err)[0]; first.Code != codec.CodeLimit || !strings.Contains(first.Text, c.says) {
			t.Errorf("%s %.20q: got %v, want the limit of %s", c.from, c.input, first, c.says)
		}
	}
}

func TestAHundredErrorsAreShownAndLaterTermsStillCome(t *testing.T) {
	terms, err := codec.Parse(strings.Repeat("(tell #a.1 @a>@b (f a,\n", 400) + "(end #a.2 @a>@b)")
	if list := faults(t, err); len(list) != codec.MaxErrors || len(terms) != 1 {
		t.Errorf("got %d errors and %d terms", len(list), len(terms))
	}
}

// The input fails after its last byte, so a reader that looks further never yields the term.
func TestATermComesWithoutWaitingForMore(t *testing.T) {
	for input, want := range map[string]string{
		"(f 1)":                              "(f 1)",
		`{"f":"f","a":[1]}`:                  "(f 1)",
		"(tell #a.1 @a>@b (f\n(X a.2>b (g))": "(end #a.2 @a>@b (g))",
	} {
		readOn, got := false, ""
		rest := readerFunc(func([]byte) (int, error) { readOn = true; return 0, io.EOF })
		for term, err := range codec.NewReader(io.MultiReader(strings.NewReader(input), rest), codec.Growing()).Terms() {
			if err == nil {
				got = codec.Sprint(term)
				break
			}
		}
		if got != want || readOn {
			t.Errorf("%q: got %q, and read on: %t", input, got, readOn)
		}
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAFailureToReadIsNotASyntaxError(t *testing.T) {
	broken := errors.New("disk on fire")
	for _, start := range []string{"", "(f 1", "12", `{"f":"g",`, "\x82\x01"} {
		var last error
		for _, err := range codec.NewReader(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken))).Terms() {
			if last = err; err == nil {
				t.Errorf("%q: a term came from input that was cut off", start)
			}
		}
		if !errors.Is(last, broken) {
			t.Errorf("%q: got %v", start, last)
		}
	}
}

func TestPrecisionLost(t *testing.T) {
	for literal, lossy := range map[string]bool{
		"0.1000000000000000000": false, "0.10000000000000001": true, "1e-400": true, "0e-400": false, "4.9e-324": true,
		"9007199254740993": false, "9007199254740993.0m": true, "~0.12345678901234567890": true,
		"2026-11-05T09:00:00.1234560Z": false, "2026-11-05T09:00:00.0000001Z": true,
	} {
		var warnings diag.List
		_, err := codec.Parse("(tell #a.1 @a>@b "+literal+")", codec.OnWarning(func(d diag.Diagnostic) { warnings = append(warnings, d) }))
		if err != nil || warnings.Has(codec.CodePrecisionLost) != lossy || (lossy && warnings[0].ID != "a.1") {
			t.Errorf("%s: got %v and %v", literal, warnings, err)
		}
	}
}

func TestShortCBORIsToldFromHex(t *testing.T) {
	for input, want := range map[string]string{"cA00": "A00", "80": "-49", "80\n": "[]", "8101": "[1]", "f5": "true"} {
		if term, err := codec.ParseTerm(input, codec.From(codec.EncodingCBOR)); err != nil || codec.Sprint(term) != want {
			t.Errorf("%q reads as %s (%v), want %s", input, codec.Sprint(term), err, want)
		}
	}
}
