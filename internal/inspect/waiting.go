package inspect

import (
	"iter"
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

func waitAt(now time.Time, request validate.Request) Wait {
	w := Wait{Request: request}
	w.Overdue = !w.Due().IsZero() && now.After(w.Due())
	return w
}

func involves(r validate.Request, agent ast.Name) bool {
	return r.From == agent || slices.Contains(r.OwedBy, agent) || slices.Contains(r.OwedBy, ast.Everyone)
}

// A Report says who waits for whom.
type Report struct {
	Now           time.Time
	Open, Overdue int // how many requests
	Cycles        []Cycle
	// MoreCycles says that [MaxCycles] was reached.
	MoreCycles bool

	log   *Log
	order []int // the requests
}

// Waiting reports what is open at now. With an agent, it keeps the requests
// that the agent made or may answer, and the cycles that pass through it.
func (l *Log) Waiting(now time.Time, agent ast.Name) Report {
	report := Report{Now: now, log: l}
	report.Cycles, report.MoreCycles = cycles(l.open, agent)
	type late struct {
		due time.Time
		n   int
	}
	var overdue []late
	var onTime []int
	for request := range l.open {
		switch w := waitAt(now, request); {
		case agent != "" && !involves(request, agent):
		case w.Overdue:
			overdue = append(overdue, late{w.Due(), w.N})
		default:
			onTime = append(onTime, w.N)
		}
	}
	slices.SortStableFunc(overdue, func(a, b late) int { return a.due.Compare(b.due) })
	for _, request := range overdue {
		report.order = append(report.order, request.n)
	}
	report.order = append(report.order, onTime...)
	report.Open, report.Overdue = len(report.order), len(overdue)
	return report
}

// open yields the open requests in the order of the log, without holding them all.
func (l *Log) open(yield func(validate.Request) bool) {
	for n := 1; n <= l.Len(); n++ {
		if request, ok := l.state.Request(n); ok && !yield(request) {
			return
		}
	}
}

// Waits yields the open requests: the overdue first, the longest overdue of them first; then in the order of the log.
func (r Report) Waits() iter.Seq[Wait] {
	return func(yield func(Wait) bool) {
		for _, n := range r.order {
			if request, ok := r.log.state.Request(n); ok && !yield(waitAt(r.Now, request)) {
				return
			}
		}
	}
}

// Stuck reports whether there is a cycle or an overdue request.
func (r Report) Stuck() bool { return r.Overdue > 0 || len(r.Cycles) > 0 }

// Timed reports whether anything in the report depends on Now.
func (r Report) Timed() bool {
	for w := range r.Waits() {
		if !w.SentAt.IsZero() || !w.Due().IsZero() {
			return true
		}
	}
	return false
}
