// Package wake lets goroutines wait for changes to things named by keys.
package wake

import (
	"context"
	"sync"
	"time"
)

// Waiters records who waits for what. The zero value is ready, and keeps nothing
// for a key that nobody waits for.
type Waiters[K comparable] struct {
	mu      sync.Mutex
	waiters map[K]map[chan struct{}]struct{}
}

// Wake makes those who wait for key look again.
func (w *Waiters[K]) Wake(key K) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for signal := range w.waiters[key] {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}

// Until calls done until it returns true or an error: at once, after each Wake
// of key and, unless poll is 0, that often. A Wake during a call is not missed.
func (w *Waiters[K]) Until(ctx context.Context, key K, poll time.Duration, done func() (bool, error)) error {
	signal := w.join(key)
	defer w.leave(key, signal)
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
		case <-signal:
		case <-tick:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (w *Waiters[K]) join(key K) chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.waiters == nil {
		w.waiters = map[K]map[chan struct{}]struct{}{}
	}
	if w.waiters[key] == nil {
		w.waiters[key] = map[chan struct{}]struct{}{}
	}
	signal := make(chan struct{}, 1)
	w.waiters[key][signal] = struct{}{}
	return signal
}

func (w *Waiters[K]) leave(key K, signal chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiters[key], signal)
	if len(w.waiters[key]) == 0 {
		delete(w.waiters, key)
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

// Sooner returns the earlier of two times to wake at, of which a zero one is never.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
