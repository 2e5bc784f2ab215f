// Package wording lists things in running text.
package wording

import (
	"fmt"
	"strings"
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
