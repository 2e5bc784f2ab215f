package coop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/ast"
)

// The names that a hub and a requester have unless they are given others.
const (
	DefaultHub       ast.Name = "hub"
	DefaultRequester ast.Name = "user"
)

// Limits are a hub's budgets for each goal. A goal that reaches one fails with the code limit.
type Limits struct {
	// Messages counts all in the conversation from the goal on; if 0, [DefaultMaxMessages].
	Messages int
	// Time counts from the hub's ok, downtime included; if 0, there is no limit.
	Time time.Duration
}

// A Hub is the agent that takes goals: it plans each, gives the tasks to
// specialists, and closes the goal with their artifacts or their failure. All
// that it knows of a goal is in the log, so another process can carry on.
type Hub struct {
	Name    ast.Name // if empty, [DefaultHub]
	Planner Planner

	// Specialists run with the hub, and get the tasks that they have the skill
	// for. Other tasks go to whoever announced that skill last. Each
	// goes by its own Options, not the hub's.
	Specialists []*Specialist

	Limits  Limits
	Options AgentOptions
}

// Run runs the hub and its specialists until ctx ends, and then returns nil.
// Each waits until no other process holds its name.
func (h *Hub) Run(ctx context.Context, bus Bus) error {
	self, err := newParticipant(cmp.Or(h.Name, DefaultHub), bus, h.Options)
	if err != nil {
		return err
	}
	if h.Planner == nil {
		return errors.New("the hub has no planner")
	}
	names := map[ast.Name]bool{self.Name: true}
	for _, s := range h.Specialists {
		if names[s.Name] { // the second would stand by for ever
			return fmt.Errorf("%w %q: two of the hub's agents have it", ErrBadName, s.Name)
		}
		names[s.Name] = true
	}
	var own []Capability
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range h.Specialists {
		own = append(own, s.Capabilities()...)
		group.Go(func() error { return s.Run(ctx, bus) })
	}
	group.Go(func() error { return self.run(ctx, func() role { return h.role(own) }) })
	return group.Wait()
}

func (h *Hub) role(own []Capability) role {
	var announced atomic.Pointer[registry]
	announced.Store(new(registry))
	return role{
		notice: func(event Event) bool {
			if event.Conv != AgentsConv {
				return false
			}
			var next registry
			if event.Kind == Stored {
				next = *announced.Load()
				if !isForged(event.Message, h.Options.Keys) {
					next.note(event.Message)
				}
			}
			announced.Store(&next)
			return true
		},
		open: func(c *Conversation, _ func()) decideFunc {
			goals := foldGoals(c)
			var told registry // in this conversation
			c.folds = append(c.folds, func(m *message) {
				if !m.forged {
					told.note(m.Message)
				}
			})
			return func(_ context.Context, p phase) decision {
				offers := slices.Concat(told, *announced.Load())
				state := hubState{Hub: h, c: goals, phase: p, known: slices.Concat(own, offers.capabilities())}
				state.awaited, state.awaitedUntil = offers.inHandover(c.now)
				return state.decide()
			}
		},
	}
}
