// Package view draws a log as a sequence diagram: a self-contained page, which
// can also follow a conversation on a bus, or Mermaid text.
package view

import (
	"fmt"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/validate"
)

// MaxMessages is the longest log that is drawn. A page in a file takes about 1 kB a message.
const MaxMessages = 200_000

// ErrTooLong is the error of a log with more than [MaxMessages].
var ErrTooLong = fmt.Errorf("a view holds at most %d messages; cut the log down with aicl select", MaxMessages)

// A Diagram collects a whole log for drawing.
type Diagram struct {
	log *inspect.Log
	all update
}

// New returns an empty diagram.
func New(opts validate.Options) *Diagram {
	return &Diagram{log: inspect.NewLog(opts), all: emptyUpdate()}
}

// Add draws m, whatever is wrong with it. It fails only with [ErrTooLong].
func (d *Diagram) Add(m *ast.Message) error {
	if d.log.Len() == MaxMessages {
		return ErrTooLong
	}
	for _, found := range d.log.Add(m) {
		d.all.Findings = append(d.all.Findings, describeFinding(d.log.Len(), found))
	}
	d.all.Messages = append(d.all.Messages, describeMessage(d.log, d.log.Len(), m, true))
	return nil
}

// Note shows a finding that belongs to no drawn message, such as a syntax error.
func (d *Diagram) Note(found diag.Diagnostic) {
	noted := describeFinding(0, found)
	noted.Place = found.Place.String()
	d.all.Findings = append(d.all.Findings, noted)
}

func (d *Diagram) asOf(now time.Time) update {
	u := d.all
	u.Standing = standingOf(d.log, now)
	return u
}
