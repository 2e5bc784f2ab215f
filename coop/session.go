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
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/retry"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	// leaveTime is how long an agent that stops may take to close what it must, and then for its work to return.
	leaveTime = 5 * time.Second
	// withdrawTime is how long it may then take to withdraw its announcement.
	withdrawTime = 2 * time.Second
	// mostOpening bounds the conversations that are being read for a first decision.
	mostOpening = 32
	// mostArrived bounds the messages of the inbox that a runner has yet to take in.
	mostArrived = 32
	// mostIdle bounds the conversations that are kept though nothing is under way in them.
	mostIdle = 16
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
	// open sets up the agent's folds of a conversation that is still empty. Calling
	// wake, from any goroutine, brings another decision if the last one left a job or a wake-up.
	open func(c *Conversation, wake func()) decideFunc
	// notice, unless it is nil, sees every event of the inbox, and reports whether that bears on all conversations.
	notice func(Event) bool

	// start, unless it is nil, is called once each conversation of the replay has had its first decisions.
	start func()
	// watch, unless it is nil, runs for as long as the name is held.
	watch func(context.Context)

	onlyIn    Conv // as in [take.Performer]
	directory *Directory

	announces []ast.Term    // told in [AgentsConv] for as long as the name is held
	opens     []Conv        // decided on at the start, even if they are empty
	wakes     <-chan Conv   // decided on when they are received
	revisits  bool          // after a replay, decide on every conversation, not only where a request is open
	grace     time.Duration // how long draining may last
}

// run holds the agent's name and serves its inbox until ctx ends. If the name
// is lost, all that was known is dropped, and the agent stands by for it again.
func (p *participant) run(ctx context.Context, newRole func(wakeAll func()) role) error {
	for ctx.Err() == nil {
		err := p.runSession(ctx, newRole)
		switch {
		case errors.Is(err, ErrLeaseLost), errors.Is(err, ErrNotFound):
			p.Logger.Warn("starting over", "error", err)
			_ = wake.Sleep(ctx, retry.FirstPause) // the loop looks at ctx
		case err != nil && ctx.Err() == nil:
			return fmt.Errorf("agent %s: %w", p.Name, err)
		}
	}
	return nil
}

// A session is the time for which one process holds an agent's name.
type session struct {
	*participant
	role
	fail    context.CancelCauseFunc
	phase   atomic.Int32
	opening chan struct{}
	emptied wake.Waiters[struct{}]
	workers sync.WaitGroup // runners and jobs

	mu      sync.Mutex
	closed  bool
	runners map[Conv]*runner
	idle    []*runner // retired, the latest last
}

func (p *participant) runSession(ctx context.Context, newRole func(wakeAll func()) role) error {
	s := &session{participant: p, runners: map[Conv]*runner{}, opening: make(chan struct{}, mostOpening)}
	s.role = newRole(s.wakeAll)
	// The hold outlasts ctx, for the agent has last things to say.
	life, end := context.WithCancelCause(context.WithoutCancel(ctx))
	defer end(nil)
	stopWaiting := context.AfterFunc(ctx, func() { end(nil) })
	defer stopWaiting()
	var held context.Context
	var release func()
	err := p.retry.Do(life, func(func()) (err error) {
		held, release, err = p.Bus.Hold(life, p.Name)
		return err
	})
	if err != nil {
		return err
	}
	defer release()
	announced := announcement{agents: p.Open(AgentsConv, nil), own: s.announces}
	if len(s.announces) > 0 {
		if err := announced.send(held, keyLease); err != nil {
			return err
		}
	}
	stopWaiting()
	p.Logger.Info("serving")

	working, fail := context.WithCancelCause(held)
	s.fail = fail
	s.workers.Go(func() { fail(s.readInbox(working)) })
	s.workers.Go(func() { s.readWakes(working) })
	if s.watch != nil {
		s.workers.Go(func() { s.watch(working) })
	}
	select {
	case <-ctx.Done():
		if s.phase.Store(int32(draining)); s.grace > 0 && announced.told != nil && !s.isIdle() {
			last, cancel := context.WithTimeout(working, withdrawTime)
			_ = announced.send(last, keyLease, keyDraining) // or else new tasks wait for the withdrawal
			cancel()
		}
		s.windDown(working, draining, s.grace)
		s.windDown(working, leaving, leaveTime)
	case <-working.Done():
	}
	fail(nil)
	s.close()
	if announced.told != nil && ctx.Err() != nil && held.Err() == nil {
		last, cancel := context.WithTimeout(held, withdrawTime)
		defer cancel()
		if err := announced.withdraw(last); err != nil {
			p.Logger.Warn("stopping without withdrawing the announcement", "error", err)
		}
	}
	return context.Cause(working)
}

// windDown enters a phase, and waits at most so long for all runners to retire.
func (s *session) windDown(ctx context.Context, next phase, limit time.Duration) {
	s.phase.Store(int32(next))
	s.wakeAll()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_ = s.emptied.Until(ctx, struct{}{}, 0, func() (bool, error) { return s.isIdle(), nil }) // either way the next phase follows
}

func (s *session) isIdle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.runners) == 0
}

func (s *session) wakeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runners {
		r.wake()
	}
}

// close waits for what was cancelled to return, but not for ever.
func (s *session) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	returned := make(chan struct{})
	go func() {
		s.workers.Wait()
		close(returned)
	}()
	select {
	case <-returned:
	case <-time.After(leaveTime):
		s.Logger.Error("leaving behind work that ignores its context")
	}
}

// readInbox replays the past into a backlog, and then has each event's conversation decided on.
func (s *session) readInbox(ctx context.Context) error {
	past := backlog{}
	for _, conv := range s.opens {
		past.pin(conv)
	}
	var after uint64
	return s.retry.Do(ctx, func(progress func()) error {
		for event, err := range s.Bus.Inbox(ctx, s.Name, after) {
			if damage, ok := errors.AsType[*bus.DamageError](err); ok && damage.Mark.Seq > after {
				after = damage.Mark.Seq // it costs only its own conversation
				progress()
			}
			if err != nil {
				return err
			}
			progress()
			after = max(after, event.Seq)
			if s.notice != nil && s.notice(event) {
				s.wakeAll()
			}
			switch {
			case event.Kind == CaughtUp:
				if past != nil {
					s.resume(ctx, past)
				}
				past = nil
			case past != nil:
				past.note(event, s.revisits)
			case event.Conv != AgentsConv || event.Kind == Deleted || (event.Message.Act != ast.Tell && event.Message.Act != ast.Retract):
				s.attend(ctx, event.Conv, event, func() {})
			}
		}
		return errors.New("the inbox ended")
	})
}

// resume has the conversations of the replay decided on, and then starts the role.
func (s *session) resume(ctx context.Context, past backlog) {
	var opening sync.WaitGroup
	for conv := range past {
		opening.Add(1)
		s.attend(ctx, conv, Event{}, opening.Done)
	}
	if s.start != nil {
		opening.Wait()
		s.start()
	}
}

func (s *session) readWakes(ctx context.Context) {
	for {
		select {
		case conv, ok := <-s.wakes:
			if !ok {
				return
			} else if err := conv.Check(); err != nil {
				s.Logger.Error("woken for no conversation", "error", err)
			} else {
				s.attend(ctx, conv, Event{}, func() {})
			}
		case <-ctx.Done():
			return
		}
	}
}

// attend has conv decided on soon. It calls done once that is seen to, or given up.
func (s *session) attend(ctx context.Context, conv Conv, cause Event, done func()) {
	select {
	case s.opening <- struct{}{}:
	case <-ctx.Done():
		done()
		return
	}
	opened := sync.OnceFunc(func() { <-s.opening; done() })
	s.mu.Lock()
	defer s.mu.Unlock()
	r, busy := s.runners[conv]
	if !busy && !s.closed {
		r = s.runnerFor(conv)
		r.notify(cause)
		s.runners[conv] = r
		s.workers.Go(func() { r.serve(ctx, opened) })
		return
	}
	opened()
	if busy {
		r.notify(cause)
		r.wake()
	}
}

// runnerFor returns conv's idle runner, or a new one.
func (s *session) runnerFor(conv Conv) *runner {
	if i := slices.IndexFunc(s.idle, func(r *runner) bool { return r.convName == conv }); i >= 0 {
		r := s.idle[i]
		s.idle = slices.Delete(s.idle, i, i+1)
		return r
	}
	r := &runner{session: s, convName: conv, signal: make(chan struct{}, 1), arrived: make(chan Entry, mostArrived)}
	r.reset()
	return r
}

// retire takes an idle runner away, unless it was woken again.
func (s *session) retire(r *runner) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(r.signal) > 0 {
		return false
	}
	delete(s.runners, r.convName)
	if s.idle = append(s.idle, r); len(s.idle) > mostIdle {
		s.idle = slices.Delete(s.idle, 0, 1)
	}
	s.emptied.Wake(struct{}{})
	return true
}
