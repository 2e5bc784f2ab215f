// Package wake lets goroutines wait for changes to things named by keys.
package wake

import (
	"context"
	"sync"
	"time"
)

// A Board holds who waits for what. The zero Board is ready, and keeps nothing
// for a key that nobody waits for.
type Board[K comparable] struct {
	mu      sync.Mutex
	waiters map[K]map[chan struct{}]struct{}
}

// Wake makes those who wait for key look again.
func (b *Board[K]) Wake(key K) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for bell := range b.waiters[key] {
		select {
		case bell <- struct{}{}:
		default:
		}
	}
}

// Until calls done until it returns true or an error: at once, after each Wake
// of key and, unless poll is 0, that often. A Wake during a call is not missed.
func (b *Board[K]) Until(ctx context.Context, key K, poll time.Duration, done func() (bool, error)) error {
	bell := b.join(key)
	defer b.leave(key, bell)
	var tick <-chan time.Time
	if poll > 0 {
		ticker := time.NewTicker(poll)
		defer ticker.Stop()
		tick = ticker.C
	}
	for ctx.Err() == nil {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-bell:
		case <-tick:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (b *Board[K]) join(key K) chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiters == nil {
		b.waiters = map[K]map[chan struct{}]struct{}{}
	}
	if b.waiters[key] == nil {
		b.waiters[key] = map[chan struct{}]struct{}{}
	}
	bell := make(chan struct{}, 1)
	b.waiters[key][bell] = struct{}{}
	return bell
}

func (b *Board[K]) leave(key K, bell chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.waiters[key], bell)
	if len(b.waiters[key]) == 0 {
		delete(b.waiters, key)
	}
}

// Sleep waits for d, or returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
