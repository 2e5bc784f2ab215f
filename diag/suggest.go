package diag

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that word is most likely a slip for, if any is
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

// distance is the edit distance, but a single swap of neighbours counts as one slip.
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
