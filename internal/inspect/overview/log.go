package overview

import (
	"cmp"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
)

// mostKeptBytes is the longest text of an open request that stays in memory.
const mostKeptBytes = 4 << 10

// A Request is something that an agent owes: an open request, or a subscription that it has taken on.
type Request struct {
	Conv     bus.Conv
	Epoch    uint64
	N        int
	ID       ast.ID
	Act      ast.Act
	From, To ast.Name
	OwedBy   ast.Name // [ast.Everyone] for a broadcast that nobody has begun to answer
	Taken    bool     // it has the ok of OwedBy

	SentAt, Deadline time.Time // its :at and :by, or zero

	text   string // empty if it has to be read
	orphan bool   // the request that it was made for is closed
}

func (r Request) isStanding() bool { return r.Act == ast.Sub && r.Taken }

// A log is the validator's, with the requests that may still be owed.
type log struct {
	*validate.Log
	pending map[int]pending
	owing   map[ast.Name]int         // how many of the pending dos each was sent
	subs    map[subscription]pending // taken on, and not known to be over
	failed  bool                     // the last request from outside to close did not succeed
}

type pending struct {
	text     string
	deadline time.Time
	cause    int // the position of the request under its :for
	// outside says that it is no part of other work: it has no :for, and its sender had no do to answer.
	outside bool
}

type subscription struct {
	n      int
	server ast.Name
}

func newLog() *log {
	return &log{Log: validate.New(validate.Options{}), pending: map[int]pending{}, owing: map[ast.Name]int{}, subs: map[subscription]pending{}}
}

func (l *log) at(n int) validate.Entry {
	entry, _ := l.At(n)
	return entry
}

func (l *log) add(entry bus.Entry) {
	m := entry.Message
	l.Replay(m)
	now := l.at(entry.N)
	if target := l.at(now.ReplyTo); target.N != 0 {
		l.noteReply(now, target)
	}
	if m.Act.IsRequest() && !now.Closed {
		p := pending{outside: m.Keys.Get(take.KeyFor) == nil && l.owing[m.From] == 0}
		if id, ok := ast.AsRef(m.Keys.Get(take.KeyFor)); ok {
			cause, _ := l.Resolve(m, id)
			p.cause = cause.N
		}
		if p.deadline, _ = m.Deadline(); len(entry.Text) <= mostKeptBytes {
			p.text = entry.Text
		}
		l.open(now, p)
	}
}

func (l *log) noteReply(reply, target validate.Entry) {
	switch {
	case target.Act == ast.Sub && l.OutcomeFor(target.N, reply.From).TakenBy == reply.N:
		l.subs[subscription{target.N, reply.From}] = l.pending[target.N]
	case reply.Act == ast.Retract && target.ReplyTo != 0: // to retract an answer opens its request again
		_, known := l.pending[target.ReplyTo]
		if request, isOpen := l.Request(target.ReplyTo); isOpen && !known {
			l.open(request.Entry, pending{outside: l.owing[request.From] == 0})
		}
	case target.Act == ast.Sub && reply.Act == ast.Unsub && reply.From == target.From:
		for s := range l.subs {
			if s.n == target.N && (reply.To == s.server || reply.To == ast.Everyone) {
				delete(l.subs, s)
			}
		}
	}
	if p, ok := l.pending[target.N]; ok && target.Closed {
		if l.close(target); p.outside {
			l.failed = l.Outcome(target.N).Failed()
		}
	}
}

func (l *log) open(request validate.Entry, p pending) {
	if l.pending[request.N] = p; request.Act == ast.Do {
		l.owing[request.To]++
	}
}

func (l *log) close(request validate.Entry) {
	if delete(l.pending, request.N); request.Act == ast.Do {
		l.owing[request.To]--
	}
}

// requests returns what is owed, in the order of the log.
func (l *log) requests(info bus.ConvInfo) (requests []Request) {
	describe := func(e validate.Entry, owedBy ast.Name) Request {
		return Request{
			Conv: info.Conv, Epoch: info.Epoch, N: e.N, ID: e.ID, Act: e.Act, From: e.From, To: e.To,
			OwedBy: owedBy, Taken: l.OutcomeFor(e.N, owedBy).TakenBy != 0, text: l.pending[e.N].text,
		}
	}
	for n := range l.pending {
		if request := l.at(n); request.Closed { // a later message has its id
			l.close(request)
		}
	}
	for _, open := range l.Open() {
		for _, agent := range open.OwedBy {
			r := describe(open.Entry, agent)
			r.SentAt, r.Deadline, r.orphan = open.SentAt, open.Deadline, l.at(l.pending[open.N].cause).Closed
			requests = append(requests, r)
		}
	}
	for s, p := range l.subs {
		sub, outcome := l.at(s.n), l.OutcomeFor(s.n, s.server)
		if outcome.Result != validate.Succeeded || outcome.TakenBy == 0 || l.Ended(sub.Conv, sub.From, s.server) {
			delete(l.subs, s)
		} else {
			r := describe(sub, s.server)
			r.Deadline, r.text = p.deadline, p.text
			requests = append(requests, r)
		}
	}
	slices.SortFunc(requests, func(a, b Request) int { return cmp.Or(a.N-b.N, cmp.Compare(a.OwedBy, b.OwedBy)) })
	return requests
}
