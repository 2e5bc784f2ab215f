package inspect

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/english"
	"github.com/aicl-go/aicl/validate"
)

const (
	contentWidth = 48 // of a request in the table
	widestPadded = 48 // a longer cell does not widen its column
)

// WriteText writes the report as a table, the cycles and a line of totals.
func (r Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	if len(r.Open) > 0 {
		writeTable(out, r.table())
		_ = out.WriteByte('\n')
	}
	for _, cycle := range r.Cycles {
		steps := make([]string, len(cycle))
		for i, link := range cycle {
			steps[i] = fmt.Sprintf("@%s waits for @%s (#%s)", link.From, link.To, link.ID)
		}
		_, _ = fmt.Fprintf(out, "cycle: %s\n", strings.Join(steps, ", "))
	}
	if r.MoreCycles {
		_, _ = fmt.Fprintf(out, "there are more cycles than the limit of %d; --agent shows those of one agent\n", MaxCycles)
	}
	_, _ = fmt.Fprintln(out, r.totals())
	return out.Flush()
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

// table returns the columns, less those that no request fills.
func (r Report) table() [][]string {
	columns := [][]string{{"ID"}, {"CONV"}, {"ACT"}, {"FROM"}, {"WAITS FOR"}, {"STATE"}, {"AGE"}, {"DEADLINE"}, {"REQUEST"}}
	for i := range columns {
		columns[i] = slices.Grow(columns[i], len(r.Open))
	}
	for _, w := range r.Open {
		age, deadline := "", ""
		if !w.SentAt.IsZero() {
			age = english.Span(r.Now.Sub(w.SentAt))
		}
		if !w.Due().IsZero() {
			deadline = instant(w.Due()) + " (" + w.margin(r.Now) + ")"
		}
		for i, cell := range [...]string{
			"#" + string(w.ID), quote(ConvName(w.Conv)), w.Act.String(), english.Agent(w.From), owing(w.OwedBy),
			string(w.State), age, deadline, Clip(r.log.details[w.N-1].Subject, contentWidth),
		} {
			columns[i] = append(columns[i], cell)
		}
	}
	return slices.DeleteFunc(columns, func(column []string) bool {
		return !slices.ContainsFunc(column[1:], func(cell string) bool { return cell != "" })
	})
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

func writeTable(out *bufio.Writer, columns [][]string) {
	widths := make([]int, len(columns))
	for i, column := range columns[:len(columns)-1] {
		for _, cell := range column {
			if width := runewidth.StringWidth(cell); width <= widestPadded {
				widths[i] = max(widths[i], width)
			}
		}
	}
	padding := strings.Repeat(" ", widestPadded+2)
	for row := range columns[0] {
		for i, column := range columns {
			cell := cmp.Or(column[row], "-")
			_, _ = out.WriteString(cell)
			if i < len(columns)-1 {
				_, _ = out.WriteString(padding[:2+max(0, widths[i]-runewidth.StringWidth(cell))])
			}
		}
		_ = out.WriteByte('\n')
	}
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
