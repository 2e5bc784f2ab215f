package guard

import (
	"context"
	"errors"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
)

// twoSenders is a bus on which the client sends by a way of its own, as at a relay with a token for each name.
type twoSenders struct {
	bus.Bus
	client bus.Bus
}

func (b twoSenders) Send(ctx context.Context, conv bus.Conv, m *ast.Message) (bus.Receipt, error) {
	if m.From == Client {
		return b.client.Send(ctx, conv, m)
	}
	return b.Bus.Send(ctx, conv, m)
}

func (b twoSenders) SendAfter(ctx context.Context, seen bus.ConvInfo, m *ast.Message) (bus.Receipt, error) {
	sender, ok := b.Bus.(bus.ConditionalSender) // the client sets no condition
	if !ok {
		return bus.Receipt{}, errors.ErrUnsupported
	}
	return sender.SendAfter(ctx, seen, m)
}
