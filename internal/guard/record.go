package guard

import (
	"context"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const (
	// busPatience is how long a failing bus is tried again before a call is refused.
	busPatience = 10 * time.Second
	// keyArguments, on a do, holds as a blob the arguments that its form has only in part.
	keyArguments = "arguments"
)

// A record is the guard's conversation, read under one vocabulary.
type record struct {
	*take.Taker
	performer take.Performer
	proposed  map[ast.ID]bool // the unanswered dos that were put to an approver; guarded by the taker
}

func (s *session) openRecord(v *vocab.Vocabulary) *record {
	r := &record{proposed: map[ast.ID]bool{}, performer: take.Performer{
		Client:    client.Client{Bus: s.Bus, Name: s.Rules.name, Vocabulary: v, FreshFor: s.Fresh, Patience: busPatience, LendsLog: true},
		Directory: s.Directory, NoncePrefix: s.id,
	}}
	r.Taker = take.Open(r.performer, s.Conv, func(e bus.Entry) {
		if m := e.Message; m.From != s.Rules.name {
			return
		} else if do, ok := ast.AsRef(m.Keys.Get(take.KeyFor)); ok && m.Act == ast.Prop {
			r.proposed[do] = true
		} else if m.Act == ast.Ok || m.Act == ast.No {
			delete(r.proposed, m.ReplyTo)
		}
	})
	return r
}

// submit returns the position of a call's do: an equal one that was put to an approver, or else a new one.
func (r *record) submit(ctx context.Context, e entry) (n int, err error) {
	// The nonce keeps apart the equal calls that two guards make in one millisecond.
	do := ast.NewMessage(ast.Do, "", Client, r.performer.Client.Name, e.form).With(take.KeyNonce, ast.Str(r.performer.NoncePrefix))
	if e.blob != nil {
		do = do.With(keyArguments, e.blob)
	}
	if r.performer.ApprovalTime(e.form) == 0 {
		return r.send(ctx, func() *ast.Message { return do })
	}
	do = do.With(ast.KeyBy, ast.Time(time.Now().Add(take.DefaultApprovalTimeout).UTC().Truncate(time.Second)))
	n, err = r.send(ctx, func() *ast.Message {
		if len(r.proposed) > 0 { // seldom, so most calls are spared the search
			return nil
		}
		return do
	})
	if n == 0 && err == nil {
		n, err = r.join(ctx, e)
	}
	if n == 0 && err == nil {
		n, err = r.send(ctx, func() *ast.Message { return do })
	}
	return n, err
}

func (r *record) join(ctx context.Context, e entry) (int, error) {
	if err := r.Sweep(ctx); err != nil {
		return 0, err
	}
	pending, err := r.Pending(ctx)
	for _, do := range pending {
		m := do.Message
		if m.From == Client && len(m.Body) == 1 && identityOf(m.Body[0], m.Keys.Get(keyArguments)) == e.identity && r.isProposed(ctx, do.N) {
			return do.N, nil
		}
	}
	return 0, err
}

func (r *record) isProposed(ctx context.Context, n int) (proposed bool) {
	_ = r.Use(ctx, func(view *client.Conversation) error { // once ctx has ended, the next step fails
		do, _ := view.Log().At(n)
		proposed = r.proposed[do.ID]
		return nil
	})
	return proposed
}

// note tells of a call that cannot be a do.
func (r *record) note(ctx context.Context, text string) error {
	tell := ast.NewMessage(ast.Tell, "", r.performer.Client.Name, Client, take.English(text))
	_, err := r.send(ctx, func() *ast.Message { return tell })
	return err
}

// send stores what compose makes once the conversation is read. If that is nil, n is 0.
func (r *record) send(ctx context.Context, compose func() *ast.Message) (n int, err error) {
	err = r.Use(ctx, func(view *client.Conversation) error {
		sent, err := view.SendFunc(ctx, compose)
		n = sent.N
		return err
	})
	return n, err
}

// rulings returns what the rules say of the do at position n now.
func (r *record) rulings(ctx context.Context, n int) (rulings []validate.Ruling) {
	_ = r.Use(ctx, func(view *client.Conversation) error { // without them, less is said
		judgement, _ := view.Log().Judge(n, r.performer.Client.Name, time.Now())
		rulings = judgement.Rulings
		return nil
	})
	return rulings
}
