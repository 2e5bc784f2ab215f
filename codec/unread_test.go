package codec_test

import (
	"strings"
	"testing"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

func TestAnErrorNamesTheMessageThatItCosts(t *testing.T) {
	both := diag.Header{ID: "b.1", ReplyTo: "a.1"}
	for input, want := range map[string]diag.Header{
		"(tell #b.1 @b>@a ^#a.1 1,5 #c.1 a&b)":         both,
		"(T b.1>a ^a.1 (f [))":                         both,
		"(tell #b.1 @b>@a ^a.1 \"open\n)":              both,
		`{"f":"tell","a":["#b.1","^a.1","two words"]}`: both,
		"(tell #b.1 @b>@a x,\n(ok #a.2 @a>@b ^b.1)":    {ID: "b.1"},
		"(tell @b>@a (ref #a.1) :src #a.2 a&b)":        {},
		"[#a.1 a&b]":                                   {},
	} {
		seen := false
		for _, err := range codec.NewReader(strings.NewReader(input)).Terms() {
			if err == nil {
				continue
			}
			for _, fault := range faults(t, err) {
				if seen = true; fault.Unread != want {
					t.Errorf("%s: got %+v, want %+v", input, fault.Unread, want)
				}
			}
		}
		if !seen {
			t.Errorf("%s: no error", input)
		}
	}
}

func TestABadWordOutsideAMessageMayBeProse(t *testing.T) {
	for input, want := range map[string]bool{"it's": true, "**Bob**": true, "-": true, "(f it's)": false} {
		_, err := codec.Parse(input)
		if got := strings.Contains(diag.Renderer{}.Render(faults(t, err)[0]), "prose"); got != want {
			t.Errorf("%s: speaks of prose: %t", input, got)
		}
	}
}

func TestRefusedCBORValuesAreNamed(t *testing.T) {
	for input, want := range map[string]string{"\xf9\x7e\x00": "NaN", "\xf9\x7c\x00": "infinity", "\xf7": "simple value 23"} {
		if _, err := codec.Parse(input, codec.From(codec.EncodingCBOR)); !strings.Contains(faults(t, err)[0].Text, want) {
			t.Errorf("%x: got %v, want %q", input, err, want)
		}
	}
}
