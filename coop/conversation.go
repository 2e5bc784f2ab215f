package coop

import (
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
)

// A Conversation is what one agent knows of a conversation: a fold over its
// log. It is valid only during the call that it is passed to.
type Conversation struct {
	name       Conv
	self       ast.Name
	view       *client.Conversation
	log        *validate.Log // the view's
	ledger     *take.Ledger  // nil for a requester
	messages   []*message
	broadcasts []*message       // requests to everyone that self has not answered
	folds      []func(*message) // what the agent's role keeps; each sees every message

	now, wake time.Time // of the decision under way
	jobs      map[jobKey]*job
}

// A message is a stored one with its links to others.
type message struct {
	*ast.Message
	n       int
	forged  bool
	parent  *message // that it replies to
	replies []*message
	made    []*message // the agent's own that name it under :for
	spent   *spending  // of a goal or another first request; nil until it has cost anything
	plain   *bool      // of a do, once isPlain was asked

	// What this process knows besides the log. A restart loses it.
	seen      time.Time
	account   *Account // nil until work on it begins
	takenHere bool     // this process sent the ok
	blocked   *Failure // the bus will not take what was composed for it
	abandoned bool     // nor that failure
}

func byPosition(a, b *message) int { return a.n - b.n }

// Name returns the conversation's name on the bus.
func (c *Conversation) Name() Conv { return c.name }

// Now returns the time of this decision. The messages decided on carry it as :at.
func (c *Conversation) Now() time.Time { return c.now }

// WakeAt asks for another decision at t, even if no message comes. It holds until the next decision.
func (c *Conversation) WakeAt(t time.Time) { c.wake = wake.Sooner(c.wake, t) }

// Messages returns all messages in order, but for those whose signature should hold and does not.
func (c *Conversation) Messages() []*ast.Message {
	messages := make([]*ast.Message, 0, len(c.messages))
	for _, p := range c.messages {
		if !p.forged {
			messages = append(messages, p.Message)
		}
	}
	return messages
}

// Awaiting returns, in order, the requests to this agent that are open, and
// those to everyone that it has yet to answer or finish.
func (c *Conversation) Awaiting() []*ast.Message {
	var messages []*ast.Message
	for _, p := range c.awaiting() {
		if !p.forged {
			messages = append(messages, p.Message)
		}
	}
	return messages
}

// Accepted reports whether this agent has taken a request of [Conversation.Awaiting] on with ok.
func (c *Conversation) Accepted(request *ast.Message) bool {
	p := c.cited(request, request.ID)
	return p != nil && c.okOf(p, c.self) != nil
}

func (c *Conversation) awaiting() []*message {
	var messages []*message
	for _, request := range c.log.Open() {
		if request.From != c.self && slices.Contains(request.OwedBy, c.self) {
			messages = append(messages, c.at(request.N))
		}
	}
	c.broadcasts = slices.DeleteFunc(c.broadcasts, func(p *message) bool {
		return c.isRetracted(p) || slices.ContainsFunc(p.replies, func(r *message) bool { return r.From == c.self })
	})
	messages = append(messages, c.broadcasts...)
	slices.SortFunc(messages, byPosition)
	return slices.DeleteFunc(messages, func(p *message) bool { return p.abandoned })
}

// add folds in the message that the log has just recorded.
func (c *Conversation) add(m *message) {
	c.messages = append(c.messages, m)
	m.n = len(c.messages)
	if state, _ := c.log.At(m.n); state.ReplyTo != 0 {
		m.parent = c.at(state.ReplyTo)
		m.parent.replies = append(m.parent.replies, m)
	}
	if cause := c.citedUnder(m, take.KeyFor); cause != nil && m.From == c.self && !m.forged {
		cause.made = append(cause.made, m)
	}
	if m.To == ast.Everyone && m.From != c.self && client.AwaitsAnswer(m.Message) {
		c.broadcasts = append(c.broadcasts, m)
	}
	c.noteUsage(m)
	for _, fold := range c.folds {
		fold(m)
	}
}

// at returns the message at position n, or nil for 0.
func (c *Conversation) at(n int) *message {
	if n == 0 {
		return nil
	}
	return c.messages[n-1]
}

// cited returns the message that id names in m, or nil.
func (c *Conversation) cited(m *ast.Message, id ast.ID) *message {
	entry, _ := c.log.Resolve(m, id)
	return c.at(entry.N)
}

// citedUnder returns the earlier message that m names by (ref #id) under key, or nil.
func (c *Conversation) citedUnder(m *message, key string) *message {
	if id, ok := ast.AsRef(m.Keys.Get(key)); ok {
		if cited := c.cited(m.Message, id); cited != nil && cited.n < m.n {
			return cited
		}
	}
	return nil
}

// okOf returns the ok by which agent has taken request on, or nil.
func (c *Conversation) okOf(request *message, agent ast.Name) *message {
	return c.at(c.log.OutcomeFor(request.n, agent).TakenBy)
}

// wakeAfter asks for a decision as soon as t has passed, unless t is zero.
func (c *Conversation) wakeAfter(t time.Time) {
	if !t.IsZero() {
		c.WakeAt(t.Add(stampStep))
	}
}

func (c *Conversation) isOpen(request *message) bool {
	state, _ := c.log.At(request.n)
	return !state.Closed
}

func (c *Conversation) isRetracted(p *message) bool {
	state, _ := c.log.At(p.n)
	return state.Retracted
}

// sentAt returns p's :at or, without one, when this process first saw it.
func (p *message) sentAt() time.Time {
	if at, ok := p.SentAt(); ok {
		return at
	}
	return p.seen
}

// besides returns a message from the agent that answers nothing, in the :conv of m.
func besides(m *ast.Message, act ast.Act, to ast.Name, body ...ast.Term) *ast.Message {
	other := m.Reply(act, "", body...)
	other.From, other.To, other.ReplyTo = "", to, ""
	return other
}

func retraction(own *ast.Message, why ast.Term) *ast.Message {
	m := besides(own, ast.Retract, own.To).With(ast.KeyWhy, why)
	m.ReplyTo = own.ID
	return m
}
