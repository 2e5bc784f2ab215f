package measure

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

const exampleCases = "../../../../examples/bench"

func exampleMeter(t *testing.T, tokenizerName string) Meter {
	t.Helper()
	book, err := codebook.Open("../../../../examples/codebooks/bench.json")
	if err != nil {
		t.Fatal(err)
	}
	counter, err := tokenizer.Open(tokenizerName)
	if err != nil {
		t.Fatal(err)
	}
	return NewMeter(counter, book)
}

func failOn(t *testing.T) func(diag.Diagnostic) { return func(d diag.Diagnostic) { t.Error(d) } }

func TestExampleCodebooksAreClean(t *testing.T) {
	files, _ := filepath.Glob("../../../../examples/codebooks/*.json")
	if files == nil {
		t.Fatal("no codebooks")
	}
	for _, file := range files {
		if book, err := codebook.Open(file); err != nil || book.Warnings() != nil {
			t.Errorf("%s has an error or a warning: %v", file, err)
		}
	}
}

// A tally counts a line at a time and a bench the whole text, so each checks the other.
func TestExampleCasesAreCleanAndTallyAsTheyBench(t *testing.T) {
	for _, name := range []string{"cl100k_base", "o200k_base", "r50k_base", "chars", "heuristic"} {
		meter := exampleMeter(t, name)
		bench, err := meter.Bench(exampleCases, failOn(t))
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range bench.Cases {
			c, err := meter.readCase(filepath.Join(exampleCases, row.Name), failOn(t))
			if err != nil {
				t.Fatal(err)
			}
			if findings := validate.Check(c.terms, validate.Options{Known: meter.Book.Concepts()}); len(findings) > 0 {
				t.Errorf("%s: %v", row.Name, findings)
			}
			tally := meter.NewTally()
			for _, term := range c.terms {
				if warnings := tally.Add(term); warnings != nil {
					t.Error(warnings)
				}
			}
			for encoding, want := range row.columns() {
				if got := tally.Stats().Sizes[encoding].Tokens; got != *want {
					t.Errorf("%s, %s, %s: the tally has %d tokens and the bench %d", name, row.Name, encoding, got, *want)
				}
			}
		}
	}
}

func TestNLRatioCountsOnlyBodies(t *testing.T) {
	terms, err := codec.Parse(`(no #a.1 @a>@b ^b.1 :why (nl en "not in a body")) (nl en "no message") (tell #a.2 @a>@b (p (nl ja "東京")) true)`)
	if err != nil {
		t.Fatal(err)
	}
	tally := exampleMeter(t, "chars").NewTally()
	for _, term := range terms {
		if warnings := tally.Add(term); warnings != nil {
			t.Error(warnings)
		}
	}
	if got := tally.Stats(); got.NLRatio != 12.0/20 || got.Messages != 2 || got.Terms != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestEnglishReadsTheSameHoweverItIsSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), englishFile)
	for saved, want := range map[string]string{
		" a\nb\n": "a\nb", "\ufeffa\r\nb\r\n": "a\nb", "a\rb": "a\nb", "\xff\xfea\x00\r\x00\n\x00b\x00": "a\nb", "caf\xe9": "", " \n": "",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readEnglish(path); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestDraftsKeepWhatTheirPlaceDoesNotGive(t *testing.T) {
	for dialogue, want := range map[string]string{
		"(A a.1>b (up)) (T b.1>a ^a.1 true) (X a.2>b)":                       "(A (up))\n(T true)\n(X)",
		"(A a.1>b (up)) (A c.1>b (up)) (T b.1>c ^c.1 true) (T b.2>a ^a.1 x)": "(A >b (up))\n(A >b (up))\n(T ^c.1 true)\n(T x)",
		"(K b.1>a ^a.9) (no message)":                                        "(K b.1>a ^a.9)\n(no message)",
	} {
		terms, err := codec.Parse(dialogue)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := (Meter{}).drafts(terms); got != want || err != nil {
			t.Errorf("%s: got %s, %v", dialogue, got, err)
		}
	}
}
