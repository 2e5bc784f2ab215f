package codec_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

var seeds = []string{
	"(ask #a.1 @a>@b (temp oslo $t :unit C :at 2027-01-05T09:00:00.5+01:00)) ; why\n",
	"```aicl\r\n(T b.1>a ^#a.1 {$t -3.5e-7C [] null} :s met ~0.9)\r\n```",
	`(P a.1>* (f 20270106T1000+545 P1Y2DT3.5S 2027-02-28 18446744073709551616 "é\ud83d\ude00\n" [:a true]))`,
	"(tell #a.1 @a>@b (f [1,000 “a b” ~0.5\n(end #a.2 @a>@b))\n// x\n\"open",
	"(K) (A >b (up $x)) (T ^a.1 @x>@y #z)",
}

// fuzzReader holds a reader to three things: it ends, its diagnostics render, and what it accepts survives every encoding.
func fuzzReader(f *testing.F, encoding codec.Encoding, more ...string) {
	for _, seed := range slices.Concat(seeds, more) {
		f.Add([]byte(seed))
		terms, _ := codec.Parse(seed)
		for _, term := range terms {
			if data, err := encoders[encoding](nil, term); err == nil {
				f.Add(data)
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if encoding == codec.EncodingText {
			if got, want := everythingRead(bytes.NewReader(data)), everythingRead(iotest.OneByteReader(bytes.NewReader(data))); got != want {
				t.Fatalf("at once it reads as\n%s\nand byte by byte as\n%s", got, want)
			}
		}
		for _, from := range []codec.Encoding{encoding, codec.EncodingAuto} {
			for term, err := range codec.NewReader(bytes.NewReader(data), codec.From(from), codec.KeepSource()).Terms() {
				if err == nil {
					requireRoundTrip(t, term, true)
					continue
				}
				for _, d := range faults(t, err) {
					if text := (diag.Renderer{}).Render(d); !d.Place.Pos.IsValid() || strings.ContainsAny(text, "\x1b\r") {
						t.Fatalf("bad diagnostic %q", text)
					}
				}
			}
		}
	})
}

func FuzzText(f *testing.F)  { fuzzReader(f, codec.EncodingText) }
func FuzzDense(f *testing.F) { fuzzReader(f, codec.EncodingDense) }
func FuzzJSON(f *testing.F) {
	fuzzReader(f, codec.EncodingJSON, "[{\"s\":\"\\ud83d\"},[1.0]]\n{\"f\":\n{\"d\":1}")
}
func FuzzCBOR(f *testing.F) {
	fuzzReader(f, codec.EncodingCBOR, "\x9f\x01\xbf\x61s\x7f\x61a\xff\xff\xff", "a2616180 6166616 7")
}

func FuzzPretty(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed, 30)
	}
	f.Fuzz(func(t *testing.T, source string, width int) {
		if _, err := codec.Parse(source); err != nil {
			return
		}
		once, text := pretty(t, source, width), codec.From(codec.EncodingText)
		if !slices.Equal(canonical(t, strings.NewReader(once), text), canonical(t, strings.NewReader(source), text)) || pretty(t, once, width) != once {
			t.Fatalf("%q became %q and then %q", source, once, pretty(t, once, width))
		}
	})
}

func FuzzDrafts(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		drafts, _ := codec.ParseDrafts(source)
		for _, draft := range drafts {
			text, err := codec.Style{Dense: true}.AppendDraft(nil, draft)
			if err != nil {
				if faults(t, err).Has(codec.CodeReservedHead) {
					continue
				}
				t.Fatal(err)
			}
			back, err := codec.ParseDrafts(string(text))
			if err != nil || len(back) != 1 {
				t.Fatalf("%s: %v", text, err)
			}
			if again, _ := (codec.Style{Dense: true}).AppendDraft(nil, back[0]); !bytes.Equal(again, text) {
				t.Fatalf("%s read back as %s", text, again)
			}
		}
	})
}
