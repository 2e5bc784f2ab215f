package people

import (
	"regexp"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/internal/wording"
)

// mostNamed bounds the agents that a status names.
const mostNamed = 3

// A Summary is a conversation's line in a list. Status and Subject are safe to print.
type Summary struct {
	Name     bus.Conv       `json:"name"`
	Messages int            `json:"messages"`
	State    overview.State `json:"state"`
	WaitsFor []ast.Name     `json:"waits_for,omitempty"`
	Status   string         `json:"status"` // the state and whom it waits for, in words
	Subject  string         `json:"subject"`
	First    time.Time      `json:"first,omitzero"` // the earliest :at
	Last     time.Time      `json:"last,omitzero"`
	Usage    Usage          `json:"usage"`
}

// Usage is a sum of tokens.
type Usage struct {
	In  int64 `json:"in"`
	Out int64 `json:"out"`
}

// goalText finds the words of a goal in the start of its text.
var goalText = regexp.MustCompile(`^\(coop:goal \(nl \S+ "((?:[^"\\]|\\.)*)`)

// Summarize returns the line of c.
func Summarize(c overview.Conversation) Summary {
	s := Summary{
		Name: c.Conv, Messages: c.Len, State: c.State, WaitsFor: c.WaitsFor, Status: string(c.State),
		Subject: diag.Printable(c.Subject), First: c.First, Last: c.Last, Usage: Usage(c.Usage),
	}
	if found := goalText.FindStringSubmatch(s.Subject); found != nil {
		s.Subject = found[1]
	}
	var names []string
	for _, name := range c.WaitsFor[:min(len(c.WaitsFor), mostNamed)] {
		names = append(names, english.Agent(name))
	}
	if more := len(c.WaitsFor) - mostNamed; more > 0 {
		names = append(names, wording.Count(more, "other"))
	}
	if len(names) > 0 {
		s.Status += map[overview.State]string{overview.Running: " at ", overview.Waiting: " for "}[c.State] + wording.Series(names, "and")
	}
	return s
}
