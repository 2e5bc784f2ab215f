package inspect

import (
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/validate"
)

// A Wait is an open request at some moment.
type Wait struct {
	validate.Request
	Overdue bool // it is past Due
}

// Due returns the request's :by or, if it has none, the finish that an ok promised. It may be zero.
func (w Wait) Due() time.Time {
	if w.Deadline.IsZero() {
		return w.Promised
	}
	return w.Deadline
}

// Timing says the request's age and deadline, as far as the log gives them.
func (w Wait) Timing(now time.Time) string {
	var parts []string
	if !w.SentAt.IsZero() && !now.Before(w.SentAt) {
		parts = append(parts, "open for "+english.Span(now.Sub(w.SentAt)))
	}
	if !w.Due().IsZero() {
		parts = append(parts, w.margin(now))
	}
	return strings.Join(parts, " · ")
}

func (w Wait) margin(now time.Time) string {
	if w.Overdue {
		return "overdue by " + english.Span(now.Sub(w.Due()))
	}
	margin := "due in " + english.Span(w.Due().Sub(now))
	if !w.Promised.IsZero() && now.After(w.Promised) {
		margin += ", " + english.Span(now.Sub(w.Promised)) + " past its eta"
	}
	return margin
}

func (w Wait) involves(agent ast.Name) bool {
	return w.From == agent || slices.Contains(w.OwedBy, agent) || slices.Contains(w.OwedBy, ast.Everyone)
}

// A Report says who waits for whom.
type Report struct {
	Now     time.Time
	Open    []Wait // the overdue first, the longest overdue of them first; then in the order of the log
	Overdue int
	Cycles  []Cycle
	// MoreCycles says that [MaxCycles] was reached.
	MoreCycles bool

	log *Log
}

// Waiting reports what is open at now. With an agent, it keeps the requests
// that the agent made or may answer, and the cycles that pass through it.
func (l *Log) Waiting(now time.Time, agent ast.Name) Report {
	open := l.state.Open()
	report := Report{Now: now, log: l}
	report.Cycles, report.MoreCycles = cycles(open, agent)
	var overdue []Wait
	onTime := make([]Wait, 0, len(open))
	for _, request := range open {
		w := Wait{Request: request}
		switch w.Overdue = !w.Due().IsZero() && now.After(w.Due()); {
		case agent != "" && !w.involves(agent):
		case w.Overdue:
			overdue = append(overdue, w)
		default:
			onTime = append(onTime, w)
		}
	}
	slices.SortStableFunc(overdue, func(a, b Wait) int { return a.Due().Compare(b.Due()) })
	report.Open, report.Overdue = slices.Insert(onTime, 0, overdue...), len(overdue)
	return report
}

// Stuck reports whether there is a cycle or an overdue request.
func (r Report) Stuck() bool { return r.Overdue > 0 || len(r.Cycles) > 0 }

// Timed reports whether anything in the report depends on Now.
func (r Report) Timed() bool {
	return slices.ContainsFunc(r.Open, func(w Wait) bool { return !w.SentAt.IsZero() || !w.Due().IsZero() })
}
