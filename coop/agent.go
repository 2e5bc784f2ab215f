package coop

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/take"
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
//
// The rule's ok to a do that has an :if, or that a rule of the vocabulary matches,
// is only a wish. The agent first gathers facts and approvals as package take
// describes, and then sends the ok or a no. Meanwhile the rule must go on giving
// its ok, and its later replies to that do are dropped. So it must act only once
// [Conversation.Accepted] says so. A fact whose source is the agent, it tells before the ok.
// A done that comes after the do's :by or its retract is stored as a tell of (coop:outcome …).
type Agent struct {
	Name  ast.Name
	Rule  Rule
	Opens []Conv // conversations that the rule is asked about at the start, even if they are empty

	// Serves are announced as the words for which the rule answers, so that others ask it for those facts.
	Serves []string
	// OnlyIn is as in [Specialist].
	OnlyIn Conv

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
	own := role{open: open, opens: a.Opens, wakes: a.Wake, revisits: true, onlyIn: a.OnlyIn, directory: newDirectory(self, colleagues{})}
	for _, word := range a.Serves {
		own.announces = append(own.announces, ServedWord{Name: word, Agent: a.Name, Word: a.Options.Vocabulary.Word(word)}.Form())
	}
	return self.run(ctx, func(func()) role { return own })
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
		f := c.screen(request)
		if f == nil && spent {
			f = OverLimit("messages", ast.Int(int64(limit)))
		}
		if f != nil {
			d.refuse(c, request, a.mindingEffects(c, request, f))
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
	untaken, told := map[*message]bool{}, false
	for _, draft := range a.Rule(ctx, c) {
		switch do := c.cited(draft, draft.ReplyTo); {
		case untaken[do]:
		case draft.Act == ast.Done && c.isTooLateFor(do):
			d.report(c, do, draft)
			untaken[do] = true
		case draft.Act != ast.Ok || do == nil || do.Act != ast.Do || (do.To != c.self && do.To != ast.Everyone) || c.isPlain(do):
			d, told = append(d, move{draft: draft, serves: owed[draft.ReplyTo], asIs: true}), told || draft.Act == ast.Tell
		case told && c.ledger.Decide(do.n, c.now).State == take.NeedsFacts: // it is judged once those tells are stored
			untaken[do] = true
		default:
			step := c.decideAlone(do)
			if untaken[do] = step.State != take.Ready && step.State != take.Taken; step.State == take.Ready {
				step.Send[0] = withKeys(draft, step.Send[0].Keys)
			}
			d.follow(c, do, step)
		}
	}
	return d
}

// mindingEffects returns f as the agent says it over its rule's head. A do that was taken on may have had
// its effect, so the vocabulary's rules, if there are any, must go on counting it.
func (a *Agent) mindingEffects(c *Conversation, request *message, f *Failure) *Failure {
	ok := c.okOf(request, c.self)
	if request.Act != ast.Do || ok == nil || ok.forged || len(a.Options.Vocabulary.Rules()) == 0 {
		return f
	}
	cut := interrupted(reasonInWords(f.Why))
	cut.Code = f.asFail().Code
	return cut
}

// isTooLateFor reports whether the agent has taken a do on for which no bus stores a done any more.
func (c *Conversation) isTooLateFor(do *message) bool {
	if do == nil || do.Act != ast.Do || !slices.ContainsFunc(do.replies, func(m *message) bool { return m.Act == ast.Ok && m.From == c.self }) {
		return false
	}
	by, _ := do.Deadline()
	return c.isRetracted(do) || (c.isOpen(do) && !by.IsZero() && c.now.After(by))
}

// report tells the outcome of such a do, once, and fails it if it is still open.
func (d *decision) report(c *Conversation, do *message, outcome *ast.Message) {
	if !slices.ContainsFunc(do.made, func(m *message) bool { return soleForm(m.Message, headOutcome) != nil }) {
		*d = append(*d, move{draft: c.ledger.Report(do.n, outcome), asIs: true})
	}
	if !c.isRetracted(do) {
		d.answer(do, overdue(TaskID(do.ID)))
	}
}

func withKeys(m *ast.Message, keys ast.Fields) *ast.Message {
	for _, field := range keys {
		m = m.With(field.Key, field.Value)
	}
	return m
}
