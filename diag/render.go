package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A Renderer lays diagnostics out for people. The zero Renderer writes plain text.
type Renderer struct {
	Color bool // use ANSI colours
}

const (
	red    = "1;31"
	yellow = "1;33"
	blue   = "1;34"
	bold   = "1"
)

// Render returns d's summary line and, indented under it, the place, the source
// line with carets, the related places and the mend. It ends with a line end.
func (r Renderer) Render(d Diagnostic) string {
	color := red
	if d.Level == Warning {
		color = yellow
	}
	widest := d.Place.Pos.Line
	for _, note := range d.Related {
		widest = max(widest, note.Place.Pos.Line)
	}
	page := layout{Renderer: r, gutter: len(strconv.FormatUint(uint64(widest), 10)) + 2}
	fmt.Fprintf(&page.out, "%s%s\n", r.paint(color, d.label()), r.paint(bold, ": "+Printable(d.Text)))
	page.place("-->", d.Place)
	page.excerpt(d.Place, color, "^", "")
	for _, note := range d.Related {
		if note.Place.Excerpt == (Excerpt{}) {
			page.remark("note", strings.TrimPrefix(note.Place.String()+": ", ": ")+note.Text)
			continue
		}
		page.place(":::", note.Place)
		page.excerpt(note.Place, blue, "-", " "+Printable(note.Text))
	}
	if d.Help != "" {
		page.remark("help", d.Help)
	}
	return page.out.String()
}

func (r Renderer) paint(color, text string) string {
	if !r.Color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// A layout writes the indented lines of one diagnostic.
type layout struct {
	Renderer
	out    strings.Builder
	gutter int // the width that line numbers are aligned to
}

func (l *layout) line(margin, rule, text string) {
	fmt.Fprintf(&l.out, "%s %s\n", l.paint(blue, fmt.Sprintf("%*s%s", l.gutter, margin, rule)), text)
}

func (l *layout) place(arrow string, p Place) {
	if where := p.String(); where != "" {
		l.line("", arrow, Printable(where))
	}
}

func (l *layout) excerpt(p Place, color, mark, label string) {
	if p.Excerpt == (Excerpt{}) {
		return
	}
	before, marked := Printable(p.Excerpt.Before), Printable(p.Excerpt.Marked)
	l.line(strconv.FormatUint(uint64(p.Pos.Line), 10), " |", before+marked+Printable(p.Excerpt.After))
	l.line("", " |", strings.Repeat(" ", cells(before))+l.paint(color, strings.Repeat(mark, max(1, cells(marked)))+label))
}

func (l *layout) remark(kind, text string) {
	l.line("", " =", l.paint(bold, kind+":")+" "+Printable(text))
}

// cells returns how many columns of a terminal text takes.
func cells(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
