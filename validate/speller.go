package validate

import (
	"hash/fnv"
	"iter"
	"strings"

	"github.com/aicl-go/aicl/diag"
)

// These bounds keep the cost of a suggestion the same however many words are known.
const (
	wordsCompared  = 64     // the first ones, with every unknown word
	wordsIndexed   = 20_000 // found when one letter is dropped from either word
	shortestSpelt  = 3
	longestSpelt   = 48
	mostRemembered = 1024
)

// A speller finds the known word that an unknown one is a typo for.
type speller struct {
	words     []string
	indexed   int              // how many of words were seen by index
	byVariant map[uint64]int32 // an index in words
	answers   map[string]string
}

func (s *speller) learn(word string) {
	if len(word) >= shortestSpelt && len(word) <= longestSpelt && len(s.words) < wordsIndexed {
		s.words, s.answers = append(s.words, word), nil
	}
}

// nearest returns "" if no word is close.
func (s *speller) nearest(word string) string {
	if len(word) < shortestSpelt || len(word) > longestSpelt {
		return ""
	}
	if answer, ok := s.answers[word]; ok {
		return answer
	}
	compared := min(len(s.words), wordsCompared)
	candidates := s.words[:compared:compared]
	if len(s.words) > compared {
		s.index()
		for variant := range variants(word) {
			if i, ok := s.byVariant[variant]; ok {
				candidates = append(candidates, s.words[i])
			}
		}
	}
	answer, _ := diag.Nearest(word, candidates)
	if s.answers == nil || len(s.answers) == mostRemembered {
		s.answers = map[string]string{}
	}
	s.answers[clone(word)] = answer
	return answer
}

func (s *speller) index() {
	if s.byVariant == nil {
		s.byVariant, s.indexed = map[uint64]int32{}, wordsCompared
	}
	for ; s.indexed < len(s.words); s.indexed++ {
		for variant := range variants(s.words[s.indexed]) {
			s.byVariant[variant] = int32(s.indexed)
		}
	}
}

// variants yields the hashes of word in lower case: less each letter in turn, and whole.
func variants(word string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		text, sum := []byte(strings.ToLower(word)), fnv.New64a()
		for i := range len(text) + 1 {
			sum.Reset()
			sum.Write(text[:i])
			sum.Write(text[min(i+1, len(text)):])
			if !yield(sum.Sum64()) {
				return
			}
		}
	}
}
