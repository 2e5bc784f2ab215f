package bus

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// A bus keeps the state of the conversations that it used last, and rebuilds
// any other by replay. A heavy state is kept past the budget while it is in use
// now and then, or every send to a long conversation would replay it.
// Past the ceiling only the one that was used last is.
const (
	cacheBudget  = 8 << 20  // the estimated bytes of idle states, for light and for heavy ones
	heavyState   = 64 << 10 // the estimate from which a state is heavy
	heavyGrace   = 5 * time.Minute
	heavyCeiling = 256 << 20
)

// A convSlot is a conversation's state and the turn to use it.
type convSlot struct {
	conv   Conv
	turn   chan struct{}
	state  *convState // guarded by turn
	streak streak     // likewise

	// Guarded by the cache's lock.
	users  int
	weight int
	since  time.Time
	queue  *idleQueue // where it waits while idle
	place  *list.Element
}

type convCache struct {
	budget int
	now    func() time.Time

	mu           sync.Mutex
	slots        map[Conv]*convSlot
	light, heavy idleQueue
}

func newConvCache(budget int, now func() time.Time) *convCache {
	return &convCache{budget: budget, now: now, slots: map[Conv]*convSlot{}}
}

// acquire waits for the turn at conv. Other conversations are not held up.
func (c *convCache) acquire(ctx context.Context, conv Conv) (*convSlot, error) {
	slot := c.enter(conv)
	select {
	case slot.turn <- struct{}{}:
		return slot, nil
	case <-ctx.Done():
		c.leave(slot)
		return nil, ctx.Err()
	}
}

func (c *convCache) release(slot *convSlot) {
	<-slot.turn
	c.leave(slot)
}

func (c *convCache) enter(conv Conv) *convSlot {
	c.mu.Lock()
	defer c.mu.Unlock()
	slot := c.slots[conv]
	if slot == nil {
		slot = &convSlot{conv: conv, turn: make(chan struct{}, 1)}
		c.slots[conv] = slot
	} else if slot.users == 0 {
		slot.queue.remove(slot)
	}
	slot.users++
	return slot
}

func (c *convCache) leave(slot *convSlot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slot.users--; slot.users > 0 {
		return
	}
	// With no user left, nobody has the turn.
	if slot.state == nil || slot.state.last.N == 0 {
		delete(c.slots, slot.conv)
		return
	}
	slot.weight, slot.since, slot.queue = slot.state.weight, c.now(), &c.light
	if slot.weight >= heavyState {
		slot.queue = &c.heavy
	}
	slot.place = slot.queue.slots.PushBack(slot)
	slot.queue.weight += slot.weight
	for c.light.weight > c.budget {
		c.evict(c.light.oldest())
	}
	for c.heavy.weight > heavyCeiling && c.heavy.slots.Len() > 1 {
		c.evict(c.heavy.oldest())
	}
	for c.heavy.weight > c.budget && slot.since.Sub(c.heavy.oldest().since) >= heavyGrace {
		c.evict(c.heavy.oldest())
	}
}

func (c *convCache) evict(slot *convSlot) {
	slot.queue.remove(slot)
	delete(c.slots, slot.conv)
}

// An idleQueue holds slots that nobody uses, the longest idle first.
type idleQueue struct {
	slots  list.List
	weight int
}

func (q *idleQueue) oldest() *convSlot { return q.slots.Front().Value.(*convSlot) }

func (q *idleQueue) remove(slot *convSlot) {
	q.slots.Remove(slot.place)
	q.weight -= slot.weight
}
