package coop

import (
	"cmp"
	"slices"
	"sync"

	"github.com/aicl-go/aicl/ast"
)

// A dispatcher shares agents among a hub's conversations. It gives none more
// tasks than it runs at once, and those that wait for an agent take turns.
type dispatcher struct {
	mu      sync.Mutex
	counted bool // every conversation with open tasks has reported them
	claims  map[Conv]*claim
	agents  map[ast.Name]*agentLoad
	given   uint64 // tasks so far
}

// A claim is one conversation's share.
type claim struct {
	open map[ast.Name]int // its tasks, by agent
	wake func()
}

type agentLoad struct {
	open    int
	latest  uint64 // the count of tasks given when it last got one
	waiting []waiter
}

type waiter struct {
	*claim
	limit int  // of the agent, as this conversation knows it
	stale bool // the decision under way has not asked again
}

func newDispatcher() *dispatcher {
	return &dispatcher{claims: map[Conv]*claim{}, agents: map[ast.Name]*agentLoad{}}
}

func (d *dispatcher) agent(name ast.Name) *agentLoad {
	if d.agents[name] == nil {
		d.agents[name] = &agentLoad{}
	}
	return d.agents[name]
}

func (a *agentLoad) place(c *claim) int {
	return slices.IndexFunc(a.waiting, func(w waiter) bool { return w.claim == c })
}

// start lets tasks be given out.
func (d *dispatcher) start() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.counted = true
	d.wakeWaiters()
}

func (d *dispatcher) isBusy() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.claims) > 0
}

// begin opens a decision in conv, whose log shows these tasks to be open.
func (d *dispatcher) begin(conv Conv, open map[ast.Name]int, wake func()) *claim {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := cmp.Or(d.claims[conv], &claim{})
	for name, n := range c.open {
		d.agent(name).open -= n
	}
	for name, n := range open {
		d.agent(name).open += n
	}
	for _, a := range d.agents {
		if i := a.place(c); i >= 0 {
			a.waiting[i].stale = true
		}
	}
	c.open, c.wake, d.claims[conv] = open, wake, c
	return c
}

// assign picks the agent for one more task: of those that have room, the one
// with the fewest tasks, and then the one that has gone longest without. If none
// has, the conversation is woken when its turn comes.
func (d *dispatcher) assign(c *claim, among []Capability) (chosen Capability, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var best *agentLoad
	for _, candidate := range among {
		a := d.agent(candidate.Agent)
		ahead := a.place(c)
		if ahead < 0 {
			ahead, a.waiting = len(a.waiting), append(a.waiting, waiter{})
		}
		a.waiting[ahead] = waiter{claim: c, limit: cmp.Or(candidate.Parallel, DefaultParallel)}
		if d.hasRoom(a, ahead) && (best == nil || cmp.Or(cmp.Compare(a.open, best.open), cmp.Compare(a.latest, best.latest)) < 0) {
			chosen, best = candidate, a
		}
	}
	if best == nil {
		return chosen, false
	}
	for _, candidate := range among {
		a := d.agent(candidate.Agent)
		a.waiting = slices.DeleteFunc(a.waiting, func(w waiter) bool { return w.claim == c })
	}
	d.given++
	best.open, best.latest = best.open+1, d.given
	c.open[chosen.Agent]++
	return chosen, true
}

// hasRoom reports whether a can take a task of its waiter i, after one of each before it.
func (d *dispatcher) hasRoom(a *agentLoad, i int) bool {
	return d.counted && a.open+i < a.waiting[i].limit
}

// end closes the decision, and reports whether the conversation waits for an agent.
func (d *dispatcher) end(conv Conv, c *claim) (waits bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, a := range d.agents {
		a.waiting = slices.DeleteFunc(a.waiting, func(w waiter) bool { return w.claim == c && w.stale })
		waits = waits || a.place(c) >= 0
	}
	if !waits && len(c.open) == 0 {
		delete(d.claims, conv)
	}
	d.wakeWaiters()
	return waits
}

func (d *dispatcher) wakeWaiters() {
	for _, a := range d.agents {
		for i, w := range a.waiting {
			if d.hasRoom(a, i) {
				w.wake()
			}
		}
	}
}
