package coop

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/retry"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab"
)

// AgentOptions are the settings that all kinds of agent share. The zero value is ready.
type AgentOptions struct {
	// Key, unless it is zero, signs every message.
	Key sign.PrivateKey

	// Keys lists senders whose messages count only if their signature holds.
	Keys sign.Keys

	// Known are the heads that need no def.
	Known []string
	// Vocabulary declares words and rules; it may be nil.
	Vocabulary *vocab.Vocabulary

	// GoalBudget bounds the model calls that the agent pays for through an [Account].
	GoalBudget GoalBudget

	// Patience, if not 0, is how long a bus may go on failing before the agent
	// gives up with its error. By default it keeps trying.
	Patience time.Duration

	// Now is the clock; by default time.Now.
	Now func() time.Time

	// Logger is told of what goes wrong outside any conversation. Nil drops that.
	Logger *slog.Logger
}

// A participant reads and writes conversations in one agent's name.
type participant struct {
	client.Client
	retry retry.Policy
}

func newParticipant(name ast.Name, bus Bus, opts AgentOptions) (*participant, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return participantOf(name, bus, opts), nil
}

func checkName(name ast.Name) error {
	if !codec.ValidName(name) {
		return fmt.Errorf("%w %q: an agent's name is ASCII letters, digits and _ . : / -", ErrBadName, diag.Shorten(string(name)))
	}
	return nil
}

func participantOf(name ast.Name, bus Bus, opts AgentOptions) *participant {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Patience <= 0 {
		opts.Patience = math.MaxInt64
	}
	logger := cmp.Or(opts.Logger, slog.New(slog.DiscardHandler)).With("agent", name)
	return &participant{
		client.Client{Bus: bus, Name: name, Key: opts.Key, Keys: opts.Keys, Known: opts.Known, Vocabulary: opts.Vocabulary, Patience: opts.Patience, Now: opts.Now, Logger: logger},
		retry.Policy{Patience: opts.Patience, Now: opts.Now, Logger: logger},
	}
}

func (p *participant) now() time.Time { return p.Now().UTC().Truncate(stampStep) }

// conversation returns one of which nothing is read yet.
func (p *participant) conversation(name Conv) *Conversation {
	c := &Conversation{name: name, self: p.Name, jobs: map[jobKey]*job{}}
	c.view = p.Open(name, func(entry Entry) {
		if c.ledger != nil {
			c.ledger.Note(entry)
		}
		c.add(&message{Message: entry.Message, seen: p.now(), forged: c.view.Forged(entry.N)})
	})
	c.log = c.view.Log()
	return c
}

// isForged reports whether m's sender has a key, and m is not signed with that.
func isForged(m *ast.Message, keys sign.Keys) bool {
	err := keys.Verify(m)
	return err != nil && !errors.Is(err, sign.ErrNoKey)
}
