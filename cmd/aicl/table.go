package main

import (
	"bufio"
	"io"
	"iter"
	"slices"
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
	var out strings.Builder
	_ = writeTable(&out, t.labels, slices.Values(t.rows)) // a Builder takes all
	return out.String()
}

// writeTable writes a table without holding it: it goes through the rows twice.
func writeTable(w io.Writer, labels int, rows iter.Seq[[]string]) error {
	widths := map[int]int{}
	for row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(runewidth.StringWidth(cell), maxPadding))
		}
	}
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if i < labels {
				cells[i] = runewidth.FillRight(cell, widths[i])
			} else {
				cells[i] = runewidth.FillLeft(cell, widths[i])
			}
		}
		_, _ = out.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	return out.Flush()
}
