package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
)

// MermaidLimit is the most characters that Mermaid draws unless it is configured for more.
const MermaidLimit = 50_000

const mermaidLabelWidth = 60

// Mermaid returns the diagram as Mermaid text, with a note under each request
// that is open at now and each message that has an error.
func (d *Diagram) Mermaid(now time.Time) string {
	u := d.asOf(now)
	var out strings.Builder
	out.WriteString("sequenceDiagram\n")
	lanes := declareLanes(&out, u.Messages)
	notes := mermaidNotes(u)
	for n, m := range u.Messages {
		arrow, words := "->>", []string{m.Act, string(m.ID)}
		if m.Reply != "" {
			arrow, words = "-->>", append(words, "^"+string(m.Reply))
		}
		text := strings.TrimSpace(strings.Join(append(words, inspect.Clip(m.Label, mermaidLabelWidth)), " "))
		fmt.Fprintf(&out, "    %s%s%s: %s\n", lanes[m.From], arrow, lanes[m.To], escapeMermaid(text))
		if len(notes[n]) > 0 {
			fmt.Fprintf(&out, "    Note over %s: %s\n", lanes[m.To], escapeMermaid(strings.Join(slices.Compact(notes[n]), ", ")))
		}
	}
	return out.String()
}

func mermaidNotes(u update) map[int][]string {
	notes := map[int][]string{}
	for _, w := range u.Standing.Open {
		if notes[w.N] = []string{"open", string(w.State)}; w.Overdue {
			notes[w.N] = append(notes[w.N], "overdue")
		}
	}
	for _, w := range slices.Concat(u.Standing.Cycles...) {
		notes[w.N] = append(notes[w.N], "deadlock")
	}
	for _, f := range u.Findings {
		if f.Level == diag.Error {
			notes[f.N] = append(notes[f.N], "error "+string(f.Code))
		}
	}
	return notes
}

// declareLanes returns each agent's name in Mermaid: its own where Mermaid's grammar allows that.
func declareLanes(out *strings.Builder, messages []message) map[ast.Name]string {
	lanes := map[ast.Name]string{}
	declare := func(agent ast.Name, shown string) {
		if isMermaidName(shown) && agent != ast.Everyone {
			lanes[agent] = shown
			fmt.Fprintf(out, "    participant %s\n", shown)
			return
		}
		lanes[agent] = "lane_" + strconv.Itoa(len(lanes)+1)
		fmt.Fprintf(out, "    participant %s as %s\n", lanes[agent], escapeMermaid(shown))
	}
	for _, m := range messages {
		for _, agent := range [...]ast.Name{m.From, m.To} {
			if lanes[agent] == "" && agent != ast.Everyone {
				declare(agent, string(agent))
			}
		}
	}
	if slices.ContainsFunc(messages, func(m message) bool { return m.To == ast.Everyone }) {
		declare(ast.Everyone, "(everyone)")
	}
	return lanes
}

const mermaidKeywords = " accdescr acctitle activate actor alt and as autonumber box break create critical deactivate destroy" +
	" details else end left link links loop note off opt option over par participant properties rect right sequencediagram title "

func isMermaidName(name string) bool {
	lower := strings.ToLower(name)
	return lower[0] >= 'a' && strings.Trim(lower, "abcdefghijklmnopqrstuvwxyz0123456789") == "" &&
		!strings.Contains(mermaidKeywords, " "+lower+" ") && !bindsColons(name)
}

// bindsColons reports whether text has a word that gives later colons on its line a meaning in Mermaid.
func bindsColons(text string) bool {
	return strings.Contains(text, "wrap") || strings.Contains(text, "style") || strings.Contains(text, "classDef")
}

// escapeMermaid writes as an entity whatever Mermaid could read as a comment,
// a directive, markup, mathematics or the end of a statement.
func escapeMermaid(text string) string {
	var out strings.Builder
	previous, plainColons := ' ', !bindsColons(text)
	for _, r := range text {
		harmless := strings.ContainsRune(" .,_-/()[]{}@^~=+*'?!…", r) || (r == '$' && previous != '$') || (r == ':' && plainColons)
		if harmless || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
		previous = r
	}
	return out.String()
}
