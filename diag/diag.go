// Package diag holds the one type in which syntax errors and the validator's
// findings are reported, and renders it for people.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// A Level says how serious a diagnostic is.
type Level string

// The levels. An error fails a check; a warning fails only a strict one.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

// A Code names a kind of diagnostic, such as "open-ask". Codes are stable; texts are not.
type Code string

// A Place is a spot in a file. Each part may be absent.
type Place struct {
	File    string
	Pos     ast.Pos
	Excerpt Excerpt
}

// String returns "file:line:column", less the parts that are absent.
func (p Place) String() string {
	switch {
	case !p.Pos.IsValid():
		return p.File
	case p.File == "":
		return p.Pos.String()
	}
	return p.File + ":" + p.Pos.String()
}

// A Note points to another place that is involved, such as the request that a message answers.
type Note struct {
	Place Place
	Text  string
}

// A Diagnostic says what is wrong, where, and how to mend it.
type Diagnostic struct {
	Level   Level
	Code    Code
	ID      ast.ID // the message concerned, if any
	Text    string // the cause, on one line
	Place   Place
	Related []Note
	Help    string // the mend, if one is known

	// Unread is set on a reader's error that costs a message, as far as its header can be made out.
	Unread Header
}

// A Header is the ids of a message. Either may be empty.
type Header struct{ ID, ReplyTo ast.ID }

// Summary returns the line "level [#id] code: text", without "[#id]" if there is no id.
func (d Diagnostic) Summary() string { return d.label() + ": " + Printable(d.Text) }

func (d Diagnostic) label() string {
	if d.ID == "" {
		return fmt.Sprintf("%s %s", d.Level, d.Code)
	}
	return fmt.Sprintf("%s [#%s] %s", d.Level, Printable(string(d.ID)), d.Code)
}

// Error returns the place, the summary and the mend on one line.
func (d Diagnostic) Error() string {
	line := d.Summary()
	if place := d.Place.String(); place != "" {
		line = Printable(place) + ": " + line
	}
	if d.Help != "" {
		line += "; " + Printable(d.Help)
	}
	return line
}

// A List is diagnostics in the order in which they were found. Readers return one as their error.
type List []Diagnostic

// Error returns a line for each diagnostic.
func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Sort orders the findings of one file by their positions. Those of one position keep their order.
func (l List) Sort() {
	slices.SortStableFunc(l, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Place.Pos.Line, b.Place.Pos.Line), cmp.Compare(a.Place.Pos.Column, b.Place.Pos.Column))
	})
}

// HasErrors reports whether any diagnostic is of level [Error].
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Level == Error })
}

// Err returns l if it has errors, and else nil. An empty List that is assigned to an error is not nil.
func (l List) Err() error {
	if l.HasErrors() {
		return l
	}
	return nil
}

// Has reports whether any diagnostic has the code.
func (l List) Has(code Code) bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Code == code })
}
