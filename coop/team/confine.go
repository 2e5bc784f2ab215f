package team

import (
	"context"
	"errors"
	"iter"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/seq"
)

// confine returns b with inboxes that hold only conv, and with announcements
// that are not stored. It is for a process that has a store to itself and is
// there for one goal: its agents then leave alone the goals of earlier runs,
// start as quickly on a full store as on an empty one, and are not waited for by a later hub.
// Of the store's announcements it has those of the workers that run there now.
func confine(ctx context.Context, b coop.Bus, conv coop.Conv) coop.Bus {
	c := confined{b, conv, coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})}
	runs := map[ast.Name]bool{}
	for entry, err := range b.Read(ctx, coop.AgentsConv, 0) {
		if err != nil {
			break // the team is then all there is
		}
		name := entry.Message.From
		if _, known := runs[name]; !known {
			runs[name] = isHeld(ctx, b, name)
		}
		if runs[name] {
			_, _ = c.agents.Send(ctx, coop.AgentsConv, entry.Message) // what is refused by itself announces nothing
		}
	}
	return c
}

type confined struct {
	coop.Bus
	conv   coop.Conv
	agents coop.Bus // holds [coop.AgentsConv]
}

func (c confined) busOf(conv coop.Conv) coop.Bus {
	if conv == coop.AgentsConv {
		return c.agents
	}
	return c.Bus
}

func (c confined) Send(ctx context.Context, conv coop.Conv, m *ast.Message) (coop.Receipt, error) {
	return c.busOf(conv).Send(ctx, conv, m)
}

func (c confined) SendAfter(ctx context.Context, seen coop.ConvInfo, m *ast.Message) (coop.Receipt, error) {
	if sender, ok := c.busOf(seen.Conv).(bus.ConditionalSender); ok {
		return sender.SendAfter(ctx, seen, m)
	}
	return coop.Receipt{}, errors.ErrUnsupported
}

func (c confined) Held(ctx context.Context, name ast.Name) (bool, error) {
	if reporter, ok := c.Bus.(bus.HoldReporter); ok {
		return reporter.Held(ctx, name)
	}
	return false, errors.ErrUnsupported
}

func (c confined) Read(ctx context.Context, conv coop.Conv, after int) iter.Seq2[coop.Entry, error] {
	return c.busOf(conv).Read(ctx, conv, after)
}

// Inbox numbers its events by their positions in the conversation. The announcements come before them.
func (c confined) Inbox(ctx context.Context, name ast.Name, after uint64) iter.Seq2[coop.Event, error] {
	return seq.From(func(emit func(coop.Event) error) error {
		read := int(after)
		pass := func(entries iter.Seq2[coop.Entry, error]) error {
			for entry, err := range entries {
				if err != nil {
					return err
				}
				read = entry.N
				if m := entry.Message; name != "" && m.From != name && m.To != name && m.To != ast.Everyone {
					continue
				}
				if err := emit(coop.Event{Kind: coop.Stored, Seq: uint64(read), Entry: entry}); err != nil {
					return err
				}
			}
			return nil
		}
		for entry, err := range c.agents.Read(ctx, coop.AgentsConv, 0) {
			if err == nil && read == 0 {
				err = emit(coop.Event{Kind: coop.Stored, Entry: entry})
			}
			if err != nil {
				return err
			}
		}
		if err := pass(c.Read(ctx, c.conv, read)); err != nil {
			return err
		}
		if err := emit(coop.Event{Kind: coop.CaughtUp, Seq: uint64(read)}); err != nil {
			return err
		}
		return pass(c.Follow(ctx, c.conv, read))
	})
}
