package tokenizer

import (
	"sync"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// The patterns by which the encodings split text into pieces, within which bytes merge into tokens.
const (
	contraction  = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	upperLetters = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
	lowerLetters = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
	wordLead     = `[^\r\n\p{L}\p{N}]?`

	gpt2Pattern   = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`
	cl100kPattern = contraction + `|` + wordLead + `\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	o200kPattern  = wordLead + upperLetters + `*` + lowerLetters + `+` + contraction + `?|` +
		wordLead + upperLetters + `+` + lowerLetters + `*` + contraction + `?|` +
		`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

var (
	o200k = lazily("o200k_base", o200kPattern)
	p50k  = lazily("p50k_base", gpt2Pattern)
	r50k  = lazily("r50k_base", gpt2Pattern)

	// Encodings that differ only in their special tokens share a vocabulary.
	encodings = []struct {
		name string
		load func() (*vocabulary, error)
	}{
		{Default, lazily(Default, cl100kPattern)},
		{"o200k_base", o200k},
		{"o200k_harmony", o200k},
		{"p50k_base", p50k},
		{"p50k_edit", p50k},
		{"r50k_base", r50k},
		{"gpt2", r50k},
	}
)

// lazily builds the encoder from its parts, for tiktoken.GetEncoding downloads
// unless a loader is set for the whole process, which is not a library's to do.
func lazily(name, pattern string) func() (*vocabulary, error) {
	return sync.OnceValues(func() (*vocabulary, error) {
		ranks, err := loader.NewOfflineLoader().LoadTiktokenBpe(name + ".tiktoken")
		if err != nil {
			return nil, err
		}
		core, err := tiktoken.NewCoreBPE(ranks, nil, pattern)
		if err != nil {
			return nil, err
		}
		return &vocabulary{encoder: tiktoken.NewTiktoken(core, nil, nil), counts: map[string]int{}}, nil
	})
}
