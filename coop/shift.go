package coop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	// leaveTime is how long an agent that stops may take to close what it must, and then for its work to return.
	leaveTime = 5 * time.Second
	// withdrawTime is how long it may then take to withdraw its announcement.
	withdrawTime = 2 * time.Second
	// mostOpening bounds the conversations that are being read for a first decision.
	mostOpening = 32
	// mostResting bounds the conversations that are kept though nothing is under way in them.
	mostResting = 16
)

// A phase says how near an agent is to its end.
type phase int32

const (
	serving  phase = iota
	draining       // it takes on nothing new
	leaving        // and gives up its work
)

// A role is what makes an agent a hub, a specialist or a follower of rules.
type role struct {
	decide func(ctx context.Context, c *Conversation, p phase) decision
	// notice, unless it is nil, sees every event of the inbox, and reports whether that bears on all conversations.
	notice func(Event) bool

	offers   []Capability  // announced for as long as the name is held
	opens    []Conv        // decided on at the start, even if they are empty
	revisits bool          // after a replay, decide on every conversation, not only where a request is open
	grace    time.Duration // how long draining may last
}

// play holds the agent's name and serves its inbox until ctx ends. If the name
// is lost, all that was known is dropped, and the agent stands by for it again.
func (s *speaker) play(ctx context.Context, newRole func() role) error {
	for ctx.Err() == nil {
		err := s.playShift(ctx, newRole())
		switch {
		case errors.Is(err, ErrLeaseLost), errors.Is(err, ErrNotFound):
			s.Logger.Warn("starting over", "error", err)
			_ = wake.Sleep(ctx, firstPause) // the loop looks at ctx
		case err != nil && ctx.Err() == nil:
			return fmt.Errorf("agent %s: %w", s.name, err)
		}
	}
	return nil
}

// A shift is the time for which one process holds an agent's name.
type shift struct {
	*speaker
	role
	fail    context.CancelCauseFunc
	phase   atomic.Int32
	opening chan struct{}
	emptied wake.Waiters[struct{}]
	workers sync.WaitGroup // desks and jobs

	mu      sync.Mutex
	closed  bool
	desks   map[Conv]*desk
	resting []*Conversation // the latest last
}

func (s *speaker) playShift(ctx context.Context, r role) error {
	// The hold outlasts ctx, for the agent has last things to say.
	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(nil)
	stopWaiting := context.AfterFunc(ctx, func() { end(nil) })
	defer stopWaiting()
	var held context.Context
	var release func()
	err := s.persist(life, func() (err error) {
		held, release, err = s.bus.Hold(life, s.name)
		return err
	})
	if err != nil {
		return err
	}
	defer release()
	var withdraw func(context.Context) error
	if len(r.offers) > 0 {
		if withdraw, err = s.announce(held, r.offers); err != nil {
			return err
		}
	}
	stopWaiting()
	s.Logger.Info("serving")

	working, fail := context.WithCancelCause(held)
	sh := &shift{speaker: s, role: r, fail: fail, desks: map[Conv]*desk{}, opening: make(chan struct{}, mostOpening)}
	sh.workers.Go(func() { fail(sh.readInbox(working)) })
	select {
	case <-ctx.Done():
		sh.windDown(working, draining, r.grace)
		sh.windDown(working, leaving, leaveTime)
	case <-working.Done():
	}
	fail(nil)
	sh.close()
	if withdraw != nil && ctx.Err() != nil && held.Err() == nil {
		last, cancel := context.WithTimeout(held, withdrawTime)
		defer cancel()
		if err := withdraw(last); err != nil {
			s.Logger.Warn("stopping without withdrawing the announcement", "error", err)
		}
	}
	return context.Cause(working)
}

// windDown enters a phase, and waits at most so long for all desks to clear.
func (sh *shift) windDown(ctx context.Context, p phase, limit time.Duration) {
	sh.phase.Store(int32(p))
	sh.ringAll()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_ = sh.emptied.Until(ctx, struct{}{}, 0, func() (bool, error) { // either way the next phase follows
		sh.mu.Lock()
		defer sh.mu.Unlock()
		return len(sh.desks) == 0, nil
	})
}

func (sh *shift) ringAll() {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	for _, d := range sh.desks {
		d.ring()
	}
}

// close waits for what was cancelled to return, but not for ever.
func (sh *shift) close() {
	sh.mu.Lock()
	sh.closed = true
	sh.mu.Unlock()
	returned := make(chan struct{})
	go func() {
		sh.workers.Wait()
		close(returned)
	}()
	select {
	case <-returned:
	case <-time.After(leaveTime):
		sh.Logger.Error("leaving behind work that ignores its context")
	}
}

// readInbox replays the past into a backlog, and then has each event's conversation decided on.
func (sh *shift) readInbox(ctx context.Context) error {
	past := backlog{}
	for _, conv := range sh.opens {
		past.pin(conv)
	}
	var after uint64
	return sh.persist(ctx, func() error {
		start, caughtUp := after, false
		for event, err := range sh.bus.Inbox(ctx, sh.name, after) {
			if err != nil && (caughtUp || after != start) {
				return fmt.Errorf("%w: %w", errMovedOn, err)
			} else if err != nil {
				return err
			}
			after = max(after, event.Seq)
			if sh.notice != nil && sh.notice(event) {
				sh.ringAll()
			}
			switch {
			case event.Kind == CaughtUp:
				for conv := range past {
					sh.attend(ctx, conv, false)
				}
				past, caughtUp = nil, true
			case past != nil:
				past.note(event, sh.revisits)
			case event.Conv != AgentsConv || event.Kind == Deleted || (event.Message.Act != ast.Tell && event.Message.Act != ast.Retract):
				sh.attend(ctx, event.Conv, event.Kind == Deleted)
			}
		}
		return errors.New("the inbox ended")
	})
}

// attend has conv decided on soon.
func (sh *shift) attend(ctx context.Context, conv Conv, deleted bool) {
	select {
	case sh.opening <- struct{}{}:
	case <-ctx.Done():
		return
	}
	opened := sync.OnceFunc(func() { <-sh.opening })
	sh.mu.Lock()
	defer sh.mu.Unlock()
	d, busy := sh.desks[conv]
	if !busy && !sh.closed {
		d = &desk{shift: sh, conv: sh.wakeResting(conv), bell: make(chan struct{}, 1), jobs: map[*post]*runningJob{}}
		d.suspect.Store(deleted)
		sh.desks[conv] = d
		sh.workers.Go(func() { d.serve(ctx, opened) })
		return
	}
	opened()
	if busy {
		d.suspect.CompareAndSwap(false, deleted)
		d.ring()
	}
}

func (sh *shift) wakeResting(conv Conv) *Conversation {
	i := slices.IndexFunc(sh.resting, func(c *Conversation) bool { return c.name == conv })
	if i < 0 {
		return sh.conversation(conv)
	}
	c := sh.resting[i]
	sh.resting = slices.Delete(sh.resting, i, i+1)
	return c
}

// clear takes an idle desk away, unless its bell has rung again.
func (sh *shift) clear(d *desk) bool {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if len(d.bell) > 0 {
		return false
	}
	delete(sh.desks, d.conv.name)
	if sh.resting = append(sh.resting, d.conv); len(sh.resting) > mostResting {
		sh.resting = slices.Delete(sh.resting, 0, 1)
	}
	sh.emptied.Wake(struct{}{})
	return true
}
