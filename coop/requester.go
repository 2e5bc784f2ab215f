package coop

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/seq"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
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
	return r.open(ctx, bus, conv, func(*Pursuit) *Goal { return &goal })
}

// Resume finds the latest goal with that text that the requester sent in conv,
// open or closed, and with that In and Plan, where goal has them. If there is none, it sends goal.
func (r Requester) Resume(ctx context.Context, bus Bus, conv Conv, goal Goal) (*Pursuit, error) {
	return r.open(ctx, bus, conv, func(p *Pursuit) *Goal {
		if p.findLatest(r.hub(), func(sent Goal) bool { return sent.Text == goal.Text && sent.hasDataOf(goal) }); p.goal != nil {
			return nil
		}
		return &goal
	})
}

// Retry is Resume, but if the goal ended in any other way than done, it sends
// it again. The hub then reuses the artifacts of the tasks that were finished.
// An In or a Plan that goal lacks is the earlier one's. A goal without a text
// stands for the latest in conv, and the error is [ErrNotFound] if there is none.
func (r Requester) Retry(ctx context.Context, bus Bus, conv Conv, goal Goal) (*Pursuit, error) {
	return r.open(ctx, bus, conv, func(p *Pursuit) *Goal {
		sent := p.findLatest(r.hub(), func(sent Goal) bool { return goal.Text == "" || sent.Text == goal.Text })
		again := goal
		if goal.Text == "" {
			again.Text, again.Lang = sent.Text, sent.Lang
		}
		if p.retries = p.goal != nil && (p.Status().Failure != nil || !sent.hasDataOf(goal)); p.retries {
			again.In, again.Plan = cmp.Or(goal.In, sent.In), cmp.Or(goal.Plan, sent.Plan)
		} else if p.goal != nil || goal.Text == "" {
			return nil
		}
		return &again
	})
}

func (r Requester) hub() ast.Name { return cmp.Or(r.Hub, DefaultHub) }

// hasDataOf reports whether g has the In and the Plan of other, as far as that has them.
func (g Goal) hasDataOf(other Goal) bool {
	own, wanted := g.Form().Keys, other.Form().Keys
	return !slices.ContainsFunc([]string{"in", "plan"}, func(key string) bool {
		return wanted.Get(key) != nil && (own.Get(key) == nil || !vocab.Equal(own.Get(key), wanted.Get(key)))
	})
}

// open sends the goal that choose returns. If that is nil, choose has found one to resume, or there is none.
func (r Requester) open(ctx context.Context, bus Bus, conv Conv, choose func(*Pursuit) *Goal) (*Pursuit, error) {
	self, err := newParticipant(cmp.Or(r.Name, DefaultRequester), bus, r.Options)
	if err != nil {
		return nil, err
	}
	p, hub := &Pursuit{c: foldGoals(self.conversation(conv))}, r.hub()
	sent, err := p.c.view.SendFunc(ctx, func() *ast.Message {
		goal := choose(p)
		if goal == nil {
			return nil
		}
		do := ast.NewMessage(ast.Do, "", self.Name, hub, goal.Form())
		if p.retries {
			do = besides(p.goal.Message, ast.Do, hub, goal.Form()).With(KeyRetry, ast.RefTo(p.goal.ID))
		}
		return do
	})
	if err != nil {
		return nil, fmt.Errorf("cannot send the goal: %w", err)
	}
	if p.resumed = sent.N == 0; !p.resumed {
		p.goal = p.c.goal(p.c.at(sent.N))
	} else if p.goal == nil {
		return nil, fmt.Errorf("a goal of @%s in the conversation %s was %w", self.Name, diag.Printable(string(conv)), ErrNotFound)
	}
	return p, nil
}

// findLatest makes p's goal the latest that its requester has sent to hub and that fits, or nil.
func (p *Pursuit) findLatest(hub ast.Name, fits func(Goal) bool) Goal {
	p.goal = nil
	for _, m := range slices.Backward(p.c.messages) {
		if !isGoal(m) || m.From != p.c.self || m.To != hub {
			continue
		}
		if goal, err := parseGoal(m.Body[0]); err == nil && fits(goal) {
			p.goal = p.c.goal(m)
			return goal
		}
	}
	return Goal{}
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
