package coop

import (
	"cmp"
	"context"
	"errors"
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
	s, err := newSpeaker(cmp.Or(r.Name, DefaultRequester), bus, r.Options)
	if err != nil {
		return nil, err
	}
	p, hub := &Pursuit{speaker: s, c: s.conversation(conv)}, cmp.Or(r.Hub, DefaultHub)
	sent, err := s.insist(ctx, p.c, func() *ast.Message {
		if p.goal = p.c.latestGoal(hub, goal.Text); p.goal != nil && (again == nil || !again(p)) {
			return nil
		}
		do := ast.NewMessage(ast.Do, "", s.name, hub, goal.Form())
		if p.retries {
			do = besides(p.goal.Message, ast.Do, hub, goal.Form()).With(keyRetry, ast.RefTo(p.goal.ID))
		}
		return do
	})
	if err != nil {
		return nil, fmt.Errorf("cannot send the goal: %w", err)
	}
	p.goal, p.resumed = cmp.Or(sent, p.goal), sent == nil
	return p, nil
}

func (c *Conversation) latestGoal(hub ast.Name, text string) *post {
	for _, p := range slices.Backward(c.posts) {
		if p.Act != ast.Do || p.From != c.self || p.To != hub || soleForm(p.Message, headGoal) == nil {
			continue
		}
		if goal, err := parseGoal(p.Body[0]); err == nil && goal.Text == text {
			return p
		}
	}
	return nil
}

// A Pursuit is a requester's view of one goal. It is not safe for concurrent use.
type Pursuit struct {
	speaker *speaker
	c       *Conversation
	goal    *post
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
	return !p.c.isOpen(p.goal) && !slices.ContainsFunc(p.goal.tasks, p.c.isOpen)
}

// Follow yields the whole conversation, as it grows, until the goal and its
// tasks are closed. Called again, it goes on where it stopped. If ctx ends,
// the goal is left as it is.
func (p *Pursuit) Follow(ctx context.Context) iter.Seq2[Entry, error] {
	return seq.From(func(emit func(Entry) error) error {
		flush := func() error {
			for p.yielded < len(p.c.posts) {
				next := p.c.posts[p.yielded]
				p.yielded++
				if err := emit(Entry{Conv: p.c.name, Epoch: p.c.epoch, N: next.n, Text: next.text, Message: next.Message}); err != nil {
					return err
				}
			}
			return nil
		}
		var stopped error
		err := p.speaker.persist(ctx, func() error {
			if err := p.speaker.catchUp(ctx, p.c); err != nil {
				stopped = err
			} else if stopped = flush(); stopped == nil && !p.isOver() {
				return p.followLive(ctx, func() bool { stopped = flush(); return stopped == nil })
			}
			return nil
		})
		return cmp.Or(stopped, err)
	})
}

// followLive folds in messages as they come, and calls more after each.
func (p *Pursuit) followLive(ctx context.Context, more func() bool) error {
	for entry, err := range p.speaker.bus.Follow(ctx, p.c.name, len(p.c.posts)) {
		if err == nil && entry.N > len(p.c.posts) { // else Retract has read it already
			err = p.c.add(entry, p.speaker.now())
		}
		if mayPass(err) {
			return fmt.Errorf("%w: %w", errMovedOn, err)
		} else if err != nil {
			return err
		}
		if !more() || p.isOver() {
			return nil
		}
	}
	return errors.New("the bus stopped following")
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
	_, err := p.speaker.insist(ctx, p.c, func() *ast.Message {
		if !p.c.isOpen(p.goal) {
			return nil
		}
		return retraction(p.goal, ast.NewForm(headCancelled))
	})
	return err
}
