package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unicode"
)

const (
	maxResponseBytes = 16 << 20
	maxQuotedRunes   = 400 // of a server's words in an error
	attemptTimeout   = 10 * time.Minute
)

// A client posts JSON to one server. Whatever the server says passes through [client.quote] before it is shown.
type client struct {
	base  *url.URL
	key   apiKey
	http  http.Client
	clock Clock
	log   *slog.Logger
}

func newClient(name string, base *url.URL, key apiKey, options Options) *client {
	c := &client{base: base, key: key, http: *cmp.Or(options.Client, http.DefaultClient), clock: options.Clock}
	if c.clock == nil {
		c.clock = systemClock{}
	}
	c.log = cmp.Or(options.Logger, slog.New(slog.DiscardHandler)).With("model", name)
	// net/http would carry x-api-key and x-goog-api-key to any host.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c
}

// endpoint returns the address of path under the API's version, which the base may name already.
func (c *client) endpoint(version, path string) *url.URL {
	if strings.HasSuffix(strings.TrimRight(c.base.Path, "/"), "/"+version) {
		return c.base.JoinPath(path)
	}
	return c.base.JoinPath(version, path)
}

// A call is a request that is ready to be sent, more than once if need be.
type call struct {
	url    *url.URL
	header http.Header
	body   []byte
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// post sends request and returns the server's answer, under the retry policy.
func post[Response, Request any](ctx context.Context, c *client, to *url.URL, header http.Header, request Request) (*Response, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, fmt.Errorf("encoding the request: %w", err)
	}
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json")
	answer, err := c.sendWithRetries(ctx, call{to, header, body})
	if err != nil {
		return nil, err
	}
	decoded := new(Response)
	if json.Unmarshal(answer, decoded) != nil {
		return nil, fmt.Errorf("the answer is not this API's JSON (is the URL right?): %s", c.quote(string(answer)))
	}
	return decoded, nil
}

func (c *client) send(ctx context.Context, call call) (response, error) {
	attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	var connected atomic.Bool
	attempt = httptrace.WithClientTrace(attempt, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(attempt, http.MethodPost, call.url.String(), bytes.NewReader(call.body))
	if err != nil {
		return response{}, c.failure(attempt, err, false)
	}
	request.Header = call.header.Clone()
	answer, err := c.http.Do(request)
	if err != nil {
		return response{}, c.failure(attempt, err, connected.Load())
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxResponseBytes+1))
	if err != nil {
		return response{}, c.failure(attempt, err, true)
	}
	if len(body) > maxResponseBytes {
		return response{}, fmt.Errorf("the answer is larger than the limit of %d MiB", maxResponseBytes>>20)
	}
	return response{answer.StatusCode, answer.Header, body}, nil
}

// The classes of a transport error.
var (
	errUnreachable = errors.New("no connection was made")
	errDropped     = errors.New("the connection was dropped")
)

// failure rewords a transport error, which may quote the URL's query or the server's bytes.
func (c *client) failure(ctx context.Context, err error, connected bool) error {
	if ctx.Err() != nil {
		return fmt.Errorf("no answer from %s: %w", c.base.Host, ctx.Err())
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	class := errUnreachable
	if connected || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) { // these also in a TLS handshake
		class = errDropped
	}
	return classified{fmt.Errorf("no answer from %s: %s", c.base.Host, c.quote(err.Error())), class}
}

// errNoReply is the error for a status 200 whose body is JSON, but neither a reply nor an error.
var errNoReply = errors.New("the answer holds no reply: is the URL right?")

// quote makes a server's words fit for an error: without the key, on one line, and short.
func (c *client) quote(text string) string {
	var line []rune
	for _, r := range c.key.redact(text) {
		if len(line) == maxQuotedRunes {
			return string(line) + "…"
		}
		if !unicode.IsPrint(r) {
			r = ' '
		}
		line = append(line, r)
	}
	return strings.TrimSpace(string(line))
}
