// Package relaytest runs a relay that a test can stop, and start again at the same address.
package relaytest

import (
	"context"
	"net"
	"sync"
	"testing"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/relay"
)

// Serve serves b at address until ctx ends, stop is called, or the test is cleaned up. It returns where it listens.
func Serve(ctx context.Context, t *testing.T, address string, b bus.Bus, opts relay.Options) (host string, stop func()) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- relay.Serve(ctx, listener, b, opts) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}
