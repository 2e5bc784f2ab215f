// Package inspect answers an operator's questions about a log: who waits for
// whom, what led to a message, and which messages match. What is open and what
// a reply or a ref names is the validator's knowledge; this package arranges it.
package inspect

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/validate"
)

const aboutWidth = 80 // code points of a request in the sentence of a reply to it

// A Log is the validator's state with the start of each message's text, and its
// citations. Messages are numbered from 1, and 0 is no message. It is not safe
// for concurrent use.
type Log struct {
	state    *validate.Log
	hasRules bool
	texts    textList   // what is kept of each message
	cites    []citation // in the order of the log
	buffer   []byte
}

// NewLog returns an empty log.
func NewLog(opts validate.Options) *Log {
	return &Log{state: validate.New(opts), hasRules: len(opts.Vocabulary.Rules()) > 0}
}

// Len returns the number of messages.
func (l *Log) Len() int { return l.state.Len() }

// At returns message n in its present state.
func (l *Log) At(n int) validate.Entry {
	entry, _ := l.state.At(n)
	return entry
}

// Add records m, whatever is wrong with it, and returns its findings.
func (l *Log) Add(m *ast.Message) diag.List { return l.state.Add(l.keep(m)) }

// Replay is Add for a caller that wants no findings, and is quicker.
func (l *Log) Replay(m *ast.Message) { l.state.Replay(l.keep(m)) }

// A kept is what a log has of a message's content. No part has a line break.
type kept struct {
	line    string // the start of its canonical text
	subject string // of a request, the start of its body
	about   string // the same, less the brackets of a single form
	grounds string
}

func (l *Log) kept(n int) (k kept) {
	rest := l.texts.at(n - 1)
	for _, part := range [...]*string{&k.line, &k.subject, &k.about, &k.grounds} {
		*part, rest, _ = strings.Cut(rest, "\n")
	}
	return k
}

// keep stores what the validator does not of m, and returns the message for the validator.
func (l *Log) keep(m *ast.Message) *ast.Message {
	k := kept{line: prefix(l.text(m.Form()), MaxLine+1), grounds: l.groundsText(m)} // one more shows that it is cut
	if m.Act.IsRequest() {
		body := l.text(m.Body...)
		if k.subject = prefix(body, subjectWidth+1); len(m.Body) == 1 {
			if _, ok := m.Body[0].(*ast.Form); ok {
				body = body[1 : len(body)-1]
			}
		}
		k.about = prefix(body, aboutWidth+1)
	}
	l.texts.add(k.line + "\n" + k.subject + "\n" + k.about + "\n" + k.grounds)
	l.recordCites(m)

	// Ids may repeat and stored messages have no line, so only a number in
	// place of the position leads from a later finding back to its message.
	numbered := *m
	numbered.Pos = ast.Pos{Line: uint32(l.Len() + 1)}
	return &numbered
}

// text returns the terms' canonical text, which has no line break.
func (l *Log) text(terms ...ast.Term) string {
	l.buffer = l.buffer[:0]
	for i, t := range terms {
		if i > 0 {
			l.buffer = append(l.buffer, ' ')
		}
		var err error
		if l.buffer, err = codec.AppendText(l.buffer, t); err != nil {
			l.buffer = append(l.buffer, diag.Printable(codec.Sprint(t))...)
		}
	}
	return string(l.buffer)
}

// line returns the text of message n, cut after [MaxLine] code points and safe to print.
func (l *Log) line(n int) string { return Clip(l.kept(n).line, MaxLine) }

// Explain says m, which is message n, in English.
func (l *Log) Explain(n int, m *ast.Message) string {
	answered := l.At(l.At(n).ReplyTo)
	if answered.N == 0 {
		return english.Sentence(m, english.Answered{})
	}
	about := l.kept(answered.N).about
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
	other := 0
	for n := 1; n <= l.Len(); n++ {
		switch m := l.At(n); {
		case m.ID != id:
		case conv == "" || isConv(m.Conv, conv):
			found = append(found, n)
		default:
			other = n
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case other != 0:
		return nil, fmt.Errorf("there is no message #%s in the conversation %s; there is one %s", quote(id), quote(conv), where(l.At(other).Conv))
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
