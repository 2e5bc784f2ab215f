package view

import (
	"context"
	"sync"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/validate"
)

const (
	// modelLifetime is how long a model is kept after its last use. A hidden tab may ask only once a minute.
	modelLifetime = 2 * time.Minute
	// cacheBytes is roughly what all models may take together; past it, idle ones are dropped.
	cacheBytes = 256 << 20
	// What a model is taken to cost: by itself, and for each message or finding.
	modelBytes, itemBytes = 64 << 10, 300
)

// A modelCache has one model for each conversation that is being viewed.
type modelCache struct {
	bus  bus.Bus
	opts validate.Options

	mu      sync.Mutex
	entries map[bus.Conv]*cachedModel
	bytes   int
}

type cachedModel struct {
	model
	turn chan struct{} // full while somebody has the model

	// These are under the cache's lock.
	users  int // those that have it or wait for it
	bytes  int
	expiry *time.Timer
}

// acquire waits for its turn with the model of conv, which lasts until release.
func (c *modelCache) acquire(ctx context.Context, conv bus.Conv) (m *model, release func(), err error) {
	e := c.join(conv)
	select {
	case e.turn <- struct{}{}:
	case <-ctx.Done():
		c.leave(conv, e, 0)
		return nil, nil, ctx.Err()
	}
	return &e.model, func() {
		c.leave(conv, e, modelBytes+itemBytes*(len(e.marks)+len(e.findings))+len(e.answer.JSON))
		<-e.turn
	}, nil
}

func (c *modelCache) join(conv bus.Conv) *cachedModel {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[conv]
	if e == nil {
		e = &cachedModel{model: model{bus: c.bus, conv: conv, opts: c.opts}, turn: make(chan struct{}, 1)}
		e.expiry = time.AfterFunc(modelLifetime, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.dropIfUnused(conv, e)
		})
		c.entries[conv] = e
	}
	e.users++
	return e
}

// leave ends a use of e. Unless bytes is 0, it is the model's size now.
func (c *modelCache) leave(conv bus.Conv, e *cachedModel, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.users--; bytes != 0 {
		c.bytes, e.bytes = c.bytes+bytes-e.bytes, bytes
	}
	e.expiry.Reset(modelLifetime)
	for other, idle := range c.entries { // in no order, so that no round of viewers misses every time
		if c.bytes <= cacheBytes {
			break
		}
		if other != conv {
			c.dropIfUnused(other, idle)
		}
	}
}

func (c *modelCache) dropIfUnused(conv bus.Conv, e *cachedModel) {
	if e.users == 0 && c.entries[conv] == e {
		e.expiry.Stop()
		delete(c.entries, conv)
		c.bytes -= e.bytes
	}
}
