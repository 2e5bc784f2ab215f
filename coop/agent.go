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
// asked again. It is called for several conversations at once, and should
// leave what takes time to [Background].
type Rule func(ctx context.Context, c *Conversation) []*ast.Message

// An Agent is a participant that follows a rule. It needs no hub.
//
// Before the rule sees a request to it, the agent answers one with a bad
// signature by no, and one with an unresolved head by clar.
type Agent struct {
	Name  ast.Name
	Rule  Rule
	Opens []Conv // conversations that the rule is asked about at the start, even if they are empty

	// Wake, if not nil, brings word from outside: the rule is asked about each
	// conversation that is received. It is read while the agent holds its name.
	Wake <-chan Conv

	// MaxMessages is the length of a conversation at which the agent fails what
	// it owes with the code limit, and stops asking the rule. If 0, [DefaultMaxMessages].
	MaxMessages int

	Options AgentOptions
}

// Run waits until no other process holds the agent's name, replays its inbox,
// and serves it until ctx ends. It then returns nil.
func (a *Agent) Run(ctx context.Context, bus Bus) error {
	self, err := newParticipant(a.Name, bus, a.Options)
	if err != nil {
		return err
	}
	if a.Rule == nil {
		return errors.New("agent " + string(a.Name) + " has no rule")
	}
	open := func(c *Conversation, _ func()) decideFunc {
		return func(ctx context.Context, p phase) decision { return a.decide(ctx, c, p) }
	}
	return self.run(ctx, func(func()) role { return role{open: open, opens: a.Opens, wakes: a.Wake, revisits: true} })
}

func (a *Agent) decide(ctx context.Context, c *Conversation, p phase) (d decision) {
	limit := cmp.Or(a.MaxMessages, DefaultMaxMessages)
	spent := len(c.messages) >= limit
	owed := map[ast.ID]*message{}
	for _, request := range c.awaiting() {
		owed[request.ID] = request
		if request.To == ast.Everyone && request.blocked == nil && c.okOf(request, c.self) == nil {
			continue
		}
		if f := c.screen(request); f != nil {
			d.refuse(c, request, f)
		} else if spent {
			d.answer(request, overLimit("messages", ast.Int(int64(limit))))
		}
	}
	if spent || p != serving {
		return d
	}
	if len(d) > 0 { // the rule is asked next, and its jobs go on till then
		for _, j := range c.jobs {
			j.wanted = true
		}
		return d
	}
	for _, draft := range a.Rule(ctx, c) {
		d = append(d, move{draft: draft, serves: owed[draft.ReplyTo], asIs: true})
	}
	return d
}
