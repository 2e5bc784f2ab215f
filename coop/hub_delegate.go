package coop

import (
	"cmp"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
)

// candidates returns the agents that share the tasks of a skill: the first of
// the hub's own that has it, or else those that told it in this conversation,
// or else those that announced it. One that drains is the last resort, as its successor may take the task.
func (h hubState) candidates(skill Skill) (found []Capability) {
	if i := slices.IndexFunc(h.own, func(c Capability) bool { return c.Skill == skill }); i >= 0 {
		return h.own[i : i+1]
	}
	var draining []Capability
	for _, offers := range []registry{h.told, h.announced} {
		// One that holds no lease may be long dead, so it yields to a later one that does.
		succeeded := false
		for _, o := range offers {
			switch {
			case o.Skill != skill || o.withdrawn || o.Agent == h.c.self:
			case o.draining:
				draining = append(draining, o.Capability)
			case o.held || o.leased || !succeeded:
				found, succeeded = append(found, o.Capability), succeeded || o.held
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return draining
}

// isStranded reports whether s was sent to an agent that has left without taking it on.
func (s *step) isStranded(known []Capability) bool {
	return s.do != nil && len(s.do.replies) == 0 && !slices.ContainsFunc(known, func(c Capability) bool { return c.Agent == s.do.To })
}

// order returns the do that gives a ready step to an agent.
func (h hubState) order(a *attempt, s *step, to Capability, clock goalClock) *ast.Message {
	task := a.order(s)
	by := sooner(clock.end(), h.c.now.Add(cmp.Or(to.Timeout, DefaultTimeout)).Add(h.approvalTime(to.Agent, task)))
	do := besides(a.goal.Message, ast.Do, to.Agent, task).With(ast.KeyBy, ast.Time(by)).With(keyGoal, ast.RefTo(a.goal.ID))
	if slices.ContainsFunc(h.People, func(p Person) bool { return p.Name == to.Agent }) {
		do = do.With(keyHuman, &ast.Bool{Value: true})
	}
	return do
}

// approvalTime returns how long an agent may wait for the approvals of a task.
func (h hubState) approvalTime(agent ast.Name, task ast.Term) time.Duration {
	rules := h.Options.Vocabulary
	if i := slices.IndexFunc(h.Specialists, func(s *Specialist) bool { return s.Name == agent }); i >= 0 {
		rules = cmp.Or(h.Specialists[i].Options.Vocabulary, rules)
	}
	if rules == nil {
		return 0
	}
	return take.Performer{Client: client.Client{Name: agent, Vocabulary: rules}, Directory: h.directory}.ApprovalTime(task)
}

// delegate sends the tasks whose needs are met, as far as agents have room, and
// takes back those that are stranded. It returns a failure if nobody is left for one.
func (h hubState) delegate(d *decision, a *attempt, clock goalClock) *Failure {
	var ready []*step
	candidates := map[Skill][]Capability{}
	for _, s := range a.steps {
		stranded := s.isStranded(h.known)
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
			d.say(a.goal.message, h.order(a, s, to, clock))
		} else {
			candidates[s.Skill] = nil // all are busy
			continue
		}
		left--
	}
	return nil
}
