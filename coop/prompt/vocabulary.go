package prompt

import "github.com/aicl-go/aicl/vocab"

// Vocabulary returns a section to follow [System] that teaches v's words and rules, or "" if it has none.
func Vocabulary(v *vocab.Vocabulary) string {
	text := vocab.Describe(v.Words(), v.Rules())
	if text == "" {
		return ""
	}
	return "\nThese words are known. " + text + "\n"
}
