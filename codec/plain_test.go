package codec_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/termgen"
)

func ExampleParsePlainJSON() {
	term, _ := codec.ParsePlainJSON([]byte(`{"path": "/tmp", "a": [1, 12345678901234567890], "año": {"max size": null}}`))
	arguments, _ := term.(*ast.Map)
	call := codec.CallForm(codec.HeadFor("fs", "list"), arguments)
	fmt.Println(call)

	arguments, _ = codec.CallArguments(call)
	back, _ := codec.PlainJSON(arguments)
	fmt.Println(string(back))
	// Output:
	// (fs:list :a_ [1 12345678901234567890] :a_xF1_o {"max size" null} :path "/tmp")
	// {"path":"/tmp","a":[1,12345678901234567890],"año":{"max size":null}}
}

func TestPlainJSONComesBack(t *testing.T) {
	for _, text := range []string{`[]`, `{}`, `[[1],[]]`, `"a"`, `-0.5`, `1e+300`, `{"true":true,"":"\u0000","s":"x","1":"é\n"}`} {
		term, err := codec.ParsePlainJSON([]byte(text))
		if back, _ := codec.PlainJSON(term); string(back) != text {
			t.Errorf("%s came back as %s, %v", text, back, err)
		}
	}
	term, _ := codec.ParseTerm(`[ok 5kg PT5M @a (f "x") {1 2026-11-05}]`)
	if got, _ := codec.PlainJSON(term); string(got) != `["ok","5kg","PT5M","@a","(f \"x\")",{"1":"2026-11-05"}]` {
		t.Errorf("got %s", got)
	}
	if term, _ = codec.ParseTerm(`{k 1 "k" 2}`); term != nil {
		if got, err := codec.PlainJSON(term); err == nil {
			t.Errorf("got %s", got)
		}
	}
}

func TestPlainJSONRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "f.json: error incomplete",
		"1\n2":                   "f.json:2:1: error syntax: a second",
		"{\"k\":1,\n\"k\":2}":    "f.json:2:5: error syntax: the map key `k` is given twice",
		`{"k":1,}`:               "this is not JSON",
		`]`:                      "this is not JSON",
		`[1`:                     "incomplete",
		`"\ud800"`:               "lone surrogate",
		"\"\xff\"":               "UTF-8",
		`1e999`:                  "overflows",
		strings.Repeat("9", 5e3): "limit",
		strings.Repeat("[", 1e5): "limit",
		strings.Repeat("[", 300) + strings.Repeat("]", 300): "limit",
	} {
		if _, err := codec.ParsePlainJSON([]byte(text), codec.Named("f.json")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
}

func TestEveryNameHasOneSpelling(t *testing.T) {
	for name, want := range map[string]string{"max_x": "max_x", "pos_x_y": "pos_x_y", "_x61_": "_x5F_x61_", "2fa": "2fa", "x": "x", "a_": "a__", "-n": "_x2D_n", "": "_x000_"} {
		if got := codec.KeyFor(name); got != want {
			t.Errorf("%q is spelt %s, want %s", name, got, want)
		}
	}
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "_", "_x", "x", "5F", "61", "ñ", " ", "-", ":", ">", "=", "😀"}), 0, 6)
	termgen.Check(t, func(t *rapid.T) {
		name := strings.Join(pieces.Draw(t, "name"), "")
		key, head := codec.KeyFor(name), codec.HeadFor("ns", name)
		if _, err := codec.Dense(ast.NewForm(head).With(key, ast.Int(1))); err != nil {
			t.Fatal(err)
		}
		fromKey, keyOK := codec.NameOfKey(key)
		if fromHead, headOK := codec.NameOfHead("ns", head); !keyOK || !headOK || fromKey != name || fromHead != name {
			t.Fatalf("%q went to %s and %s, and came back as %q and %q", name, key, head, fromKey, fromHead)
		}
	})
	for _, key := range []string{"a", "_x70_ath", "_x0F1_", "_xFFFFFF_"} {
		if _, err := codec.CallArguments(ast.NewForm("f").With(key, ast.Int(1))); err == nil {
			t.Errorf(":%s was taken", key)
		}
	}
}
