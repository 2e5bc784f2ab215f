package validate

import (
	"time"

	"github.com/aicl-go/aicl/ast"
)

// record applies a review. It and what it calls are all that changes the log's state.
func (l *Log) record(r *review) {
	m := r.m
	rec := record{
		id: clone(m.ID), act: m.Act, pos: m.Pos, target: r.target, undoes: undoes(m) && !r.forged,
		from: l.agents.add(r.from, m.From), to: l.agents.add(r.to, m.To), conv: l.convs.add(r.conv, r.convName),
	}
	if m.Act.IsRequest() {
		rec.request = r.newRequest()
	}
	n := l.enter(rec)
	l.countID(rec.id)
	if r.namesake != 0 {
		l.rename(r.namesake, m.Act)
	}
	if rec.request != nil {
		r.from, r.to = rec.from, rec.to // either may be new
		key := r.repeat()
		rec.request.repeats, l.repeats[key] = l.repeats[key], n
		l.refile(n)
	}
	if m.Act == ast.Def && r.signatureHolds() {
		l.declare(n)
	}
	if r.void {
		return
	}
	l.lookedBack += r.lookedBack
	if len(r.said) > 0 && !r.forged {
		l.learn(r, n)
	}
	for _, c := range r.claims {
		c.by = n
		l.claims = append(l.claims, c)
	}
	switch {
	case m.Act == ast.End:
		key := channel{rec.conv, pairOf(rec.from, rec.to)}
		l.ends[key] = append(l.ends[key], n)
	case m.Act == ast.Retract && l.stands(r.target):
		l.retract(r.target, n)
	case r.effect != noEffect:
		l.answer(r, n)
	}
}

func (r *review) newRequest() *request {
	m := r.m
	q := &request{slot: notOpen, sentAt: optional(m.SentAt()), deadline: optional(m.Deadline())}
	if m.To == ast.Everyone {
		q.crowd = &crowd{}
	}
	switch m.Act {
	case ast.Ask, ast.Sub:
		q.question = r.log.share(r.question())
		r.log.keepRequest(m, q)
	case ast.Do:
		r.log.keepRequest(m, q)
	case ast.Prop:
		q.offer = r.log.offerOf(m)
		q.offer.forms = r.proposedForms()
	case ast.Def:
		q.definition = definitionOf(m)
	case ast.Unsub:
		q.cancels = r.target != 0 && !r.void
	}
	return q
}

func optional(t time.Time, ok bool) *time.Time {
	if !ok {
		return nil
	}
	return new(t)
}

// rename notes that the id of message n now names a later one, with the given act.
func (l *Log) rename(n serial, act ast.Act) {
	old := l.at(n)
	old.renamed = true
	if old.request != nil && old.act == act {
		old.request.superseded = true
		l.refile(n)
	}
}

// answer applies message n to the request that it replies to.
func (l *Log) answer(r *review, n serial) {
	from, target := l.at(n).from, l.at(r.target)
	a := target.request.answerOf(from)
	switch r.effect {
	case takesOn:
		a.takenBy, a.promised = n, r.promised
		if r.rules != nil {
			a.taking = l.take(r.rules, n, a.taking)
		}
		if condition := target.request.condition; condition != nil {
			condition.noteTime(r.m)
		}
	case closes:
		a.closedBy = n
	case addsSlice:
		a.addSlice(r.part, n)
	}
	l.setAnswer(r.target, from, a)
	switch {
	case r.effect == takesOn && target.act == ast.Def && target.to != everyone:
		l.grant(r.target)
	case r.effect == takesOn && target.act == ast.Unsub:
		l.cancel(target, n)
	case r.effect == closes && (r.m.Act == ast.Done || r.m.Act == ast.Tell):
		l.release(r.target)
	case r.m.Act == ast.Acc && !r.faulty && !r.forged && r.m.Keys.Get(ast.KeyIf) == nil:
		l.noteConsent(n)
	}
}

// cancel ends the events of the agent that answered unsub with ok.
func (l *Log) cancel(unsub *record, ok serial) {
	if !unsub.request.cancels {
		return
	}
	sub, agent := l.at(unsub.target), l.at(ok).from
	a := sub.request.answerOf(agent)
	if (sub.to == agent || sub.to == everyone) && !l.cancelled(a) {
		a.cancelledBy = ok
		l.setAnswer(unsub.target, agent, a)
	}
}

func (l *Log) cancelled(a answer) bool {
	return l.stands(a.cancelledBy) && l.stands(l.at(a.cancelledBy).target)
}

// retract withdraws message n and reopens what it had closed.
func (l *Log) retract(n, by serial) {
	rec := l.at(n)
	rec.retractedBy = by
	if rec.request != nil {
		l.refile(n)
	}
	if rec.target != 0 && l.at(rec.target).request != nil {
		a := l.at(rec.target).request.answerOf(rec.from)
		a.withdraw(n)
		l.setAnswer(rec.target, rec.from, a)
		l.revoke(rec.target)
	}
	l.revoke(n)
	if rec.act == ast.End {
		key := channel{rec.conv, pairOf(rec.from, rec.to)}
		l.ends[key] = trim(l.ends[key], l.stands)
	}
}

// trim pops a stack until its top holds.
func trim(stack []serial, holds func(serial) bool) []serial {
	for len(stack) > 0 && !holds(last(stack)) {
		stack = stack[:len(stack)-1]
	}
	return stack
}
