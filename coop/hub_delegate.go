package coop

import (
	"cmp"
	"slices"

	"github.com/aicl-go/aicl/ast"
)

// candidates returns the agents that share the tasks of a skill: the first of
// the hub's own that has it, or else those that told it in this conversation,
// or else those that announced it.
func (h hubState) candidates(skill Skill) (found []Capability) {
	if i := slices.IndexFunc(h.own, func(c Capability) bool { return c.Skill == skill }); i >= 0 {
		return h.own[i : i+1]
	}
	for _, offers := range []registry{h.told, h.announced} {
		// One that holds no lease may be long dead, so it yields to a later one that does.
		succeeded := false
		for _, o := range offers {
			if o.Skill == skill && !o.withdrawn && o.Agent != h.c.self && (o.held || o.leased || !succeeded) {
				found, succeeded = append(found, o.Capability), succeeded || o.held
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

// isStranded reports whether s was sent to an agent that has left without taking it on.
func (h hubState) isStranded(s *step) bool {
	return s.do != nil && len(s.do.replies) == 0 && !slices.ContainsFunc(h.known, func(c Capability) bool { return c.Agent == s.do.To })
}

// delegate sends the tasks whose needs are met, as far as agents have room, and
// takes back those that are stranded. It returns a failure if nobody is left for one.
func (h hubState) delegate(d *decision, a *attempt, clock goalClock) *Failure {
	var ready []*step
	candidates := map[Skill][]Capability{}
	for _, s := range a.steps {
		stranded := h.isStranded(s)
		if !stranded && !s.isReady() {
			continue
		}
		among, ok := candidates[s.Skill]
		if !ok {
			among = h.candidates(s.Skill)
			candidates[s.Skill] = among
		}
		if len(among) == 0 && !slices.ContainsFunc(h.awaited, func(c Capability) bool { return c.Skill == s.Skill }) {
			return &Failure{Act: ast.Fail, Code: ast.FailUnsupported, Why: unknownWord(string(s.Skill))}
		}
		if len(among) > 0 {
			ready = append(ready, s)
		}
	}
	left := h.messagesLeft(a)
	for _, s := range ready {
		if left == 0 || candidates[s.Skill] == nil {
			continue
		}
		if s.do != nil {
			*d = append(*d, move{draft: retraction(s.do.Message, ast.NewForm(headReassigned)), serves: a.goal.message, next: h.conditional})
		} else if to, ok := h.assign(candidates[s.Skill]); ok {
			by := sooner(clock.end(), h.c.now.Add(cmp.Or(to.Timeout, DefaultTimeout)))
			do := besides(a.goal.Message, ast.Do, to.Agent, a.order(s))
			d.say(a.goal.message, do.With(ast.KeyBy, ast.Time(by)).With(keyGoal, ast.RefTo(a.goal.ID)))
		} else {
			candidates[s.Skill] = nil // all are busy
			continue
		}
		left--
	}
	return nil
}
