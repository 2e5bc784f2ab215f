// Package report prints and counts the findings of aicl check.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// DefaultMaxShown is how many errors, and how many warnings, are shown as text for one log.
const DefaultMaxShown = 1000

// A Format is a way to print findings.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json" // an object per line
)

// A Style says which findings are printed, and how.
type Style struct {
	Format   Format
	Renderer diag.Renderer
	Ignored  map[diag.Code]bool // neither printed nor counted
	MaxShown int                // of each level, as text; 0 is no limit
}

// Counts are the totals of a check.
type Counts struct{ Messages, Errors, Warnings int }

// Plus returns the sum of two counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Messages + other.Messages, c.Errors + other.Errors, c.Warnings + other.Warnings}
}

// String returns the last line of a check. Scripts match it, so it has no singular.
func (c Counts) String() string {
	return fmt.Sprintf("%d messages, %d errors, %d warnings", c.Messages, c.Errors, c.Warnings)
}

// A Printer prints the findings of one log.
type Printer struct {
	Style
	Counts
	Out io.Writer

	reader *codec.Reader // knows the places of findings
	hidden int
	err    error
}

type jsonFinding struct {
	Level  diag.Level `json:"level"`
	Code   diag.Code  `json:"code"`
	ID     ast.ID     `json:"id"`
	File   string     `json:"file"`
	Line   uint32     `json:"line"`
	Column uint32     `json:"column"`
	Text   string     `json:"text"`
}

// Check prints the findings of the log that reader holds, and returns a failure
// to read it. Those at its end come even then. The reader's warnings go to [Printer.Print].
func (p *Printer) Check(reader *codec.Reader, opts validate.Options, now time.Time) (readErr error) {
	p.reader = reader
	log := validate.New(opts)
	for finding, err := range log.Scan(reader.Terms(), now) {
		if err != nil {
			readErr = err
		} else if p.Print(finding); p.err != nil {
			break
		}
	}
	p.Messages = log.Len()
	return readErr
}

// Print counts d and prints it, as the style allows.
func (p *Printer) Print(d diag.Diagnostic) {
	if p.Ignored[d.Code] {
		return
	}
	count := &p.Warnings
	if d.Level == diag.Error {
		count = &p.Errors
	}
	*count++
	switch {
	case p.Format == Text && p.MaxShown > 0 && *count > p.MaxShown:
		p.hidden++
	case p.err == nil:
		p.err = p.write(d)
	}
}

func (p *Printer) write(d diag.Diagnostic) error {
	p.reader.Locate(&d)
	if p.Format == Text {
		_, err := io.WriteString(p.Out, p.Renderer.Render(d)+"\n")
		return err
	}
	out := json.NewEncoder(p.Out)
	out.SetEscapeHTML(false)
	return out.Encode(jsonFinding{d.Level, d.Code, d.ID, d.Place.File, d.Place.Pos.Line, d.Place.Pos.Column, d.Text})
}

// Finish says how many findings of the named log were not shown, if any, and returns the first failure to write.
func (p *Printer) Finish(name string) error {
	if p.hidden > 0 && p.err == nil {
		_, p.err = fmt.Fprintf(p.Out, "%s: %d more findings are not shown, past the limit of %d of each level; --max-findings 0 shows all\n",
			diag.Printable(name), p.hidden, p.MaxShown)
	}
	return p.err
}
