package inspect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

const mostOffered = 8 // names in an error that has no near one to suggest

// unknown is the error for a name that the log lacks.
func unknown[Name ~string](kind, sigil string, name Name, known []Name) error {
	fault := fmt.Sprintf("there is no %s %s%s", kind, sigil, quote(name))
	if question := diag.DidYouMean(name, known, sigil); question != "" {
		return fmt.Errorf("%s; %s", fault, diag.Printable(question))
	}
	if len(known) == 0 {
		return fmt.Errorf("%s; the log has none", fault)
	}
	// Those that start as the name does come first.
	known = slices.Clone(known)
	slices.SortStableFunc(known, func(a, b Name) int { return sharedPrefix(b, name) - sharedPrefix(a, name) })
	var offered []string
	for _, other := range known[:min(len(known), mostOffered)] {
		offered = append(offered, sigil+quote(other))
	}
	if len(known) > mostOffered {
		offered = append(offered, "…")
	}
	return fmt.Errorf("%s; the nearest are %s", fault, strings.Join(offered, ", "))
}

func sharedPrefix[Name ~string](a, b Name) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func quote[Name ~string](name Name) string { return diag.Printable(diag.Shorten(string(name))) }

// checkAgent returns an error unless the name is a participant's, or everyone.
func checkAgent(state *validate.Log, name ast.Name) error {
	if agents := state.Participants(); name != ast.Everyone && !slices.Contains(agents, name) {
		return unknown("agent", "@", name, agents)
	}
	return nil
}

// CheckAgent returns an error that suggests the nearest name, unless the agent is in the log.
func (l *Log) CheckAgent(name ast.Name) error { return checkAgent(l.state, name) }

// ConvName returns a conversation as people name it: a string without its quotes, a ref without its "#".
func ConvName(conv validate.Conv) string {
	if strings.HasPrefix(string(conv), `"`) {
		if text, err := strconv.Unquote(string(conv)); err == nil && text != "" {
			return text
		}
	}
	return strings.TrimPrefix(string(conv), "#")
}

func isConv(conv validate.Conv, name string) bool {
	return string(conv) == name || ConvName(conv) == name
}

// Clip returns text, safe for a terminal and cut after limit code points.
func Clip(text string, limit int) string {
	if start := prefix(text, limit); len(start) < len(text) {
		return diag.Printable(start) + "…"
	}
	return diag.Printable(text)
}

// prefix returns the first limit code points of text.
func prefix(text string, limit int) string {
	if len(text) > limit {
		for i := range text {
			if limit--; limit < 0 {
				return text[:i]
			}
		}
	}
	return text
}
