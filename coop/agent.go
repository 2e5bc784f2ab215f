package coop

import (
	"cmp"
	"context"
	"errors"

	"github.com/aicl-go/aicl/ast"
)

// DefaultMaxMessages is the budget of messages where none is set.
const DefaultMaxMessages = 10_000

// A Rule says what an agent sends next, going by the conversation alone. It
// is called whenever that may have changed, also by the agent's own messages
// and after a restart, so it must return nothing once it has had its say. The
// agent fills in id, sender, :at, an acc's :digest and :sig.
//
// If another message comes in between, the rest is dropped and the rule is
// asked again. It is called for several conversations at once.
type Rule func(ctx context.Context, c *Conversation) []*ast.Message

// An Agent is a participant that follows a rule. It needs no hub.
//
// Before the rule sees a request to it, the agent answers one with a bad
// signature by no, and one with an unresolved head by clar.
type Agent struct {
	Name  ast.Name
	Rule  Rule
	Opens []Conv // conversations that the rule is asked about at the start, even if they are empty

	// MaxMessages is the length of a conversation at which the agent fails what
	// it owes with the code limit, and stops asking the rule. If 0, [DefaultMaxMessages].
	MaxMessages int

	Options AgentOptions
}

// Run waits until no other process holds the agent's name, replays its inbox,
// and serves it until ctx ends. It then returns nil.
func (a *Agent) Run(ctx context.Context, bus Bus) error {
	s, err := newSpeaker(a.Name, bus, a.Options)
	if err != nil {
		return err
	}
	if a.Rule == nil {
		return errors.New("agent " + string(a.Name) + " has no rule")
	}
	return s.play(ctx, func() role { return role{decide: a.decide, opens: a.Opens, revisits: true} })
}

func (a *Agent) decide(ctx context.Context, c *Conversation, p phase) (d decision) {
	limit := cmp.Or(a.MaxMessages, DefaultMaxMessages)
	spent := len(c.posts) >= limit
	owed := map[ast.ID]*post{}
	for _, request := range c.awaiting() {
		owed[request.ID] = request
		if request.To == ast.Everyone && request.blocked == nil && c.reply(request, c.self, ast.Ok) == nil {
			continue
		}
		if f := c.screen(request); f != nil {
			d.refuse(c, request, f)
		} else if spent {
			d.answer(request, overLimit("messages", ast.Int(int64(limit))))
		}
	}
	if len(d.moves) > 0 || spent || p != serving {
		return d
	}
	for _, draft := range a.Rule(ctx, c) {
		d.moves = append(d.moves, move{draft: draft, serves: owed[draft.ReplyTo], asIs: true})
	}
	d.wake = c.wake
	return d
}
