package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"sync/atomic"
	"unicode"
)

// MaxTokens returns the limit of m's reply to a request that sets none.
func MaxTokens(m Model) int {
	if opened, ok := m.(*checked); ok {
		return int(opened.maxTokens.Load())
	}
	return DefaultMaxTokens
}

// checked does for every adapter what does not depend on the wire format.
type checked struct {
	Model
	name      string
	log       *slog.Logger
	maxTokens atomic.Int64
}

// replyLimitTooHigh matches how the makers refuse a limit that an older model cannot reach.
var replyLimitTooHigh = regexp.MustCompile(`max_?(?:completion_|output_?)?tokens|in the completion`)

func (m *checked) Generate(ctx context.Context, request Request) (Reply, error) {
	if err := request.check(); err != nil {
		return Reply{}, fmt.Errorf("%s: %w", m.name, err)
	}
	isDefault := request.MaxTokens == 0
	if isDefault {
		request.MaxTokens = MaxTokens(m)
	}
	reply, err := m.Model.Generate(ctx, request)
	if isDefault && request.MaxTokens > DefaultMaxTokens && replyLimitTooHigh.MatchString(complaint(err)) {
		request.MaxTokens = DefaultMaxTokens
		if reply, err = m.Model.Generate(ctx, request); err == nil {
			m.log.WarnContext(ctx, "the model takes no longer replies; going on with a lower limit", "max-tokens", DefaultMaxTokens)
			m.maxTokens.Store(DefaultMaxTokens)
		}
	}
	if err != nil {
		return Reply{}, fmt.Errorf("%s: %w", m.name, err)
	}
	// Some servers drop the start of a prompt that does not fit, and say nothing. None has a context below this.
	const smallestContext = 1000
	if least, counted := request.leastTokens(), reply.Usage.Input; least > smallestContext && counted > 0 && counted < least*2/3 {
		m.log.WarnContext(ctx, "the server counted far fewer prompt tokens than were sent, so it may have truncated the prompt; give it a larger context",
			"counted", counted, "sent-at-least", least)
	}
	return reply, nil
}

// leastTokens is a low estimate for any tokenizer: a token for each word, and one more for each ten bytes of it.
func (r Request) leastTokens() (tokens int) {
	const bytesPerToken = 10
	for _, turn := range append([]Turn{{Text: r.System}}, r.Turns...) {
		for word := range strings.FieldsFuncSeq(turn.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }) {
			tokens += 1 + len(word)/bytesPerToken
		}
	}
	return tokens
}

func (r Request) check() error {
	if len(r.Turns) == 0 {
		return errors.New("the request has no turns")
	}
	if r.MaxTokens < 0 {
		return fmt.Errorf("the request's MaxTokens is %d", r.MaxTokens)
	}
	for i, turn := range r.Turns {
		if turn.Role != User && turn.Role != Assistant {
			return fmt.Errorf("turn %d has the role %q, not user or assistant", i+1, turn.Role)
		}
	}
	return nil
}
