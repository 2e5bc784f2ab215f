package coop

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/aicl-go/aicl/ast"
)

// Background lets a [Rule] do what takes time. The first call with a key starts
// work, and when that returns the rule is asked again; from then on the call
// gives its result, with done set. A panic in work is an error.
//
// The rule must make the call in each decision for as long as it wants the work
// or its result. Once it does not, work's context ends and the result is
// forgotten, as it is by a restart. Work must not use c.
func Background[T any](c *Conversation, key string, work func(context.Context) (T, error)) (result T, done bool, err error) {
	if result, done, err = jobResult[T](c, jobKey{name: key}); !done {
		runJob(c, jobKey{name: key}, work)
	}
	return result, done, err
}

// A jobKey names a job within its conversation.
type jobKey struct {
	request *message // that calls for it; may be nil
	name    string
}

// A job is work in the background. It lasts while each decision wants it.
type job struct {
	work   func(context.Context) (any, error)
	wanted bool               // by the decision under way
	cancel context.CancelFunc // nil until it is started

	done  atomic.Bool
	value any // with err, to be read once done is set
	err   error
}

func (j *job) isDone() bool { return j != nil && j.done.Load() }

// runJob has work started after this decision, or kept if it is there already.
func runJob[T any](c *Conversation, key jobKey, work func(context.Context) (T, error)) {
	if c.jobs[key] == nil {
		c.jobs[key] = &job{work: func(ctx context.Context) (any, error) { return work(ctx) }}
	}
	c.jobs[key].wanted = true
}

// jobResult returns what a finished job gave, and keeps that for the next decision.
func jobResult[T any](c *Conversation, key jobKey) (value T, done bool, err error) {
	j := c.jobs[key]
	if !j.isDone() {
		return value, false, nil
	}
	j.wanted = true
	value, ok := j.value.(T)
	if !ok && j.value != nil {
		return value, true, fmt.Errorf("the work %q gave a %T, not a %T", key.name, j.value, value)
	}
	return value, true, j.err
}

// reconcile stops the jobs that the last decision did not want, and starts those that are new.
func (r *runner) reconcile(ctx context.Context) {
	for key, j := range r.conv.jobs {
		switch {
		case !j.wanted:
			j.cancel()
			delete(r.conv.jobs, key)
		case j.cancel == nil:
			r.start(ctx, j)
		}
		j.wanted = false
	}
}

func (r *runner) start(ctx context.Context, j *job) {
	ctx, j.cancel = context.WithCancel(ctx)
	r.workers.Go(func() {
		j.err = crashed("the work ended its goroutine")
		defer func() {
			if cause := recover(); cause != nil {
				r.Logger.Error("work panicked", "conv", r.convName, "panic", cause, "stack", string(debug.Stack()))
				j.err = crashed(fmt.Sprintf("panic: %v", cause))
			}
			if ctx.Err() == nil {
				j.done.Store(true)
				r.wake()
			}
		}()
		j.value, j.err = j.work(ctx)
	})
}

func crashed(reason string) *Failure {
	return &Failure{Act: ast.Fail, Code: ast.FailInternal, Why: reasonText(reason), crash: true}
}
