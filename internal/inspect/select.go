package inspect

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// A Filter passes a message that matches one value of each list that is not empty.
type Filter struct {
	Acts     []ast.Act
	From, To []ast.Name // a broadcast is to [ast.Everyone] alone
	Convs    []string
	Heads    []string // of a form at any depth, in the body or under a key
}

// A Selector applies a filter to the messages of a log, in order. It keeps none of their text.
type Selector struct {
	filter Filter
	state  *validate.Log
	convs  map[validate.Conv]bool
	heads  map[string]bool // those that were met, if the filter names any
}

// NewSelector returns a selector at the start of a log.
func NewSelector(filter Filter) *Selector {
	return &Selector{filter: filter, state: validate.New(validate.Options{}), convs: map[validate.Conv]bool{}, heads: map[string]bool{}}
}

// Next takes the log's next message. It reports whether that passes, and its
// conversation: its own :conv, or the one that it joins by replying.
func (s *Selector) Next(m *ast.Message) (conv validate.Conv, passes bool) {
	s.state.Replay(m)
	entry, _ := s.state.At(s.state.Len())
	s.convs[entry.Conv] = true
	f := s.filter
	hasHead := len(f.Heads) == 0 || s.hasHead(m)
	return entry.Conv, hasHead && allows(f.Acts, m.Act) && allows(f.From, m.From) && allows(f.To, m.To) &&
		(len(f.Convs) == 0 || slices.ContainsFunc(f.Convs, func(name string) bool { return isConv(entry.Conv, name) }))
}

func allows[T comparable](wanted []T, value T) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

func (s *Selector) hasHead(m *ast.Message) (found bool) {
	content := &ast.Form{Args: m.Body, Keys: m.Keys}
	ast.Walk(content, func(t ast.Term) bool {
		if f, ok := t.(*ast.Form); ok && f != content {
			if !s.heads[f.Head] {
				s.heads[strings.Clone(f.Head)] = true
			}
			found = found || slices.Contains(s.filter.Heads, f.Head)
		}
		return true
	})
	return found
}

// UnknownAgent returns an error if the filter names an agent that the log so far lacks.
func (s *Selector) UnknownAgent() error {
	for _, name := range slices.Concat(s.filter.From, s.filter.To) {
		if err := checkAgent(s.state, name); err != nil {
			return err
		}
	}
	return nil
}

// UnknownConv is UnknownAgent for conversations.
func (s *Selector) UnknownConv() error {
	var names []string
	for _, conv := range slices.Sorted(maps.Keys(s.convs)) {
		if conv != "" {
			names = append(names, ConvName(conv))
		}
	}
	for _, name := range s.filter.Convs {
		if !s.convs[validate.Conv(name)] && !slices.Contains(names, name) {
			return unknown("conversation", "", name, names)
		}
	}
	return nil
}

// UnknownHead is UnknownAgent for heads.
func (s *Selector) UnknownHead() error {
	for _, head := range s.filter.Heads {
		if !s.heads[head] {
			return unknown("head", "", head, slices.Sorted(maps.Keys(s.heads)))
		}
	}
	return nil
}

// A row is a message as a flat object. What the message lacks is null.
type row struct {
	ID    ast.ID   `json:"id"`
	Act   string   `json:"act"`
	From  ast.Name `json:"from"`
	To    ast.Name `json:"to"`
	Reply *ast.ID  `json:"reply"`
	Conv  *string  `json:"conv"`
	At    *string  `json:"at"`
	Text  string   `json:"text"`
}

// A Printer writes selected messages, a line each.
type Printer struct {
	Rows     bool // as flat JSON objects, not canonical text
	Terminal bool // with stand-ins for the invisible characters that canonical text leaves in strings
}

// Print writes m, which is in conv.
func (p Printer) Print(w io.Writer, m *ast.Message, conv validate.Conv) error {
	line, err := codec.Text(m.Form())
	if err == nil && p.Rows {
		line, err = rowOf(m, conv, line)
	}
	if err != nil {
		return err
	}
	if p.Terminal {
		line = diag.Printable(line)
	}
	_, err = io.WriteString(w, line+"\n")
	return err
}

func rowOf(m *ast.Message, conv validate.Conv, text string) (string, error) {
	r := row{ID: m.ID, Act: m.Act.String(), From: m.From, To: m.To, Text: text}
	if m.ReplyTo != "" {
		r.Reply = &m.ReplyTo
	}
	if conv != "" {
		r.Conv = new(ConvName(conv))
	}
	if at, ok := m.SentAt(); ok {
		r.At = new(ast.Time(at).String())
	}
	return jsonText(r)
}
