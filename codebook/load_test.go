package codebook_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

func read(text string) (*codebook.Codebook, error) {
	return codebook.Read(strings.NewReader(text), "b.json")
}

func table(concepts string) string { return `{"concepts": {` + concepts + `}}` }

func mustRead(t *testing.T, text string) *codebook.Codebook {
	t.Helper()
	book, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func errorsOf(t *testing.T, text string) diag.List {
	t.Helper()
	_, err := read(text)
	list, ok := errors.AsType[diag.List](err)
	if !ok {
		t.Fatalf("%.200s: got %v, want diagnostics", text, err)
	}
	return list
}

func TestStandardTablesAreFrozen(t *testing.T) {
	digests := map[string]string{"aicl.sched.1": "sha256:ce5a0e068cc7f8db", "aicl.deploy.1": "sha256:9a2788c5d6f9c34c"}
	for _, id := range codebook.StandardIDs() {
		book, err := codebook.Open(id)
		if err != nil || book.ID() != id || book.Digest() != digests[id] || book.Warnings() != nil {
			t.Errorf("%s: got %+v, %v", id, book, err)
		}
	}
}

func TestDigest(t *testing.T) {
	book := mustRead(t, `{"id": null, "name": 7, "x": [{}], "concepts": {"zz": ["Z\u00e9&", "zz", "A\\b", "A\\b"], "aa": []}}`)
	sum := sha256.Sum256([]byte(`{"aa":[],"zz":["Zé&","A\\b","A\\b"]}`))
	if want := fmt.Sprintf("sha256:%x", sum[:8]); book.Digest() != want || !slices.Equal(book.Concepts(), []string{"zz", "aa"}) {
		t.Errorf("got %s for %v, want %s", book.Digest(), book.Concepts(), want)
	}
}

func TestBadFormsAreNamed(t *testing.T) {
	for _, form := range []string{
		"", "t", "ask", "count", "parse", "unit", "true", "null", "a b", "a\u3000b", "@x", "#x", "^x", "$x", ":x", "~x", "!x",
		"a(", "a]", "a;", "a>b", "a=", "12", "-1.5", "5kg", "1e999", "P1D", "2026-11-05", "2026-13-45", "20261105T0900Z", "```go", "other",
	} {
		list := errorsOf(t, table(fmt.Sprintf(`"tokyo": [%q], "other": []`, form)))
		if len(list) != 1 || !strings.Contains(list[0].Text, "`tokyo`") || list[0].Place.String() != "b.json:1:25" {
			t.Errorf("%q: got %v", form, list)
		}
	}
}

func TestBadConceptsAreNamed(t *testing.T) {
	for _, id := range []string{"", "東京", "a b", "true", "12", "P1D", "count", "<=", "tell", "why", "eta", "u", "Y"} {
		if list := errorsOf(t, table(fmt.Sprintf(`%q: []`, id))); len(list) != 1 || !strings.Contains(list[0].Text, "`"+id+"`") {
			t.Errorf("%q: got %v", id, list)
		}
	}
}

func TestEveryOffenceHasItsPlaceHoweverTheFileIsSaved(t *testing.T) {
	text := "{\"id\": \"a b\", \"concepts\": {\n\"tokyo\": [\"東京\", 5, \"TK\"],\n\"turkey\": [\"TK\"],\n\"oslo\": \"Oslo\",\n\"tokyo\": []}}"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{text, "\ufeff" + text, utf16, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")} {
		var places []string
		for _, d := range errorsOf(t, saved) {
			places = append(places, d.Place.Pos.String())
			for _, note := range d.Related {
				places = append(places, "see "+note.Place.Pos.String())
			}
		}
		if want := []string{"1:8", "2:17", "3:12", "see 2:20", "4:9", "5:1", "see 2:1"}; !slices.Equal(places, want) {
			t.Errorf("%q: got %v, want %v", saved, places, want)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for text, says := range map[string]string{
		" \n":                                    "is empty",
		"[]":                                     "not a JSON object",
		"{}":                                     "no member `concepts`",
		`{"concepts": []}`:                       "not an object",
		`{"id": 1, "concepts": {}}`:              "not a string",
		`{"concepts": {}, "concepts": {}}`:       "given twice",
		table("") + " {}":                        "1:18",
		`{"concepts": {"aa": ["AA"`:              "not JSON",
		table(`"aa": ["AA",]`):                   "not JSON",
		table(`"aa": ["\ud800"]`):                "not JSON",
		table("\"aa\": [\"\xff\"]"):              "not JSON",
		table(`"aa": ["A\u001bB"]`):              "control character",
		`{"x":` + strings.Repeat("[", 1e6):       "not JSON",
		strings.Repeat(" ", codebook.MaxBytes+1): "limit of 16 MiB",
	} {
		if list := errorsOf(t, text); len(list) != 1 || !strings.Contains(list.Error(), says) {
			t.Errorf("%.50q: got %v, want %q", text, list, says)
		}
	}
	if list := errorsOf(t, table(`"aa": [`+strings.Repeat("1,", 1499)+`1]`)); !strings.Contains(list[len(list)-1].Text, "500 more") {
		t.Errorf("the last of %d errors is %v", len(list), list[len(list)-1])
	}
}

func TestWarnings(t *testing.T) {
	warnings := mustRead(t, `{"id": "aicl.sched.1", "concepts": {"rollout": ["roll", "Roll", "out", "rollout"], "Big": ["Bi"]}}`).Warnings()
	if len(warnings) != 2 || warnings[0].Code != codebook.CodeStandardID || !strings.Contains(warnings[1].Text, "`roll`") {
		t.Errorf("got %v", warnings)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"id": "x.1", "name": "n", "concepts": {"tokyo": ["Tokyo", "東京", "3rd-city"], "oslo": ["a,b", "-x"]}}`)
	f.Add(`{"concepts": {"aa": ["P1D", 5, "aa"], "aa": {}}} x`)
	f.Add("\xff\xfe{\x00}\x00")
	f.Fuzz(func(t *testing.T, text string) {
		book, err := read(text)
		if err != nil {
			return
		}
		for _, concept := range book.Concepts() {
			spelt := func(word string) string {
				return strings.ReplaceAll("W\n(T a.1>b (W W [:W] :W {W W}))", "W", word)
			}
			want, err := codec.Parse(spelt(concept))
			if err != nil {
				t.Fatal(err)
			}
			for _, form := range book.Forms(concept) {
				got, err := codec.Parse(spelt(form), book.Unpacking(), codec.From(codec.EncodingText))
				if err != nil || !slices.EqualFunc(got, want, codec.Equal) {
					t.Errorf("the form %q does not read as %q: %v", form, concept, err)
				}
			}
		}
	})
}
