package client

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/internal/snapshot"
	"github.com/aicl-go/aicl/validate"
)

// Save writes a snapshot of the view, as far as it was read. [validate.Log.Save] says what that holds, and who can read it.
// It fails with [bus.ErrDeleted] unless the bus still has the view's last message.
func (c *Conversation) Save(ctx context.Context, w io.Writer) error {
	if err := c.log.Save(w); err != nil {
		return err
	}
	return snapshot.Save(w, func(coder *snapshot.Coder) { c.code(ctx, coder) })
}

// Resume is [Client.Open] for a view that has read what it had when [Conversation.Save] wrote r. Observe sees
// only later messages. It fails unless the bus still has the last message that the view had, in the same place.
func (c Client) Resume(ctx context.Context, conv bus.Conv, observe func(bus.Entry), r io.Reader) (*Conversation, error) {
	log, err := validate.Restore(r, c.logOptions())
	if err != nil {
		return nil, err
	}
	view := c.Open(conv, observe)
	view.log = log
	if err := snapshot.Restore(r, func(coder *snapshot.Coder) { view.code(ctx, coder) }); err != nil {
		return nil, err
	}
	return view, nil
}

func (c *Conversation) code(ctx context.Context, coder *snapshot.Coder) {
	coder.Expect("set of keys", fmt.Sprint(c.client.Keys))
	snapshot.Int(coder, &c.epoch)
	snapshot.Map(coder, &c.forged, snapshot.Int, snapshot.Bool)
	last, err := c.lastStored(ctx)
	if coder.Fail(err); coder.Reading() {
		c.last = last
	} else if last != c.last { // the store was repaired, or put back from a backup
		coder.Fail(bus.ErrDeleted)
	}
	coder.Expect("conversation", fmt.Sprintf("%s %x", c.name, sha256.Sum256([]byte(last))))
}

// lastStored returns the text that the bus has in the place of the view's last message.
func (c *Conversation) lastStored(ctx context.Context) (string, error) {
	if c.log.Len() == 0 {
		return "", nil
	}
	for entry, err := range c.client.Bus.Read(ctx, c.name, c.log.Len()-1) {
		if err != nil || entry.Epoch == c.epoch {
			return entry.Text, err
		}
		break
	}
	return "", bus.ErrDeleted
}
