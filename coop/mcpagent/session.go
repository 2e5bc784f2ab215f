package mcpagent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/internal/procgroup"
	"github.com/aicl-go/aicl/internal/secret"
	"github.com/aicl-go/aicl/vocab"
)

const (
	// maxMessageBytes bounds a message from a server, and all else that a program prints between two answers.
	maxMessageBytes = 32 << 20
	// pingTime is how long a server in doubt has to show that it still answers.
	pingTime = 2 * time.Second
)

// A session is one life of a server.
type session struct {
	*mcp.ClientSession
	wire    *wire
	process *process // nil over HTTP

	tools   atomic.Pointer[vocab.Vocabulary] // nil until they are listed
	ended   atomic.Bool
	inDoubt atomic.Bool // a call has had no answer
}

func (s *Server) connect(ctx context.Context) (_ *session, err error) {
	c := &session{wire: &wire{}}
	if s.URL != "" {
		c.wire.transport = c.wire.overHTTP(s.URL)
	} else if c.process, err = start(s.Args, s.Dir); err == nil {
		c.wire.transport = &mcp.IOTransport{Reader: c.process.messages, Writer: c.process.stdin, MaxLineLength: -1}
	} else {
		return nil, err
	}
	// It offers the server nothing, and never sends a call again with more input.
	client := mcp.NewClient(&mcp.Implementation{Name: "aicl", Version: "1"},
		&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}})
	if c.ClientSession, err = within(ctx, func() (*mcp.ClientSession, error) { return client.Connect(ctx, c.wire, nil) }); err != nil {
		err = c.explain(ctx, "did not answer as an MCP server", err)
		c.close()
		return nil, err
	}
	c.wire.version.Store(&c.InitializeResult().ProtocolVersion)
	go func() {
		_ = c.Wait() // a call that it cuts short has the error
		c.ended.Store(true)
	}()
	return c, nil
}

// within returns what work does, or the error of ctx as soon as that ends: the SDK waits without end to write to a server that does not read.
func within[T any](ctx context.Context, work func() (T, error)) (zero T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// isAlive pings a server that is in doubt, and one that may have forgotten its HTTP session.
// That way a call is not the one to find out, after which nobody could tell whether it ran.
func (c *session) isAlive(ctx context.Context) bool {
	if c.ended.Load() || (c.process != nil && c.process.hasEnded()) {
		return false
	}
	inDoubt := c.inDoubt.Load()
	if !inDoubt && c.ID() == "" {
		return true
	}
	ping, cancel := context.WithTimeout(ctx, pingTime)
	defer cancel()
	_, answered, _ := c.wire.await(ping, func(ctx context.Context) error { return c.Ping(ctx, nil) })
	c.inDoubt.Store(inDoubt && !answered)
	isBusy := !inDoubt && ping.Err() != nil
	return answered || isBusy
}

// call returns the result as the server wrote it.
func (c *session) call(ctx context.Context, params *mcp.CallToolParams) (json.RawMessage, error) {
	result, answered, err := c.wire.await(ctx, func(ctx context.Context) error {
		result, err := c.CallTool(ctx, params)
		if err == nil && result.NeedsInput() {
			return errWantsInput
		}
		return err
	})
	if !answered {
		c.inDoubt.Store(true)
	} else if result != nil && !errors.Is(err, errWantsInput) {
		return result, nil // though the SDK may not know its kind of content
	}
	return nil, err
}

var errWantsInput = errors.New("it wants more input, which an agent cannot give")

// explain returns err as a sentence about the server, with what is known of how it ended.
func (c *session) explain(ctx context.Context, what string, err error) error {
	cause := secret.MaskEnvironment(err.Error())
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		cause = "its time was up"
	}
	if c.process == nil {
		return fmt.Errorf("the server %s: %s", what, c.wire.withoutAddress(cause))
	}
	if _, isAnswer := errors.AsType[*jsonrpc.Error](err); !isAnswer && ctx.Err() == nil && !errors.Is(err, errWantsInput) {
		cause = c.process.fate(cause)
	}
	return errors.New(c.process.stderr.After(fmt.Sprintf("the server %s: %s", what, cause)))
}

func (c *session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), procgroup.StopTime)
	defer cancel()
	if c.process != nil {
		c.process.stop()
	}
	if c.ClientSession != nil {
		_, _ = within(ctx, func() (struct{}, error) { return struct{}{}, c.Close() }) // how it ends changes nothing
	}
	c.wire.close()
}
