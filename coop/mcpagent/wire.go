package mcpagent

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A wire stands between the SDK and its transport, and keeps results as they were
// written. The SDK reads their numbers as floats, which loses the digits of a large id.
type wire struct {
	mcp.Connection
	transport mcp.Transport
	address   string
	version   atomic.Pointer[string] // of the protocol, once it is agreed

	mu      sync.Mutex
	waiting map[jsonrpc.ID]*reply
}

// A reply is where the answer to one request is left. The wire's lock guards it.
type reply struct {
	id       jsonrpc.ID
	response *jsonrpc.Response
	dropped  bool // nobody waits for it any more
}

type replyKey struct{}

// await has send make one request, and returns its result, whether the server answered at all, and send's error.
func (w *wire) await(ctx context.Context, send func(context.Context) error) (result json.RawMessage, answered bool, _ error) {
	r := new(reply)
	_, err := within(ctx, func() (struct{}, error) { return struct{}{}, send(context.WithValue(ctx, replyKey{}, r)) })
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.waiting, r.id)
	if r.dropped = true; r.response == nil || r.response.Error != nil {
		return nil, r.response != nil, err
	}
	return r.response.Result, true, err
}

// Connect implements [mcp.Transport].
func (w *wire) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := w.transport.Connect(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.Connection, w.waiting = connection, map[jsonrpc.ID]*reply{}
	return w, err
}

func (w *wire) Write(ctx context.Context, m jsonrpc.Message) error {
	r, isAwaited := ctx.Value(replyKey{}).(*reply)
	if request, ok := m.(*jsonrpc.Request); ok && isAwaited && request.IsCall() {
		w.mu.Lock()
		if !r.dropped {
			r.id, w.waiting[request.ID] = request.ID, r
		}
		w.mu.Unlock()
	}
	return w.Connection.Write(ctx, m)
}

func (w *wire) Read(ctx context.Context) (jsonrpc.Message, error) {
	m, err := w.Connection.Read(ctx)
	if response, ok := m.(*jsonrpc.Response); ok {
		w.mu.Lock()
		defer w.mu.Unlock()
		if r := w.waiting[response.ID]; r != nil && r.response == nil {
			r.response = response
		}
	}
	return m, err
}

// close ends the connection, if there is one, without waiting for the server.
func (w *wire) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if connection := w.Connection; connection != nil {
		go func() { _ = connection.Close() }()
	}
}

func (w *wire) overHTTP(address string) mcp.Transport {
	w.address = address
	return &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: &http.Client{Transport: w}, DisableStandaloneSSE: true, MaxEventSize: maxMessageBytes}
}

// RoundTrip bounds a response, and adds the header that the SDK sets only on a connection that nothing wraps.
func (w *wire) RoundTrip(request *http.Request) (*http.Response, error) {
	const header = "Mcp-Protocol-Version"
	if version := w.version.Load(); version != nil && request.Header.Get(header) == "" {
		request = request.Clone(request.Context())
		request.Header.Set(header, *version)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, err
}

// withoutAddress keeps the query of the address, which may hold a key, out of a text that is stored.
func (w *wire) withoutAddress(text string) string {
	if address, err := url.Parse(w.address); err == nil && address.RawQuery != "" {
		return strings.ReplaceAll(text, address.RawQuery, "…")
	}
	return text
}
