// Command negotiate has two rule-based agents, with no hub, agree on a time to
// meet. It prints their signed messages, and the agreement as a comment.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

const conv coop.Conv = "meeting"

// A diary is a person's free times, the most welcome first.
type diary struct {
	owner ast.Name
	free  []time.Time
}

func meeting(at time.Time) ast.Term {
	return ast.NewForm("sched:meeting").With("from", ast.Time(at)).With("dur", ast.Span(time.Hour))
}

// answer accepts a free time, counters any other with one not yet named, and rejects when none is left.
func (d diary) answer(prop *ast.Message, said []*ast.Message) *ast.Message {
	names := func(m *ast.Message, at time.Time) bool {
		return len(m.Body) == 1 && codec.Equal(m.Body[0], meeting(at))
	}
	if slices.ContainsFunc(d.free, func(at time.Time) bool { return names(prop, at) }) {
		return prop.Reply(ast.Acc, "")
	}
	for _, at := range d.free {
		if !slices.ContainsFunc(said, func(m *ast.Message) bool { return names(m, at) }) {
			return prop.Reply(ast.Prop, "", meeting(at))
		}
	}
	return prop.Reply(ast.Rej, "").With(ast.KeyWhy, ast.NL("en", "I have no other free time."))
}

// rule answers proposals, and makes the first one if there is someone to invite.
func (d diary) rule(invite ast.Name) coop.Rule {
	return func(_ context.Context, c *coop.Conversation) (say []*ast.Message) {
		if invite != "" && len(c.Messages()) == 0 {
			say = append(say, ast.NewMessage(ast.Prop, "", d.owner, invite, meeting(d.free[0])))
		}
		for _, request := range c.Awaiting() {
			if request.Act == ast.Prop {
				say = append(say, d.answer(request, c.Messages()))
			}
		}
		return say
	}
}

// negotiate returns the conversation, up to its acc or rej, and the keys that verify it.
func negotiate(ctx context.Context, host, guest diary) ([]*ast.Message, sign.Keys, error) {
	hostKey, guestKey := sign.GenerateKey(), sign.GenerateKey()
	keys := sign.Keys{host.owner: hostKey.Public(), guest.owner: guestKey.Public()}
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{Keys: keys})

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	agents, ctx := errgroup.WithContext(ctx)
	for _, agent := range []coop.Agent{
		{Name: host.owner, Rule: host.rule(guest.owner), Opens: []coop.Conv{conv}, Options: coop.AgentOptions{Key: hostKey, Keys: keys}},
		{Name: guest.owner, Rule: guest.rule(""), Options: coop.AgentOptions{Key: guestKey, Keys: keys}},
	} {
		agents.Go(func() error { return agent.Run(ctx, bus) })
	}

	var said []*ast.Message
	var failure error
	for entry, err := range bus.Follow(ctx, conv, 0) {
		if failure = err; err != nil {
			break
		}
		if said = append(said, entry.Message); entry.Message.Act != ast.Prop {
			break
		}
	}
	stop()
	return said, keys, errors.Join(agents.Wait(), failure)
}

func run(out io.Writer) error {
	at := func(day, hour int) time.Time { return time.Date(2027, time.March, day, hour, 0, 0, 0, time.UTC) }
	said, keys, err := negotiate(context.Background(),
		diary{"ann", []time.Time{at(8, 9), at(9, 14), at(10, 11)}},
		diary{"bob", []time.Time{at(8, 16), at(10, 11)}})
	if err != nil {
		return err
	}
	for _, m := range said {
		fmt.Fprintln(out, codec.Sprint(m.Form()))
	}
	for _, agreement := range validate.Agreements(slices.Values(said), validate.Options{Keys: keys}) {
		fmt.Fprintln(out, ";", codec.Sprint(agreement.Form()))
	}
	return nil
}

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
