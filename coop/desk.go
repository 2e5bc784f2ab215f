package coop

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// A decision is what an agent wants of a conversation as it stands.
type decision struct {
	moves []move
	jobs  map[*post]jobFunc // the work that should be running, by the request that calls for it
	wake  time.Time         // when to decide again if nothing happens
}

// A move is a message to send, without id, sender, stamp and signature.
type move struct {
	draft  *ast.Message
	serves *post // the request that fails if this cannot be sent; may be nil
	asIs   bool  // the user composed it, so its warnings are the user's affair
}

// A jobFunc is work that takes time: a task, or the making of a plan.
type jobFunc func(ctx context.Context) jobResult

type jobResult struct {
	plan     Plan
	artifact Artifact
	failure  *Failure
}

func (d *decision) say(serves *post, draft *ast.Message) {
	d.moves = append(d.moves, move{draft: draft, serves: serves})
}

func (d *decision) answer(request *post, f *Failure) { d.say(request, f.answering(request.Message)) }

func (d *decision) run(request *post, job jobFunc) {
	if d.jobs == nil {
		d.jobs = map[*post]jobFunc{}
	}
	d.jobs[request] = job
}

// wakeAfter asks for a decision as soon as t has passed.
func (d *decision) wakeAfter(t time.Time) {
	if !t.IsZero() {
		d.wake = sooner(d.wake, t.Add(stampStep))
	}
}

// A desk carries out an agent's decisions in one conversation, for as long as
// something is under way there.
type desk struct {
	*shift
	conv    *Conversation
	bell    chan struct{}
	suspect atomic.Bool // the conversation may have been deleted
	jobs    map[*post]*runningJob
	skewed  bool // the last message was refused for its stamp
}

type runningJob struct {
	cancel context.CancelFunc
	result atomic.Pointer[jobResult]
}

func (d *desk) ring() {
	select {
	case d.bell <- struct{}{}:
	default:
	}
}

// serve calls opened once it has made its first decisions.
func (d *desk) serve(ctx context.Context, opened func()) {
	defer opened()
	for ctx.Err() == nil {
		wake, err := d.settle(ctx)
		if errors.Is(err, ErrDeleted) {
			d.reconcile(ctx, nil)
			d.conv = d.conversation(d.conv.name)
			continue
		} else if err != nil {
			d.fail(err)
			return
		}
		opened()
		if len(d.jobs) == 0 && (wake.IsZero() || phase(d.phase.Load()) != serving) && d.clear(d) {
			return
		}
		d.pause(ctx, wake)
	}
}

func (d *desk) pause(ctx context.Context, until time.Time) {
	// Timers stand still while a machine sleeps, and deadlines do not.
	const longestNap = time.Minute
	var alarm <-chan time.Time
	if !until.IsZero() {
		alarm = time.After(min(max(until.Sub(d.Now()), stampStep), longestNap))
	}
	select {
	case <-d.bell:
	case <-alarm:
	case <-ctx.Done():
	}
}

// settle reads, decides and sends until nothing is left to say.
func (d *desk) settle(ctx context.Context) (wake time.Time, err error) {
	if err := d.refresh(ctx); err != nil {
		return wake, err
	}
	for ctx.Err() == nil {
		for request, job := range d.jobs {
			if result := job.result.Load(); result != nil {
				request.result = result
			}
		}
		d.conv.now, d.conv.wake = d.now(), time.Time{}
		next := d.decide(ctx, d.conv, phase(d.phase.Load()))
		d.reconcile(ctx, next.jobs)
		if changed, err := d.carryOut(ctx, next.moves); err != nil || !changed {
			return next.wake, err
		}
	}
	return wake, context.Cause(ctx)
}

func (d *desk) refresh(ctx context.Context) error {
	if d.suspect.Swap(false) && len(d.conv.posts) > 0 {
		err := d.persist(ctx, func() error {
			info, err := d.bus.Stat(ctx, d.conv.name)
			if err == nil && info.Epoch != d.conv.epoch {
				return ErrDeleted
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return d.catchUp(ctx, d.conv)
}

// reconcile stops the jobs that are no longer wanted, and starts those that are new.
func (d *desk) reconcile(ctx context.Context, wanted map[*post]jobFunc) {
	for request, job := range d.jobs {
		if wanted[request] == nil {
			job.cancel()
			delete(d.jobs, request)
			request.running = false
		}
	}
	for request, work := range wanted {
		if d.jobs[request] != nil {
			continue
		}
		ctx, cancel := context.WithCancel(ctx)
		job := &runningJob{cancel: cancel}
		d.jobs[request], request.running = job, true
		d.workers.Go(func() {
			result := jobResult{failure: Failf(ast.FailInternal, "the work ended its goroutine")}
			defer func() {
				if cause := recover(); cause != nil {
					d.Logger.Error("work panicked", "request", request.ID, "panic", cause, "stack", string(debug.Stack()))
					result.failure = Failf(ast.FailInternal, "panic: %v", cause)
				}
				if ctx.Err() == nil {
					job.result.Store(&result)
					d.ring()
				}
			}()
			result = work(ctx)
		})
	}
}

// carryOut sends moves in order, for as long as nobody else speaks in between.
// It reports whether there is anything new to decide on.
func (d *desk) carryOut(ctx context.Context, moves []move) (changed bool, err error) {
	for _, mv := range moves {
		if mv.serves != nil && mv.serves.abandoned {
			continue
		}
		known := len(d.conv.posts)
		err := d.make(ctx, mv)
		if refusal, refused := errors.AsType[*Refusal](err); refused {
			if err := d.catchUp(ctx, d.conv); err != nil || len(d.conv.posts) > known {
				return true, err
			}
			if d.giveUp(mv, refusal) {
				return true, nil
			}
			continue
		}
		if err != nil || len(d.conv.posts) > known+1 {
			return true, err
		}
		changed = true
	}
	return changed, nil
}

func (d *desk) make(ctx context.Context, mv move) error {
	entry, err := d.seal(d.conv, mv.draft, d.conv.now)
	if err != nil {
		return err
	}
	if m := entry.Message; !mv.asIs {
		if err := d.conv.vet(m); err != nil {
			return err
		}
		if m.ReplyTo == mv.serves.ID && m.Act != ast.Retract && d.conv.cited(m, m.ReplyTo) != mv.serves {
			return &Refusal{} // a later message has taken the id
		}
	}
	if _, err := d.send(ctx, d.conv, entry); err != nil {
		return err
	}
	d.skewed = false
	if mv.serves != nil && mv.draft.Act == ast.Ok {
		mv.serves.takenHere = true
	}
	return nil
}

// giveUp deals with a refusal that no other message caused. It reports whether
// the next decision will differ.
func (d *desk) giveUp(mv move, refusal *Refusal) bool {
	if refusal.Findings.Has(CodeAtSkew) && !d.skewed {
		d.skewed = true // the stamp grew old while the bus was away
		return true
	}
	d.Logger.Error("a message was refused", "conv", d.conv.name, "act", mv.draft.Act, "error", refusal)
	switch request := mv.serves; {
	case request == nil:
		return false
	case request.blocked != nil:
		request.abandoned = true
	case errors.Is(refusal, ErrTooLarge) || refusal.Findings.Has(codec.CodeLimit):
		request.blocked = Failf(ast.FailLimit, "%s", refusedText(mv, refusal))
	default:
		request.blocked = Failf(ast.FailInternal, "%s", refusedText(mv, refusal))
	}
	return true
}

func refusedText(mv move, refusal *Refusal) string {
	return fmt.Sprintf("the %s could not be sent: %v", mv.draft.Act, refusal)
}
