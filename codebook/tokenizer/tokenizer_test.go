package tokenizer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

func open(tb testing.TB, name string) *Tokenizer {
	tb.Helper()
	tokenizer, err := Open(name)
	if err != nil {
		tb.Fatal(err)
	}
	return tokenizer
}

func TestCount(t *testing.T) {
	for _, c := range []struct {
		tokenizer, text string
		want            int
	}{
		{"chars", "東京 a", 4},
		{"heuristic", " \u3000\n", 0},
		{"heuristic", "window windows", 3},
		{"heuristic", "abcdefghijk", 3},
		{"heuristic", "123 1234", 3},
		{"heuristic", "eu-west-1 東京 [@`", 10},
		{"auto", "", 0},
		{"auto", "hello world", 2},
		{"auto", "<|endoftext|>", 7},
		{"auto", strings.Repeat("a", 100_000), 12_500},
		{"auto", strings.Repeat("7", 30_000), 10_000},
	} {
		if got := open(t, c.tokenizer).Count(c.text); got != c.want {
			t.Errorf("%s counts %d in %.20q, want %d", c.tokenizer, got, c.text, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	want := map[string]string{"auto": Default, "tiktoken:o200k_base": "o200k_base"}
	for _, name := range Names()[1:] {
		want[name] = name
	}
	for given, name := range want {
		if got := open(t, given).Name(); got != name {
			t.Errorf("Open(%q) is named %q, want %q", given, got, name)
		}
	}
	for _, name := range []string{"", "gpt9", "tiktoken:chars"} {
		if _, err := Open(name); err == nil || !strings.Contains(err.Error(), strings.Join(Names(), ", ")) {
			t.Errorf("Open(%q) = %v, want an error that lists the names", name, err)
		}
	}
}

func TestSlicesCountAsTiktokenDoesWhole(t *testing.T) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	parts := strings.Split("the|Rollout|HTTP|'s|'LL|'| |  |\n|\r\n|\t|4821|7|½|(|))|/|:|東京|、|e\u0301|नमस्ते|🙂|\u00a0|\xff", "|")
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for text.Len() < 30_000 {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	for _, name := range []string{"cl100k_base", "o200k_base", "p50k_base", "r50k_base"} {
		whole, err := tiktoken.GetEncoding(name)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := open(t, name).Count(text.String()), len(whole.EncodeOrdinary(text.String())); got != want {
			t.Errorf("%s counts %d, want %d", name, got, want)
		}
	}
}

var runUnits = []string{"a", "aB", "7", " ", "\n", " \n", "!", "\n/", "東", "e\u0301", "🙂", "\xff"}

func TestLongRunsAreCut(t *testing.T) {
	for _, unit := range runUnits {
		if n := nextSlice(strings.Repeat(unit, 10*maxRun)); n < 1 || n > maxRun+4 {
			t.Errorf("a run of %q is cut after %d bytes", unit, n)
		}
	}
}

// The rate should be the same for both sizes.
func BenchmarkLongRun(b *testing.B) {
	tokenizer := open(b, Default)
	for _, unit := range runUnits {
		for _, size := range []int{10_000, 100_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%+q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					tokenizer.Count(text)
				}
			})
		}
	}
}
