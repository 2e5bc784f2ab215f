package coop

import (
	"cmp"

	"github.com/aicl-go/aicl/ast"
)

// The keys by which a do names another.
const (
	keyGoal  = "goal"  // of a task: the goal that it serves
	keyRetry = "retry" // of a goal: the attempt that it follows
)

// A goalLog is the fold of a conversation that hubs and requesters keep: which
// messages belong to which goal, and how far each has come.
type goalLog struct {
	*Conversation
	goals    map[*message]*goalState // by the do that carries the goal
	servedBy map[*message]*goalState // by the do of one of its tasks
	attempts map[*goalState]*attempt // of those that were asked for
}

// A goalState is a do with its links to others.
type goalState struct {
	*message
	tasks   []*message // the dos that its hub sent for it
	earlier *goalState // the attempt that it retries

	planTold *message // the tell that plan was parsed from
	plan     *Plan
}

// foldGoals keeps a goalLog of c, which must be empty yet.
func foldGoals(c *Conversation) *goalLog {
	l := &goalLog{c, map[*message]*goalState{}, map[*message]*goalState{}, map[*goalState]*attempt{}}
	c.folds = append(c.folds, l.note)
	return l
}

func (l *goalLog) goal(do *message) *goalState {
	if l.goals[do] == nil {
		l.goals[do] = &goalState{message: do}
	}
	return l.goals[do]
}

func (l *goalLog) note(m *message) {
	if m.Act == ast.Do {
		if goal := l.citedUnder(m, keyGoal); goal != nil && goal.To == m.From {
			g := l.goal(goal)
			l.servedBy[m], g.tasks = g, append(g.tasks, m)
		}
		if earlier := l.citedUnder(m, keyRetry); earlier != nil && earlier.From == m.From && earlier.To == m.To {
			l.goal(m).earlier = l.goal(earlier)
		}
	}
	l.updateAttempts(m)
}

// attempt returns g's progress, which holds until the next message is added.
func (l *goalLog) attempt(g *goalState) *attempt {
	if l.attempts[g] == nil {
		l.attempts[g] = l.readAttempt(g)
	}
	return l.attempts[g]
}

// updateAttempts takes in the latest message. Most messages of a goal concern
// one task, and change only its step. After any other, the attempts are read anew.
func (l *goalLog) updateAttempts(m *message) {
	do := cmp.Or(m.parent, m)
	served := l.servedBy[do]
	if served == nil || (m != do && l.servedBy[m] != nil) {
		clear(l.attempts)
		return
	}
	for g, a := range l.attempts {
		switch s := a.byID[taskIDOf(do)]; {
		case g.retries(served), s != nil && s.reused: // what can be reused may have changed
			delete(l.attempts, g)
		case g == served:
			a.note(do)
		}
	}
}

// retries reports whether g follows the attempt first, at any remove.
func (g *goalState) retries(first *goalState) bool {
	return g.earlier != nil && (g.earlier == first || g.earlier.retries(first))
}

// planOf returns the plan that g's hub told, or nil.
func (l *goalLog) planOf(g *goalState) *Plan {
	for _, r := range g.replies {
		if r.Act != ast.Tell || r.From != g.To || r.forged || l.isRetracted(r) || soleForm(r.Message, headPlan) == nil {
			continue
		}
		if g.planTold != r {
			plan, err := ParsePlan(r.Body[0])
			if err != nil || len(plan.Tasks) == 0 {
				continue
			}
			g.planTold, g.plan = r, &plan
		}
		return g.plan
	}
	return nil
}
