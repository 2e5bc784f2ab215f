package tokenizer

import "unicode"

const (
	// maxRun bounds a piece, as tiktoken-go merges one in quadratic time. It is a
	// multiple of 3 and of 256, so repeated digits, letters and spaces are cut between tokens.
	maxRun = 768
	// sliceBytes is about how much ordinary text is encoded at once, which bounds memory.
	sliceBytes = 4096
)

// nextSlice returns how many bytes of text to encode next. It cuts where the
// count cannot change, unless maxRun bytes pass without such a place.
func nextSlice(text string) int {
	runStart, previous := 0, ' '
	for i, r := range text {
		if endsPiece(previous, r) {
			if i >= sliceBytes {
				return i
			}
			runStart = i
		} else if i-runStart >= maxRun {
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
