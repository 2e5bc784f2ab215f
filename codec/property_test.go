package codec_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/testing/termgen"
)

var encoders = map[codec.Encoding]func([]byte, ast.Term) ([]byte, error){
	codec.EncodingText:  codec.AppendText,
	codec.EncodingDense: codec.AppendDense,
	codec.EncodingJSON:  codec.AppendJSON,
	codec.EncodingCBOR:  codec.AppendCBOR,
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// canonical returns the canonical lines of input, which must have no fault.
func canonical(t fataler, input io.Reader, options ...codec.Option) []string {
	t.Helper()
	var lines []string
	for term, err := range codec.NewReader(input, options...).Terms() {
		if err != nil {
			t.Fatalf("reading: %v", err)
		}
		lines = append(lines, codec.Sprint(term))
	}
	return lines
}

// requireRoundTrip holds term to reading back equal from every encoding that takes it.
func requireRoundTrip(t fataler, term ast.Term, denseMayRefuse bool) {
	t.Helper()
	want, err := codec.Hash(term)
	if err != nil {
		t.Fatalf("hash: %v", err)
	}
	if term.String() != codec.Sprint(term) {
		t.Fatalf("String gives %s for %s", term, codec.Sprint(term))
	}
	marshalled, err := json.Marshal([]ast.Term{term})
	if back, _ := codec.ParseTerm(string(marshalled), codec.From(codec.EncodingJSON)); err != nil || !codec.Equal(back, term) {
		t.Fatalf("json.Marshal gives %s, %v for %s", marshalled, err, term)
	}
	for encoding, encode := range encoders {
		data, err := encode(nil, term)
		if err != nil && encoding == codec.EncodingDense && denseMayRefuse && strings.Contains(err.Error(), "reserved-") {
			continue
		} else if err != nil {
			t.Fatalf("writing %s: %v", encoding, err)
		}
		back, err := codec.ParseTerm(string(data), codec.From(encoding))
		if got, _ := codec.Hash(back); err != nil || got != want {
			t.Fatalf("%s %q read back as %s (%v), want %s", encoding, data, codec.Sprint(back), err, codec.Sprint(term))
		}
		if again, _ := encode(nil, back); !bytes.Equal(again, data) {
			t.Fatalf("%s of equal terms differs: %q and %q", encoding, data, again)
		}
	}
}

func TestAnyTermSurvivesEveryEncoding(t *testing.T) {
	termgen.Check(t, func(t *rapid.T) {
		for range 10 {
			requireRoundTrip(t, termgen.Term(t), false)
		}
	})
}

func TestLogsAreRecognisedAndStreamedByteByByte(t *testing.T) {
	termgen.Check(t, func(t *rapid.T) {
		forms := []*ast.Form{termgen.Message(t).Form(), termgen.Message(t).Form()}
		want := []string{codec.Sprint(forms[0]), codec.Sprint(forms[1])}
		for encoding, encode := range encoders {
			data, _ := encode(nil, forms[0])
			data, _ = encode(data, forms[1])
			if got := canonical(t, iotest.OneByteReader(bytes.NewReader(data))); !slices.Equal(got, want) {
				t.Fatalf("%s: got %q, want %q", encoding, got, want)
			}
		}
	})
}

func TestDraftsReadBack(t *testing.T) {
	termgen.Check(t, func(t *rapid.T) {
		m := termgen.Message(t)
		text, err := codec.Style{Dense: rapid.Bool().Draw(t, "dense")}.AppendDraft(nil, m)
		if err != nil {
			t.Fatal(err)
		}
		drafts, err := codec.ParseDrafts(string(text))
		if err != nil || len(drafts) != 1 || drafts[0].ID != "" || drafts[0].From != "" {
			t.Fatalf("%s: %v, %v", text, drafts, err)
		}
		drafts[0].ID, drafts[0].From = m.ID, m.From
		if !codec.Equal(drafts[0].Form(), m.Form()) {
			t.Fatalf("%s read back as %s", text, codec.Sprint(drafts[0].Form()))
		}
	})
}

func pretty(t fataler, input string, width int) string {
	t.Helper()
	var out strings.Builder
	if err := codec.NewReader(strings.NewReader(input), codec.From(codec.EncodingText)).Pretty(&out, width); err != nil {
		t.Fatalf("pretty of %q: %v", input, err)
	}
	return out.String()
}

func TestPrettyKeepsHashesAndCommentsAndIsAFixedPoint(t *testing.T) {
	pieces, comments := regexp.MustCompile(`"(\\.|[^"\\])*"|[^ ()\[\]{}]+|[^ ]`), regexp.MustCompile(`; note \d+!`)
	termgen.Check(t, func(t *rapid.T) {
		lines := []string{codec.Sprint(termgen.Term(t)), codec.Sprint(termgen.Message(t).Form())}
		var source strings.Builder
		for i, piece := range pieces.FindAllString(strings.Join(lines, " "), -1) {
			gap := rapid.SampledFrom([]string{" ", " ", " ", "\t", "\r\n", "\n\n\n", " ; note N!\n", "\n; note N!  \r"}).Draw(t, "gap")
			source.WriteString(piece + strings.ReplaceAll(gap, "N", fmt.Sprint(i)))
		}
		width := rapid.IntRange(1, 100).Draw(t, "width")
		once := pretty(t, source.String(), width)
		if got := canonical(t, strings.NewReader(once), codec.From(codec.EncodingText)); !slices.Equal(got, lines) {
			t.Fatalf("terms changed:\n%s", once)
		}
		if !slices.Equal(comments.FindAllString(once, -1), comments.FindAllString(source.String(), -1)) {
			t.Fatalf("comments changed:\n%s", once)
		}
		if twice := pretty(t, once, width); twice != once {
			t.Fatalf("not a fixed point:\n%s\n%s", once, twice)
		}
	})
}
