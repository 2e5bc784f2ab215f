package coop

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// AgentOptions are the settings that all kinds of agent share. The zero value is ready.
type AgentOptions struct {
	// Key, unless it is zero, signs every message.
	Key sign.PrivateKey

	// Keys lists senders whose messages count only if their signature holds.
	Keys sign.Keys

	// Known are the heads that need no def.
	Known []string

	// Patience, if not 0, is how long a bus may go on failing before the agent
	// gives up with its error. By default it keeps trying.
	Patience time.Duration

	// Now is the clock; by default time.Now.
	Now func() time.Time

	// Logger is told of what goes wrong outside any conversation. Nil drops that.
	Logger *slog.Logger
}

const (
	// stampStep is how finely messages are stamped.
	stampStep = time.Millisecond

	firstPause   = 20 * time.Millisecond
	longestPause = 2 * time.Second
)

// A speaker reads and writes conversations in one agent's name.
type speaker struct {
	AgentOptions
	name ast.Name
	bus  Bus
}

func newSpeaker(name ast.Name, bus Bus, opts AgentOptions) (*speaker, error) {
	if _, err := codec.Text(&ast.Agent{Name: name}); err != nil {
		return nil, fmt.Errorf("%w %q: an agent's name is ASCII letters, digits and _ . : / -", ErrBadName, diag.Shorten(string(name)))
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	opts.Logger = opts.Logger.With("agent", name)
	return &speaker{AgentOptions: opts, name: name, bus: bus}, nil
}

func (s *speaker) now() time.Time { return s.Now().UTC().Truncate(stampStep) }

func (s *speaker) conversation(name Conv) *Conversation {
	return newConversation(name, s.name, s.AgentOptions)
}

// errMovedOn is what an attempt wraps its error in if it made progress first.
var errMovedOn = errors.New("the bus broke off")

// persist repeats attempt while it fails in a way that may pass.
func (s *speaker) persist(ctx context.Context, attempt func() error) error {
	since, pause := s.Now(), firstPause
	for {
		err := attempt()
		if ctx.Err() != nil && err != nil {
			return context.Cause(ctx)
		}
		if errors.Is(err, errMovedOn) {
			since, pause = s.Now(), firstPause
		}
		if !mayPass(err) || (s.Patience > 0 && s.Now().Sub(since) >= s.Patience) {
			return err
		}
		if pause == firstPause { // once for each spell of failures
			s.Logger.Warn("the bus failed; trying again", "error", err)
		}
		if wake.Sleep(ctx, pause) != nil {
			return context.Cause(ctx)
		}
		pause = min(2*pause, longestPause)
	}
}

func mayPass(err error) bool {
	if _, refused := errors.AsType[*Refusal](err); refused || err == nil {
		return false
	}
	return !slices.ContainsFunc([]error{ErrBadName, ErrDeleted, ErrNotFound, ErrTooLarge}, func(final error) bool { return errors.Is(err, final) })
}

// catchUp reads what c lacks.
func (s *speaker) catchUp(ctx context.Context, c *Conversation) error {
	return s.persist(ctx, func() error {
		for entry, err := range s.bus.Read(ctx, c.name, len(c.posts)) {
			if err == nil {
				err = c.add(entry, s.now())
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// seal numbers, stamps, binds and signs draft as c's next message, and returns it as it will be stored.
func (s *speaker) seal(c *Conversation, draft *ast.Message, now time.Time) (Entry, error) {
	m := draft.With(ast.KeyAt, ast.Time(now))
	m.ID, m.From, m.Keys = c.nextID(), s.name, m.Keys.Without(ast.KeySig)
	m = c.log.Bind(m)
	var text string
	var err error
	if !s.Key.IsZero() {
		m, err = s.Key.Sign(m)
	}
	if err == nil {
		text, err = codec.Text(m.Form())
	}
	if err == nil {
		m, err = codec.ParseMessage(text)
	}
	if findings, ok := errors.AsType[diag.List](err); ok {
		err = &Refusal{Findings: findings}
	}
	return Entry{Conv: c.name, Epoch: c.epoch, N: len(c.posts) + 1, Text: text, Message: m}, err
}

// vet refuses a sealed message that would leave a finding in the log, which
// the door would only warn of. Two findings are borne, as the alternatives are
// worse: a request must be closed after an end, and a fail passes on its code.
func (c *Conversation) vet(m *ast.Message) error {
	findings := slices.DeleteFunc(c.log.Try(m).Findings, func(d diag.Diagnostic) bool {
		return d.Code == validate.AfterEnd || d.Code == validate.UnknownCode
	})
	if len(findings) > 0 {
		return &Refusal{Findings: findings}
	}
	return nil
}

// send stores a sealed entry, sending the same text again if the bus's answer
// is lost. Afterwards c holds it. It returns its position.
func (s *speaker) send(ctx context.Context, c *Conversation, entry Entry) (int, error) {
	var receipt Receipt
	err := s.persist(ctx, func() (err error) {
		receipt, err = s.bus.Send(ctx, c.name, entry.Message)
		return err
	})
	switch {
	case err != nil:
		return 0, err
	case receipt.N == entry.N && receipt.N > 1: // of the first, the epoch is not known
		return receipt.N, c.add(entry, s.now())
	}
	if err := s.catchUp(ctx, c); err != nil {
		return 0, err
	}
	if receipt.N > len(c.posts) || c.posts[receipt.N-1].text != entry.Text {
		return 0, ErrDeleted
	}
	return receipt.N, nil
}

// insist sends what compose makes of the conversation as it stands. If that is
// refused and the conversation has moved on, compose decides anew. With a nil
// message nothing is sent, and the result is nil.
func (s *speaker) insist(ctx context.Context, c *Conversation, compose func() *ast.Message) (*post, error) {
	var refusal error
	for {
		known := len(c.posts)
		if err := s.catchUp(ctx, c); err != nil {
			return nil, err
		}
		if refusal != nil && len(c.posts) == known {
			return nil, refusal
		}
		draft := compose()
		if draft == nil {
			return nil, nil
		}
		entry, err := s.seal(c, draft, s.now())
		if err != nil {
			return nil, err
		}
		n, err := s.send(ctx, c, entry)
		if err == nil {
			return c.posts[n-1], nil
		}
		if _, refused := errors.AsType[*Refusal](err); !refused {
			return nil, err
		}
		refusal = err
	}
}
