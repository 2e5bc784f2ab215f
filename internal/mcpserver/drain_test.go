package mcpserver_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/internal/mcpserver"
)

type output struct{ err error }

func (o output) Write(p []byte) (int, error) { return len(p), o.err }
func (output) Close() error                  { return nil }

// The times are those of synctest's clock. The client's last event comes after a second.
func TestHowLongTheEndOfInputIsHeldBack(t *testing.T) {
	const call, listen = `{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n", `{"jsonrpc":"2.0","id":2,"method":"subscriptions/listen"}` + "\n"
	const other = `{"jsonrpc":"2.0","id":"1","method":"ping"}` + "\n"
	for name, c := range map[string]struct {
		input     string
		writeErr  error
		interrupt bool
		want      time.Duration
	}{
		"until the answer":            {input: call, want: time.Second},
		"also after a bad line":       {input: call + "hello\n", want: time.Second},
		"not for a subscription":      {input: listen},
		"up to the limit":             {input: call + other, want: time.Minute},
		"until the client has gone":   {input: call + other, writeErr: io.ErrClosedPipe, want: time.Second},
		"until the server is stopped": {input: call + other, interrupt: true, want: time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				conn, err := mcpserver.Draining(&mcp.IOTransport{Reader: io.NopCloser(strings.NewReader(c.input)), Writer: output{c.writeErr}}, time.Minute).Connect(ctx)
				if err != nil {
					t.Fatal(err)
				}
				id, _ := jsonrpc.MakeID(1.0)
				defer time.AfterFunc(time.Second, func() {
					if _ = conn.Write(ctx, &jsonrpc.Response{ID: id, Result: []byte("{}")}); c.interrupt {
						stop()
					}
				}).Stop()
				start := time.Now()
				for err == nil {
					_, err = conn.Read(t.Context())
				}
				if held := time.Since(start); held != c.want {
					t.Errorf("%v came after %v, want %v", err, held, c.want)
				}
			})
		})
	}
}
