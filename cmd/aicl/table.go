package main

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

// maxPadding keeps one very long cell from widening every row.
const maxPadding = 60

// A table lines cells up by their width on a terminal, which text/tabwriter gets wrong for CJK.
type table struct {
	labels int // how many columns, from the left, hold text; the others hold figures and align right
	rows   [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t table) String() string {
	widths := map[int]int{}
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(runewidth.StringWidth(cell), maxPadding))
		}
	}
	var out strings.Builder
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if i < t.labels {
				cells[i] = runewidth.FillRight(cell, widths[i])
			} else {
				cells[i] = runewidth.FillLeft(cell, widths[i])
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return out.String()
}
