package coop

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/take"
)

// KeyRetry is the key under which a goal, or any other request, cites the one that it repeats.
const KeyRetry = "retry"

// The keys of a task's request, and of a goal's done.
const (
	keyGoal       = "goal"       // the goal that it serves
	keyHuman      = "human"      // it goes to a person
	keyTask       = "task"       // of a request for a served word: the task's id
	keyInputs     = "inputs"     // and the hash of its coop:task form, by which a retry knows it
	keyTry        = "try"        // which try it is, from the second on
	keyIdempotent = "idempotent" // it may be tried again even if its outcome is unknown
	keySkipped    = "skipped"    // of a goal's done: the tasks that did not run
)

// A goalLog is the fold of a conversation that hubs and requesters keep: which
// messages belong to which goal, and how far each has come.
type goalLog struct {
	*Conversation
	goals    map[*message]*goalState // by the do that carries the goal
	servedBy map[*message]*goalState // by the do of one of its tasks
	owners   map[*message]*goalState // by any message that counts towards its budget
	attempts map[*goalState]*attempt // of those that were asked for
	asides   map[*message][]*message // by a task's request, what its agent has sent with that under :for
}

// A goalState is a do with its links to others.
type goalState struct {
	*message
	tasks   []*message // the requests that its hub sent for it
	earlier *goalState // the attempt before it
	later   *goalState // and the one after
	size    int        // how many messages count towards its budget

	planTold *message // the tell that plan was parsed from
	plan     *Plan
}

// foldGoals keeps a goalLog of c, which must be empty yet.
func foldGoals(c *Conversation) *goalLog {
	l := &goalLog{c, map[*message]*goalState{}, map[*message]*goalState{}, map[*message]*goalState{}, map[*goalState]*attempt{}, map[*message][]*message{}}
	c.folds = append(c.folds, l.note)
	return l
}

func isGoal(m *message) bool { return m.Act == ast.Do && soleForm(m.Message, headGoal) != nil }

func (l *goalLog) goal(do *message) *goalState {
	if l.goals[do] == nil {
		l.goals[do] = &goalState{message: do}
	}
	return l.goals[do]
}

func (l *goalLog) note(m *message) {
	if m.Act == ast.Do || (m.Act == ast.Ask && m.Keys.Get(keyTask) != nil) {
		if goal := l.citedUnder(m, keyGoal); goal != nil && goal.To == m.From {
			g := l.goal(goal)
			l.servedBy[m], g.tasks = g, append(g.tasks, m)
		}
	}
	if do := l.citedUnder(m, take.KeyFor); l.servedBy[do] != nil && m.From == do.To && !m.forged {
		l.asides[do] = append(l.asides[do], m)
	}
	owner := cmp.Or(l.servedBy[m], l.owners[m.parent])
	if isGoal(m) {
		owner = l.goal(m)
		if cited := l.citedUnder(m, KeyRetry); cited != nil && isGoal(cited) && cited.From == m.From && cited.To == m.To {
			last := l.goal(cited)
			for last.later != nil { // two retries of one goal follow each other
				last = last.later
			}
			owner.earlier, last.later = last, owner
		}
	}
	if owner != nil {
		l.owners[m] = owner
		owner.size++
	}
	l.updateAttempts(m)
}

// freeSince reports whether all attempts before g are over, and since when this
// process has known both that and g. Until then g waits, or work would run twice.
func (l *goalLog) freeSince(g *goalState) (since time.Time, free bool) {
	since = g.seen
	for earlier := g.earlier; earlier != nil; earlier = earlier.earlier {
		if !earlier.abandoned && (l.isOpen(earlier.message) || slices.ContainsFunc(earlier.tasks, l.isOpen)) {
			return since, false
		}
		if closer := l.at(l.log.Outcome(earlier.n).By); closer != nil && closer.seen.After(since) {
			since = closer.seen
		}
	}
	return since, true
}

// screenRetry refuses a goal whose :retry names an open request and is no retry of it.
func (l *goalLog) screenRetry(g *goalState) (f *Failure) {
	if value := g.Keys.Get(KeyRetry); value != nil && g.earlier == nil {
		ast.Walk(value, func(t ast.Term) bool {
			id, _ := ast.AsText(t)
			if ref, ok := t.(*ast.Ref); ok {
				id = string(ref.ID)
			}
			if named := l.cited(g.Message, ast.ID(strings.TrimPrefix(id, "#"))); named != nil && named.n < g.n && isGoal(named) && l.isOpen(named) {
				f = Refusef("#%s is still open; only @%s can retry it, with :retry (ref #%[1]s)", named.ID, named.From)
			}
			return f == nil
		})
	}
	return f
}

// attempt returns g's progress, which holds until the next message is added.
func (l *goalLog) attempt(g *goalState) *attempt {
	if l.attempts[g] == nil {
		l.attempts[g] = l.readAttempt(g)
	}
	return l.attempts[g]
}

// updateAttempts takes in the latest message. Most messages of a goal concern
// one task, and change only its step. After any other of a goal, the attempts are read anew.
func (l *goalLog) updateAttempts(m *message) {
	do := cmp.Or(m.parent, m)
	served := l.servedBy[do]
	if l.owners[m] == nil && m.Act != ast.End && (m.parent == nil || l.goals[m.parent] == nil) {
		return
	}
	if served == nil || isReassignment(m) || (m != do && l.servedBy[m] != nil) {
		clear(l.attempts)
		return
	}
	for g, a := range l.attempts {
		switch s := a.byID[taskIDOf(do)]; {
		case g.retries(served), s != nil && s.reused: // what can be reused may have changed
			delete(l.attempts, g)
		case g == served && !a.note(do):
			delete(l.attempts, g)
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
