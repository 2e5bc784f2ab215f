// Package inspect answers an operator's questions about a log: who waits for
// whom, what led to a message, and which messages match. What is open and what
// a reply or a ref names is the validator's knowledge; this package arranges it.
package inspect

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/validate"
)

const aboutWidth = 80 // code points of a request in the sentence of a reply to it

// A Log is the validator's state with each message's text and citations.
// Messages are numbered from 1, and 0 is no message.
type Log struct {
	state   *validate.Log
	details []Detail
	buffer  []byte
}

// A Detail is what a Log keeps of a message beside the validator's entry.
type Detail struct {
	Text    string // canonical
	Subject string // of a request, the canonical text of its body
	Cites   []int  // the earlier messages that its (ref …) forms name, in order
	Because int    // the first of those under its :why

	oneForm bool // Subject is a single form
}

// A Message is a recorded message in its present state.
type Message struct {
	validate.Entry
	Detail
}

// NewLog returns an empty log.
func NewLog(opts validate.Options) *Log { return &Log{state: validate.New(opts)} }

// Len returns the number of messages.
func (l *Log) Len() int { return len(l.details) }

// At returns message n, which must exist.
func (l *Log) At(n int) Message {
	entry, _ := l.state.At(n)
	return Message{entry, l.details[n-1]}
}

// Add records m, whatever is wrong with it, and returns its findings.
func (l *Log) Add(m *ast.Message) diag.List { return l.state.Add(l.admit(m)) }

// Replay is Add for a caller that wants no findings, and is quicker.
func (l *Log) Replay(m *ast.Message) { l.state.Replay(l.admit(m)) }

// admit keeps m's detail, and returns the message for the validator.
func (l *Log) admit(m *ast.Message) *ast.Message {
	detail := Detail{Text: l.text(m.Form())}
	if m.Act.IsRequest() {
		if detail.Subject = l.text(m.Body...); len(m.Body) == 1 {
			_, detail.oneForm = m.Body[0].(*ast.Form)
		}
	}
	for _, t := range m.Body {
		detail.Cites = l.appendCited(detail.Cites, m, t)
	}
	for _, field := range m.Keys {
		before := len(detail.Cites)
		if detail.Cites = l.appendCited(detail.Cites, m, field.Value); field.Key == ast.KeyWhy && len(detail.Cites) > before {
			detail.Because = detail.Cites[before]
		}
	}
	slices.Sort(detail.Cites)
	detail.Cites = slices.Compact(detail.Cites)
	l.details = append(l.details, detail)

	// Ids may repeat and stored messages have no line, so only a number in
	// place of the position leads from a later finding back to its message.
	numbered := *m
	numbered.Pos = ast.Pos{Line: uint32(l.Len())}
	return &numbered
}

func (l *Log) text(terms ...ast.Term) string {
	l.buffer = l.buffer[:0]
	for i, t := range terms {
		if i > 0 {
			l.buffer = append(l.buffer, ' ')
		}
		var err error
		if l.buffer, err = codec.AppendText(l.buffer, t); err != nil {
			l.buffer = append(l.buffer, codec.Sprint(t)...)
		}
	}
	return string(l.buffer)
}

func (l *Log) appendCited(cited []int, m *ast.Message, t ast.Term) []int {
	ast.Walk(t, func(t ast.Term) bool {
		f, ok := t.(*ast.Form)
		if !ok || f.Head != "ref" || len(f.Args) == 0 {
			return true
		}
		if ref, ok := f.Args[0].(*ast.Ref); ok {
			if entry, found := l.state.Resolve(m, ref.ID); found {
				cited = append(cited, entry.N)
			}
		}
		return true
	})
	return cited
}

// Explain says m, the message that was added last, in English.
func (l *Log) Explain(m *ast.Message) string {
	n := l.At(l.Len()).ReplyTo
	if n == 0 {
		return english.Sentence(m, english.Answered{})
	}
	answered := l.At(n)
	about := answered.Subject
	if answered.oneForm {
		about = about[1 : len(about)-1]
	}
	return english.Sentence(m, english.Answered{Act: answered.Act, From: answered.From, About: Clip(about, aboutWidth)})
}

// Unfinished yields the findings that stand if the log ends at now, each with its message.
func (l *Log) Unfinished(now time.Time) iter.Seq2[int, diag.Diagnostic] {
	return func(yield func(int, diag.Diagnostic) bool) {
		var latest map[ast.ID]int
		for finding := range l.state.Unfinished(now) {
			n := int(finding.Place.Pos.Line)
			if finding.Place.Pos.Column != 0 { // it points into the message, not at it
				if latest == nil {
					latest = l.latestByID()
				}
				n = latest[finding.ID]
			}
			if !yield(n, finding) {
				return
			}
		}
	}
}

func (l *Log) latestByID() map[ast.ID]int {
	latest := make(map[ast.ID]int, l.Len())
	for n := 1; n <= l.Len(); n++ {
		latest[l.At(n).ID] = n
	}
	return latest
}

// ParseID takes an id with or without its sigil.
func ParseID(word string) ast.ID {
	return ast.ID(strings.TrimPrefix(strings.TrimPrefix(word, "^"), "#"))
}

// ParseAgent takes a name with or without its sigil.
func ParseAgent(word string) ast.Name { return ast.Name(strings.TrimPrefix(word, "@")) }

// Find returns the messages that have the id, in the conversation conv unless
// that is empty. If there is none, the error suggests the nearest id.
func (l *Log) Find(id ast.ID, conv string) ([]int, error) {
	var found []int
	elsewhere := 0
	for n := 1; n <= l.Len(); n++ {
		switch m := l.At(n); {
		case m.ID != id:
		case conv == "" || isConv(m.Conv, conv):
			found = append(found, n)
		default:
			elsewhere = n
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case elsewhere != 0:
		return nil, fmt.Errorf("there is no message #%s in the conversation %s; there is one %s", quote(id), quote(conv), where(l.At(elsewhere).Conv))
	}
	ids := make([]ast.ID, l.Len())
	for i := range ids {
		ids[i] = l.At(i + 1).ID
	}
	return nil, unknown("message", "#", id, ids)
}

func where(conv validate.Conv) string {
	if conv == "" {
		return "without a :conv"
	}
	return "in " + quote(ConvName(conv))
}
