// Package fanout has one goroutine read a log for all who wait on it, and wakes
// only those whom an item concerns.
package fanout

import (
	"context"
	"errors"
	"sync"

	"github.com/aicl-go/aicl/ast"
)

// A subscription holds at most so much that it has not taken.
const (
	maxItems = 1024
	maxBytes = 4 << 20
)

// ErrBehind ends a subscription that did not keep up. Its owner must read on by itself.
var ErrBehind = errors.New("the subscriber fell behind")

// An Item is a value at its position in a log.
type Item[T any] struct {
	Pos   uint64
	For   [2]ast.Name // whom it concerns; [ast.Everyone] is all
	Size  int         // about how many bytes it keeps alive
	Value T
}

// A Source publishes, in order, the items of a log after a position, until ctx ends or it fails.
type Source[T any] func(ctx context.Context, after uint64, publish func(Item[T])) error

// A Set holds the logs that have subscribers, by their keys. The zero Set is ready.
type Set[K comparable, T any] struct {
	mu    sync.Mutex
	feeds map[K]*feed[T]
}

type feed[T any] struct {
	pos    uint64
	stop   context.CancelFunc
	byName map[ast.Name]map[*Subscription[T]]struct{}
}

// A Subscription receives the items for one name.
type Subscription[T any] struct {
	// From is the position after which its items begin. It is the one asked
	// for, or a later one if the source had gone past that.
	From uint64
	// Close must be called, once. The source stops with its last subscription.
	Close func()

	ready chan struct{}
	mu    *sync.Mutex // the set's, which guards the rest
	queue []Item[T]
	size  int
	err   error
}

// Subscribe asks for the items after a position that concern name, or for all
// if that is empty. It starts source unless one is running for key.
func (s *Set[K, T]) Subscribe(ctx context.Context, key K, name ast.Name, after uint64, source Source[T]) *Subscription[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.feeds[key]
	if f == nil {
		f = s.start(ctx, key, after, source)
	}
	sub := &Subscription[T]{From: max(after, f.pos), ready: make(chan struct{}, 1), mu: &s.mu}
	if f.byName[name] == nil {
		f.byName[name] = map[*Subscription[T]]struct{}{}
	}
	f.byName[name][sub] = struct{}{}
	sub.Close = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if delete(f.byName[name], sub); len(f.byName[name]) == 0 {
			delete(f.byName, name)
		}
		if len(f.byName) == 0 {
			s.end(key, f, context.Canceled)
		}
	}
	return sub
}

func (s *Set[K, T]) start(ctx context.Context, key K, after uint64, source Source[T]) *feed[T] {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	f := &feed[T]{pos: after, stop: stop, byName: map[ast.Name]map[*Subscription[T]]struct{}{}}
	if s.feeds == nil {
		s.feeds = map[K]*feed[T]{}
	}
	s.feeds[key] = f
	go func() {
		err := source(ctx, after, func(item Item[T]) {
			s.mu.Lock()
			defer s.mu.Unlock()
			f.publish(item)
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		s.end(key, f, err)
	}()
	return f
}

func (s *Set[K, T]) end(key K, f *feed[T], err error) {
	if f.stop(); s.feeds[key] == f {
		delete(s.feeds, key)
	}
	for _, subs := range f.byName {
		for sub := range subs {
			sub.fail(err)
		}
	}
}

func (f *feed[T]) publish(item Item[T]) {
	f.pos = item.Pos
	offer := func(name ast.Name) {
		for sub := range f.byName[name] {
			sub.offer(item)
		}
	}
	if item.For[0] == ast.Everyone || item.For[1] == ast.Everyone {
		for name := range f.byName {
			offer(name)
		}
		return
	}
	offer("")
	offer(item.For[0])
	offer(item.For[1])
}

func (s *Subscription[T]) offer(item Item[T]) {
	switch n := len(s.queue); {
	case s.err != nil, item.Pos <= s.From, n > 0 && s.queue[n-1].Pos == item.Pos:
	case n >= maxItems, s.size >= maxBytes:
		s.fail(ErrBehind)
	default:
		s.queue, s.size = append(s.queue, item), s.size+item.Size
		s.wake()
	}
}

func (s *Subscription[T]) fail(err error) {
	if s.err == nil {
		s.err = err
		s.wake()
	}
}

func (s *Subscription[T]) wake() {
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// Next waits for an item. The source's error, or [ErrBehind], comes after the items before it.
func (s *Subscription[T]) Next(ctx context.Context) (Item[T], error) {
	for ctx.Err() == nil {
		if item, ok, err := s.take(); ok || err != nil {
			return item, err
		}
		select {
		case <-s.ready:
		case <-ctx.Done():
		}
	}
	return Item[T]{}, ctx.Err()
}

func (s *Subscription[T]) take() (item Item[T], ok bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return item, false, s.err
	}
	item, s.queue[0] = s.queue[0], Item[T]{}
	s.queue, s.size = s.queue[1:], s.size-item.Size
	return item, true, nil
}
