package validate

import (
	"iter"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/sign"
)

const notOpen = -1

// A request is the state of a message that waits for an answer.
type request struct {
	sentAt, deadline *time.Time
	question         *question       // of an ask or sub with variables
	offer            *offer          // of a prop
	definition       *definition     // of a def
	content          *keptTerm       // of an ask, sub or do; see [Log.requestOf]
	condition        *conditionState // of a do with an :if
	sole             answer          // the receiver's
	crowd            *crowd          // in its place, for a broadcast
	slot             int32           // its index in Log.open, or notOpen
	repeats          serial          // the last equal request before it
	superseded       bool            // the same act was sent again under its id
	cancels          bool            // it is an unsub that validly names a sub
}

// An answer is what one agent has done about a request.
type answer struct {
	takenBy     serial // its ok
	closedBy    serial
	cancelledBy serial // for a sub, its ok to the unsub
	promised    *time.Time
	slices      *sliceSet // nil while none stands
	taking      *taking   // of a do, if it is part of the history
}

// settles reports whether nothing more is owed. Only a do is still owed after its ok.
func (a answer) settles(act ast.Act) bool {
	return a.closedBy != 0 || (a.takenBy != 0 && act != ast.Do)
}

func (a answer) working(act ast.Act) bool { return a.takenBy != 0 && !a.settles(act) }

// A crowd is the answers to a broadcast.
type crowd struct {
	answers          map[nameIndex]answer
	settled, working int
}

func (c *crowd) count(a answer, act ast.Act, step int) {
	if a.settles(act) {
		c.settled += step
	} else if a.working(act) {
		c.working += step
	}
}

func (q *request) answerOf(agent nameIndex) answer {
	if q.crowd != nil {
		return q.crowd.answers[agent]
	}
	return q.sole
}

// underway yields the answers that were begun and not finished, in no order.
func (r *record) underway() iter.Seq2[nameIndex, answer] {
	begun := func(a answer) bool { return !a.settles(r.act) && (a.takenBy != 0 || a.slices != nil) }
	return func(yield func(nameIndex, answer) bool) {
		if r.request.crowd == nil {
			if begun(r.request.sole) {
				yield(r.to, r.request.sole)
			}
			return
		}
		for agent, a := range r.request.crowd.answers {
			if begun(a) && !yield(agent, a) {
				return
			}
		}
	}
}

// setAnswer stores what agent has done about request n, and opens or closes n accordingly.
func (l *Log) setAnswer(n serial, agent nameIndex, a answer) {
	rec := l.at(n)
	if c := rec.request.crowd; c != nil {
		if c.answers == nil {
			c.answers = map[nameIndex]answer{}
		}
		c.count(c.answers[agent], rec.act, -1)
		c.count(a, rec.act, +1)
		c.answers[agent] = a
	} else {
		rec.request.sole = a
	}
	l.recount(a)
	l.refile(n)
}

func (r *record) wantsAnswer() bool {
	switch q := r.request; {
	case r.retractedBy != 0, q.superseded:
		return false
	case q.crowd == nil:
		return !q.sole.settles(r.act)
	default:
		return r.act != ast.Def && (q.crowd.settled == 0 || q.crowd.working > 0)
	}
}

// refile puts request n into or out of the open set, as its state now demands.
func (l *Log) refile(n serial) {
	rec := l.at(n)
	switch q, wanted := rec.request, rec.wantsAnswer(); {
	case wanted && q.slot == notOpen:
		q.slot = int32(len(l.open))
		l.open = append(l.open, n)
		if q.condition != nil {
			l.facts.openConditions++
		}
	case !wanted && q.slot != notOpen:
		moved := last(l.open)
		l.open[q.slot], l.at(moved).request.slot = moved, q.slot
		l.open, q.slot = l.open[:len(l.open)-1], notOpen
		if q.condition != nil {
			l.facts.openConditions--
		}
	}
}

// A part is the value of :part. The zero part is a whole answer.
type part struct{ index, count int64 }

// partOf returns m's :part, if that is well formed.
func partOf(m *ast.Message) (part, bool) {
	list, ok := m.Keys.Get(ast.KeyPart).(*ast.List)
	if !ok || len(list.Items) != 2 {
		return part{}, false
	}
	p := part{positive(list.Items[0]), positive(list.Items[1])}
	if p.index == 0 || p.index > p.count {
		return part{}, false
	}
	return p, true
}

// positive returns t's value if it is an integer above zero, else zero.
func positive(t ast.Term) int64 {
	if number, ok := t.(*ast.Number); ok {
		if n, ok := number.Int64(); ok {
			return max(n, 0)
		}
	}
	return 0
}

// A sliceSet is the slices of one agent's answer that came and stand.
type sliceSet struct {
	count   int64
	first   serial // the slice that set count
	byIndex map[int64]serial
	indexOf map[serial]int64
}

func (s *sliceSet) complete() bool { return int64(len(s.byIndex)) == s.count }

func (a *answer) addSlice(p part, n serial) {
	if a.slices == nil {
		a.slices = &sliceSet{count: p.count, first: n, byIndex: map[int64]serial{}, indexOf: map[serial]int64{}}
	}
	a.slices.byIndex[p.index], a.slices.indexOf[n] = n, p.index
	if a.slices.complete() && a.closedBy == 0 {
		a.closedBy = n
	}
}

// withdraw undoes what message n did.
func (a *answer) withdraw(n serial) {
	if a.takenBy == n {
		a.takenBy, a.promised = 0, nil
	}
	if s := a.slices; s != nil && s.indexOf[n] != 0 {
		if s.indexOf[a.closedBy] != 0 {
			a.closedBy = 0
		}
		delete(s.byIndex, s.indexOf[n])
		delete(s.indexOf, n)
		if len(s.byIndex) == 0 {
			a.slices = nil
		}
	}
	if a.closedBy == n {
		a.closedBy = 0
	}
}

// An offer is what an acc is compared with.
type offer struct {
	digest sign.Digest
	body   digest
	forms  []proposedForm
}

func (l *Log) offerOf(prop *ast.Message) *offer {
	// A prop that cannot be written keeps the zero digest, which no text has.
	digest, _ := sign.DigestOf(prop)
	return &offer{digest: digest, body: l.digestOfBody(prop)}
}

// digestOfBody is that of the empty text for a body that cannot be written.
func (l *Log) digestOfBody(m *ast.Message) digest {
	text, _ := codec.AppendText(l.buffer, &ast.List{Items: m.Body})
	return l.digestOfBytes(text)
}

// repeatsOffer reports whether acc has the body that was offered.
func (l *Log) repeatsOffer(acc *ast.Message, o *offer) bool {
	return len(acc.Body) > 0 && l.digestOfBody(acc) == o.body
}

func (o *offer) namedBy(acc *ast.Message) bool {
	digest, ok := acc.Keys.Get(ast.KeyDigest).(*ast.String)
	return ok && digest.Value == o.digest.String()
}
