package guard

import (
	"context"
	"slices"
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
}

func (s *session) openRecord(v *vocab.Vocabulary) *record {
	performer := take.Performer{
		Client:    client.Client{Bus: s.Bus, Name: s.Rules.name, Vocabulary: v, FreshFor: s.Fresh, Patience: busPatience, LendsLog: true},
		Directory: s.Directory, NoncePrefix: s.id,
	}
	return &record{s.openTaker(performer), performer}
}

// submit returns the position of a call's do: an equal one that was put to an approver, or else a new one.
func (r *record) submit(ctx context.Context, e entry) (n int, err error) {
	// The nonce keeps apart the equal calls that two guards make in one millisecond.
	do := ast.NewMessage(ast.Do, "", Client, r.performer.Client.Name, e.form).With(take.KeyNonce, ast.Str(r.performer.NoncePrefix))
	if e.blob != nil {
		do = do.With(keyArguments, e.blob)
	}
	if r.performer.ApprovalTime(e.form) != 0 {
		if n, err = r.join(ctx, e); n != 0 || err != nil {
			return n, err
		}
		do = do.With(ast.KeyBy, ast.Time(time.Now().Add(take.DefaultApprovalTimeout).UTC().Truncate(time.Second)))
	}
	return r.send(ctx, do)
}

func (r *record) join(ctx context.Context, e entry) (int, error) {
	if err := r.Sweep(ctx); err != nil {
		return 0, err
	}
	proposed, err := r.Proposed(ctx)
	for _, do := range proposed {
		if m := do.Message; m.From == Client && len(m.Body) == 1 && identityOf(m.Body[0], m.Keys.Get(keyArguments)) == e.identity {
			return do.N, nil
		}
	}
	return 0, err
}

func (r *record) isProposed(ctx context.Context, n int) bool {
	proposed, _ := r.Proposed(ctx) // once ctx has ended, the next step fails too
	return slices.ContainsFunc(proposed, func(do bus.Entry) bool { return do.N == n })
}

// note tells of a call that cannot be a do.
func (r *record) note(ctx context.Context, text string) error {
	tell := ast.NewMessage(ast.Tell, "", r.performer.Client.Name, Client, take.English(text))
	_, err := r.send(ctx, tell)
	return err
}

func (r *record) send(ctx context.Context, m *ast.Message) (n int, err error) {
	err = r.Use(ctx, func(view *client.Conversation) error {
		sent, err := view.SendFunc(ctx, func() *ast.Message { return m })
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
