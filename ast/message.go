package ast

import (
	"slices"
	"time"
)

// A Message is the typed view of (ACT #id @from>@to [^reply] body… [:key value]… [~conf]).
// It shares its terms with the form that it came from. [Message.Form] leads back to a term.
type Message struct {
	Act      Act
	ID       ID
	From, To Name
	ReplyTo  ID // empty if it answers nothing
	Body     []Term
	Keys     Fields
	Conf     *Confidence

	// Where the message and the parts of its header stand in the source.
	Pos, IDPos, RoutePos, ReplyPos Pos
}

// NewMessage returns a message that answers nothing.
func NewMessage(act Act, id ID, from, to Name, body ...Term) *Message {
	return &Message{Act: act, ID: id, From: from, To: to, Body: body}
}

// Header returns the indexes in f.Args of the first ref, route and reply, or -1 for each that is absent.
func (f *Form) Header() (id, route, reply int) {
	id, route, reply = -1, -1, -1
	for i, arg := range slices.Backward(f.Args) {
		switch arg := arg.(type) {
		case *Ref:
			id = indexUnlessNil(arg, i, id)
		case *Route:
			route = indexUnlessNil(arg, i, route)
		case *Reply:
			reply = indexUnlessNil(arg, i, reply)
		}
	}
	return id, route, reply
}

func indexUnlessNil[T Ref | Route | Reply](atom *T, index, otherwise int) int {
	if atom == nil {
		return otherwise
	}
	return index
}

// AsMessage views t as a message. It is one if it is a form whose head is an
// act and which holds a ref and a route, wherever they stand.
func AsMessage(t Term) (*Message, bool) {
	if m := new(Message); m.read(t) { // inlined, so a caller that keeps no pointer allocates nothing
		return m, true
	}
	return nil, false
}

func (m *Message) read(t Term) bool {
	f, ok := t.(*Form)
	if !ok || f == nil {
		return false
	}
	act, ok := ActNamed(f.Head)
	if !ok {
		return false
	}
	id, route, reply := f.Header()
	if id < 0 || route < 0 {
		return false
	}
	m.Act, m.Keys, m.Conf, m.Pos = act, f.Keys, f.Conf, f.Pos
	size := 2
	if reply >= 0 {
		size++
	}
	headerLeads := max(id, route, reply) < size
	for i, arg := range f.Args {
		switch {
		case i == id || i == route || i == reply:
			m.setHeader(arg)
		case headerLeads:
			m.Body = f.Args[i:len(f.Args):len(f.Args)]
			return true
		default:
			m.Body = append(m.Body, arg)
		}
	}
	return true
}

func (m *Message) setHeader(part Term) {
	switch part := part.(type) {
	case *Ref:
		m.ID, m.IDPos = part.ID, part.Pos
	case *Route:
		m.From, m.To, m.RoutePos = part.From, part.To, part.Pos
	case *Reply:
		m.ReplyTo, m.ReplyPos = part.ID, part.Pos
	}
}

// Form returns m as a term. If ReplyTo is empty, the first [*Reply] that stands
// directly in Body becomes the form's reply, as it would when read.
func (m *Message) Form() *Form {
	args := make([]Term, 0, 3+len(m.Body))
	args = append(args, &Ref{Pos: m.IDPos, ID: m.ID}, &Route{Pos: m.RoutePos, From: m.From, To: m.To})
	if m.ReplyTo != "" {
		args = append(args, &Reply{Pos: m.ReplyPos, ID: m.ReplyTo})
	}
	return &Form{Pos: m.Pos, Head: m.Act.String(), Args: append(args, m.Body...), Keys: m.Keys, Conf: m.Conf}
}

// Reply returns a message from m's receiver to its sender that answers m, in
// m's :conv. To answer a broadcast, set From on the result.
func (m *Message) Reply(act Act, id ID, body ...Term) *Message {
	reply := NewMessage(act, id, m.To, m.From, body...)
	reply.ReplyTo = m.ID
	if conv := m.Keys.Get(KeyConv); conv != nil {
		reply.Keys = Fields{{Key: KeyConv, Value: conv}}
	}
	return reply
}

// With returns a copy of m in which key has the given value.
func (m *Message) With(key string, value Term) *Message {
	changed := *m
	changed.Keys = m.Keys.With(key, value)
	return &changed
}

// WithConfidence returns a copy of m with the confidence c.
func (m *Message) WithConfidence(c float64) *Message {
	changed := *m
	changed.Conf = &Confidence{Value: c}
	return &changed
}

// SentAt returns the message's :at, if that is an instant.
func (m *Message) SentAt() (time.Time, bool) { return m.instant(KeyAt) }

// Deadline returns the message's :by, if that is an instant.
func (m *Message) Deadline() (time.Time, bool) { return m.instant(KeyBy) }

func (m *Message) instant(key string) (time.Time, bool) {
	if instant, ok := m.Keys.Get(key).(*Instant); ok && instant != nil {
		return instant.Time, true
	}
	return time.Time{}, false
}
