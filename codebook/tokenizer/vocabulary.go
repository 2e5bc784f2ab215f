package tokenizer

import (
	"strings"
	"sync"
	"unicode"

	"github.com/pkoukk/tiktoken-go"
)

const (
	// maxRun bounds a piece, as tiktoken-go merges one in quadratic time. It is a
	// multiple of 3 and of 256, so repeated digits, letters and spaces are cut between tokens.
	maxRun = 768
	// maxRemembered bounds the slices whose counts are kept.
	maxRemembered = 1 << 15
)

// A vocabulary counts text in slices of about a word and remembers their counts,
// since transcripts repeat themselves and the encoder's pattern matching is slow.
type vocabulary struct {
	encoder *tiktoken.Tiktoken

	mu     sync.Mutex
	counts map[string]int
}

func (v *vocabulary) count(text string) (tokens int) {
	for text != "" {
		n := nextSlice(text)
		tokens += v.countSlice(text[:n])
		text = text[n:]
	}
	return tokens
}

func (v *vocabulary) countSlice(slice string) int {
	v.mu.Lock()
	tokens, known := v.counts[slice]
	v.mu.Unlock()
	if known {
		return tokens
	}
	tokens = len(v.encoder.EncodeOrdinary(slice))
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.counts) >= maxRemembered {
		clear(v.counts)
	}
	v.counts[strings.Clone(slice)] = tokens
	return tokens
}

// nextSlice returns how many bytes of text to count next. It cuts at the first place
// where that cannot change the count, or after maxRun bytes without such a place.
func nextSlice(text string) int {
	previous := ' '
	for i, r := range text {
		if i >= maxRun || endsPiece(previous, r) {
			return i
		}
		previous = r
	}
	return len(text)
}

// endsPiece reports whether every encoding's pattern ends a piece between left and right, whatever surrounds them.
func endsPiece(left, right rune) bool {
	switch {
	case unicode.IsLetter(left):
		return !unicode.IsLetter(right) && !unicode.IsMark(right) && right != '\''
	case unicode.IsNumber(left):
		return !unicode.IsNumber(right)
	default:
		return !unicode.IsSpace(left) && (right == ' ' || unicode.IsNumber(right))
	}
}
