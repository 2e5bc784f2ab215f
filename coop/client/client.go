// Package client takes part in conversations on any bus: it numbers, stamps,
// binds, signs and sends messages, and awaits their answers.
//
// [Client.Ask] does all of that in one call. A [Conversation] keeps its place
// between calls, for a program that says more.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/retry"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// A Client speaks in one agent's name. It holds no lease on the name and keeps
// no state, so many goroutines and processes may use it at once.
type Client struct {
	Bus  bus.Bus
	Name ast.Name // the sender of a draft that names none

	// Key, unless it is zero, signs every message.
	Key sign.PrivateKey
	// Keys lists the senders whose replies, facts and approvals count only if their signature holds.
	Keys sign.Keys
	// Known are the heads that need no def in a conversation's log.
	Known []string
	// Vocabulary declares that log's words and rules; it may be nil.
	Vocabulary *vocab.Vocabulary
	// FreshFor is that log's [validate.Options.FreshFor].
	FreshFor time.Duration

	// LendsLog has a [bus.Borrower] admit messages by each view's own log. That
	// halves the cost of a long conversation that the process has one view of.
	LendsLog bool

	// Patience is how long a failing bus is tried again. A message whose
	// receipt was lost is then repeated, and stored once. If 0, the first error is returned.
	Patience time.Duration
	// Now is the clock; by default time.Now.
	Now func() time.Time
	// Logger, unless it is nil, is told when the bus is tried again.
	Logger *slog.Logger
}

// Open returns a view of conv, of which nothing is read yet. Unless observe is
// nil, it is called with each message, once and in order, when the view's log has recorded it.
func (c Client) Open(conv bus.Conv, observe func(bus.Entry)) *Conversation {
	if c.Now == nil {
		c.Now = time.Now
	}
	view := &Conversation{
		client: c, name: conv, observe: observe, forged: map[int]bool{},
		log:   validate.New(c.logOptions()),
		retry: retry.Policy{Patience: c.Patience, Now: c.Now, Logger: cmp.Or(c.Logger, slog.New(slog.DiscardHandler))},
	}
	if borrower, ok := c.Bus.(bus.Borrower); ok && c.LendsLog {
		view.lent = borrower.Borrow(view)
	}
	return view
}

func (c Client) logOptions() validate.Options {
	return validate.Options{Known: c.Known, Vocabulary: c.Vocabulary, FreshFor: c.FreshFor}
}

// An Answer is what a request brought.
type Answer struct {
	*ast.Message                // the reply that closed it
	Replies      []*ast.Message // all of them in order: also an ok, and the other slices of an answer in parts
}

// A Failure is the error of a request that was turned down, failed or was withdrawn.
type Failure struct {
	Message *ast.Message // the no, fail, rej, clar or retract
}

// Error quotes the message.
func (f *Failure) Error() string {
	return fmt.Sprintf("#%s was not served: %s", f.Message.ReplyTo, codec.Sprint(f.Message.Form()))
}

// Ask is [Conversation.Ask] in a conversation that is opened for this one call.
func (c Client) Ask(ctx context.Context, conv bus.Conv, request *ast.Message) (Answer, error) {
	return c.Open(conv, nil).Ask(ctx, request)
}

// Ask sends a request of any act as [Conversation.Send] does, and waits until
// it is closed. If it did not succeed, the error is a [*Failure]; a
// counter-proposal is an answer. If ctx ends first, the request stays open.
func (c *Conversation) Ask(ctx context.Context, request *ast.Message) (Answer, error) {
	if !AwaitsAnswer(request) {
		return Answer{}, fmt.Errorf("nobody answers this %s, so it was not sent; use Send", request.Act)
	}
	sent, err := c.Send(ctx, request)
	if err != nil {
		return Answer{}, err
	}
	var answer Answer
	for reply, err := range c.Replies(ctx, sent.N) {
		if err != nil {
			return answer, fmt.Errorf("waiting for the answer to #%s: %w", sent.Message.ID, err)
		}
		if err := c.client.Keys.Verify(reply.Message); err != nil && !errors.Is(err, sign.ErrNoKey) {
			return answer, fmt.Errorf("the reply #%s of @%s: %w", reply.Message.ID, reply.Message.From, err)
		}
		if answer.Replies = append(answer.Replies, reply.Message); reply.N == c.log.Outcome(sent.N).By {
			answer.Message = reply.Message
		}
	}
	switch {
	case answer.Message == nil:
		return answer, fmt.Errorf("#%s was replaced by a later message with its id", sent.Message.ID)
	case c.log.Outcome(sent.N).Failed():
		return answer, &Failure{answer.Message}
	}
	return answer, nil
}

// AwaitsAnswer reports whether m is open until somebody answers it.
func AwaitsAnswer(m *ast.Message) bool {
	return m.Act.IsRequest() && (m.Act != ast.Def || m.To != ast.Everyone)
}

// A Sealed is a message that is ready to be stored.
type Sealed struct {
	Message *ast.Message // as it reads back from Text
	Text    string       // canonical
}

// Seal makes m, which has its route, the next message of log. Without an id, it
// gets its sender's next. Unless at is zero, that becomes its :at, to the
// millisecond. An acc is bound to its proposal, and unless key is zero the result
// is signed. A message that cannot be written is a [*bus.Refusal].
func Seal(log *validate.Log, m *ast.Message, at time.Time, key sign.PrivateKey) (sealed Sealed, err error) {
	next := *m
	if next.ID == "" {
		next.ID = log.NextID(m.From)
	}
	if m = &next; !at.IsZero() {
		next.Keys = next.Keys.Without(ast.KeySig)
		m = m.With(ast.KeyAt, ast.Time(at.UTC().Truncate(time.Millisecond)))
	}
	if m = log.Bind(m); !key.IsZero() {
		m, err = key.Sign(m)
	}
	if err == nil {
		sealed.Text, err = codec.Text(m.Form())
	}
	if err == nil {
		sealed.Message, err = codec.ParseMessage(sealed.Text)
	}
	if findings, ok := errors.AsType[diag.List](err); ok {
		return Sealed{}, &bus.Refusal{Findings: findings}
	}
	return sealed, err
}
