package coop

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/seq"
)

// A Requester gives goals to a hub. It holds no name and keeps nothing: a goal
// goes on while its requester is away, and any process can resume it.
type Requester struct {
	Name    ast.Name // if empty, [DefaultRequester]
	Hub     ast.Name // if empty, [DefaultHub]
	Options AgentOptions
}

// Send sends goal in conv as a new one, even if it was sent before.
func (r Requester) Send(ctx context.Context, bus Bus, conv Conv, goal Goal) (*Pursuit, error) {
	return r.open(ctx, bus, conv, goal, func(*Pursuit) bool { return true })
}

// Resume finds the latest goal with that text that the requester sent in conv,
// open or closed. If there is none, it sends goal.
func (r Requester) Resume(ctx context.Context, bus Bus, conv Conv, goal Goal) (*Pursuit, error) {
	return r.open(ctx, bus, conv, goal, nil)
}

// Retry is Resume, but if the goal ended in any other way than done, it sends
// it again. The hub then reuses the artifacts of the tasks that were finished.
func (r Requester) Retry(ctx context.Context, bus Bus, conv Conv, goal Goal) (*Pursuit, error) {
	return r.open(ctx, bus, conv, goal, func(p *Pursuit) bool {
		p.retries = p.Status().Failure != nil
		return p.retries
	})
}

// open sends goal unless it was sent before and again, given that one, does not ask for another.
func (r Requester) open(ctx context.Context, bus Bus, conv Conv, goal Goal, again func(*Pursuit) bool) (*Pursuit, error) {
	self, err := newParticipant(cmp.Or(r.Name, DefaultRequester), bus, r.Options)
	if err != nil {
		return nil, err
	}
	p, hub := &Pursuit{c: foldGoals(self.conversation(conv))}, cmp.Or(r.Hub, DefaultHub)
	sent, err := p.c.view.SendFunc(ctx, func() *ast.Message {
		if p.goal = p.c.latestGoal(hub, goal.Text); p.goal != nil && (again == nil || !again(p)) {
			return nil
		}
		do := ast.NewMessage(ast.Do, "", self.Name, hub, goal.Form())
		if p.retries {
			do = besides(p.goal.Message, ast.Do, hub, goal.Form()).With(keyRetry, ast.RefTo(p.goal.ID))
		}
		return do
	})
	if err != nil {
		return nil, fmt.Errorf("cannot send the goal: %w", err)
	}
	if p.resumed = sent.N == 0; !p.resumed {
		p.goal = p.c.goal(p.c.at(sent.N))
	}
	return p, nil
}

func (l *goalLog) latestGoal(hub ast.Name, text string) *goalState {
	for _, p := range slices.Backward(l.messages) {
		if p.Act != ast.Do || p.From != l.self || p.To != hub || soleForm(p.Message, headGoal) == nil {
			continue
		}
		if goal, err := parseGoal(p.Body[0]); err == nil && goal.Text == text {
			return l.goal(p)
		}
	}
	return nil
}

// A Pursuit is a requester's view of one goal. It is not safe for concurrent use.
type Pursuit struct {
	c       *goalLog
	goal    *goalState
	retries bool
	resumed bool
	yielded int

	status   Status
	statusAt int // the conversation's length when status was read
}

// ID returns the id of the do that carries the goal.
func (p *Pursuit) ID() ast.ID { return p.goal.ID }

// Resumed reports whether the goal was found in the conversation, and not sent.
func (p *Pursuit) Resumed() bool { return p.resumed }

func (p *Pursuit) isOver() bool {
	return !p.c.isOpen(p.goal.message) && !slices.ContainsFunc(p.goal.tasks, p.c.isOpen)
}

// Follow yields the whole conversation, as it grows, until the goal and its
// tasks are closed. Called again, it goes on where it stopped. If ctx ends,
// the goal is left as it is.
func (p *Pursuit) Follow(ctx context.Context) iter.Seq2[Entry, error] {
	return seq.From(func(emit func(Entry) error) error {
		finished := func() bool { return p.yielded == len(p.c.messages) && p.isOver() }
		if err := p.c.view.Read(ctx); err != nil || finished() {
			return err
		}
		for entry, err := range p.c.view.Follow(ctx, p.yielded) {
			if err == nil {
				p.yielded = entry.N
				err = emit(entry)
			}
			if err != nil || finished() {
				return err
			}
		}
		return nil
	})
}

// Wait follows the goal to its end, and returns its artifacts in the plan's
// order. If it ended otherwise than done, the error is a [*Failure].
func (p *Pursuit) Wait(ctx context.Context) ([]Artifact, error) {
	for _, err := range p.Follow(ctx) {
		if err != nil {
			return nil, err
		}
	}
	status := p.Status()
	if status.Failure != nil {
		return nil, status.Failure
	}
	return status.Artifacts, nil
}

// Retract withdraws the goal, unless it is closed. The hub then retracts its
// running tasks, which [Pursuit.Wait] waits for.
func (p *Pursuit) Retract(ctx context.Context) error {
	_, err := p.c.view.SendFunc(ctx, func() *ast.Message {
		if !p.c.isOpen(p.goal.message) {
			return nil
		}
		return retraction(p.goal.Message, ast.NewForm(headCancelled))
	})
	return err
}
