// Package wording puts lists, counts and command lines into running text.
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

// Series lists items: "a, b and c", for the conjunction "and".
func Series[T any](items []T, conjunction string) string {
	if last := len(items) - 1; last > 0 {
		return fmt.Sprintf("%s %s %v", Join(items[:last], "%v", ", "), conjunction, items[last])
	}
	return Join(items, "%v", "")
}

// Or lists choices: "a, b or c".
func Or[T any](choices []T) string { return Series(choices, "or") }

// Count returns "1 noun" or "n nouns". A number may be given as its digits.
func Count[N int | uint64 | string](n N, noun string) string {
	number := fmt.Sprint(n)
	if number != "1" {
		noun += "s"
	}
	return number + " " + noun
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
