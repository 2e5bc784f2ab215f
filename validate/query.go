package validate

import (
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/sign"
)

// A Conv is the canonical text of a :conv value. It is empty for messages in no named conversation.
type Conv string

// An Entry is the present state of a recorded message.
type Entry struct {
	N        int // its position in the log, from 1
	Act      ast.Act
	ID       ast.ID
	Conv     Conv // its own, or the one that it joined by replying
	From, To ast.Name
	Pos      ast.Pos // where it starts in the source
	ReplyTo  int     // the position of the message that its ^id named, or 0

	Closed    bool // it is a request, and no longer open
	Retracted bool
}

// A State says how far an open request has come.
type State string

// The states of an open request.
const (
	Unanswered State = "unanswered"
	Accepted   State = "accepted" // a do was taken on with ok
	Partial    State = "partial"  // some slices of the answer came
)

// A Request is an open request. Times that the messages did not give are zero.
type Request struct {
	Entry
	State State
	// OwedBy is the receiver. For a broadcast it is those who began and did not
	// finish, sorted, or [ast.Everyone] if there are none.
	OwedBy   []ast.Name
	SentAt   time.Time // its :at
	Deadline time.Time // its :by
	Promised time.Time // the earliest :at plus :eta of an ok whose sender has not finished
}

// At returns the message at position n.
func (l *Log) At(n int) (Entry, bool) {
	if n < 1 || n > l.Len() {
		return Entry{}, false
	}
	return l.entry(serial(n))
}

// Lookup returns the message that id names in conv.
func (l *Log) Lookup(conv Conv, id ast.ID) (Entry, bool) {
	return l.entry(l.find(l.convs.index(conv), id))
}

// Resolve returns the message that id names in a reply or a ref of m, were m
// the next message: the one in m's :conv, or the latest if m has none. A ref in
// a reply without :conv looks first in the conversation that the reply joins.
func (l *Log) Resolve(m *ast.Message, id ast.ID) (Entry, bool) {
	r := l.begin(m)
	return l.entry(r.cited(id))
}

// ConvOf returns the conversation that m would belong to as the next message.
func (l *Log) ConvOf(m *ast.Message) Conv {
	switch conv := m.Keys.Get(ast.KeyConv).(type) {
	case nil:
		if m.ReplyTo == "" || len(l.convs.names) == 1 {
			return ""
		}
		if n := l.latest(m.ReplyTo); n != 0 {
			return l.convs.names[l.at(n).conv]
		}
		return ""
	case *ast.Symbol:
		return Conv(conv.Name)
	default:
		return Conv(codec.Sprint(conv))
	}
}

func (l *Log) entry(n serial) (Entry, bool) {
	if n == 0 {
		return Entry{}, false
	}
	rec := l.at(n)
	return Entry{
		N: int(n), Act: rec.act, ID: rec.id, Conv: l.convs.names[rec.conv],
		From: l.agents.names[rec.from], To: l.agents.names[rec.to], Pos: rec.pos, ReplyTo: int(rec.target),
		Closed: rec.request != nil && !rec.isOpen(), Retracted: rec.retractedBy != 0,
	}, true
}

// Open returns the open requests in the order of the log.
func (l *Log) Open() []Request {
	requests := make([]Request, 0, len(l.open))
	for _, n := range l.openInOrder() {
		requests = append(requests, l.describe(n))
	}
	return requests
}

// Request returns the request at position n, if it is open.
func (l *Log) Request(n int) (Request, bool) {
	if rec := l.requestAt(n); rec == nil || !rec.isOpen() {
		return Request{}, false
	}
	return l.describe(serial(n)), true
}

func (l *Log) openInOrder() []serial {
	open := slices.Clone(l.open)
	slices.Sort(open)
	return open
}

// Answerable returns the open requests that agent could answer with act now, in the order of the log.
func (l *Log) Answerable(agent ast.Name, act ast.Act) []Request {
	var requests []Request
	who := l.agents.index(agent)
	for _, n := range l.open {
		if l.at(n).awaits(who, act) {
			requests = append(requests, l.describe(n))
		}
	}
	slices.SortFunc(requests, func(a, b Request) int { return a.N - b.N })
	return requests
}

func (r *record) awaits(agent nameIndex, act ast.Act) bool {
	if r.renamed || r.from == agent || (r.to != agent && r.to != everyone) || !r.act.AnsweredBy(act) {
		return false
	}
	switch a := r.request.answerOf(agent); {
	case a.settles(r.act):
		return false
	case act == ast.Done:
		return a.takenBy != 0
	case act == ast.Ok, act == ast.No:
		return a.takenBy == 0
	}
	return true
}

func (l *Log) describe(n serial) Request {
	rec := l.at(n)
	out := Request{State: Unanswered, SentAt: orZero(rec.request.sentAt), Deadline: orZero(rec.request.deadline)}
	out.Entry, _ = l.entry(n)
	for agent, a := range rec.underway() {
		out.OwedBy = append(out.OwedBy, l.agents.names[agent])
		if a.slices != nil {
			out.State = Partial
		} else if out.State == Unanswered {
			out.State = Accepted
		}
		if a.promised != nil && (out.Promised.IsZero() || a.promised.Before(out.Promised)) {
			out.Promised = *a.promised
		}
	}
	if out.OwedBy == nil {
		out.OwedBy = []ast.Name{out.To}
	}
	slices.Sort(out.OwedBy)
	return out
}

func orZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}

// Participants returns the agents that sent or were sent a message, in the order of their first appearance.
func (l *Log) Participants() []ast.Name { return slices.Clone(l.agents.names[everyone+1:]) }

// Ended reports whether an end stands between two agents in conv: from either to the other, or from anyone to all.
func (l *Log) Ended(conv Conv, a, b ast.Name) bool {
	return l.endedBy(l.convs.index(conv), l.agents.index(a), l.agents.index(b)) != 0
}

// Bind is [sign.Bind] with the proposal that m accepts. Any other message is returned as it is.
func (l *Log) Bind(m *ast.Message) *ast.Message {
	if m.Act != ast.Acc {
		return m
	}
	if n := l.begin(m).target; n != 0 && l.at(n).act == ast.Prop {
		return sign.Bind(m, l.at(n).request.offer.digest)
	}
	return m
}
