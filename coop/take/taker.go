package take

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/validate"
)

const (
	// mostRounds bounds how often one call decides anew because others wrote first.
	mostRounds = 10_000
	// okTime is how long an ok that is on its way is waited for after the caller's context has ended.
	okTime = 30 * time.Second
)

// A Taker takes dos on in one conversation, each when it is told to. It holds no
// name, so several may work for one performer, in any processes: of each do,
// only one is ever told that the ok is its own. It is safe for concurrent use.
//
// Its bus must be a [bus.ConditionalSender]. Once the conversation is deleted,
// its methods return [bus.ErrDeleted], and a new Taker is needed.
type Taker struct {
	performer Performer
	observe   func(bus.Entry)
	watch     chan struct{} // holds a token while one caller follows the bus for all that wait

	lock   chan struct{} // holds a token while the rest is in use
	view   *client.Conversation
	ledger *Ledger
	grown  chan struct{} // closed at the next message; nil if nobody waits
}

// Open returns a taker of conv, of which nothing is read yet. Unless observe is
// nil, it is called with each message, once and in order, and must not call the taker.
func Open(p Performer, conv bus.Conv, observe func(bus.Entry)) *Taker {
	t := newTaker(p, observe)
	t.view = t.performer.Client.Open(conv, t.note)
	t.ledger = NewLedger(t.performer, t.view)
	return t
}

// newTaker returns one that has no view yet.
func newTaker(p Performer, observe func(bus.Entry)) *Taker {
	if p.Client.Now == nil {
		p.Client.Now = time.Now
	}
	return &Taker{performer: p, observe: observe, watch: make(chan struct{}, 1), lock: make(chan struct{}, 1)}
}

func (t *Taker) note(entry bus.Entry) {
	if t.ledger.Note(entry); t.grown != nil {
		close(t.grown)
		t.grown = nil
	}
	if t.observe != nil {
		t.observe(entry)
	}
}

// Use calls f with the taker's view of the conversation, as far as it was read.
// Other calls wait meanwhile, so f must not wait for an answer.
func (t *Taker) Use(ctx context.Context, f func(*client.Conversation) error) error {
	select {
	case t.lock <- struct{}{}:
		defer func() { <-t.lock }()
		return f(t.view)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// read is Use once all that is stored has been read.
func (t *Taker) read(ctx context.Context, f func() error) error {
	return t.Use(ctx, func(view *client.Conversation) error {
		if err := view.Read(ctx); err != nil {
			return err
		}
		return f()
	})
}

// Find returns the position of the do to the performer that has this id, or [bus.ErrNotFound].
func (t *Taker) Find(ctx context.Context, id ast.ID) (n int, err error) {
	err = t.read(ctx, func() error {
		do, ok := t.view.Log().Resolve(&ast.Message{}, id)
		if n = do.N; !ok {
			return fmt.Errorf("the message #%s: %w", id, bus.ErrNotFound)
		}
		return t.check(n)
	})
	return n, err
}

func (t *Taker) check(n int) error {
	do, self := t.ledger.at(n), t.ledger.self
	if do.Act != ast.Do || do.From == self || (do.To != self && do.To != ast.Everyone) {
		return fmt.Errorf("a do to @%s as message %d: %w", self, n, bus.ErrNotFound)
	}
	return nil
}

// Pending returns the open dos that have not had the performer's ok, in order.
func (t *Taker) Pending(ctx context.Context) (dos []bus.Entry, err error) {
	err = t.read(ctx, func() error {
		dos = t.ledger.untaken()
		return nil
	})
	return dos, err
}

// Proposed returns those of [Taker.Pending] that were put to an approver. It reads nothing, so it fails only if ctx ends.
func (t *Taker) Proposed(ctx context.Context) (dos []bus.Entry, err error) {
	err = t.Use(ctx, func(*client.Conversation) error {
		dos = slices.DeleteFunc(t.ledger.untaken(), func(do bus.Entry) bool { return !t.ledger.pending[do.N].proposed })
		return nil
	})
	return dos, err
}

// A Result is how far [Taker.Take] has brought a do.
type Result struct {
	State State
	Wait

	// Fresh says that this call has stored the ok, which is leave to act.
	Fresh bool
	// Answer is the ok if the state is Taken, and else what closed the do, if anything has.
	Answer bus.Entry
	// Reason says in words why the do is Refused or Withdrawn.
	Reason string
}

// Take brings the do at position n as far as it can go, waiting so long for
// facts and approvals. If n is no do to the performer, the error is [bus.ErrNotFound].
// After an error, the ok may be stored all the same; nobody then has leave to act.
func (t *Taker) Take(ctx context.Context, n int, wait time.Duration) (Result, error) {
	patience, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for woken := false; ; woken = true {
		var r round
		err := t.Use(ctx, func(view *client.Conversation) (err error) {
			if !woken || patience.Err() != nil {
				if err := view.Read(ctx); err != nil {
					return err
				}
			}
			r, err = t.carryOut(ctx, n, t.ledger.Decide)
			return err
		})
		if waits := r.State == AwaitsFacts || r.State == AwaitsApproval; err != nil || !waits || patience.Err() != nil {
			return t.complete(ctx, r, err)
		}
		if err := t.await(patience, r); err != nil && patience.Err() == nil {
			return Result{}, err
		}
	}
}

// Tell gives the requester of the do at position n a fact of [Wait.Needs], as [Ledger.Tell] describes.
func (t *Taker) Tell(ctx context.Context, n int, fact validate.Fact, value ast.Term) error {
	return t.read(ctx, func() error {
		if err := t.check(n); err != nil {
			return err
		}
		tell, err := t.ledger.Tell(n, fact, value)
		if err == nil {
			_, err = t.view.SendFunc(ctx, func() *ast.Message { return tell })
		}
		return err
	})
}

// Refuse answers the do at position n with a no, unless it is taken on or closed.
func (t *Taker) Refuse(ctx context.Context, n int, reason string) (Result, error) {
	var r round
	err := t.read(ctx, func() (err error) {
		r, err = t.carryOut(ctx, n, t.refusing(reason))
		return err
	})
	return t.complete(ctx, r, err)
}

// Unanswered is [Taker.Refuse] in the name of the condition or the rule that reads a fact of [Wait.Needs].
func (t *Taker) Unanswered(ctx context.Context, n int, fact validate.Fact, reason string) (Result, error) {
	var r round
	err := t.read(ctx, func() (err error) {
		r, err = t.carryOut(ctx, n, func(n int, now time.Time) Step {
			if step, settled := t.ledger.settled(n); settled {
				return step
			}
			return t.ledger.Unanswered(n, now, fact, reason)
		})
		return err
	})
	return t.complete(ctx, r, err)
}

func (t *Taker) refusing(reason string) func(int, time.Time) Step {
	return func(n int, _ time.Time) Step {
		if step, settled := t.ledger.settled(n); settled {
			return step
		}
		return t.ledger.refuse(n, refusal(English(reason)))
	}
}

// Sweep refuses the dos whose :by has passed before their ok, and retracts what
// has outlived its cause. Take and Finish do the second too.
func (t *Taker) Sweep(ctx context.Context) error {
	return t.read(ctx, func() error {
		for _, do := range t.ledger.untaken() {
			if by, ok := do.Message.Deadline(); ok && do.Message.To != ast.Everyone && t.now().After(by) {
				if _, err := t.carryOut(ctx, do.N, t.ledger.Decide); err != nil {
					return err
				}
			}
		}
		return t.retractOrphans(ctx)
	})
}

// Finish closes the do at position n with a done or a fail, of which only the
// act, the body and the keys count. If the do was retracted or closed meanwhile,
// or its :by has passed, the outcome is stored as [Ledger.Report] describes, and
// that tell is returned; a do that is only late then fails with the code timeout.
func (t *Taker) Finish(ctx context.Context, n int, outcome *ast.Message) (sent client.Sent, err error) {
	if outcome.Act != ast.Done && outcome.Act != ast.Fail {
		return sent, fmt.Errorf("an outcome is a done or a fail, not %s", outcome.Act)
	}
	err = t.Use(ctx, func(view *client.Conversation) error {
		l, reported := t.ledger, false
		sent, err = view.SendFunc(ctx, func() *ast.Message {
			request, _ := l.log.Request(n)
			late := outcome.Act == ast.Done && !request.Deadline.IsZero() && t.now().After(request.Deadline)
			switch reported = late || l.hasEnded(n) || l.outcome(n).TakenBy == 0; {
			case !l.wasTaken(n):
				return nil
			case reported:
				return l.Report(n, outcome)
			}
			return l.reply(l.at(n), outcome)
		})
		if refusal, ok := errors.AsType[*bus.Refusal](err); ok && refusal.Findings.Has(validate.LateDone) {
			reported = true
			sent, err = view.SendFunc(ctx, func() *ast.Message { return l.Report(n, outcome) })
		}
		if err == nil && sent.N == 0 {
			err = fmt.Errorf("message %d is no do that @%s has taken on: %w", n, l.self, bus.ErrNotFound)
		}
		if err == nil && reported {
			_, err = view.SendFunc(ctx, func() *ast.Message {
				if l.hasEnded(n) {
					return nil
				}
				why := ast.NewForm(headOverdue, ast.Str(string(l.at(n).ID)))
				return l.reply(l.at(n), &ast.Message{Act: ast.Fail}).With(ast.KeyCode, ast.Sym(string(ast.FailTimeout))).With(ast.KeyWhy, why)
			})
		}
		if err != nil {
			return err
		}
		return t.retractOrphans(ctx)
	})
	return sent, err
}

func (t *Taker) now() time.Time { return t.performer.Client.Now().UTC().Truncate(time.Millisecond) }

// A round is where one turn with the lock has left a do.
type round struct {
	Result
	wake  time.Time
	seen  bus.ConvInfo
	grown <-chan struct{}
}

// carryOut stores what decide says of the do at position n, until nothing more is due.
func (t *Taker) carryOut(ctx context.Context, n int, decide func(int, time.Time) Step) (r round, err error) {
	if err := t.check(n); err != nil {
		return r, err
	}
	if err := t.retractOrphans(ctx); err != nil {
		return r, err
	}
	for range mostRounds {
		now := t.now()
		step := decide(n, now)
		if len(step.Send) == 0 {
			return t.rest(n, step, r.Result), nil
		}
		r.Answer, err = t.store(ctx, step.Send, now)
		refusal, refused := errors.AsType[*bus.Refusal](err)
		switch {
		case err == nil && step.State == Ready:
			r.State, r.Fresh = Taken, true
			_ = t.retractOrphans(ctx) // the caller must learn of its ok, and Finish tries again
			return r, nil
		case refused && step.State != Refused:
			decide = t.refusing(fmt.Sprintf("the bus refused the %s: %v", step.Send[0].Act, refusal))
		case err != nil && !errors.Is(err, bus.ErrConflict):
			return round{}, err
		}
	}
	return round{}, fmt.Errorf("other writers came first %d times; try again", mostRounds)
}

// rest describes a do for which nothing is to be sent. Of last, only the latest message that was stored counts.
func (t *Taker) rest(n int, step Step, last Result) round {
	r := round{Result: Result{State: step.State, Wait: step.Wait}, wake: step.Wake, seen: t.view.Info()}
	outcome := t.ledger.outcome(n)
	if r.Answer.N = outcome.By; step.State == Taken {
		r.Answer.N = outcome.TakenBy
	}
	if r.Answer.N != 0 && r.Answer.N == last.Answer.N {
		r.Answer = last.Answer
	}
	if t.grown == nil {
		t.grown = make(chan struct{})
	}
	r.grown = t.grown
	return r
}

// complete reads the message that a round gives only by its position.
func (t *Taker) complete(ctx context.Context, r round, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	if r.Answer.N != 0 && r.Answer.Message == nil {
		for entry, err := range t.performer.Client.Bus.Read(ctx, r.seen.Conv, r.Answer.N-1) {
			if err != nil {
				return Result{}, err
			}
			r.Answer = entry
			break
		}
		if r.Answer.Message == nil || r.Answer.Epoch != r.seen.Epoch {
			return Result{}, bus.ErrDeleted
		}
	}
	if r.State == Refused || r.State == Withdrawn {
		if r.Reason = "a later message has its id"; r.Answer.Message != nil {
			r.Reason = Reason(r.Answer.Message)
		}
	}
	return r.Result, nil
}

// store stores drafts for as long as nobody else writes, and returns the last.
// If somebody does, that is read, and the error is [bus.ErrConflict].
func (t *Taker) store(ctx context.Context, drafts []*ast.Message, now time.Time) (last bus.Entry, err error) {
	for _, draft := range drafts {
		known := t.view.Info()
		sent, err := t.storeNext(ctx, draft, now)
		if errors.Is(err, bus.ErrConflict) {
			if err := t.view.Read(ctx); err != nil {
				return last, err
			} else if t.view.Info().Len == known.Len {
				return last, bus.ErrDeleted
			}
		}
		if err != nil {
			return last, err
		}
		last = bus.Entry{Conv: known.Conv, Epoch: known.Epoch, N: sent.N, Text: sent.Text, Message: sent.Message}
		if draft.Act != ast.Ok && t.view.Info().Len > known.Len+1 {
			return last, bus.ErrConflict
		}
	}
	return last, nil
}

func (t *Taker) storeNext(ctx context.Context, draft *ast.Message, now time.Time) (client.Sent, error) {
	sealed, err := client.Seal(t.view.Log(), draft, now, t.performer.Client.Key)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return client.Sent{}, err
	}
	if draft.Act == ast.Ok { // to give up half-way would leave a do taken on that nobody works on
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), okTime)
		defer cancel()
	}
	return t.view.StoreNext(ctx, sealed)
}

func (t *Taker) retractOrphans(ctx context.Context) error {
	for range mostRounds {
		_, err := t.store(ctx, t.ledger.Orphans(), t.now())
		if _, refused := errors.AsType[*bus.Refusal](err); refused {
			return nil // it must not hold up other requests
		} else if !errors.Is(err, bus.ErrConflict) {
			return err
		}
	}
	return nil
}

// await returns when there may be something new to decide on, or ctx ends.
func (t *Taker) await(ctx context.Context, r round) error {
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	if !r.wake.IsZero() {
		// Timers stand still while a machine sleeps, and deadlines do not.
		timer := time.AfterFunc(min(r.wake.Sub(t.now()), time.Minute), cancel)
		defer timer.Stop()
	}
	select {
	case <-r.grown:
		return nil
	case <-waiting.Done():
	case t.watch <- struct{}{}:
		defer func() { <-t.watch }()
		for entry, err := range t.performer.Client.Bus.Follow(waiting, r.seen.Conv, r.seen.Len) {
			if err == nil {
				return t.Use(ctx, func(view *client.Conversation) error {
					view.Offer(entry)
					return view.Read(ctx)
				})
			} else if errors.Is(err, bus.ErrDeleted) {
				return err
			}
			// Reading has the client's patience with a failing bus.
			pause := time.AfterFunc(sourcePoll/4, cancel)
			<-waiting.Done()
			pause.Stop()
		}
	}
	return t.read(ctx, func() error { return nil })
}
