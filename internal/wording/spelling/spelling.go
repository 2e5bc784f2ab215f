// Package spelling tells which names of JSON members a lenient reader takes for one another.
package spelling

import (
	"strings"
	"unicode"
)

// Fold gives one spelling to names that differ only in case, as ſ and S do for Go's reader.
func Fold(name string) string {
	return strings.Map(func(r rune) rune { return unicode.ToUpper(unicode.ToLower(r)) }, name)
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Loose is Fold for a reader that ignores separators too.
func Loose(name string) string { return Fold(separators.Replace(name)) }

// Resemble reports whether such a reader takes one name for the other.
func Resemble(a, b string) bool { return Loose(a) == Loose(b) }
