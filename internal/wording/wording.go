// Package wording puts lists and command lines into running text.
package wording

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/aicl-go/aicl/diag"
)

// Join writes each item by format, with between in the gaps.
func Join[T any](items []T, format, between string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf(format, item)
	}
	return strings.Join(texts, between)
}

// Or lists choices: "a, b or c".
func Or[T any](choices []T) string {
	if last := len(choices) - 1; last > 0 {
		return fmt.Sprintf("%s or %v", Join(choices[:last], "%v", ", "), choices[last])
	}
	return Join(choices, "%v", "")
}

// Shell returns words as they are typed in a POSIX shell, for a person to read and copy.
func Shell(words ...string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@", r)
	}
	spelt := make([]string, len(words))
	for i, word := range words {
		if spelt[i] = diag.Printable(word); word == "" || strings.ContainsFunc(spelt[i], special) {
			spelt[i] = "'" + strings.ReplaceAll(spelt[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(spelt, " ")
}
