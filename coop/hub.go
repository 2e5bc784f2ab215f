package coop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
)

// The names that a hub and a requester have unless they are given others.
const (
	DefaultHub       ast.Name = "hub"
	DefaultRequester ast.Name = "user"
)

// Limits are a hub's budgets for each goal. A goal that reaches one fails with the code limit.
type Limits struct {
	// Messages counts the goal, its tasks and the replies to them; if 0, [DefaultMaxMessages].
	Messages int
	// Time counts from the hub's ok, downtime included; if 0, there is no limit.
	Time time.Duration
}

// A Hub is the agent that takes goals: it plans each, gives the tasks to
// specialists, and closes the goal with their artifacts or their failure. All
// that it knows of a goal is in the log, so another process can carry on.
type Hub struct {
	Name    ast.Name // if empty, [DefaultHub]
	Planner Planner  // if nil, goals are refused, and requests go straight to the specialists

	// Specialists run with the hub, and the first that has a skill gets its
	// tasks. Other tasks are shared among those who announced the skill. Each
	// goes by its own Options, not the hub's.
	Specialists []*Specialist

	// People get the tasks of their skills that no specialist has, and are waited for as their timeouts say.
	People []Person
	// OnlyIn is as in [Specialist], for goals.
	OnlyIn Conv

	Limits  Limits
	Options AgentOptions
}

// Warnings returns those of the hub's vocabulary and of its specialists, each once.
func (h *Hub) Warnings() []string {
	warnings := take.VocabularyWarnings(h.Options.Vocabulary)
	for _, s := range h.Specialists {
		warnings = append(warnings, s.Warnings()...)
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

// Run runs the hub and its specialists until ctx ends, and then returns nil.
// Each waits until no other process holds its name.
func (h *Hub) Run(ctx context.Context, bus Bus) error {
	self, err := newParticipant(cmp.Or(h.Name, DefaultHub), bus, h.Options)
	if err != nil {
		return err
	}
	names := []ast.Name{self.Name}
	team, own := colleagues{people: h.People}, []Capability(nil)
	for _, s := range h.Specialists {
		names, own, team.words = append(names, s.Name), append(own, s.Capabilities()...), append(team.words, s.offers()...)
	}
	for _, p := range h.People {
		names, own = append(names, p.Name), append(own, p.Capabilities()...)
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) { // the second would stand by for ever
			return fmt.Errorf("%w %q: two of the hub's agents have it", ErrBadName, name)
		} else if err := checkName(name); err != nil {
			return err
		}
	}
	team.skills = own
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range h.Specialists {
		group.Go(func() error { return s.run(ctx, bus, team) })
	}
	directory := newDirectory(self, team)
	group.Go(func() error {
		return self.run(ctx, func(wakeAll func()) role { return h.role(self, own, directory, wakeAll) })
	})
	return group.Wait()
}

func (h *Hub) role(self *participant, own []Capability, directory *Directory, wakeAll func()) role {
	workers := &roster{hub: self, own: own, changed: wakeAll, leases: map[ast.Name]lease{}}
	workers.holds, _ = self.Bus.(bus.HoldReporter)
	_, conditional := self.Bus.(bus.ConditionalSender)
	loads := newDispatcher()
	open := func(c *Conversation, wake func()) decideFunc {
		state := hubState{Hub: h, c: foldGoals(c), own: own, ownWords: directory.own.words, conditional: conditional, directory: directory, mayWait: map[*message]bool{}}
		c.folds = append(c.folds, func(m *message) {
			if !m.forged {
				state.told.note(m.Message)
			}
			if m.Act == ast.Do && m.From == c.self && len(m.Body) == 1 && state.approvalTime(m.To, m.Body[0]) > 0 {
				state.mayWait[m] = true
			}
		})
		return func(ctx context.Context, p phase) decision {
			if len(state.c.goals) > 0 {
				workers.look(ctx, leaseFresh)
			}
			return state.decideWith(p, workers.offers(), loads, wake)
		}
	}
	var people []ast.Term
	for _, p := range h.People {
		people = append(people, p.form())
	}
	return role{
		open: open, notice: workers.notice, start: loads.start, watch: func(ctx context.Context) { workers.watch(ctx, loads.isBusy) },
		onlyIn: h.OnlyIn, directory: directory, announces: people,
	}
}

// decideWith fills in what other conversations bear on, and decides.
func (h hubState) decideWith(p phase, announced registry, loads *dispatcher, wake func()) decision {
	offers := slices.Concat(h.told, announced)
	h.phase, h.announced, h.known = p, announced, slices.Concat(h.own, offers.capabilities())
	h.awaited, h.awaitedUntil = offers.inHandover(h.c.now)
	open := map[ast.Name]int{}
	for _, request := range h.c.log.Open() {
		if do := h.c.at(request.N); do.From == h.c.self && do.Keys.Get(keyGoal) != nil {
			h.tasks = append(h.tasks, do)
			if !h.mayWait[do] || request.State != validate.Unanswered {
				open[do.To]++
			}
		}
	}
	claim := loads.begin(h.c.name, open, wake)
	h.assign = func(among []Capability) (Capability, bool) { return loads.assign(claim, among) }
	d := h.decide()
	if loads.end(h.c.name, claim) {
		h.c.WakeAt(h.c.now.Add(DefaultTimeout)) // any wake-up keeps the runner there to be woken sooner
	}
	return d
}
