package take

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// A Ledger is a performer's fold over one conversation: the dos that await its
// ok, and the requests that it has made for others. Of what is over it keeps a
// bit for each message. It is not safe for concurrent use.
type Ledger struct {
	performer Performer
	self      ast.Name
	view      *client.Conversation
	log       *validate.Log
	read      func() *reading
	uses      map[uint64][]use // by the plain hash of a spelling

	pending  map[int]*pending // by position
	children map[int]*child   // by their own position
	made     map[int][]*child // by their cause's, in order
	taken    []uint64         // the positions of the dos that ever had the performer's ok
}

// A pending is an open do that has not had the performer's ok.
type pending struct {
	bus.Entry
	sent     int          // how many messages were made for it
	proposed bool         // it was put to an approver
	refusal  *ast.Message // that is owed, as what was made for it is being retracted
}

// A child is a request of the performer's that names its cause under :for.
type child struct {
	n, cause int
	act      ast.Act
	to       ast.Name
	body     vocab.Key
	at, by   time.Time

	answeredAt time.Time // zero if the answer does not say
	answer     string    // in words
	void       bool      // the answer counts for nothing, whatever its act
	spent      bool      // an ok has used its acc
}

// NewLedger returns the ledger of view, which the performer's client has opened
// and of which nothing is read yet. Give it each message with [Ledger.Note].
func NewLedger(p Performer, view *client.Conversation) *Ledger {
	return &Ledger{
		performer: p, self: p.Client.Name, view: view, log: view.Log(),
		read: sync.OnceValue(func() *reading { return readingOf(p.Client.Vocabulary) }), uses: map[uint64][]use{},
		pending: map[int]*pending{}, children: map[int]*child{}, made: map[int][]*child{},
	}
}

func (l *Ledger) at(n int) validate.Entry {
	entry, _ := l.log.At(n)
	return entry
}

// Note takes in the message that the view has just recorded.
func (l *Ledger) Note(entry bus.Entry) {
	m, target := entry.Message, l.at(entry.N).ReplyTo
	if m.Act == ast.Do && m.From != l.self && (m.To == l.self || m.To == ast.Everyone) {
		l.pending[entry.N] = &pending{Entry: entry}
	}
	if m.Act == ast.Do {
		l.noteSpellings(entry.N, m)
	}
	if m.From == l.self && !l.view.Forged(entry.N) {
		l.noteOwn(entry)
	}
	if target == 0 {
		return
	}
	if m.Act == ast.Ok {
		l.noteOk(entry, target)
	}
	if c := l.children[target]; c != nil {
		l.noteAnswer(c, entry)
		l.prune(c.cause)
	}
	if l.pending[target] != nil && (l.wasTaken(target) || l.hasEnded(target)) {
		delete(l.pending, target)
	}
	l.prune(target)
}

func (l *Ledger) noteOwn(entry bus.Entry) {
	m := entry.Message
	id, ok := ast.AsRef(m.Keys.Get(KeyFor))
	if !ok {
		return
	}
	cause, ok := l.log.Resolve(m, id)
	if !ok || cause.N >= entry.N || !cause.Act.IsRequest() {
		return
	}
	if p := l.pending[cause.N]; p != nil {
		p.proposed = p.proposed || m.Act == ast.Prop
		if p.sent++; m.Act == ast.Retract {
			p.refusal = &ast.Message{Act: ast.No}
			for _, key := range []string{ast.KeyWhy, KeyNote, ast.KeySrc} {
				if value := m.Keys.Get(key); value != nil {
					p.refusal = p.refusal.With(key, value)
				}
			}
		}
	}
	if client.AwaitsAnswer(m) {
		c := &child{n: entry.N, cause: cause.N, act: m.Act, to: l.at(entry.N).To}
		if m.Act == ast.Ask || m.Act == ast.Prop {
			c.body = vocab.KeyOf(m.Body...)
		}
		c.at, _ = m.SentAt()
		c.by, _ = m.Deadline()
		l.children[c.n], l.made[c.cause] = c, append(l.made[c.cause], c)
	}
}

func (l *Ledger) noteAnswer(c *child, entry bus.Entry) {
	if l.log.Outcome(c.n).Answer != entry.N {
		return
	}
	m := entry.Message
	c.answeredAt, _ = m.SentAt()
	switch c.void = false; {
	case l.view.Forged(entry.N):
		c.void, c.answer = true, fmt.Sprintf("#%s does not carry the signature of @%s", m.ID, m.From)
	case m.Keys.Get(ast.KeyIf) != nil:
		c.void, c.answer = true, fmt.Sprintf("#%s of @%s holds only under a condition", m.ID, m.From)
	case m.Act == ast.Tell && len(m.Body) > 0:
		c.answer = quote(m.Body[0])
	case m.Act == ast.Prop:
		c.answer = "it proposed something else"
	case l.log.Outcome(c.n).Failed():
		c.answer = cut(Reason(m), mostReasonBytes/2)
	}
}

// noteOk marks the do as taken on, and the approvals that its ok cites as spent.
func (l *Ledger) noteOk(ok bus.Entry, do int) {
	if l.log.OutcomeFor(do, ok.Message.From).TakenBy != ok.N {
		return
	}
	if ok.Message.From == l.self {
		for len(l.taken) <= do/64 {
			l.taken = append(l.taken, 0)
		}
		l.taken[do/64] |= 1 << (do % 64)
	}
	if ok.Message.Keys.Get(KeyNonce) == nil { // it was made elsewhere, and need not cite what it spends
		for _, c := range l.made[do] {
			c.spent = l.isUnspent(c)
		}
	}
	src := ok.Message.Keys.Get(ast.KeySrc)
	if src == nil || len(l.children) == 0 {
		return
	}
	var used []*child
	ast.Walk(src, func(t ast.Term) bool {
		if id, isRef := ast.AsRef(t); isRef {
			acc, _ := l.log.Resolve(ok.Message, id)
			if c := l.children[acc.ReplyTo]; c != nil && acc.Act == ast.Acc {
				c.spent, used = true, append(used, c)
			}
		}
		return true
	})
	for _, c := range used {
		if c.cause != do {
			l.makeUpFor(c, do)
		}
	}
}

// makeUpFor deals with a log that spends the earliest of equal approvals: the do
// that has used another's leaves its own to that one.
func (l *Ledger) makeUpFor(used *child, do int) {
	if i := slices.IndexFunc(l.made[do], func(c *child) bool { return c.body == used.body && l.isUnspent(c) }); i >= 0 {
		own := l.made[do][i]
		l.made[do] = slices.Delete(l.made[do], i, i+1)
		own.cause, l.made[used.cause] = used.cause, append(l.made[used.cause], own)
	}
	l.prune(used.cause)
}

func (l *Ledger) wasTaken(do int) bool {
	return do/64 < len(l.taken) && l.taken[do/64]&(1<<(do%64)) != 0
}

// hasEnded reports whether the performer owes a request nothing more.
func (l *Ledger) hasEnded(request int) bool {
	return l.outcome(request).Result != validate.Pending
}

func (l *Ledger) outcome(request int) validate.Outcome {
	if entry := l.at(request); entry.To == ast.Everyone && entry.From != l.self {
		return l.log.OutcomeFor(request, l.self)
	}
	return l.log.Outcome(request)
}

func (l *Ledger) isOpen(c *child) bool { return l.log.Outcome(c.n).Result == validate.Pending }

// isUnspent reports whether c is an approval that can still be used.
func (l *Ledger) isUnspent(c *child) bool {
	return c.act == ast.Prop && !c.spent && !c.void && l.log.Outcome(c.n).Result == validate.Succeeded
}

// stands reports whether c could still have an effect.
func (l *Ledger) stands(c *child) bool { return l.isOpen(c) || l.isUnspent(c) }

// isNeeded reports whether c's cause is open, and has not had the ok that c was to lead to.
func (l *Ledger) isNeeded(c *child) bool {
	outcome := l.outcome(c.cause)
	return outcome.Result == validate.Pending && outcome.TakenBy < c.n
}

// prune forgets what was made for a request and is of no more account.
func (l *Ledger) prune(cause int) {
	children, ok := l.made[cause]
	if !ok {
		return
	}
	l.made[cause] = slices.DeleteFunc(children, func(c *child) bool {
		over := !l.stands(c) && (!l.isNeeded(c) || l.pending[cause] == nil)
		if over {
			delete(l.children, c.n)
		}
		return over
	})
	if len(l.made[cause]) == 0 {
		delete(l.made, cause)
	}
}

// Orphans returns the retracts of what has outlived its cause: the open
// requests and unspent proposals that name under :for a request that is closed,
// or that was taken on without them.
func (l *Ledger) Orphans() (retracts []*ast.Message) {
	for _, cause := range slices.Sorted(maps.Keys(l.made)) {
		for _, c := range l.made[cause] {
			if l.isNeeded(c) || !l.stands(c) {
				continue
			}
			var why ast.Term = ast.NewForm(headCancelled)
			if outcome := l.outcome(cause); outcome.By+outcome.TakenBy != 0 {
				why = ast.RefTo(l.at(max(outcome.By, outcome.TakenBy)).ID)
			}
			retracts = append(retracts, l.retraction(c, why))
		}
	}
	return retracts
}

// untaken returns the open dos that have not had the performer's ok, in order.
func (l *Ledger) untaken() []bus.Entry {
	entries := make([]bus.Entry, 0, len(l.pending))
	for _, n := range slices.Sorted(maps.Keys(l.pending)) {
		entries = append(entries, l.pending[n].Entry)
	}
	return entries
}
