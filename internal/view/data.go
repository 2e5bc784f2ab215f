package view

import (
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

// Code points of a message in its row.
const (
	labelWidth   = 200
	englishWidth = 400
)

// The types below are the page's data, and mirror those of page/model.js.
// There a message is named by its index from 0, and -1 is none.

// An update replaces the page's messages from First on and, unless there is More, all of its standing.
type update struct {
	First    int       `json:"first"`
	Epoch    uint64    `json:"epoch,string"`
	Mark     mark      `json:"mark,string"` // of the log up to the last of these messages
	Messages []message `json:"messages"`
	Findings []finding `json:"findings"`       // of these messages
	More     int       `json:"more,omitempty"` // how many messages follow these
	Standing standing  `json:"standing"`
	Fault    string    `json:"fault,omitempty"` // why no more updates will come
}

// A message without its detail is a row of the diagram, and its English is cut short.
type message struct {
	ID         ast.ID              `json:"id"`
	Act        string              `json:"act"`
	From       ast.Name            `json:"from"`
	To         ast.Name            `json:"to"`
	Conv       string              `json:"conv,omitempty"`
	At         string              `json:"at,omitempty"`
	Reply      ast.ID              `json:"reply,omitempty"`
	Parent     int                 `json:"parent"`
	Cites      []int               `json:"cites,omitempty"`
	Evidence   []int               `json:"evidence,omitempty"`   // those that it cites under :src, or that its objections rest on
	Objections []inspect.Objection `json:"objections,omitempty"` // to the request that it answers
	Request    bool                `json:"request,omitempty"`
	Label      string              `json:"label"`
	English    string              `json:"english"`
	Text       string              `json:"text"`
	Hash       string              `json:"hash"`
	Prose      string              `json:"prose,omitempty"`    // its body, if that is free text
	Attached   int                 `json:"attached,omitempty"` // how many files
	*detail
}

// A detail is what the page needs of a message only when it is opened.
type detail struct {
	Dense string `json:"dense"`
	JSON  string `json:"json"`
	CBOR  []byte `json:"cbor"`
	Files []file `json:"files,omitempty"`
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
	N          int                 `json:"n"`
	To         ast.Name            `json:"to"`
	State      validate.State      `json:"state"`
	Overdue    bool                `json:"overdue,omitempty"`
	Timing     string              `json:"timing,omitempty"`
	Objections []inspect.Objection `json:"objections,omitempty"` // to taking it on now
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

// describeMessage returns m, which is message n of log, as a row or else whole.
func describeMessage(log *inspect.Log, n int, m *ast.Message, whole bool) message {
	entry, form := log.At(n), m.Form()
	drawn := message{
		ID: m.ID, Act: m.Act.String(), From: m.From, To: m.To, Conv: inspect.ConvName(entry.Conv),
		Reply: m.ReplyTo, Parent: entry.ReplyTo - 1, Cites: indexes(log.Cites(n)), Evidence: indexes(log.Evidence(n)), Request: m.Act.IsRequest(),
		Label: label(m), English: log.Explain(n, m), Text: codec.Sprint(form), Hash: orReason(codec.Hash(form)),
	}
	if at, ok := m.SentAt(); ok {
		drawn.At = ast.Time(at).String()
	}
	if grounds := log.Grounds(n); grounds.Objections != nil {
		drawn.Objections, drawn.Evidence = grounds.Objections, indexes(grounds.Evidence)
	}
	files := filesOf(m)
	drawn.Prose, drawn.Attached = prose(m), len(files)
	if !whole {
		drawn.English = inspect.Clip(drawn.English, englishWidth)
		drawn.Prose = inspect.Clip(strings.Join(strings.Fields(drawn.Prose), " "), labelWidth)
		return drawn
	}
	drawn.detail = &detail{Dense: orReason(codec.Dense(form)), JSON: orReason(codec.JSON(form)), Files: files}
	drawn.CBOR, _ = codec.AppendCBOR([]byte{}, form) // where it fails, the other encodings show why
	return drawn
}

// prose returns m's body as people read it, with its line breaks, if it is free text and no key qualifies it.
func prose(m *ast.Message) string {
	if len(m.Body) != 1 || len(shownKeys(m)) > 0 || m.Conf != nil {
		return ""
	}
	_, text, _ := ast.AsNL(m.Body[0])
	if f, ok := m.Body[0].(*ast.Form); !ok || len(f.Keys) > 0 || f.Conf != nil {
		return ""
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = diag.Printable(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// shownKeys are m's keys, less those that the diagram shows elsewhere or not at all.
func shownKeys(m *ast.Message) ast.Fields {
	return m.Keys.Without(ast.KeyAt).Without(ast.KeyConv).Without(ast.KeySig)
}

// indexes turns a log's numbers into the page's, in place.
func indexes(numbers []int) []int {
	for i := range numbers {
		numbers[i]--
	}
	return numbers
}

func describeFinding(n int, d diag.Diagnostic) finding {
	return finding{N: n - 1, Level: d.Level, Code: d.Code, Text: diag.Printable(d.Text), Help: diag.Printable(d.Help)}
}

func orReason[Text string | []byte](encoded Text, err error) string {
	if err != nil {
		return "cannot be written: " + err.Error()
	}
	return string(encoded)
}

// label is what stands on a message's arrow.
func label(m *ast.Message) string {
	content := &ast.Form{Head: "x", Args: m.Body, Keys: shownKeys(m), Conf: m.Conf}
	inside := strings.TrimSuffix(strings.TrimPrefix(codec.Sprint(content), "(x"), ")")
	return inspect.Clip(strings.TrimSpace(inside), labelWidth)
}

// emptyUpdate has lists where the page expects them.
func emptyUpdate() update {
	return update{Messages: []message{}, Findings: []finding{}, Standing: emptyStanding()}
}

func emptyStanding() standing {
	return standing{Open: []wait{}, Cycles: [][]wait{}, Failures: []failure{}, Findings: []finding{}}
}

func standingOf(log *inspect.Log, now time.Time) standing {
	report, s := log.Waiting(now, ""), emptyStanding()
	if report.Timed() {
		s.Now = english.Instant(now)
	}
	open := make(map[int]wait, report.Open)
	for w := range report.Waits() {
		objections := log.Pending(w, now).Objections
		for _, owing := range w.OwedBy {
			open[w.N] = wait{N: w.N - 1, To: owing, State: w.State, Overdue: w.Overdue, Timing: w.Timing(now), Objections: objections}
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
	for _, f := range slices.Backward(log.Failures()) {
		s.Failures = append(s.Failures, failure{N: f.N - 1, Cause: f.Cause - 1})
	}
	for n, found := range log.Unfinished(now) {
		described := describeFinding(n, found)
		_, described.Pending = open[n]
		s.Findings = append(s.Findings, described)
	}
	return s
}
