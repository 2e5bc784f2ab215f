package take

import (
	"context"
	"io"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/internal/snapshot"
)

// Save writes a snapshot of all that the taker has read, as [client.Conversation.Save] does. Other calls wait meanwhile.
func (t *Taker) Save(ctx context.Context, w io.Writer) error {
	return t.Use(ctx, func(view *client.Conversation) error {
		if err := view.Save(ctx, w); err != nil {
			return err
		}
		return snapshot.Save(w, t.ledger.code)
	})
}

// Resume is [Open] for a taker that goes on from where [Taker.Save] wrote r, as [client.Client.Resume] describes.
func Resume(ctx context.Context, p Performer, conv bus.Conv, observe func(bus.Entry), r io.Reader) (*Taker, error) {
	t := newTaker(p, observe)
	view, err := t.performer.Client.Resume(ctx, conv, t.note, r)
	if err != nil {
		return nil, err
	}
	t.view, t.ledger = view, NewLedger(t.performer, view)
	if err := snapshot.Restore(r, t.ledger.code); err != nil {
		return nil, err
	}
	return t, nil
}

func (l *Ledger) code(c *snapshot.Coder) {
	c.Expect("performer", string(l.self))
	snapshot.Slice(c, &l.taken, snapshot.Int)
	snapshot.Map(c, &l.pending, snapshot.Int, func(c *snapshot.Coder, p **pending) { snapshot.Optional(c, p, codePending) })
	snapshot.Map(c, &l.uses, snapshot.Int, func(c *snapshot.Coder, uses *[]use) { snapshot.Slice(c, uses, codeUse) })
	snapshot.Map(c, &l.made, snapshot.Int, func(c *snapshot.Coder, children *[]*child) {
		snapshot.Slice(c, children, func(c *snapshot.Coder, made **child) {
			if snapshot.Optional(c, made, codeChild); *made != nil {
				l.children[(*made).n] = *made
			}
		})
	})
}

func codeUse(c *snapshot.Coder, u *use) {
	snapshot.Int(c, &u.own)
	snapshot.Int(c, &u.n)
}

func codePending(c *snapshot.Coder, p *pending) {
	snapshot.Text(c, &p.Conv)
	snapshot.Int(c, &p.Epoch)
	snapshot.Ints(c, &p.N, &p.sent)
	snapshot.Bool(c, &p.proposed)
	snapshot.Text(c, &p.Text)
	if c.Reading() && c.Err() == nil {
		var err error
		p.Message, err = codec.ParseMessage(p.Text, codec.From(codec.EncodingText))
		c.Fail(err)
	}
	snapshot.Optional(c, &p.refusal, func(c *snapshot.Coder, no *ast.Message) {
		no.Act = ast.No
		snapshot.Fields(c, &no.Keys)
	})
}

func codeChild(c *snapshot.Coder, made *child) {
	snapshot.Ints(c, &made.n, &made.cause)
	snapshot.Int(c, &made.act)
	snapshot.Text(c, &made.to)
	snapshot.Text(c, &made.body)
	snapshot.Time(c, &made.at)
	snapshot.Time(c, &made.by)
	snapshot.Time(c, &made.answeredAt)
	snapshot.Text(c, &made.answer)
	snapshot.Flags(c, &made.void, &made.spent)
}
