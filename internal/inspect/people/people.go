// Package people shows a person what waits for them, in English, and sends the
// acts that their answer means. The commands, the terminal and the page all use it.
package people

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
)

// keyGoal, on a task, is the (ref #id) of its goal.
const keyGoal = "goal"

// A Conversation is one conversation as a person sees it. It keeps its place
// between calls, and is safe for concurrent use. Once the conversation is
// deleted, its methods return [bus.ErrDeleted].
type Conversation struct {
	client client.Client
	name   bus.Conv
	taker  *take.Taker

	// These are used under the taker's lock.
	log  *validate.Log
	open map[int]*openRequest // to the person or to everyone, by position
}

// An openRequest has the positions of the messages that it named when it was sent.
type openRequest struct {
	bus.Entry
	cause    int
	evidence []int
	shown    *Request // once it has been described
}

// Open returns conv as the performer's client sees it. Nothing is read yet.
func Open(person take.Performer, conv bus.Conv) *Conversation {
	if person.Client.Now == nil {
		person.Client.Now = time.Now
	}
	if person.Directory != nil {
		person.Directory = sourcesToo{person.Directory}
	}
	c := &Conversation{client: person.Client, name: conv, open: map[int]*openRequest{}}
	c.taker = take.Open(person, conv, c.note)
	_ = c.taker.Use(context.Background(), func(view *client.Conversation) error { // nobody else has the lock
		c.log = view.Log()
		return nil
	})
	return c
}

// sourcesToo also asks the sources of a fact that have announced nothing, as the agents of a run on a folder have not.
type sourcesToo struct{ take.Directory }

func (d sourcesToo) Servers(word string, sources []ast.Name) ([]ast.Name, error) {
	servers, err := d.Directory.Servers(word, sources)
	if len(servers) == 0 {
		servers = sources
	}
	return servers, err
}

func (c *Conversation) note(entry bus.Entry) {
	m := entry.Message
	if answered := c.at(c.at(entry.N).ReplyTo); answered.Closed {
		delete(c.open, answered.N)
	}
	if !m.Act.IsRequest() || m.From == c.client.Name || (m.To != c.client.Name && m.To != ast.Everyone) {
		return
	}
	r := &openRequest{Entry: entry, evidence: c.cited(m, ast.KeySrc)}
	if causes := slices.Concat(c.cited(m, take.KeyFor), c.cited(m, keyGoal)); len(causes) > 0 {
		r.cause = causes[0]
	}
	c.open[entry.N] = r
}

func (c *Conversation) at(n int) validate.Entry {
	entry, _ := c.log.At(n)
	return entry
}

// cited returns the messages that m names under a key.
func (c *Conversation) cited(m *ast.Message, key string) (positions []int) {
	if value := m.Keys.Get(key); value != nil {
		ast.Walk(value, func(t ast.Term) bool {
			if id, ok := ast.AsRef(t); ok {
				if entry, found := c.log.Resolve(m, id); found {
					positions = append(positions, entry.N)
				}
			}
			return true
		})
	}
	slices.Sort(positions)
	return slices.Compact(positions)
}

// read calls f under the lock, once all that is stored has been read.
func (c *Conversation) read(ctx context.Context, f func(*client.Conversation) error) error {
	return c.taker.Use(ctx, func(view *client.Conversation) error {
		if err := view.Read(ctx); err != nil {
			return err
		}
		return f(view)
	})
}

// owes reports whether the request at position n still wants something of the person.
func (c *Conversation) owes(n int) bool {
	_, isOpen := c.log.Request(n)
	outcome := c.log.OutcomeFor(n, c.client.Name)
	return isOpen && outcome.Result == validate.Pending && (outcome.TakenBy == 0 || c.at(n).Act == ast.Do)
}

// Waiting returns the open requests that name the person, in the order of the log, and how far it has read.
func (c *Conversation) Waiting(ctx context.Context) (requests []Request, seen bus.ConvInfo, err error) {
	err = c.read(ctx, func(view *client.Conversation) error {
		seen = view.Info()
		for _, n := range slices.Sorted(maps.Keys(c.open)) {
			if r := c.open[n]; c.owes(n) && r.Message.To != ast.Everyone {
				shown, err := c.describe(ctx, r, view.Forged(n))
				if err != nil {
					return err
				}
				requests = append(requests, shown)
			}
		}
		return nil
	})
	return requests, seen, err
}

// message reads the message at position n again.
func (c *Conversation) message(ctx context.Context, n int) (*ast.Message, error) {
	for entry, err := range c.client.Bus.Read(ctx, c.name, n-1) {
		if err != nil || entry.Message.ID == c.at(n).ID {
			return entry.Message, err
		}
		break
	}
	return nil, bus.ErrDeleted
}
