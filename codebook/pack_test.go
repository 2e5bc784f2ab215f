package codebook_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

func counter(t *testing.T, name string) codebook.Tokenizer {
	t.Helper()
	counter, err := tokenizer.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return counter
}

func message(t *testing.T, text string) *ast.Message {
	t.Helper()
	m, err := codec.ParseMessage(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTies(t *testing.T) {
	packer := mustRead(t, table(`"window": ["窓"], "error-rate": ["Errors", "Er", "Ab", "誤率"], "x-y": ["Aa", "é"]`)).Packer(counter(t, "heuristic"))
	for symbol, want := range map[string]string{"window": "window", "error-rate": "Ab", "x-y": "é", "other": "other"} {
		if got := packer.Spell(symbol); got != want {
			t.Errorf("%s is spelt %s, want %s", symbol, got, want)
		}
	}
}

func TestPackRespellsOnlyWordsAndSortsAfterwards(t *testing.T) {
	packer := mustRead(t, table(`"alpha": ["甲"], "zulu": ["ZU"]`)).Packer(counter(t, "chars"))
	m := message(t, `(tell #a.1 @a>@b (alpha [:zulu] "zulu" @zulu $zulu {alpha 1 zulu 2} :alpha 1 :unit C :zulu 2))`)
	for p, want := range map[*codebook.Packer]string{
		packer:            `(T a.1>b (甲 [:ZU] "zulu" @zulu $zulu {ZU 2 甲 1} :ZU 2 :u C :甲 1))`,
		packer.Readable(): `(tell #a.1 @a>@b (甲 [:ZU] "zulu" @zulu $zulu {ZU 2 甲 1} :ZU 2 :unit C :甲 1))`,
	} {
		if got, err := p.Pack(m.Form()); err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestPackRefusesAFormInUse(t *testing.T) {
	packer := mustRead(t, table(`"oslo": ["Oslo"]`)).Packer(counter(t, "chars"))
	m := message(t, `(tell #a.1 @a>@b (Oslo Oslo [:Oslo] "Oslo") :Oslo 1)`)
	full, fullErr := packer.Append([]byte("kept"), m.Form())
	draft, draftErr := packer.AppendDraft([]byte("kept"), m)
	for _, err := range []error{fullErr, draftErr} {
		if list, _ := errors.AsType[diag.List](err); len(list) != 4 || !list.Has(codebook.CodeFormInUse) {
			t.Errorf("got %v", err)
		}
	}
	if string(full) != "kept" || string(draft) != "kept" {
		t.Errorf("wrote %q and %q", full, draft)
	}
}

// drawBook offers random concepts and forms, many of them near other atoms, and keeps those that load.
func drawBook(t *rapid.T) *codebook.Codebook {
	ids := rapid.StringMatching(`[a-dP_][a-d1DT:.-]{0,9}`)
	forms := rapid.StringMatching("[a-dA-DPTZ0-2東京é🙂,.%*+\\\\`'|:/-]{1,4}")
	concepts := map[string][]string{"error-rate": {"率"}}
	load := func() (*codebook.Codebook, error) {
		text, _ := json.Marshal(map[string]map[string][]string{"concepts": concepts})
		return read(string(text))
	}
	for _, id := range rapid.SliceOfNDistinct(ids, 1, 8, rapid.ID).Draw(t, "ids") {
		concepts[id] = rapid.SliceOfN(forms, 0, 3).Draw(t, "forms")
		if _, err := load(); err != nil {
			delete(concepts, id)
		}
	}
	book, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func drawTerm(t *rapid.T, words []string, depth int) ast.Term {
	word := rapid.SampledFrom(words)
	inner := func() ast.Term { return drawTerm(t, words, depth-1) }
	switch rapid.IntRange(0, min(2+4*depth, 6)).Draw(t, "kind") {
	case 0, 1:
		return ast.Sym(word.Draw(t, "symbol"))
	case 2:
		return rapid.SampledFrom([]ast.Term{ast.Str("率"), ast.Variable(words[0]), ast.Qty(1.5, "kg")}).Draw(t, "atom")
	case 3:
		return ast.NewList(&ast.Keyword{Name: word.Draw(t, "keyword")}, inner())
	case 4:
		return ast.NewMap(ast.Entry{Key: ast.Sym(word.Draw(t, "key")), Value: inner()}, ast.Entry{Key: ast.NewList(inner()), Value: inner()})
	}
	return ast.NewForm(word.Draw(t, "head"), inner()).With(word.Draw(t, "key"), inner()).With(word.Draw(t, "key"), inner())
}

func TestUnpackingGivesTheSameHash(t *testing.T) {
	var counters []codebook.Tokenizer
	for _, name := range []string{"chars", "heuristic", "cl100k_base", "o200k_base"} {
		counters = append(counters, counter(t, name))
	}
	rapid.Check(t, func(t *rapid.T) {
		book := drawBook(t)
		packer := book.Packer(rapid.SampledFrom(counters).Draw(t, "tokenizer"))
		if rapid.Bool().Draw(t, "readable") {
			packer = packer.Readable()
		}
		body := drawTerm(t, slices.Concat(book.Concepts(), []string{"unit", "plain"}), 3)
		m := ast.NewMessage(ast.Tell, "a.1", "a", "b", body)
		for _, term := range []ast.Term{body, m.Form()} {
			packed, err := packer.Pack(term)
			if err != nil {
				t.Fatal(err)
			}
			back, err := book.Unpack(packed)
			if err != nil || len(back) != 1 {
				t.Fatalf("%s: %v", packed, err)
			}
			requireSameHash(t, packed, back[0], term)
		}
		packed, err := packer.AppendDraft(nil, m)
		if err != nil {
			t.Fatal(err)
		}
		drafts, err := codec.ParseDrafts(string(packed), book.Unpacking())
		if err != nil {
			t.Fatalf("%s: %v", packed, err)
		}
		drafts[0].ID, drafts[0].From = m.ID, m.From
		requireSameHash(t, string(packed), drafts[0].Form(), m.Form())
	})
}

func requireSameHash(t *rapid.T, packed string, got, want ast.Term) {
	a, errA := codec.Hash(got)
	b, errB := codec.Hash(want)
	if errA != nil || errB != nil || a != b {
		t.Fatalf("%s came back as %s, want %s", packed, codec.Sprint(got), codec.Sprint(want))
	}
}

func TestUnpackNamesAnUnknownWord(t *testing.T) {
	if _, err := mustRead(t, table(`"tokyo": ["東京"]`)).Unpack("(T a.1>b 東京 大阪)"); err == nil || !strings.Contains(err.Error(), "大阪") {
		t.Errorf("got %v", err)
	}
}

func TestAFormMayLookLikeAnotherLanguagesComment(t *testing.T) {
	book := mustRead(t, table(`"slash": ["//"], "dash": ["--"], "percent": ["%%"]`))
	terms, err := book.Unpack("// -- (%% //)")
	if err != nil || codec.Sprint(ast.NewList(terms...)) != "[slash dash (percent slash)]" {
		t.Errorf("got %v, %v", terms, err)
	}
}
