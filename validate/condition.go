package validate

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// Looking back at conditions may take this many evaluations in a log, and as many again for each message.
const (
	lookBackBase       = 100_000
	lookBackPerMessage = 8
)

// A conditionState is what is known of a do's :if besides its term.
type conditionState struct {
	timed bool           // it holds calc:now
	times []*ast.Instant // if so, the :at of the do and of its first oks
}

func (c *conditionState) noteTime(m *ast.Message) {
	const mostNoted = 4
	if now := nowOf(m); c.timed && now != nil && len(c.times) < mostNoted {
		c.times = append(c.times, ast.Time(now.Time))
	}
}

// checkCondition reports a done whose do's condition is false, and never was true.
func (r *review) checkCondition(condition ast.Term) {
	l, now := r.log, nowOf(r.m)
	facts := &presentFacts{log: l, now: now}
	scope := vocab.Scope{Facts: facts, Now: now}
	if l.vocabulary.Eval(condition, scope).Truth() != vocab.False || r.mayHaveHeld(condition) {
		return
	}
	scope.Trace = &vocab.Trace{}
	l.vocabulary.Eval(condition, scope)
	k := r.report(IfFalse, r.m.Pos, "#%s was to be done only if its condition held%s", short(l.at(r.target).id), because(reasonsIn(scope.Trace)))
	k.see(l.note(r.target, "the request with the :if")).help("find out whether a condition holds before you act; if it does not, answer no")
	l.showEvidence(k, facts.describe(scope.Trace))
}

// mayHaveHeld evaluates a condition after each message since the do that changed a fact that it reads.
func (r *review) mayHaveHeld(condition ast.Term) bool {
	l := r.log
	times := append([]*ast.Instant{nowOf(r.m)}, l.at(r.target).request.condition.times...)
	past := &pastFacts{log: l, reached: map[digest]*told{}}
	for past.after = l.count; past.after >= r.target; past.after = past.since - 1 {
		past.since = 0
		for _, now := range times {
			r.lookedBack++
			holds := l.vocabulary.Eval(condition, vocab.Scope{Facts: past, Now: now}).Truth() == vocab.True
			if holds || past.forgotten || l.lookedBack+r.lookedBack > lookBackBase+lookBackPerMessage*l.Len() {
				return true
			}
		}
	}
	return false
}

func holdsHead(t ast.Term, head string) (found bool) {
	ast.Walk(t, func(t ast.Term) bool {
		_, isIt := ast.AsForm(t, head)
		found = found || isIt
		return !found
	})
	return found
}

// pastFacts are a log's facts as they stood after a message, for ever earlier messages.
type pastFacts struct {
	log       *Log
	after     serial
	since     serial // the last message up to then that changed a fact that was read
	forgotten bool   // a fact was read whose value then is no longer kept
	reached   map[digest]*told
}

// Fact implements [vocab.Facts].
func (p *pastFacts) Fact(key vocab.Key) vocab.Value {
	form := p.log.digestOf(key)
	t, ok := p.reached[form]
	if !ok {
		t = p.log.facts.get(form)
	}
	for ; t != nil && t.by > p.after; t = t.previous {
		p.forgotten = p.forgotten || (t.replaced && t.previous == nil)
	}
	if p.reached[form] = t; t == nil {
		return vocab.Value{}
	}
	if retract := p.log.at(t.by).retractedBy; retract != 0 && retract <= p.after {
		p.since = max(p.since, retract)
		return vocab.Value{}
	}
	p.since = max(p.since, t.by)
	return vocab.ValueOf(p.log.trees.term(&t.value))
}
