package mcpserver

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// methodListen is the one call that lasts until the client leaves.
const methodListen = "subscriptions/listen"

// Draining returns a transport that holds back the end of its input until the
// calls that it has read are answered, for at most limit. The SDK drops them
// when the input ends, so requests that are piped in would get no answers.
func Draining(inner mcp.Transport, limit time.Duration) mcp.Transport {
	return drainingTransport{inner, limit}
}

type drainingTransport struct {
	inner mcp.Transport
	limit time.Duration
}

func (t drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := t.inner.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &drainingConn{Connection: inner, limit: t.limit, owed: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1)}
	c.usable, c.giveUp = context.WithCancel(ctx)
	return c, nil
}

type drainingConn struct {
	mcp.Connection
	limit    time.Duration
	usable   context.Context // ends when no answer can be written any more
	giveUp   context.CancelFunc
	answered chan struct{}

	mu   sync.Mutex
	owed map[jsonrpc.ID]bool
}

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if err != nil {
		c.drain()
		return nil, err
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != methodListen {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.owed[request.ID] = true
	}
	return message, nil
}

func (c *drainingConn) drain() {
	patient, cancel := context.WithTimeout(c.usable, c.limit)
	defer cancel()
	for c.owes() && patient.Err() == nil {
		select {
		case <-c.answered:
		case <-patient.Done():
		}
	}
}

func (c *drainingConn) owes() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.owed) > 0
}

func (c *drainingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return err
	}
	if err != nil {
		c.giveUp()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.owed, response.ID)
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return err
}

func (c *drainingConn) Close() error {
	c.giveUp()
	return c.Connection.Close()
}
