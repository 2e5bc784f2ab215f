// Package view draws a log as a sequence diagram: a self-contained page, which
// can also follow a conversation on a bus, or Mermaid text.
package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/validate"
)

// MaxMessages is the longest log that is drawn. A page takes about 1 kB a message.
const MaxMessages = 200_000

const labelWidth = 200 // code points of a message on its arrow

// ErrTooLong is the error of a log with more than [MaxMessages].
var ErrTooLong = fmt.Errorf("a view holds at most %d messages; cut the log down with aicl select", MaxMessages)

// The types below are the page's data, and mirror those of page/model.js.
// There a message is named by its index from 0, and -1 is none.

// An update replaces the page's messages from First on, and all of its standing.
type update struct {
	First    int       `json:"first"`
	Epoch    uint64    `json:"epoch,string"`
	Messages []message `json:"messages"`
	Findings []finding `json:"findings"` // of these messages
	Standing standing  `json:"standing"`
	Fault    string    `json:"fault,omitempty"` // why no more updates will come
}

type message struct {
	ID      ast.ID   `json:"id"`
	Act     string   `json:"act"`
	From    ast.Name `json:"from"`
	To      ast.Name `json:"to"`
	Conv    string   `json:"conv,omitempty"`
	At      string   `json:"at,omitempty"`
	Reply   ast.ID   `json:"reply,omitempty"`
	Parent  int      `json:"parent"`
	Cites   []int    `json:"cites,omitempty"`
	Request bool     `json:"request,omitempty"`
	Label   string   `json:"label"`
	English string   `json:"english"`
	Text    string   `json:"text"`
	Dense   string   `json:"dense"`
	JSON    string   `json:"json"`
	CBOR    []byte   `json:"cbor"`
	Hash    string   `json:"hash"`
}

// A standing is what holds of a log as a whole, and may change with the next message or the clock.
type standing struct {
	Now      string    `json:"now,omitempty"`
	Open     []wait    `json:"open"`
	Cycles   [][]wait  `json:"cycles"`
	Failures []failure `json:"failures"`
	Findings []finding `json:"findings"`
}

// A wait is an open request and one agent that owes its answer.
type wait struct {
	N       int            `json:"n"`
	To      ast.Name       `json:"to"`
	State   validate.State `json:"state"`
	Overdue bool           `json:"overdue,omitempty"`
	Timing  string         `json:"timing,omitempty"`
}

type failure struct {
	N     int `json:"n"`
	Cause int `json:"cause"`
}

type finding struct {
	N       int        `json:"n"`
	Level   diag.Level `json:"level"`
	Code    diag.Code  `json:"code"`
	Text    string     `json:"text"`
	Help    string     `json:"help,omitempty"`
	Place   string     `json:"place,omitempty"`   // if it concerns no message
	Pending bool       `json:"pending,omitempty"` // it only says more of an open request
}

// A Diagram collects a log for drawing.
type Diagram struct {
	log *inspect.Log
	// What was added since the last update was taken.
	messages []message
	findings []finding
}

// New returns an empty diagram.
func New(opts validate.Options) *Diagram { return &Diagram{log: inspect.NewLog(opts)} }

// Add draws m, whatever is wrong with it. It fails only with [ErrTooLong].
func (d *Diagram) Add(m *ast.Message) error {
	if d.log.Len() == MaxMessages {
		return ErrTooLong
	}
	for _, found := range d.log.Add(m) {
		d.findings = append(d.findings, describe(d.log.Len(), found))
	}
	recorded, form := d.log.At(d.log.Len()), m.Form()
	drawn := message{
		ID: m.ID, Act: m.Act.String(), From: m.From, To: m.To, Conv: inspect.ConvName(recorded.Conv),
		Reply: m.ReplyTo, Parent: recorded.ReplyTo - 1, Request: m.Act.IsRequest(),
		Label: label(m), English: d.log.Explain(m), Text: recorded.Text,
		Dense: orReason(codec.Dense(form)), JSON: orReason(codec.JSON(form)), Hash: orReason(codec.Hash(form)),
	}
	drawn.CBOR, _ = codec.AppendCBOR([]byte{}, form) // where it fails, the other encodings show why
	if at, ok := m.SentAt(); ok {
		drawn.At = ast.Time(at).String()
	}
	for _, cited := range recorded.Cites {
		drawn.Cites = append(drawn.Cites, cited-1)
	}
	d.messages = append(d.messages, drawn)
	return nil
}

// Note shows a finding that belongs to no drawn message, such as a syntax error.
func (d *Diagram) Note(found diag.Diagnostic) {
	noted := describe(0, found)
	noted.Place = found.Place.String()
	d.findings = append(d.findings, noted)
}

func describe(n int, d diag.Diagnostic) finding {
	return finding{N: n - 1, Level: d.Level, Code: d.Code, Text: diag.Printable(d.Text), Help: diag.Printable(d.Help)}
}

func orReason[Text string | []byte](encoded Text, err error) string {
	if err != nil {
		return "cannot be written: " + err.Error()
	}
	return string(encoded)
}

// label is what stands on a message's arrow: its content, less the keys that the diagram shows elsewhere or not at all.
func label(m *ast.Message) string {
	content := &ast.Form{Head: "x", Args: m.Body, Keys: m.Keys.Without(ast.KeyAt).Without(ast.KeyConv).Without(ast.KeySig), Conf: m.Conf}
	inside := strings.TrimSuffix(strings.TrimPrefix(codec.Sprint(content), "(x"), ")")
	return inspect.Clip(strings.TrimSpace(inside), labelWidth)
}

// takeUpdate returns what was added since it was last called, and the standing at now.
func (d *Diagram) takeUpdate(now time.Time) update {
	u := update{
		First:    d.log.Len() - len(d.messages),
		Messages: notNil(d.messages), Findings: notNil(d.findings), Standing: d.standing(now),
	}
	d.messages, d.findings = nil, nil
	return u
}

func notNil[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func (d *Diagram) standing(now time.Time) standing {
	report := d.log.Waiting(now, "")
	s := standing{Open: []wait{}, Cycles: [][]wait{}, Failures: []failure{}, Findings: []finding{}}
	if report.Timed() {
		s.Now = english.Instant(now)
	}
	open := make(map[int]wait, len(report.Open))
	for _, w := range report.Open {
		for _, owing := range w.OwedBy {
			open[w.N] = wait{N: w.N - 1, To: owing, State: w.State, Overdue: w.Overdue, Timing: w.Timing(now)}
			s.Open = append(s.Open, open[w.N])
		}
	}
	for _, cycle := range report.Cycles {
		waits := make([]wait, len(cycle))
		for i, link := range cycle {
			waits[i] = open[link.N]
			waits[i].To = link.To
		}
		s.Cycles = append(s.Cycles, waits)
	}
	for _, f := range slices.Backward(d.log.Failures()) {
		s.Failures = append(s.Failures, failure{N: f.N - 1, Cause: f.Cause - 1})
	}
	for n, found := range d.log.Unfinished(now) {
		described := describe(n, found)
		_, described.Pending = open[n]
		s.Findings = append(s.Findings, described)
	}
	return s
}
