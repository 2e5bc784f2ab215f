// Package outbox sends what a person or a script wrote to a conversation,
// filling in the headers that are missing, and waits for the answers.
package outbox

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// An Outbox sends to one conversation. It is not safe for concurrent use.
type Outbox struct {
	Bus  coop.Bus
	Conv coop.Conv
	From ast.Name        // the sender of a draft that names none
	Key  sign.PrivateKey // unless it is zero, signs every message
	Now  func() time.Time

	log *validate.Log // as far as it was read
}

// A Sent is a message as it went to the bus.
type Sent struct {
	coop.Receipt
	Message *ast.Message
	Text    string // canonical
}

// Send stores m. A whole message stays as it is but for the signature, so
// sending it again is safe. A draft gets the rest of its header and its :conv,
// and :at unless it has an id of its own, which shows that it may be sent again.
//
// After an error that is no [*coop.Refusal], a result with a Text may be stored or not.
func (o *Outbox) Send(ctx context.Context, m *ast.Message) (Sent, error) {
	if isDraft(m) || !o.Key.IsZero() {
		if _, err := o.catchUp(ctx); err != nil {
			return Sent{}, err
		}
	}
	for {
		sent, err := o.seal(m)
		if err != nil {
			return Sent{}, err
		}
		sent.Receipt, err = o.Bus.Send(ctx, o.Conv, sent.Message)
		if refusal, ok := errors.AsType[*coop.Refusal](err); !ok || m.ID != "" || !refusal.Findings.Has(validate.DupID) {
			return sent, err
		}
		// Another process took the id. What the draft answers must not change with it.
		if grew, readErr := o.catchUp(ctx); !grew || readErr != nil {
			return Sent{}, cmp.Or(readErr, err)
		}
		again := *m
		again.To, again.ReplyTo = sent.Message.To, sent.Message.ReplyTo
		m = &again
	}
}

func isDraft(m *ast.Message) bool { return m.ID == "" || m.From == "" }

func (o *Outbox) catchUp(ctx context.Context) (grew bool, _ error) {
	if o.log == nil {
		o.log = validate.New(validate.Options{})
	}
	for entry, err := range o.Bus.Read(ctx, o.Conv, o.log.Len()) {
		if err != nil {
			return grew, err
		}
		o.log.Replay(entry.Message)
		grew = true
	}
	return grew, nil
}

func (o *Outbox) seal(m *ast.Message) (sent Sent, err error) {
	if isDraft(m) {
		m, err = o.complete(m)
	}
	if err == nil && !o.Key.IsZero() {
		m, err = o.Key.Sign(o.log.Bind(m))
	}
	if err != nil {
		return Sent{}, err
	}
	text, err := codec.Text(m.Form())
	return Sent{Message: m, Text: text}, err
}

func (o *Outbox) complete(d *ast.Message) (*ast.Message, error) {
	place := draft.Place{Log: o.log, Speaker: cmp.Or(d.From, o.From)}
	if d.To != "" { // a caller may bring in an agent that has not spoken yet
		place.Participants = append(o.log.Participants(), d.To)
	}
	m, err := place.Expand(d)
	if err != nil {
		return nil, err
	}
	if m.ID = cmp.Or(d.ID, m.ID); d.ID == "" && m.Keys.Get(ast.KeyAt) == nil {
		m = m.With(ast.KeyAt, ast.Time(o.Now().UTC().Truncate(time.Millisecond)))
	}
	if conv := o.log.ConvOf(m); conv != "" && m.Keys.Get(ast.KeyConv) == nil {
		value, err := codec.ParseTerm(string(conv))
		if err != nil {
			return nil, err
		}
		m = m.With(ast.KeyConv, value)
	}
	return o.log.Bind(m), nil
}
