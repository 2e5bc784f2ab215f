package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/guard"
)

const (
	clientTokenFlag = "client-token-file"
	// tokenProbeTime bounds a look at a token. A relay turns a wrong one down at once.
	tokenProbeTime = 500 * time.Millisecond
)

// dialGuardClient gives the MCP client its own way to the relay if it has a
// token. It refuses tokens that cannot send in the guard's two names.
func dialGuardClient(c *cli.Context, own *relay.Client, opts *guard.Options) (closeClient func(), err error) {
	client, closeClient := own, func() {}
	if c.IsSet(clientTokenFlag) {
		if client, err = dialRelay(c, clientTokenFlag); errors.Is(err, relay.ErrUnauthorized) {
			return nil, fmt.Errorf("--%s: %w", clientTokenFlag, relay.ErrUnauthorized)
		} else if err != nil {
			return nil, err
		}
		opts.ClientBus, closeClient = client, client.Close
	}
	name := senderOption(c)
	if err = probeToken(c.Context, own, name); err == nil {
		err = probeToken(c.Context, client, guard.Client)
	}
	if err != nil {
		closeClient()
		return nil, fmt.Errorf("%w; give the token of @%s with --token-file, and that of @%s with --%s", err, name, guard.Client, clientTokenFlag)
	}
	return closeClient, nil
}

// probeToken opens an agent's inbox, which only a token that may send in its name can.
func probeToken(ctx context.Context, client *relay.Client, name ast.Name) error {
	ctx, cancel := context.WithTimeout(ctx, tokenProbeTime)
	defer cancel()
	for _, err := range client.Inbox(ctx, name, 0) {
		if ctx.Err() == nil && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		break
	}
	return nil
}
