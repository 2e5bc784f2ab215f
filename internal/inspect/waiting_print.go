package inspect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/validate"
)

const subjectWidth = 48 // code points of a request in the table

// Summary returns a line for each cycle, and one of totals.
func (r Report) Summary() string {
	var out strings.Builder
	for _, cycle := range r.Cycles {
		steps := make([]string, len(cycle))
		for i, link := range cycle {
			request := "#" + string(link.ID)
			if conv := r.log.At(link.N).Conv; conv != "" { // an id is unique only there
				request += " " + where(conv)
			}
			steps[i] = fmt.Sprintf("@%s waits for @%s (%s)", link.From, link.To, request)
		}
		fmt.Fprintf(&out, "cycle: %s\n", strings.Join(steps, ", "))
	}
	if r.MoreCycles {
		fmt.Fprintf(&out, "there are more cycles than the limit of %d; --agent shows those of one agent\n", MaxCycles)
	}
	return out.String() + r.totals() + "\n"
}

func (r Report) totals() string {
	if len(r.Open) == 0 {
		return "nothing is open"
	}
	totals := english.Count(len(r.Open), "open request")
	if r.Overdue > 0 {
		totals += fmt.Sprintf(", %d overdue", r.Overdue)
	}
	if len(r.Cycles) > 0 {
		totals += ", " + english.Count(len(r.Cycles), "cycle")
	}
	if r.Timed() {
		totals += ", as of " + instant(r.Now)
	}
	return totals
}

// Table returns a row of headings and one for each open request, without the columns that none of them fills.
func (r Report) Table() [][]string {
	rows := append(make([][]string, 0, 1+len(r.Open)), []string{"ID", "CONV", "ACT", "FROM", "WAITS FOR", "STATE", "AGE", "DEADLINE", "REQUEST"})
	filled := make([]bool, len(rows[0]))
	for _, w := range r.Open {
		row := r.cells(w)
		for i, cell := range row {
			filled[i] = filled[i] || cell != ""
		}
		rows = append(rows, row)
	}
	for n, row := range rows {
		rows[n] = row[:0]
		for i, cell := range row {
			if filled[i] {
				rows[n] = append(rows[n], cmp.Or(cell, "-"))
			}
		}
	}
	return rows
}

func (r Report) cells(w Wait) []string {
	age, deadline := "", ""
	if !w.SentAt.IsZero() {
		age = english.Span(r.Now.Sub(w.SentAt))
	}
	if !w.Due().IsZero() {
		deadline = instant(w.Due()) + " (" + w.margin(r.Now) + ")"
	}
	return []string{
		"#" + string(w.ID), quote(ConvName(w.Conv)), w.Act.String(), english.Agent(w.From), owing(w.OwedBy),
		string(w.State), age, deadline, Clip(r.log.details[w.N-1].Subject, subjectWidth),
	}
}

func owing(agents []ast.Name) string {
	if agents[0] == ast.Everyone {
		return "anyone"
	}
	names := make([]string, len(agents))
	for i, name := range agents {
		names[i] = english.Agent(name)
	}
	return strings.Join(names, ",")
}

// instant returns t as AICL writes it, or "" for the zero time.
func instant(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return ast.Time(t).String()
}

type reportJSON struct {
	Open       []waitJSON `json:"open"`
	Cycles     [][]ast.ID `json:"cycles"`
	MoreCycles bool       `json:"more_cycles,omitempty"`
}

type waitJSON struct {
	ID       ast.ID         `json:"id"`
	Act      string         `json:"act"`
	From     ast.Name       `json:"from"`
	To       ast.Name       `json:"to"`
	State    validate.State `json:"state"`
	OwedBy   []ast.Name     `json:"owed_by"`
	Overdue  bool           `json:"overdue"`
	Conv     string         `json:"conv,omitempty"`
	At       string         `json:"at,omitempty"`
	Age      *float64       `json:"age_seconds,omitempty"`
	Deadline string         `json:"deadline,omitempty"`
	Promised string         `json:"promised,omitempty"`
}

// WriteJSON writes the report as one object on one line.
func (r Report) WriteJSON(w io.Writer) error {
	body := reportJSON{Open: make([]waitJSON, len(r.Open)), Cycles: make([][]ast.ID, len(r.Cycles)), MoreCycles: r.MoreCycles}
	for i, w := range r.Open {
		body.Open[i] = waitJSON{
			ID: w.ID, Act: w.Act.String(), From: w.From, To: w.To, State: w.State, OwedBy: w.OwedBy, Overdue: w.Overdue,
			Conv: ConvName(w.Conv), At: instant(w.SentAt), Deadline: instant(w.Deadline), Promised: instant(w.Promised),
		}
		if !w.SentAt.IsZero() {
			body.Open[i].Age = new(r.Now.Sub(w.SentAt).Seconds())
		}
	}
	for i, cycle := range r.Cycles {
		for _, link := range cycle {
			body.Cycles[i] = append(body.Cycles[i], link.ID)
		}
	}
	return newEncoder(w).Encode(body)
}

// newEncoder leaves the ">" of routes legible.
func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
