package validate

import (
	"github.com/aicl-go/aicl/ast"
)

// checkAnswer applies the rules for a reply that comes from the right agent with a fitting act.
func (r *review) checkAnswer(target *record) {
	if target.request == nil || r.from == target.from {
		return
	}
	a := target.request.answerOf(r.from)
	switch r.m.Act {
	case ast.Ok:
		r.checkOk(target, a)
	case ast.Tell:
		r.checkTell(target, a)
	case ast.Done:
		r.checkDone(target, a)
	case ast.No, ast.Fail:
		r.checkRefusal(target, a)
	case ast.Acc, ast.Rej:
		r.checkDecision(target, a)
	case ast.Prop:
		if target.act == ast.Prop {
			r.close(a)
		}
	case ast.Clar:
		if a.takenBy == 0 {
			r.close(a)
		}
	}
}

// close leaves the first closer in place, so that only retracting that one reopens the request.
func (r *review) close(a answer) {
	if a.closedBy == 0 {
		r.effect = closes
	}
}

func (r *review) checkOk(target *record, a answer) {
	m := r.m
	switch isDo := target.act == ast.Do; {
	case isDo && target.retractedBy != 0:
		r.report(AckClosed, m.Pos, "#%s was retracted, so it cannot be taken on", short(target.id)).
			see(r.log.note(target.retractedBy, "it is retracted here")).help("drop this ok, and do not start the work")
	case isDo && a.closedBy != 0:
		r.report(AckClosed, m.Pos, "#%s is closed, so it cannot be taken on", short(target.id)).
			see(r.log.note(a.closedBy, "it is closed here")).
			help("drop this ok, or first retract #%s", short(r.log.at(a.closedBy).id))
	case a.takenBy != 0:
		r.report(AckTwice, m.Pos, "@%s already said ok to #%s", short(m.From), short(target.id)).
			see(r.log.note(a.takenBy, "the first ok")).help("check the id after ^; to report progress, use tell")
	}
	if a.takenBy == 0 {
		r.effect = takesOn
	}
	if target.act == ast.Do {
		r.checkPromise(target.request)
		if r.effect == takesOn && !r.void && r.log.vocabulary != nil {
			r.checkRules()
		}
	}
}

func (r *review) checkPromise(do *request) {
	sent, anchored := r.m.SentAt()
	eta, ok := r.m.Keys.Get(ast.KeyEta).(*ast.Duration)
	if !anchored || !ok {
		return
	}
	length, fixed := eta.Length()
	if !fixed {
		return
	}
	r.promised = new(sent.Add(length))
	if do.deadline != nil && r.promised.After(*do.deadline) {
		r.report(EtaOverrun, eta.Pos, "this promises to finish at %s, after the deadline %s", instant(*r.promised), instant(*do.deadline)).
			see(r.log.note(r.target, "the deadline is set here")).
			help("promise an earlier finish, or answer no and propose a later deadline")
	}
}

func (r *review) checkTell(target *record, a answer) {
	m, q := r.m, target.request.question
	switch target.act {
	case ast.Ask:
		if a.closedBy != 0 {
			r.report(AnsweredTwice, m.Pos, "@%s already answered #%s", short(m.From), short(target.id)).
				see(r.log.note(a.closedBy, "the first answer")).
				help("to correct it, first retract #%s; send a long answer in slices, with :part", short(r.log.at(a.closedBy).id))
		} else if q != nil && target.retractedBy == 0 {
			r.checkAllBound(q)
		}
		r.checkBindings(q)
		r.readRows(q)
		r.deliver(a)
	case ast.Why:
		if m.Keys.Get(ast.KeySrc) == nil {
			r.report(WhyNeedsSrc, m.Pos, "#%s asks for evidence, and this answer names no source", short(target.id)).
				see(r.seeTarget()).help("add :src with the source, or :src (none) if there is none")
		}
		r.deliver(a)
	case ast.Sub:
		if r.log.cancelled(a) {
			r.report(AfterUnsub, m.Pos, "this event comes after the subscription #%s was cancelled", short(target.id)).
				see(r.log.note(a.cancelledBy, "the unsub is confirmed here")).help("send no more events after the ok to an unsub")
		}
		r.checkBindings(q)
		r.readRows(q)
	}
}

// deliver closes the request with a whole answer, or adds a slice to it.
func (r *review) deliver(a answer) {
	p, sliced := partOf(r.m)
	switch pos := keyPos(r.m, ast.KeyPart); {
	case !sliced:
		r.close(a)
	case a.slices != nil && a.slices.count != p.count:
		r.report(PartMismatch, pos, "this slice is one of %d, but the earlier ones are of %d", p.count, a.slices.count).
			see(r.log.note(a.slices.first, "the first slice")).help("give every slice of an answer the same n in :part [i n]")
	case a.slices != nil && a.slices.byIndex[p.index] != 0:
		r.report(PartMismatch, pos, "slice %d of %d was already sent", p.index, p.count).
			see(r.log.note(a.slices.byIndex[p.index], "it was first sent here")).
			help("number each slice once; to replace one, retract it first")
	default:
		r.effect, r.part = addsSlice, p
	}
}

func (r *review) checkDone(target *record, a answer) {
	m := r.m
	if a.closedBy != 0 {
		r.reportClosedTwice(target, a.closedBy)
	} else if a.takenBy == 0 {
		k := r.report(DoneWithoutOk, m.Pos, "@%s never took #%s on with ok", short(m.From), short(target.id))
		k.see(r.seeTarget()).help("send an ok with ^%s before this done", short(target.id))
		r.log.omitted.blameReply(k, target.id)
	}
	if sent, ok := m.SentAt(); ok && target.request.deadline != nil && sent.After(*target.request.deadline) {
		r.report(LateDone, keyPos(m, ast.KeyAt), "this is done at %s, after the deadline %s", instant(sent), instant(*target.request.deadline)).
			see(r.log.note(r.target, "the deadline is set here")).help("when a deadline is missed, answer fail with :code timeout")
	}
	r.deliver(a)
	r.checkResult()
}

func (r *review) checkRefusal(target *record, a answer) {
	// After its ok, a do is still being worked on and a sub can still break down.
	running := target.act == ast.Do || (target.act == ast.Sub && r.m.Act == ast.Fail)
	switch {
	case a.closedBy != 0:
		r.reportClosedTwice(target, a.closedBy)
	case a.takenBy != 0 && !running:
		r.reportClosedTwice(target, a.takenBy)
	default:
		r.close(a)
	}
}

func (r *review) reportClosedTwice(target *record, by serial) {
	closer := r.log.at(by)
	r.report(ClosedTwice, r.m.Pos, "@%s already closed #%s with %s", short(r.m.From), short(target.id), withArticle(closer.act)).
		see(r.log.note(by, "it is closed here")).help("to change the outcome, first retract #%s", short(closer.id))
}

func (r *review) checkDecision(prop *record, a answer) {
	if a.closedBy != 0 {
		closer := r.log.at(a.closedBy)
		r.report(PropClosed, r.m.Pos, "the proposal #%s was already closed by %s", short(prop.id), withArticle(closer.act)).
			see(r.log.note(a.closedBy, "it is closed here")).help("first retract #%s, or make a new proposal", short(closer.id))
	}
	if r.m.Act == ast.Acc {
		r.checkAcceptance(prop)
	}
	r.close(a)
}

func (r *review) checkAcceptance(prop *record) {
	m, q := r.m, prop.request
	switch {
	case len(m.Body) > 0 && !r.log.repeatsOffer(m, q.offer):
		r.refuse(AccDiffers, m.Body[0].Position(), "this accepts other terms than #%s proposed", short(prop.id)).
			see(r.seeTarget()).help("repeat the body exactly or leave it out; to change the terms, reply with a prop")
	case m.Keys.Get(ast.KeyDigest) != nil && !q.offer.namedBy(m):
		r.refuse(AccDiffers, keyPos(m, ast.KeyDigest), "this :digest is not that of #%s, which is %q", short(prop.id), q.offer.digest).
			see(r.seeTarget()).help("the proposal may have been changed after it was accepted; read it again before you rely on it")
	}
	if sent, ok := m.SentAt(); ok && q.deadline != nil && sent.After(*q.deadline) {
		r.refuse(PropExpired, keyPos(m, ast.KeyAt), "this accepts at %s, but the proposal expired at %s", instant(sent), instant(*q.deadline)).
			see(r.seeTarget()).help("reply with a prop that offers the same terms again")
	}
}
