package inspect

import (
	"cmp"
	"slices"

	"github.com/aicl-go/aicl/ast"
)

// A citation says that a (ref …) in one message names an earlier one.
type citation struct {
	from, to int32
	under    place
}

// A place is where in a message a ref stands.
type place uint8

const (
	elsewhere place = iota
	underWhy
	underSrc
)

// recordCites notes what m, the next message, cites.
func (l *Log) recordCites(m *ast.Message) {
	record := func(t ast.Term, under place) {
		ast.Walk(t, func(t ast.Term) bool {
			if id, ok := ast.AsRef(t); ok {
				if entry, found := l.state.Resolve(m, id); found {
					l.cites = append(l.cites, citation{int32(l.Len() + 1), int32(entry.N), under})
				}
			}
			return true
		})
	}
	for _, t := range m.Body {
		record(t, elsewhere)
	}
	for _, field := range m.Keys {
		switch field.Key {
		case ast.KeyWhy:
			record(field.Value, underWhy)
		case ast.KeySrc:
			record(field.Value, underSrc)
		default:
			record(field.Value, elsewhere)
		}
	}
}

// citations returns those of message n, as they were written.
func (l *Log) citations(n int) []citation {
	return run(l.cites, n, func(c citation) int32 { return c.from })
}

// run returns the citations whose end is message n, from those that are sorted by that end.
func run(sorted []citation, n int, end func(citation) int32) []citation {
	start := func(n int) int {
		i, _ := slices.BinarySearchFunc(sorted, n, func(c citation, n int) int { return cmp.Compare(int(end(c)), n) })
		return i
	}
	return sorted[start(n):start(n+1)]
}

func (l *Log) cited(n int, places ...place) []int {
	var cited []int
	for _, c := range l.citations(n) {
		if slices.Contains(places, c.under) {
			cited = append(cited, int(c.to))
		}
	}
	slices.Sort(cited)
	return slices.Compact(cited)
}

// Cites returns the earlier messages that the (ref …) forms of message n name, in the order of the log.
func (l *Log) Cites(n int) []int { return l.cited(n, elsewhere, underWhy, underSrc) }

// Evidence is [Log.Cites] for the refs under :src.
func (l *Log) Evidence(n int) []int { return l.cited(n, underSrc) }

// because returns the first message that message n cites under :why, or 0.
func (l *Log) because(n int) int {
	for _, c := range l.citations(n) {
		if c.under == underWhy {
			return int(c.to)
		}
	}
	return 0
}
