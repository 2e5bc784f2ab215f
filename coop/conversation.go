package coop

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// The keys by which a do names another.
const (
	keyGoal  = "goal"  // of a task: the goal that it serves
	keyRetry = "retry" // of a goal: the attempt that it follows
)

// A Conversation is what one agent knows of a conversation: a fold over its
// log. It is valid only during the call that it is passed to.
type Conversation struct {
	name   Conv
	self   ast.Name
	keys   sign.Keys
	epoch  uint64
	posts  []*post
	log    *validate.Log
	offers registry // the capabilities that were told here

	attempts map[*post]*attempt // by goal, of those that were asked for

	serial     int             // the highest n of an id "self.n"
	highIDs    map[ast.ID]bool // such ids that are too high to count on from
	broadcasts []*post         // requests to everyone that self has not answered

	now, wake time.Time // of the decision under way
}

// A post is a stored message with its links to others.
type post struct {
	*ast.Message
	n       int
	text    string
	forged  bool // its sender has a key, and it is not signed with that
	replies []*post
	tasks   []*post // of a goal: the dos that its hub sent for it
	goal    *post   // of such a do
	plan    *Plan   // of a tell, once it is parsed
	task    *Task   // of a do, once its specialist has found no objection
	earlier *post   // of a goal: the attempt that it retries

	// What this process knows besides the log. A restart loses it.
	seen      time.Time
	takenHere bool       // this process sent the ok
	running   bool       // its work is under way
	result    *jobResult // of the work that it called for
	blocked   *Failure   // the door will not take what was composed for it
	abandoned bool       // nor that failure
}

func byPosition(a, b *post) int { return a.n - b.n }

func newConversation(name Conv, self ast.Name, opts AgentOptions) *Conversation {
	return &Conversation{
		name: name, self: self, keys: opts.Keys,
		log: validate.New(validate.Options{Known: opts.Known}), highIDs: map[ast.ID]bool{}, attempts: map[*post]*attempt{},
	}
}

// Name returns the conversation's name on the bus.
func (c *Conversation) Name() Conv { return c.name }

// Now returns the time of this decision. The messages decided on carry it as :at.
func (c *Conversation) Now() time.Time { return c.now }

// WakeAt asks for another decision at t, even if no message comes. It holds until the next decision.
func (c *Conversation) WakeAt(t time.Time) { c.wake = sooner(c.wake, t) }

// Messages returns all messages in order, but for those whose signature should hold and does not.
func (c *Conversation) Messages() []*ast.Message {
	messages := make([]*ast.Message, 0, len(c.posts))
	for _, p := range c.posts {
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
	return p != nil && c.reply(p, c.self, ast.Ok) != nil
}

func (c *Conversation) awaiting() []*post {
	var posts []*post
	for _, request := range c.log.Open() {
		if request.From != c.self && slices.Contains(request.OwedBy, c.self) {
			posts = append(posts, c.posts[request.N-1])
		}
	}
	c.broadcasts = slices.DeleteFunc(c.broadcasts, func(p *post) bool {
		return c.isRetracted(p) || slices.ContainsFunc(p.replies, func(r *post) bool { return r.From == c.self })
	})
	posts = append(posts, c.broadcasts...)
	slices.SortFunc(posts, byPosition)
	return slices.DeleteFunc(posts, func(p *post) bool { return p.abandoned })
}

// add folds in the next entry. It returns ErrDeleted if that belongs to a later conversation of this name.
func (c *Conversation) add(entry Entry, now time.Time) error {
	switch {
	case len(c.posts) == 0:
		c.epoch = entry.Epoch
	case entry.Epoch != c.epoch:
		return ErrDeleted
	}
	m := entry.Message
	err := c.keys.Verify(m)
	p := &post{Message: m, n: len(c.posts) + 1, text: entry.Text, seen: now, forged: err != nil && !errors.Is(err, sign.ErrNoKey)}
	c.linkDo(p)
	c.log.Replay(m)
	c.posts = append(c.posts, p)
	var parent *post
	if state, _ := c.log.At(p.n); state.ReplyTo != 0 {
		parent = c.posts[state.ReplyTo-1]
		parent.replies = append(parent.replies, p)
	}
	c.updateAttempts(p, parent)
	if m.To == ast.Everyone && m.From != c.self && m.Act.IsRequest() && m.Act != ast.Def {
		c.broadcasts = append(c.broadcasts, p)
	}
	if !p.forged {
		c.offers.note(m)
	}
	c.noteID(m.ID)
	return nil
}

func (c *Conversation) linkDo(p *post) {
	if p.Act != ast.Do {
		return
	}
	if goal := c.cited(p.Message, citedID(p.Keys.Get(keyGoal))); goal != nil && goal.To == p.From {
		p.goal, goal.tasks = goal, append(goal.tasks, p)
	}
	if earlier := c.cited(p.Message, citedID(p.Keys.Get(keyRetry))); earlier != nil && earlier.From == p.From && earlier.To == p.To {
		p.earlier = earlier
	}
}

// cited returns the message that id names in m, or nil.
func (c *Conversation) cited(m *ast.Message, id ast.ID) *post {
	if id == "" {
		return nil
	}
	if entry, ok := c.log.Resolve(m, id); ok {
		return c.posts[entry.N-1]
	}
	return nil
}

// noteID keeps the agent's ids clear of id, whoever used it.
func (c *Conversation) noteID(id ast.ID) {
	const highestFollowed = 1 << 30
	digits, ok := strings.CutPrefix(string(id), string(c.self)+".")
	if !ok {
		return
	}
	if n, err := strconv.Atoi(digits); err == nil && n <= highestFollowed {
		c.serial = max(c.serial, n)
	} else {
		c.highIDs[id] = true
	}
}

func (c *Conversation) nextID() ast.ID {
	for n := c.serial + 1; ; n++ {
		if id := ast.ID(string(c.self) + "." + strconv.Itoa(n)); !c.highIDs[id] {
			return id
		}
	}
}

func (c *Conversation) isOpen(request *post) bool {
	state, _ := c.log.At(request.n)
	return !state.Closed
}

func (c *Conversation) isRetracted(p *post) bool {
	state, _ := c.log.At(p.n)
	return state.Retracted
}

// reply returns from's first reply to p that has one of the acts and stands, or nil.
func (c *Conversation) reply(p *post, from ast.Name, acts ...ast.Act) *post {
	for _, r := range p.replies {
		if r.From == from && slices.Contains(acts, r.Act) && !c.isRetracted(r) {
			return r
		}
	}
	return nil
}

// sentAt returns p's :at or, without one, when this process first saw it.
func (p *post) sentAt() time.Time {
	if at, ok := p.SentAt(); ok {
		return at
	}
	return p.seen
}

// sooner returns the earlier of two times, of which a zero one is never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// besides returns a message from the agent that answers nothing, in the :conv of m.
func besides(m *ast.Message, act ast.Act, to ast.Name, body ...ast.Term) *ast.Message {
	other := m.Reply(act, "", body...)
	other.To, other.ReplyTo = to, ""
	return other
}

func retraction(own *post, why ast.Term) *ast.Message {
	m := besides(own.Message, ast.Retract, own.To).With(ast.KeyWhy, why)
	m.ReplyTo = own.ID
	return m
}
