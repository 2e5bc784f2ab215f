package mcpserver_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/internal/mcpserver"
)

type output struct{ err error }

func (o output) Write(p []byte) (int, error) { return len(p), o.err }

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
				conn, err := mcpserver.Stdio(strings.NewReader(c.input), output{c.writeErr}, time.Minute).Connect(ctx)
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

func TestABadLineIsAnsweredAndTheSessionGoesOn(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	for _, c := range []struct{ before, want string }{
		{"\ufeff", ""}, {"\r\n \n\ufeff", ""}, {"{bad\n", "-32700"}, {`{"a":` + "\r\n", "-32700"}, {"{}{}\n", "-32700"},
		{"\"caf\xe9\"\n", "not UTF-8"}, {strings.Repeat("x", 17<<20) + "\n", "at most 16 MiB"},
		{"7\n", "-32600"}, {"[]\n", "-32600"}, {"null\n", "-32600"}, {`{"id":1} ` + "\n", "-32600"},
	} {
		server, err := mcpserver.New(t.Context(), mcpserver.Options{Bus: coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{}), Conv: "c"})
		must(t, err)
		var out strings.Builder
		_ = server.Run(t.Context(), mcpserver.Stdio(strings.NewReader(c.before+ping), &out, time.Minute))
		refusal, answer, _ := strings.Cut(out.String(), `{"jsonrpc":"2.0","id":7,`)
		if !strings.Contains(refusal, c.want) || (c.want == "") != (refusal == "") || !strings.HasPrefix(answer, `"result"`) {
			t.Errorf("after %.20q: %s", c.before, &out)
		}
	}
}
