package coop

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// retractTime is how long a specialist leaves it to the requester to retract an
// overdue request, and to work that was stopped to say how it ended.
const retractTime = 5 * time.Second

// An assignment is a task, an action or an ask to which its specialist has no objection.
type assignment struct {
	request *message
	task    Task   // unless it is
	query   *query // a served word

	inquiry // of work in steps, it only counts those in asked
	stepping
	began   time.Time // when the work since the last question got its slot in this process
	ownRun  int       // the questions after which this process has said that the work resumes
	stop    func()    // ends the work's context; nil before it starts
	stopped time.Time // when that was called
	over    bool      // nothing more is to be said of it
}

func (a *assignment) isAction() bool { return a.query != nil && a.request.Act == ast.Do }

func (a *assignment) name() TaskID {
	if a.query != nil {
		return TaskID(a.query.Name)
	}
	return a.task.ID
}

func (a *assignment) key() jobKey { return jobKey{a.request, "work " + strconv.Itoa(a.asked)} }

func overdue(what TaskID) *Failure {
	return &Failure{Act: ast.Fail, Code: ast.FailTimeout, Why: ast.NewForm(headOverdue, codec.Word(string(what)))}
}

func interrupted(note string) *Failure { return failureIn(take.Interrupted(note)) }

// pursue takes an assignment one step on. It reports whether that waits for somebody else.
func (w *workload) pursue(d *decision, a *assignment, p phase) (waits bool) {
	c := w.c
	if w.takesSteps(a) {
		waits = w.awaitStep(d, a)
	} else if now := c.inquiryOf(a.request); now.asked != a.asked {
		a.inquiry, a.began, a.stop = now, time.Time{}, nil
	} else {
		a.inquiry = now
	}
	switch {
	case waits:
		return true
	case a.latest != nil && len(a.answers) < a.asked:
		setback := a.setback(c)
		if setback != nil {
			d.refuse(c, a.request, setback)
		}
		return setback == nil
	case a.request.Act == ast.Do && c.okOf(a.request, c.self) == nil && (a.isAction() || !c.isPlain(a.request)):
		return p == serving && w.judge(d, a)
	case w.expire(d, a):
		w.windUp(d, a)
	default:
		w.advance(d, a, p)
	}
	return false
}

// judge brings a do towards its ok, and reports whether it waits for facts or an approval. Till then it holds no slot.
func (w *workload) judge(d *decision, a *assignment) (waits bool) {
	c, do := w.c, a.request
	step := c.ledger.Decide(do.n, c.now)
	if step.State == take.Ready || step.Renewal {
		by, _ := do.Deadline()
		c.wakeAfter(by)
		if _, ok := w.slotFor(do); !ok {
			return false
		}
	}
	d.follow(c, do, step)
	for _, fact := range step.Needs {
		if !w.tellOwn(d, do, fact) {
			break
		}
	}
	return step.State != take.Ready
}

// tellOwn has a fact that the agent itself serves looked up and told. If that cannot be, it refuses the do and returns false.
func (w *workload) tellOwn(d *decision, do *message, fact validate.Fact) bool {
	c, served, key := w.c, w.services[fact.Form.Head], jobKey{do, "fact " + fact.Form.String()}
	value, done, err := jobResult[ast.Term](c, key)
	q, call := served.about(fact.Form), w.callFor(do)
	var tell *ast.Message
	switch {
	case served == nil || served.Kind != vocab.Fact:
		err = errors.New("it does not serve that fact")
	case !done:
		runJob(c, key, func(ctx context.Context) (ast.Term, error) {
			if objection := q.objection(ast.Ask, nil); objection != nil {
				return nil, objection
			}
			result, err := w.look(ctx, q, call)
			if err != nil || result.Value == nil {
				return nil, err
			}
			return q.factValue(result.Value)
		})
		return true
	case err == nil:
		tell, err = c.ledger.Tell(do.n, fact, value)
	}
	if err != nil {
		reason := "@" + string(c.self) + " could not tell " + fact.Form.String() + ": " + reasonInWords(failureFrom(err).Why)
		d.follow(c, do, c.ledger.Unanswered(do.n, c.now, fact, reason))
		return false
	}
	d.follow(c, do, take.Step{Send: []*ast.Message{tell}})
	return true
}

// expire reports whether the time for the work is up, and else asks to be woken when
// it is. The agent's own timeout does not run while the work waits for a slot or an answer.
func (w *workload) expire(d *decision, a *assignment) bool {
	c, started := w.c, a.began
	if ok := c.okOf(a.request, c.self); a.resumed != nil {
		started = a.resumed.sentAt()
	} else if ok != nil && a.asked == 0 {
		started = ok.sentAt()
	}
	by, _ := a.request.Deadline()
	due := by
	if !started.IsZero() {
		due = wake.Sooner(by, started.Add(w.timeout()))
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
		d.answer(a.request, overdue(a.name()))
	} else {
		c.wakeAfter(due)
	}
	return true
}

// advance takes the work through its steps: a slot, the ok if it still lacks one, the work, the answer.
func (w *workload) advance(d *decision, a *assignment, p phase) {
	c, request, key := w.c, a.request, a.key()
	isDo, accepted := request.Act == ast.Do, c.okOf(request, c.self) != nil
	mayHaveRun, runsHere := accepted, request.takenHere
	if w.takesSteps(a) {
		runsHere = c.jobs[key] != nil
	} else if a.asked > 0 && accepted {
		mayHaveRun, runsHere = a.resumed != nil, a.ownRun == a.asked
	}
	answer, done, err := jobResult[*ast.Message](c, key)
	q, asksBack := errors.AsType[*question](err)
	switch {
	case w.takesSteps(a) && w.endStep(d, a, err):
	case asksBack && a.asked >= mostQuestions:
		d.refuse(c, request, OverLimit("questions", ast.Int(mostQuestions)))
	case asksBack:
		d.insist(request, c.askBack(request, q, w.directory))
	case err != nil:
		d.refuse(c, request, a.failure(err))
	case done && isDo && !accepted:
		d.say(request, request.Reply(ast.Ok, ""))
	case done:
		reply := withKeys(request.Reply(answer.Act, "", answer.Body...), answer.Keys)
		*d = append(*d, move{draft: reply, serves: request, warned: a.query != nil, then: func() { a.over = true }})
	case mayHaveRun && !w.Idempotent && !w.takesSteps(a) && (!runsHere || p == leaving):
		d.answer(request, interrupted(""))
	case p == serving, p == draining && (runsHere || c.jobs[key] != nil):
		slot, ok := w.slotFor(request)
		if !ok {
			return
		}
		if a.began.IsZero() {
			a.began = c.now
			c.wakeAfter(c.now.Add(w.timeout()))
		}
		switch asked := a.asked; {
		case isDo && !accepted && (!w.DeferOK || len(w.Uses) > 0):
			d.say(request, request.Reply(ast.Ok, ""))
		case accepted && !mayHaveRun:
			*d = append(*d, move{draft: a.resumption(request), serves: request, then: func() { a.ownRun = asked }})
		default:
			w.start(a, slot)
		}
	}
}

// failure returns the answer to work that ended in err. Only an action's own failure says that it has had no effect.
func (a *assignment) failure(err error) *Failure {
	own, isOwn := errors.AsType[*Failure](err)
	if a.isAction() && (!isOwn || own == nil || own.crash) {
		return interrupted(reasonInWords(failureFrom(err).Why))
	}
	return failureFrom(err)
}

// start has the work run, or go on running.
func (w *workload) start(a *assignment, held slot) {
	if j := w.c.jobs[a.key()]; j != nil {
		j.wanted = true
		return
	}
	call, q := w.callFor(a.request), a.query
	call.Answers = a.answers
	var job *Job
	if q == nil {
		job = w.jobFor(a)
	}
	stopped, stop := context.WithCancel(context.Background())
	a.stop = stop
	runJob(w.c, a.key(), func(life context.Context) (*ast.Message, error) {
		ctx, cancel := context.WithCancel(life)
		defer cancel()
		defer context.AfterFunc(stopped, cancel)()
		select {
		case held <- struct{}{}:
			defer func() { <-held }()
		case <-ctx.Done():
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if q == nil {
			return w.doTask(ctx, life, job)
		}
		result, err := q.call(ctx, call)
		if err != nil {
			return nil, err
		} else if q.Kind == vocab.Action {
			return q.done(life, w.bus, result), nil
		}
		answer, err := q.answer(result)
		return &ast.Message{Act: ast.Tell, Body: []ast.Term{answer}}, err
	})
}

func (w *workload) jobFor(a *assignment) *Job {
	c, do := w.c, a.request
	job := &Job{
		Task: a.task, Message: do.Message, Conv: c.name, Bus: w.bus, Answers: a.answers,
		Requester: c.requesterOf(do), Accepted: c.okOf(do, c.self) != nil, Account: c.accountOf(do, w.Options.GoalBudget),
		History: a.history, LastStep: w.Steps > 0 && a.asked+1 >= w.Steps,
	}
	for _, e := range a.history {
		if e.succeeded && soleForm(e.Request, headQuestion) != nil && len(e.Answer.Body) > 0 {
			job.Answers = append(job.Answers, answerIn(e.Answer.Body[0]))
		}
	}
	return job
}

// doTask works until ctx ends, and stores what was made until life does.
func (w *worker) doTask(ctx, life context.Context, job *Job) (*ast.Message, error) {
	job.Colleagues = w.gather(ctx)
	artifact, err := w.Work(ctx, job)
	if err == nil {
		artifact, err = artifact.finished(life, w.bus, job.Task.ID)
	}
	return &ast.Message{Act: ast.Done, Body: []ast.Term{artifact.Form()}}, err
}

// windUp stops the work on a do that can no longer be answered with its outcome,
// and tells that if there is one. It reports whether more may follow.
func (w *workload) windUp(d *decision, a *assignment) bool {
	c := w.c
	j := c.jobs[a.key()]
	if j == nil || a.over || a.request.Act != ast.Do || c.okOf(a.request, c.self) == nil {
		return false
	}
	outcome, done, err := jobResult[*ast.Message](c, a.key())
	if own, isOwn := errors.AsType[*Failure](err); isOwn && a.isAction() && a.stopped.IsZero() && c.isRetracted(a.request) {
		outcome, err = a.failure(own).asFail().answering(a.request.Message), nil
	}
	switch {
	case !done && a.stopped.IsZero():
		a.stopped = c.now
		a.stop()
		fallthrough
	case !done:
		j.wanted = !c.now.After(a.stopped.Add(retractTime))
		c.wakeAfter(a.stopped.Add(retractTime))
	case err == nil:
		*d = append(*d, move{draft: c.ledger.Report(a.request.n, outcome), asIs: true, then: func() { a.over = true }})
	default:
		j.wanted = false
	}
	a.over = a.over || !j.wanted
	return j.wanted
}

// A slot is leave to run one piece of work, which puts a token in it while it runs.
type slot chan struct{}

// slotFor queues request for a slot, and returns that once it has one. The slot
// is given back when a decision no longer asks for it and its work has returned.
func (w *workload) slotFor(request *message) (slot, bool) {
	key, slots := jobKey{request, "slot"}, w.slots
	if request.Act != ast.Do {
		slots = w.askSlots
	}
	held, ok, _ := jobResult[slot](w.c, key) // it fails only once it is not wanted
	if !ok {
		runJob(w.c, key, func(ctx context.Context) (slot, error) {
			select {
			case slots <- struct{}{}:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			held := make(slot, 1)
			context.AfterFunc(ctx, func() {
				held <- struct{}{}
				<-slots
			})
			return held, nil
		})
	}
	return held, ok
}
