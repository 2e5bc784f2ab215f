package coop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

const (
	// DefaultTimeout is how long a task may take if its agent sets no limit.
	DefaultTimeout = 10 * time.Minute
	// DefaultParallel is how many tasks a specialist works on at once if it sets no limit.
	DefaultParallel = 64

	// retractTime is how long a specialist leaves it to the requester to retract an overdue task.
	retractTime = 5 * time.Second
)

// Work does a task. It must return soon after ctx ends, which is when the task
// is retracted or overdue or the agent stops. To fail with a code, refuse or ask
// back, it returns a [*Failure]. [Typed] gives it its inputs as a struct.
type Work func(ctx context.Context, job *Job) (Artifact, error)

// A Job is a task that a specialist has been given.
type Job struct {
	Task    Task
	Message *ast.Message // the do that carries it
	Conv    Conv
	Bus     Bus // for [Artifact.Open] and [Bus.PutBlob]
}

// A Specialist is an agent that does tasks.
type Specialist struct {
	Name   ast.Name
	Skills []Skill
	Work   Work

	// About, if set, is announced for each skill. Its Skill, Agent, Timeout and Parallel are filled in.
	About Capability

	// Timeout is how long one task may take; if 0, [DefaultTimeout].
	Timeout time.Duration

	// Idempotent says that a task that was interrupted, as by a crash, may run
	// again. Otherwise it fails with the reason (coop:interrupted).
	Idempotent bool

	// DeferOK starts the work before the task is taken on, and sends the ok
	// only with its result, so that it can still answer no or clar. Such work
	// runs again after a crash, so it must have no effects of its own.
	DeferOK bool

	// Parallel is how many tasks run at once; if 0, [DefaultParallel]. A hub
	// sends no more. Others wait their turn, and are not taken on before it.
	Parallel int

	// MaxMessages is how far a conversation may grow past a task that is still
	// open. Beyond that the agent fails new tasks there with the code limit,
	// which ends agents that delegate to each other. The tasks of a goal are
	// left to its hub's budget. If 0, [DefaultMaxMessages].
	MaxMessages int

	// Grace is how long running tasks may go on once Run's context has ended.
	Grace time.Duration

	Options AgentOptions
}

// Capabilities returns what the specialist announces.
func (s *Specialist) Capabilities() []Capability {
	capabilities := make([]Capability, len(s.Skills))
	for i, skill := range s.Skills {
		c := s.About
		c.Skill, c.Agent, c.Timeout, c.Parallel = skill, s.Name, s.Timeout, max(s.Parallel, 0)
		capabilities[i] = c
	}
	return capabilities
}

// Run waits until no other process holds the agent's name, announces it in
// [AgentsConv], and does its tasks until ctx ends. It then stops their work,
// fails those that cannot run again, withdraws the announcement, and returns nil.
func (s *Specialist) Run(ctx context.Context, bus Bus) error {
	self, err := newParticipant(s.Name, bus, s.Options)
	if err != nil {
		return err
	}
	if s.Work == nil || len(s.Skills) == 0 {
		return errors.New("specialist " + string(s.Name) + " needs a skill and a Work function")
	}
	w := &worker{Specialist: s, bus: bus, slots: make(chan struct{}, cmp.Or(max(s.Parallel, 0), DefaultParallel))}
	return self.run(ctx, func(func()) role {
		return role{open: w.open, grace: s.Grace, offers: s.Capabilities()}
	})
}

// A worker is a specialist on a bus.
type worker struct {
	*Specialist
	bus   Bus
	slots chan struct{} // holds a token for each task that may run
}

// An assignment is a task to which its specialist has no objection.
type assignment struct {
	Task
	request *message
	began   time.Time // when it got its slot in this process
}

func (w *worker) open(c *Conversation, _ func()) decideFunc {
	assigned := map[*message]*assignment{}
	return func(_ context.Context, p phase) decision { return w.decide(c, assigned, p) }
}

func (w *worker) decide(c *Conversation, assigned map[*message]*assignment, p phase) (d decision) {
	limit, oldest := cmp.Or(w.MaxMessages, DefaultMaxMessages), 0
	for _, request := range c.awaiting() {
		if request.Act != ast.Do || request.To != c.self || soleForm(request.Message, headTask) == nil {
			d.answerOther(c, request, w.Capabilities(), false)
			continue
		}
		oldest = cmp.Or(oldest, request.n)
		var objection *Failure
		if assigned[request] == nil || request.blocked != nil {
			assigned[request], objection = w.consider(c, request)
		}
		if objection == nil && request.n-oldest >= limit {
			if goal := c.citedUnder(request, keyGoal); goal == nil || !isGoal(goal) || goal.To != request.From {
				objection = overLimit("messages", ast.Int(int64(limit)))
			}
		}
		if objection != nil {
			d.refuse(c, request, objection)
		} else if !w.expire(&d, c, assigned[request]) {
			w.advance(&d, c, assigned[request], p)
		}
	}
	return d
}

func (w *worker) consider(c *Conversation, request *message) (*assignment, *Failure) {
	if objection := c.screenStrictly(request); objection != nil {
		return nil, objection
	}
	task, err := parseTask(request.Body[0])
	switch {
	case err != nil:
		return nil, Refusef("%s", findingsInWords(err))
	case !slices.Contains(w.Skills, task.Skill):
		return nil, &Failure{Act: ast.No, Why: unknownWord(string(task.Skill))}
	}
	return &assignment{Task: task, request: request}, nil
}

func (w *worker) timeout() time.Duration { return cmp.Or(w.Timeout, DefaultTimeout) }

// expire reports whether the time for the task is up, and else asks to be woken
// when it is. The agent's own timeout does not run while the task waits for a slot.
func (w *worker) expire(d *decision, c *Conversation, a *assignment) bool {
	started := a.began
	if ok := c.okOf(a.request, c.self); ok != nil {
		started = ok.sentAt()
	}
	by, _ := a.request.Deadline()
	due := by
	if !started.IsZero() {
		due = sooner(by, started.Add(w.timeout()))
	}
	if due.IsZero() || !c.now.After(due) {
		c.wakeAfter(due)
		return false
	}
	if due.Equal(by) {
		if a.request.seen.After(due) {
			due = a.request.seen
		}
		due = due.Add(retractTime)
	}
	if c.now.After(due) {
		d.answer(a.request, overdue(a.ID))
	} else {
		c.wakeAfter(due)
	}
	return true
}

func overdue(what TaskID) *Failure {
	return &Failure{Act: ast.Fail, Code: ast.FailTimeout, Why: ast.NewForm(headOverdue, codec.Word(string(what)))}
}

// advance takes a task through its steps: a slot, the ok, the work, the answer.
func (w *worker) advance(d *decision, c *Conversation, a *assignment, p phase) {
	request := a.request
	accepted, key := c.okOf(request, c.self) != nil, jobKey{request: request}
	switch artifact, done, err := jobResult[Artifact](c, key); {
	case err != nil:
		d.refuse(c, request, failureFrom(err))
	case done && accepted:
		d.say(request, request.Reply(ast.Done, "", artifact.Form()))
	case done:
		d.say(request, request.Reply(ast.Ok, ""))
	case accepted && !w.Idempotent && (!request.takenHere || p == leaving):
		d.answer(request, &Failure{Act: ast.Fail, Code: ast.FailInternal, Why: ast.NewForm(headInterrupted)})
	case p == serving, p == draining && (request.takenHere || c.jobs[key] != nil):
		slot, ok := w.slotFor(c, request)
		if !ok {
			return
		}
		if a.began.IsZero() {
			a.began = c.now
			c.wakeAfter(c.now.Add(w.timeout()))
		}
		if !accepted && !w.DeferOK {
			d.say(request, request.Reply(ast.Ok, ""))
			return
		}
		job := &Job{Task: a.Task, Message: request.Message, Conv: c.name, Bus: w.bus}
		runJob(c, key, func(ctx context.Context) (Artifact, error) { return w.work(ctx, job, slot) })
	}
}

// A slot is leave to run one task. Work puts a token in it while it runs.
type slot chan struct{}

// slotFor queues request for a slot, and returns that once it has one. The slot
// is given back when a decision no longer asks for it and its work has returned.
func (w *worker) slotFor(c *Conversation, request *message) (slot, bool) {
	key := jobKey{request, "slot"}
	held, ok, _ := jobResult[slot](c, key) // it fails only once it is not wanted
	if !ok {
		runJob(c, key, func(ctx context.Context) (slot, error) {
			select {
			case w.slots <- struct{}{}:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			held := make(slot, 1)
			context.AfterFunc(ctx, func() {
				held <- struct{}{}
				<-w.slots
			})
			return held, nil
		})
	}
	return held, ok
}

func (w *worker) work(ctx context.Context, job *Job, held slot) (Artifact, error) {
	select {
	case held <- struct{}{}:
		defer func() { <-held }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return Artifact{}, err
	}
	id := job.Task.ID
	artifact, err := w.Work(ctx, job)
	if err != nil {
		return Artifact{}, err
	}
	return artifact.finished(ctx, w.bus, id)
}
