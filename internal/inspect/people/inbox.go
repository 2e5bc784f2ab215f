package people

import (
	"context"
	"errors"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/inspect/overview"
)

// Awaits reports whether r is one that [Conversation.Waiting] gives its receiver.
func Awaits(r overview.Request) bool { return r.To != ast.Everyone && (!r.Taken || r.Act == ast.Do) }

// Inbox returns what waits for a person in all conversations.
func Inbox(ctx context.Context, person take.Performer) ([]Request, error) {
	convs, err := owingIn(ctx, person.Client.Bus, person.Client.Name)
	if err != nil {
		return nil, err
	}
	requests, read := []Request{}, map[bus.Conv]bool{}
	for _, conv := range convs {
		if read[conv] {
			continue
		}
		read[conv] = true
		found, _, err := Open(person, conv).Waiting(ctx)
		if err != nil && !errors.Is(err, bus.ErrDeleted) {
			return nil, err
		}
		requests = append(requests, found...)
	}
	return requests, nil
}

// An indexedBus has an index at its other end, as the client of a relay has.
type indexedBus interface {
	OwingIn(ctx context.Context, name ast.Name) ([]bus.Conv, error)
}

// owingIn returns the conversation of each request that name owes.
func owingIn(ctx context.Context, b bus.Bus, name ast.Name) (convs []bus.Conv, err error) {
	if remote, ok := b.(indexedBus); ok {
		if convs, err := remote.OwingIn(ctx, name); !errors.Is(err, errors.ErrUnsupported) {
			return convs, err
		}
	}
	index := overview.New(b)
	err = index.Sync(ctx)
	for _, owed := range index.Owed(name, "") {
		if Awaits(owed) {
			convs = append(convs, owed.Conv)
		}
	}
	return convs, err
}
