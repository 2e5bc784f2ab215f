package diag

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a typo of, if any is
// close. Case is ignored, and of equally close candidates the least is chosen.
func Nearest[S ~string](word S, candidates []S) (nearest S, ok bool) {
	const longestCompared = 200
	if len(word) > longestCompared {
		return "", false
	}
	typed := strings.ToLower(string(word))
	best := min(max(1, len(typed)/3), 3)
	for _, candidate := range candidates {
		if candidate == word || len(candidate) > len(word)+best || len(word) > len(candidate)+best {
			continue
		}
		d := distance(typed, strings.ToLower(string(candidate)))
		if d < best || (d == best && (!ok || candidate < nearest)) {
			nearest, best, ok = candidate, d, true
		}
	}
	return nearest, ok
}

// distance is the edit distance, but a single swap of neighbours counts as one edit.
func distance(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	if len(a) == len(b) && i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

// DidYouMean returns "did you mean X?" for the [Nearest] candidate, or "" if none
// is close. The prefix, such as ":" or "--", is written before the candidate.
func DidYouMean[S ~string](word S, candidates []S, prefix string) string {
	if near, ok := Nearest(word, candidates); ok {
		return "did you mean " + prefix + Shorten(string(near)) + "?"
	}
	return ""
}

// Suggest is [DidYouMean], but where no candidate is close it lists them, if
// there are from 1 to 20: "the keys are :at, :by", for the plural "keys".
func Suggest[S ~string](word S, candidates []S, prefix, plural string) string {
	const mostListed = 20
	if question := DidYouMean(word, candidates, prefix); question != "" || len(candidates) == 0 || len(candidates) > mostListed {
		return question
	}
	listed := make([]string, len(candidates))
	for i, candidate := range candidates {
		listed[i] = prefix + Shorten(string(candidate))
	}
	return "the " + plural + " are " + strings.Join(listed, ", ")
}
