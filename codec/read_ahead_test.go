package codec_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// everythingRead lists a reader's terms, errors and warnings with their places, in the order of their coming.
func everythingRead(input io.Reader) string {
	var all strings.Builder
	note := func(d diag.Diagnostic) { fmt.Fprintln(&all, d.Place.Pos, d.Code, d.Text) }
	for term, err := range codec.NewReader(input, codec.From(codec.EncodingText), codec.OnWarning(note)).Terms() {
		if err != nil {
			fmt.Fprintln(&all, err)
		} else {
			fmt.Fprintln(&all, term.Position(), term)
		}
	}
	return all.String()
}

// A reader that gets one byte at a time cannot read ahead.
func TestReadingAheadChangesNothing(t *testing.T) {
	sound := []string{"(tell #a.1 @a>@b (x:t 3C))\n", "word ", `"a string ( with ; marks" `, "12345678 ", "; note\r\n", "```aicl\n", "2027-01-05T09:00Z\u3000"}
	rare := append([]string{"(open\n", "[é]", ") ", `"open` + "\n", "0.12345678901234567890123 ", "(x " + strings.Repeat("long ", 500) + ")\n"}, seeds...)
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		var text strings.Builder
		for text.Len() < 40_000 {
			pieces := sound
			if random.IntN(300) == 0 {
				pieces = rare
			}
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		input := text.String()
		if got, want := everythingRead(strings.NewReader(input)), everythingRead(iotest.OneByteReader(strings.NewReader(input))); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestPrettyGoesOnWhereTermsStopped(t *testing.T) {
	reader := codec.NewReader(strings.NewReader("(first)\n(second 4.50) ; kept\n(third)\n(fourth)\n"))
	for _, err := range reader.Terms() {
		if err == nil {
			break
		}
	}
	var rest strings.Builder
	if err := reader.Pretty(&rest, 80); err != nil || rest.String() != "(second 4.50) ; kept\n(third)\n(fourth)\n" {
		t.Errorf("got %q, %v", &rest, err)
	}
}
