package coop

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// stampStep is how finely messages are stamped.
const stampStep = time.Millisecond

// A decideFunc says what an agent wants of one conversation as it stands.
type decideFunc func(ctx context.Context, p phase) decision

// A decision is the messages to send, in order. The jobs and the next wake-up
// that it wants are noted in its [Conversation].
type decision []move

// A move is a message to send, without id, sender, stamp and signature.
type move struct {
	draft  *ast.Message
	serves *message // the request that fails if this cannot be sent; may be nil
	asIs   bool     // the user composed it, so its warnings are the user's affair
	next   bool     // it is stored only if the log has not grown since the decision; else that is made anew
	warned bool     // it is sent even if it leaves a warning in the log
	judged bool     // it is a step towards an ok, so if it cannot be sent, the answer is no
	then   func()   // unless it is nil, is called once the message is stored

	// refused, unless it is nil, is told if the message cannot be sent, which then fails no request.
	refused func(*Refusal)
}

// insist is say for what must be on record, even with a warning.
func (d *decision) insist(serves *message, draft *ast.Message) {
	*d = append(*d, move{draft: draft, serves: serves, warned: true})
}

func (d *decision) say(serves *message, draft *ast.Message) {
	*d = append(*d, move{draft: draft, serves: serves})
}

func (d *decision) answer(request *message, f *Failure) { d.say(request, f.answering(request.Message)) }

// A runner carries out an agent's decisions in one conversation, for as long as
// something is under way there.
type runner struct {
	*session
	convName Conv
	conv     *Conversation
	decide   decideFunc
	signal   chan struct{}
	arrived  chan Entry  // from the inbox; what does not fit is read from the bus
	suspect  atomic.Bool // the conversation may have been deleted
	skewed   bool        // the last message was refused for its stamp
}

// reset forgets all that is known of the conversation.
func (r *runner) reset() {
	r.conv = r.conversation(r.convName)
	r.conv.ledger = take.NewLedger(take.Performer{Client: r.Client, OnlyIn: r.onlyIn, Directory: r.directory}, r.conv.view)
	r.decide = r.open(r.conv, r.wake)
}

// notify passes on an event of the inbox, or the zero Event.
func (r *runner) notify(event Event) {
	switch event.Kind {
	case Deleted:
		r.suspect.Store(true)
	case Stored:
		select {
		case r.arrived <- event.Entry:
		default:
		}
	default:
	}
}

// wake has the runner decide again. It does not block.
func (r *runner) wake() {
	select {
	case r.signal <- struct{}{}:
	default:
	}
}

// serve calls opened once it has made its first decisions.
func (r *runner) serve(ctx context.Context, opened func()) {
	defer opened()
	for ctx.Err() == nil {
		if err := r.settle(ctx); errors.Is(err, ErrDeleted) {
			r.reconcile(ctx)
			r.reset()
			continue
		} else if err != nil {
			r.fail(err)
			return
		}
		if opened(); r.isIdle() && r.retire(r) {
			return
		}
		r.pause(ctx, r.conv.wake)
	}
}

func (r *runner) isIdle() bool {
	if phase(r.phase.Load()) == serving {
		return len(r.conv.jobs) == 0 && r.conv.wake.IsZero()
	}
	return len(r.conv.jobs) == 0
}

func (r *runner) pause(ctx context.Context, until time.Time) {
	// Timers stand still while a machine sleeps, and deadlines do not.
	const longestPause = time.Minute
	var alarm <-chan time.Time
	if !until.IsZero() {
		alarm = time.After(min(max(until.Sub(r.Now()), stampStep), longestPause))
	}
	select {
	case <-r.signal:
	case <-alarm:
	case <-ctx.Done():
	}
}

// settle reads, decides and sends until nothing is left to say.
func (r *runner) settle(ctx context.Context) error {
	if err := r.refresh(ctx); err != nil {
		return err
	}
	for ctx.Err() == nil {
		r.conv.now, r.conv.wake = r.now(), time.Time{}
		moves := append(r.conv.retractOrphans(), r.decide(ctx, phase(r.phase.Load()))...)
		r.reconcile(ctx)
		if changed, err := r.carryOut(ctx, moves); err != nil || !changed {
			return err
		}
	}
	return context.Cause(ctx)
}

func (r *runner) refresh(ctx context.Context) error {
	if known := r.conv.view.Info(); r.suspect.Swap(false) && known.Len > 0 {
		err := r.retry.Do(ctx, func(func()) error {
			info, err := r.Bus.Stat(ctx, known.Conv)
			if err == nil && info.Epoch != known.Epoch {
				return ErrDeleted
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	for range len(r.arrived) {
		r.conv.view.Offer(<-r.arrived)
	}
	return r.conv.view.Read(ctx)
}

// carryOut sends moves in order, for as long as nobody else speaks in between.
// It reports whether there is anything new to decide on.
func (r *runner) carryOut(ctx context.Context, moves decision) (changed bool, err error) {
	for _, mv := range moves {
		if mv.serves != nil && mv.serves.abandoned {
			continue
		}
		if mv.judged && mv.next && changed { // it was judged before the messages that were just sent
			return true, nil
		}
		known := len(r.conv.messages)
		err := r.send(ctx, mv)
		if errors.Is(err, ErrConflict) {
			r.suspect.Store(true)
			return true, r.refresh(ctx)
		}
		if refusal, refused := errors.AsType[*Refusal](err); refused {
			if err := r.conv.view.Read(ctx); err != nil || len(r.conv.messages) > known {
				return true, err
			}
			if r.giveUp(mv, refusal) {
				return true, nil
			}
			continue
		}
		if err != nil || len(r.conv.messages) > known+1 {
			return true, err
		}
		changed = true
	}
	return changed, nil
}

func (r *runner) send(ctx context.Context, mv move) error {
	var account *Account
	if mv.serves != nil {
		account = mv.serves.account
	}
	stated, stored := account.state(mv.draft)
	c, draft := r.conv, *stated
	draft.ID, draft.From = "", r.Name
	sealed, err := client.Seal(c.log, &draft, c.now, r.Key)
	if err == nil && !mv.asIs {
		err = c.vet(sealed.Message, mv)
	}
	if err == nil && mv.next {
		_, err = c.view.StoreNext(ctx, sealed)
	} else if err == nil {
		_, err = c.view.Store(ctx, sealed)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return &Refusal{Findings: diag.List{{Level: diag.Error, Code: "unsupported", Text: err.Error()}}}
	}
	if err != nil {
		return err
	}
	r.skewed = false
	stored()
	if mv.serves != nil && draft.Act == ast.Ok {
		mv.serves.takenHere = true
	}
	if mv.then != nil {
		mv.then()
	}
	return nil
}

// vet refuses a sealed message that would leave a finding in the log, which
// the bus would only warn of. Two findings are borne, as the alternatives are
// worse: a request must be closed after an end, and a fail passes on its code.
func (c *Conversation) vet(m *ast.Message, mv move) error {
	serves := mv.serves
	findings := slices.DeleteFunc(c.log.Try(m).Findings, func(d diag.Diagnostic) bool {
		return (mv.warned && d.Level != diag.Error) || d.Code == validate.AfterEnd || d.Code == validate.UnknownCode
	})
	idTaken := m.ReplyTo == serves.ID && m.Act != ast.Retract && c.cited(m, m.ReplyTo) != serves // by a later message
	if len(findings) > 0 || idTaken {
		return &Refusal{Findings: findings}
	}
	return nil
}

// giveUp deals with a refusal that no other message caused. It reports whether
// the next decision will differ.
func (r *runner) giveUp(mv move, refusal *Refusal) bool {
	if refusal.Findings.Has(CodeAtSkew) && !r.skewed {
		r.skewed = true // the stamp grew old while the bus was away
		return true
	}
	if mv.refused != nil {
		mv.refused(refusal)
		return true
	}
	r.Logger.Error("a message was refused", "conv", r.convName, "act", mv.draft.Act, "error", refusal)
	code := ast.FailInternal
	if errors.Is(refusal, ErrTooLarge) {
		code = ast.FailLimit
	}
	switch request := mv.serves; {
	case request == nil:
		return false
	case request.blocked != nil:
		request.abandoned = true
	case mv.judged:
		request.blocked = Refusef("the %s could not be sent: %v", mv.draft.Act, refusal)
	default:
		request.blocked = Failf(code, "the %s could not be sent: %v", mv.draft.Act, refusal)
	}
	return true
}
