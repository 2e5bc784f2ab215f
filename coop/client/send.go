package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/validate"
)

// A Sent is a message as it went to the bus. If it comes with an error that is
// no [*bus.Refusal] and has a Text, it may be stored or not, and is safe to send again.
type Sent struct {
	Sealed
	bus.Receipt
}

// Send stores m. A whole message stays as it is but for the signature, so
// sending it again is safe. A draft gets the rest of its header and its :conv,
// and :at unless it has an id of its own, which shows that it may be sent again.
// If another process takes the draft's id first, it gets the next.
func (c *Conversation) Send(ctx context.Context, m *ast.Message) (Sent, error) {
	if !isDraft(m) && c.client.Key.IsZero() {
		text, err := codec.Text(m.Form())
		if err != nil {
			return Sent{}, err
		}
		return c.send(ctx, Sealed{m, text}, nil)
	}
	if err := c.Read(ctx); err != nil {
		return Sent{}, err
	}
	for {
		sealed, err := c.Complete(m)
		if err != nil {
			return Sent{}, err
		}
		known := c.log.Len()
		sent, err := c.send(ctx, sealed, nil)
		if refusal, ok := errors.AsType[*bus.Refusal](err); !ok || m.ID != "" || !refusal.Findings.Has(validate.DupID) {
			return sent, err
		}
		if err := c.readAfterRefusal(ctx, known, err); err != nil {
			return Sent{}, err
		}
		again := *m // what the draft answers must not change with its id
		again.To, again.ReplyTo = sealed.Message.To, sealed.Message.ReplyTo
		m = &again
	}
}

func isDraft(m *ast.Message) bool { return m.ID == "" || m.From == "" }

// readAfterRefusal returns the refusal unless more than known messages have come, which may have caused it.
func (c *Conversation) readAfterRefusal(ctx context.Context, known int, refusal error) error {
	if err := c.Read(ctx); err != nil || c.log.Len() > known {
		return err
	}
	return refusal
}

// Complete returns what [Conversation.Send] would store for d, were nothing more to be read.
func (c *Conversation) Complete(d *ast.Message) (Sealed, error) {
	var at time.Time
	if !isDraft(d) {
		return Seal(c.log, d, at, c.client.Key)
	}
	place := draft.Place{Log: c.log, Speaker: cmp.Or(d.From, c.client.Name)}
	if place.Speaker == "" {
		return Sealed{}, fmt.Errorf("%w: the %s has no sender, and the client has no Name", bus.ErrBadName, d.Act)
	}
	if d.To != "" { // a caller may bring in an agent that has not spoken yet
		place.Participants = append(c.log.Participants(), d.To)
	}
	m, err := place.Expand(d)
	if err != nil {
		return Sealed{}, err
	}
	if m.ID = d.ID; d.ID == "" && m.Keys.Get(ast.KeyAt) == nil {
		at = c.client.Now()
	}
	if conv := c.log.ConvOf(m); conv != "" && m.Keys.Get(ast.KeyConv) == nil {
		value, err := codec.ParseTerm(string(conv))
		if err != nil {
			return Sealed{}, err
		}
		m = m.With(ast.KeyConv, value)
	}
	return Seal(c.log, m, at, c.client.Key)
}

// SendFunc reads the conversation, and stores what compose makes of it: a
// message with its receiver, which is sealed. If that is refused and other messages
// have come, compose is called again. If it returns nil, nothing is sent and the result's N is 0.
func (c *Conversation) SendFunc(ctx context.Context, compose func() *ast.Message) (Sent, error) {
	err := c.Read(ctx)
	for err == nil {
		m := compose()
		if m == nil {
			break
		}
		var sent Sent
		own, known := *m, c.log.Len()
		own.From = cmp.Or(m.From, c.client.Name)
		if sent.Sealed, err = Seal(c.log, &own, c.client.Now(), c.client.Key); err == nil {
			sent, err = c.Store(ctx, sent.Sealed)
		}
		if _, refused := errors.AsType[*bus.Refusal](err); !refused {
			return sent, err
		}
		err = c.readAfterRefusal(ctx, known, err)
	}
	return Sent{}, err
}

// Store stores a message as it is. Afterwards the log holds it, and all before it.
func (c *Conversation) Store(ctx context.Context, m Sealed) (Sent, error) {
	return c.store(ctx, m, nil)
}

// StoreNext is Store, but only if the conversation has not grown since it was
// read; else the error is [bus.ErrConflict]. So what was judged on the log still
// holds when m is stored. It needs a [bus.ConditionalSender]: on any other bus
// nothing is sent, and the error wraps [errors.ErrUnsupported].
func (c *Conversation) StoreNext(ctx context.Context, m Sealed) (Sent, error) {
	seen := c.Info()
	if seen.Len == 0 { // only a message would have shown the epoch
		err := c.retry.Do(ctx, func(func()) error {
			info, err := c.client.Bus.Stat(ctx, c.name)
			seen.Epoch = info.Epoch
			return err
		})
		if err != nil {
			return Sent{}, err
		}
	}
	return c.store(ctx, m, &seen)
}

func (c *Conversation) store(ctx context.Context, m Sealed, after *bus.ConvInfo) (Sent, error) {
	sent, err := c.send(ctx, m, after)
	switch {
	case err != nil:
		return sent, err
	case sent.N == c.log.Len()+1 && sent.N > 1: // of the first, the epoch is not known
		return sent, c.record(bus.Entry{Conv: c.name, Epoch: c.epoch, N: sent.N, Text: m.Text, Message: m.Message})
	}
	if err := c.Read(ctx); err != nil {
		return sent, err
	}
	if stored, _ := c.log.At(sent.N); stored.ID != m.Message.ID {
		return sent, bus.ErrDeleted
	}
	return sent, nil
}

func (c *Conversation) send(ctx context.Context, m Sealed, after *bus.ConvInfo) (Sent, error) {
	sent := Sent{Sealed: m}
	send := c.client.Bus.Send
	sender, conditional := c.client.Bus.(bus.ConditionalSender)
	if c.lent != nil {
		send, sender, conditional = c.lent.Send, c.lent, true
	}
	err := c.retry.Do(ctx, func(func()) (err error) {
		switch {
		case after == nil:
			sent.Receipt, err = send(ctx, c.name, m.Message)
		case conditional:
			sent.Receipt, err = sender.SendAfter(ctx, *after, m.Message)
		default:
			err = fmt.Errorf("this bus cannot send on a condition: %w", errors.ErrUnsupported)
		}
		return err
	})
	return sent, err
}
