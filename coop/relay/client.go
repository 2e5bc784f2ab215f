package relay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/diag"
)

const (
	defaultPatience = 30 * time.Second
	dialPatience    = 2 * time.Second // for a relay that was started a moment ago
	endlessPatience = time.Duration(math.MaxInt64)

	firstPause   = 20 * time.Millisecond
	longestPause = time.Second

	clientWait = 25 * time.Second // below the timeouts of common proxies
	// answerTimeout covers a wait and then the store's own patience.
	answerTimeout = clientWait + 35*time.Second
	maxErrorBytes = 1 << 20
)

// ErrUnauthorized is the error of a client whose token is missing or wrong.
var ErrUnauthorized = errors.New("the token is missing or wrong")

// ClientOptions set up a client.
type ClientOptions struct {
	Token string

	// Patience is how long a relay that cannot be reached is tried before a
	// call fails: by default 30 seconds. Follow, Inbox and Hold never give up.
	Patience time.Duration

	Logger *slog.Logger // is told of outages; by default nobody is
}

// A Client is a [bus.Bus] at a relay. It repeats a request whose answer was
// lost, which is safe for all but a deletion.
type Client struct {
	base  string
	where string // the relay, for errors
	opts  ClientOptions
	web   *http.Client
}

var _ interface {
	bus.Bus
	bus.ConditionalSender
	bus.HoldReporter
} = (*Client)(nil)

// Dial returns a client of the relay at address, once that has answered and
// taken the token.
func Dial(ctx context.Context, address string, opts ClientOptions) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("a relay's address looks like http://127.0.0.1:8700")
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		TLSHandshakeTimeout: headerTimeout,
		IdleConnTimeout:     idleTimeout / 2,
		MaxIdleConnsPerHost: 64,
	}
	return connect(ctx, strings.TrimRight(u.String(), "/"), "the relay at "+u.Redacted(), transport, dialPatience, opts)
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: headerTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return timedConn{conn}, nil
}

// A timedConn fails once nothing has moved for answerTimeout, at any point of a request.
type timedConn struct{ net.Conn }

func (c timedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(answerTimeout)) // a closed connection fails next
	return c.Conn.Read(p)
}

func (c timedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(answerTimeout))
	return c.Conn.Write(p)
}

// connect returns a client once the other end has answered, for which it waits as long as patience.
func connect(ctx context.Context, base, where string, transport *http.Transport, patience time.Duration, opts ClientOptions) (*Client, error) {
	opts.Patience = cmp.Or(opts.Patience, defaultPatience)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	c := &Client{base: base, where: where, opts: opts, web: &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	var page pageBody
	if err := c.retry(ctx, patience, func() error { return c.call(ctx, http.MethodGet, "/c/_health", nil, &page) }); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close frees the connections that are idle.
func (c *Client) Close() { c.web.CloseIdleConnections() }

// An outage is an error after which the request may well succeed.
type outage struct{ error }

// retry repeats attempt during an outage, until that has lasted for patience.
func (c *Client) retry(ctx context.Context, patience time.Duration, attempt func() error) error {
	var start time.Time
	for pause, told := firstPause, false; ; pause = min(2*pause, longestPause) {
		err := attempt()
		down, ok := errors.AsType[outage](err)
		if start.IsZero() {
			start = time.Now()
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !ok:
			return err
		case time.Since(start) >= patience:
			return fmt.Errorf("cannot reach %s: %s", c.where, down.Error())
		case !told && time.Since(start) > dialPatience:
			told = true
			c.opts.Logger.Warn("cannot reach "+c.where+"; still trying", "error", down.error)
		}
		if err := wake.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// call makes one request and decodes its answer into answer.
func (c *Client) call(ctx context.Context, method, path string, body io.Reader, answer any) error {
	response, err := c.request(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer func() { _ = response.Close() }()
	data, err := io.ReadAll(response)
	if err != nil {
		return outage{err}
	}
	if answer != nil && json.Unmarshal(data, answer) != nil {
		return fmt.Errorf("%s answered %.60q, which is not what a relay says", c.where, data)
	}
	return nil
}

// request makes one request and returns the body of a good answer.
func (c *Client) request(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return nil, err
	}
	if sized, ok := body.(*io.SectionReader); ok {
		request.ContentLength = sized.Size()
	}
	request.Header.Set(findingsHeader, "objects")
	if c.opts.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.opts.Token)
	}
	response, err := c.web.Do(request)
	if err != nil {
		return nil, outage{cmp.Or(errors.Unwrap(err), err)} // without the URL
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, c.failure(response)
}

// A remoteError is the relay's words for one of the bus's errors.
type remoteError struct {
	text string
	kind error
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.kind }

func (c *Client) failure(response *http.Response) error {
	var body errorBody
	// An answer of another shape, such as a proxy's, is told by its status.
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&body)
	text := diag.Printable(cmp.Or(strings.Join(body.Errors, "; "), response.Status))
	switch status := response.StatusCode; {
	case len(body.Findings) > 0:
		return &bus.Refusal{Findings: decodeFindings(body.Findings)}
	case status == http.StatusBadGateway, status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout:
		return outage{errors.New(text)}
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s: %w", c.where, ErrUnauthorized)
	case status == http.StatusForbidden:
		return &remoteError{c.where + ": " + text, fs.ErrPermission}
	case status == http.StatusRequestEntityTooLarge:
		return &remoteError{text, bus.ErrTooLarge}
	case status == http.StatusGone:
		return bus.ErrDeleted
	case status == http.StatusConflict:
		return bus.ErrConflict
	case status == http.StatusNotImplemented, text == noSuchEndpoint:
		return &remoteError{c.where + ": " + text, errors.ErrUnsupported}
	case status == http.StatusNotFound && len(body.Errors) > 0:
		return &remoteError{text, bus.ErrNotFound}
	}
	return fmt.Errorf("%s: %s", c.where, text)
}
