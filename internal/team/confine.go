package team

import (
	"context"
	"iter"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/internal/seq"
)

// Confine returns bus with inboxes that hold only conv. It is for a process that
// has a store to itself and is there for one goal: its agents then leave alone
// the goals of earlier runs, and their announcements, and start as quickly on
// a full store as on an empty one.
func Confine(bus coop.Bus, conv coop.Conv) coop.Bus { return confined{bus, conv} }

type confined struct {
	coop.Bus
	conv coop.Conv
}

// Inbox numbers its events by their positions in the conversation.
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
		if err := pass(c.Read(ctx, c.conv, read)); err != nil {
			return err
		}
		if err := emit(coop.Event{Kind: coop.CaughtUp, Seq: uint64(read)}); err != nil {
			return err
		}
		return pass(c.Follow(ctx, c.conv, read))
	})
}
