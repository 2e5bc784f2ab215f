package mcpserver

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// methodListen is the one call that lasts until the client leaves.
const methodListen = "subscriptions/listen"

// Stdio returns a transport of one message to a line. A bad line gets an error,
// and the session goes on. The end of the input is held back until the calls
// that were read are answered, for at most limit: the SDK drops them when the
// input ends, so requests that are piped in would get no answers.
func Stdio(in io.Reader, out io.Writer, limit time.Duration) mcp.Transport {
	return drainingTransport{&lineStream{in: bufio.NewReader(codec.UTF8(in)), out: out}, limit}
}

type drainingTransport struct {
	lines *lineStream
	limit time.Duration
}

func (t drainingTransport) Connect(ctx context.Context) (mcp.Connection, error) {
	inner, err := (&mcp.IOTransport{Reader: t.lines, Writer: t.lines, MaxLineLength: -1}).Connect(ctx)
	if err != nil {
		return nil, err
	}
	c := &drainingConn{Connection: inner, drainingTransport: t, owed: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1)}
	c.usable, c.giveUp = context.WithCancel(ctx)
	return c, nil
}

type drainingConn struct {
	mcp.Connection
	drainingTransport
	usable   context.Context // ends when no answer can be written any more
	giveUp   context.CancelFunc
	answered chan struct{}

	mu   sync.Mutex
	owed map[jsonrpc.ID]bool
}

func (c *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	for ; err != nil; message, err = c.Connection.Read(ctx) {
		if _, ended := errors.AsType[inputEnd](err); ended || ctx.Err() != nil || c.usable.Err() != nil {
			c.drain()
			return nil, err
		}
		c.lines.refuse(jsonrpc.CodeInvalidRequest, "the line is no JSON-RPC message: "+diag.Shorten(err.Error()))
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
