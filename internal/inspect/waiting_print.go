package inspect

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/wording"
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
	if r.Open == 0 {
		return "nothing is open"
	}
	totals := wording.Count(r.Open, "open request")
	if r.Overdue > 0 {
		totals += fmt.Sprintf(", %d overdue", r.Overdue)
	}
	if len(r.Cycles) > 0 {
		totals += ", " + wording.Count(len(r.Cycles), "cycle")
	}
	if r.Timed() {
		totals += ", as of " + instant(r.Now)
	}
	return totals
}

// Table yields a row of headings and one for each open request, without the columns that none of them fills.
func (r Report) Table() iter.Seq[[]string] {
	headings := []string{"ID", "CONV", "ACT", "FROM", "WAITS FOR", "STATE", "AGE", "DEADLINE", "REQUEST"}
	unfilled := map[string]bool{"CONV": true, "AGE": true, "DEADLINE": true, "REQUEST": true}
	for w := range r.Waits() {
		unfilled["CONV"] = unfilled["CONV"] && w.Conv == ""
		unfilled["AGE"] = unfilled["AGE"] && w.SentAt.IsZero()
		unfilled["DEADLINE"] = unfilled["DEADLINE"] && w.Due().IsZero()
		unfilled["REQUEST"] = unfilled["REQUEST"] && r.subject(w) == ""
	}
	shown := func(cells []string) []string {
		row := make([]string, 0, len(cells))
		for i, cell := range cells {
			if !unfilled[headings[i]] {
				row = append(row, cmp.Or(cell, "-"))
			}
		}
		return row
	}
	return func(yield func([]string) bool) {
		if !yield(shown(headings)) {
			return
		}
		for w := range r.Waits() {
			if !yield(shown(r.cells(w))) {
				return
			}
		}
	}
}

func (r Report) subject(w Wait) string { return Clip(r.log.kept(w.N).subject, subjectWidth) }

// grounds returns what stands against a request, and the message at which that was found: its ok, or else itself.
func (r Report) grounds(w Wait) (Grounds, int) {
	if ok := r.log.state.Outcome(w.N).TakenBy; ok != 0 {
		return r.log.Grounds(ok), ok
	}
	return r.log.Pending(w, r.Now), w.N
}

// WriteGrounds writes what the rules have against each open do, and then an empty line if there was any.
func (r Report) WriteGrounds(w io.Writer) error {
	out, end := bufio.NewWriter(w), "" // it keeps the first error for Flush
	for w := range r.Waits() {
		if g, n := r.grounds(w); len(g.Objections) > 0 {
			heading := "cannot be taken on as things stand"
			if n != w.N {
				heading = "was taken on against a rule"
			}
			_, _ = fmt.Fprintf(out, "#%s %s:\n", w.ID, heading)
			r.log.writeGrounds(out, "", g)
			end = "\n"
		}
	}
	_, _ = out.WriteString(end)
	return out.Flush()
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
		string(w.State), age, deadline, r.subject(w),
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
	Rules    []Objection    `json:"rules,omitempty"`
}

// WriteJSON writes the report as one object on one line, a request at a time.
func (r Report) WriteJSON(w io.Writer) error {
	out, lead := bufio.NewWriter(w), "" // it keeps the first error for Flush
	_, _ = out.WriteString(`{"open":[`)
	for w := range r.Waits() {
		item := waitJSON{
			ID: w.ID, Act: w.Act.String(), From: w.From, To: w.To, State: w.State, OwedBy: w.OwedBy, Overdue: w.Overdue,
			Conv: ConvName(w.Conv), At: instant(w.SentAt), Deadline: instant(w.Deadline), Promised: instant(w.Promised),
		}
		if !w.SentAt.IsZero() {
			item.Age = new(r.Now.Sub(w.SentAt).Seconds())
		}
		g, _ := r.grounds(w)
		item.Rules = g.Objections
		text, err := jsonText(item)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(lead + text)
		lead = ","
	}
	end := struct {
		Cycles     [][]ast.ID `json:"cycles"`
		MoreCycles bool       `json:"more_cycles,omitempty"`
	}{make([][]ast.ID, len(r.Cycles)), r.MoreCycles}
	for i, cycle := range r.Cycles {
		for _, link := range cycle {
			end.Cycles[i] = append(end.Cycles[i], link.ID)
		}
	}
	text, err := jsonText(end)
	if err != nil {
		return err
	}
	_, _ = out.WriteString("]," + strings.TrimPrefix(text, "{") + "\n")
	return out.Flush()
}

// jsonText leaves the ">" of routes legible.
func jsonText[T any](value T) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}
