// Package tokenizer counts tokens as language models do, with the tiktoken
// encodings or with two simple rules.
//
// The vocabularies are linked into every program that imports this package
// (7 MB) and are never downloaded. Each is parsed when it is first opened.
package tokenizer

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aicl-go/aicl/diag"
)

// Default is the tokenizer that the name "auto" stands for.
const Default = "cl100k_base"

const (
	nameAuto      = "auto"
	nameChars     = "chars"
	nameHeuristic = "heuristic"
)

// A Tokenizer counts the tokens of text. It is safe for concurrent use.
type Tokenizer struct {
	name  string
	count func(text string) int
}

// Names returns the names that [Open] takes.
func Names() []string {
	names := []string{nameAuto}
	for _, e := range encodings {
		names = append(names, e.name)
	}
	return append(names, nameChars, nameHeuristic)
}

// Open returns the tokenizer with one of the [Names]. A tiktoken encoding may be
// written after "tiktoken:". The first call for an encoding takes a fraction of a second.
func Open(name string) (*Tokenizer, error) {
	switch name {
	case nameAuto:
		return Open(Default)
	case nameChars:
		return &Tokenizer{name, utf8.RuneCountInString}, nil
	case nameHeuristic:
		return &Tokenizer{name, estimate}, nil
	}
	for _, e := range encodings {
		if e.name != strings.TrimPrefix(name, "tiktoken:") {
			continue
		}
		vocabulary, err := e.load()
		if err != nil {
			return nil, fmt.Errorf("loading the vocabulary of %s: %w", e.name, err)
		}
		return &Tokenizer{e.name, vocabulary.count}, nil
	}
	return nil, unknown(name)
}

func unknown(name string) error {
	hint := diag.DidYouMean(name, Names(), "")
	if hint != "" {
		hint = " (" + hint + ")"
	}
	return fmt.Errorf("unknown tokenizer %q%s; the tokenizers are %s", name, hint, strings.Join(Names(), ", "))
}

// Name returns the name under which agents agree on t: never "auto", and without "tiktoken:".
func (t *Tokenizer) Name() string { return t.name }

// Count returns the number of tokens in text, in time proportional to its length.
// Text that spells a special token, such as <|endoftext|>, counts as text.
// An unbroken run of more than 768 bytes is counted in slices, which may add a token or so for each.
func (t *Tokenizer) Count(text string) int { return t.count(text) }
