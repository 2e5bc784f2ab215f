package coop

import (
	"cmp"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/vocab"
)

// A pool is the agents that share the tasks of a skill.
type pool struct {
	agents []Capability
	word   *vocab.Word // if the skill is a word that they serve
	busy   bool        // none has room for another task
}

// poolFor returns those who have a skill or, if nobody has, who serve it as a word.
func (h hubState) poolFor(skill Skill) *pool {
	if i := slices.IndexFunc(h.own, func(c Capability) bool { return c.Skill == skill }); i >= 0 {
		return &pool{agents: h.own[i : i+1]}
	}
	offers := h.offersOf(func(o offer) bool { return o.Skill == skill && o.word == "" })
	p := &pool{}
	if len(offers) == 0 {
		offers, p.word = h.serversOf(skill)
	}
	for _, o := range offers {
		p.agents = append(p.agents, o.Capability)
	}
	return p
}

// offersOf returns the offers that fit and were told in this conversation, or else those that
// were announced. One that drains is the last resort, as its successor may take the task.
func (h hubState) offersOf(fits func(offer) bool) (found registry) {
	var draining registry
	for _, offers := range []registry{h.told, h.announced} {
		// One that holds no lease may be long dead, so it yields to a later one that does.
		succeeded := false
		for _, o := range offers {
			switch {
			case !fits(o) || o.withdrawn || o.Agent == h.c.self:
			case o.draining:
				draining = append(draining, o)
			case o.held || o.leased || !succeeded:
				found, succeeded = append(found, o), succeeded || o.held
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return draining
}

// isStranded reports whether a task was sent to an agent that has left without taking it on.
func (h hubState) isStranded(do *message) bool {
	if len(do.replies) > 0 || slices.ContainsFunc(h.known, func(c Capability) bool { return c.Agent == do.To }) {
		return false
	}
	stands := func(o offer) bool { return o.Agent == do.To && !o.withdrawn }
	return !slices.ContainsFunc(h.ownWords, stands) && !slices.ContainsFunc(h.told, stands) && !slices.ContainsFunc(h.announced, stands)
}

// order returns the request that gives a ready step to an agent.
func (h hubState) order(a *attempt, s *step, to Capability, word *vocab.Word, clock goalClock) (*ast.Message, *Failure) {
	task := a.order(s)
	request := besides(a.goal.Message, ast.Do, to.Agent, task.Form())
	if word != nil {
		var f *Failure
		if request, f = wordRequest(request, task, word); f != nil {
			return nil, f
		}
	}
	by := wake.Sooner(clock.end(), h.c.now.Add(cmp.Or(to.Timeout, DefaultTimeout)).Add(h.approvalTime(to.Agent, request.Body[0])))
	request = request.With(ast.KeyBy, ast.Time(by)).With(keyGoal, ast.RefTo(a.goal.ID))
	if slices.ContainsFunc(h.People, func(p Person) bool { return p.Name == to.Agent }) {
		request = request.With(keyHuman, &ast.Bool{Value: true})
	}
	if s.failed > 0 {
		request = request.With(keyTry, ast.Int(int64(s.failed+1)))
	}
	if s.Tries > 1 && (to.Idempotent || request.Act == ast.Ask) {
		request = request.With(keyIdempotent, &ast.Bool{Value: true})
	}
	return request, nil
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

// delegate sends the tasks whose needs are met, as far as agents have room. It takes back those
// that are stranded, or overdue and to be tried again. It returns a failure if one cannot be sent.
func (h hubState) delegate(d *decision, a *attempt, clock goalClock) *Failure {
	pools := map[Skill]*pool{}
	// poolOf returns a pool without agents while the last of them is awaited.
	poolOf := func(skill Skill) (*pool, *Failure) {
		if pools[skill] == nil {
			pools[skill] = h.poolFor(skill)
		}
		if len(pools[skill].agents) == 0 && !slices.ContainsFunc(h.awaited, func(c Capability) bool { return c.Skill == skill }) {
			return nil, &Failure{Act: ast.Fail, Code: ast.FailUnsupported, Why: unknownWord(string(skill))}
		}
		return pools[skill], nil
	}
	var moves decision
	for _, do := range a.running {
		if by, ok := do.Deadline(); ok && h.c.now.After(by) && a.outlivesTimeout(do) {
			moves.say(a.goal.message, withdrawal(do, overdue(taskIDOf(do))))
		} else if s := a.byID[taskIDOf(do)]; h.isStranded(do) && s != nil && s.do == do {
			if p, f := poolOf(s.Skill); f != nil {
				return f
			} else if len(p.agents) > 0 {
				moves = append(moves, move{draft: retraction(do.Message, ast.NewForm(headReassigned)), serves: a.goal.message, next: h.conditional})
			}
		}
	}
	left := max(h.messagesLeft(a), 0)
	for _, planned := range a.steps {
		for _, s := range planned.unfinished() {
			if !s.isReady() {
				continue
			} else if h.c.now.Before(s.notBefore) {
				h.c.wakeAfter(s.notBefore)
				continue
			}
			p, f := poolOf(s.Skill)
			if f != nil {
				return f
			} else if p.busy || len(p.agents) == 0 || len(moves) >= left {
				break
			}
			to, ok := h.assign(p.agents)
			if p.busy = !ok; p.busy {
				break
			}
			request, f := h.order(a, s, to, p.word, clock)
			if f != nil {
				return f
			}
			moves.say(a.goal.message, request)
		}
	}
	*d = append(*d, moves[:min(len(moves), left)]...)
	return nil
}

// withdrawal returns the retract of a task for a failure, which it carries.
func withdrawal(do *message, f *Failure) *ast.Message {
	return retraction(do.Message, f.Why).With(ast.KeyCode, ast.Sym(string(f.asFail().Code)))
}
