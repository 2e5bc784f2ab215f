package client

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/retry"
	"github.com/aicl-go/aicl/coop/internal/seq"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// A Conversation is a client's view of one conversation, as far as it has read.
// It keeps a log and no terms. Once the conversation is deleted and begun anew,
// its methods return [bus.ErrDeleted]. It is not safe for concurrent use.
type Conversation struct {
	client  Client
	retry   retry.Policy
	name    bus.Conv
	epoch   uint64
	last    string // the text of the log's last message
	log     *validate.Log
	observe func(bus.Entry)
	forged  map[int]bool
	lent    bus.Sender // admits by log; nil if the bus does by its own
}

// Forged reports whether the message at position n lacks the signature of a sender that the client's Keys list.
func (c *Conversation) Forged(n int) bool { return c.forged[n] }

// Log returns the state of what was read. The caller must not add to it.
func (c *Conversation) Log() *validate.Log { return c.log }

// Info describes the conversation as far as it was read.
func (c *Conversation) Info() bus.ConvInfo {
	return bus.ConvInfo{Conv: c.name, Len: c.log.Len(), Epoch: c.epoch}
}

// record takes in entry, unless it is known already.
func (c *Conversation) record(entry bus.Entry) error {
	if c.log.Len() > 0 && entry.Epoch != c.epoch {
		return bus.ErrDeleted
	}
	if entry.N > c.log.Len() {
		c.epoch, c.last = entry.Epoch, entry.Text
		if err := c.client.Keys.Verify(entry.Message); err == nil || errors.Is(err, sign.ErrNoKey) {
			c.log.Replay(entry.Message)
		} else {
			c.forged[entry.N] = true
			c.log.ReplayForged(entry.Message)
		}
		if c.observe != nil {
			c.observe(entry)
		}
	}
	return nil
}

// Offer takes in an entry that came by another way, such as an inbox, if it is
// the next one after some that were read. That spares reading it again.
func (c *Conversation) Offer(entry bus.Entry) {
	if known := c.log.Len(); known > 0 && entry.N == known+1 && entry.Conv == c.name {
		_ = c.record(entry) // one of another epoch is left out
	}
}

// Read takes in the messages that were stored since the last.
func (c *Conversation) Read(ctx context.Context) error {
	return c.retry.Do(ctx, func(func()) error {
		for entry, err := range c.client.Bus.Read(ctx, c.name, c.log.Len()) {
			if err == nil {
				err = c.record(entry)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Follow yields the messages after the first after, past and to come, each
// once the log has recorded it. It ends only with an error, such as ctx's.
func (c *Conversation) Follow(ctx context.Context, after int) iter.Seq2[bus.Entry, error] {
	return func(yield func(bus.Entry, error) bool) {
		after, again := after, false
		err := c.retry.Do(ctx, func(progress func()) error {
			if again { // a bus that does not answer at all must use up the patience
				if _, err := c.client.Bus.Stat(ctx, c.name); err != nil {
					return err
				}
			}
			again = true
			began := c.retry.Now()
			for entry, err := range c.client.Bus.Follow(ctx, c.name, min(after, c.log.Len())) {
				if err == nil || c.retry.Now().Sub(began) >= time.Second { // to wait in silence is no failure
					progress()
				}
				if err == nil {
					err = c.record(entry)
				}
				if err != nil {
					return err
				}
				if entry.N > after {
					if after = entry.N; !yield(entry, nil) {
						return nil
					}
				}
			}
			return errors.New("the bus stopped following")
		})
		if err != nil {
			yield(bus.Entry{}, err)
		}
	}
}

// Replies yields the replies to the requests at these positions, past and to
// come, until all are closed. The log's Outcome then says how each ended.
func (c *Conversation) Replies(ctx context.Context, requests ...int) iter.Seq2[bus.Entry, error] {
	return seq.From(func(emit func(bus.Entry) error) error {
		if len(requests) == 0 {
			return nil
		}
		open := slices.Clone(requests)
		for entry, err := range c.Follow(ctx, slices.Min(open)-1) {
			if err != nil {
				return err
			}
			if state, _ := c.log.At(entry.N); slices.Contains(open, state.ReplyTo) {
				if err := emit(entry); err != nil {
					return err
				}
			}
			open = slices.DeleteFunc(open, func(n int) bool {
				outcome := c.log.Outcome(n)
				return outcome.Result != validate.Pending && entry.N >= max(n, outcome.By)
			})
			if len(open) == 0 {
				break
			}
		}
		return nil
	})
}
