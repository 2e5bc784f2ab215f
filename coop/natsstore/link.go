package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"

	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	// maxTransfers is how many bulky requests are under way at once. Each moves
	// under 2 MB, and a server closes a connection that is 64 MB behind.
	maxTransfers = 16
	bulkyBytes   = 64 << 10

	probeAfter    = attemptTimeout / 2 // then a request's link is pinged
	promptPong    = probeAfter / 2     // a later one was queued behind data
	slowFor       = 10 * time.Second   // how long a late pong counts
	maxSilence    = 6 * time.Second    // of a server that is alive
	slowestUpload = 64 << 10           // bytes a second
	transferLimit = 2 * time.Minute    // the most that a busy link adds to a call
)

// A call describes a request to its link.
type call struct {
	subject string // or how the subjects that it uses begin
	upload  int    // bytes
	fetches bool   // the answer can be as large as a message
}

func (c call) bulky() bool { return c.fetches || c.upload > bulkyBytes }

// A link knows what is under way on a connection. It keeps that within what the
// connection bears, and ends the requests that will never be answered.
type link struct {
	transfers *semaphore.Weighted
	start     time.Time
	heard     atomic.Int64 // when a byte last came, from start
	slowUntil atomic.Int64 // from start

	mu      sync.Mutex
	pending map[*call]context.CancelCauseFunc
	failure error // why no call can succeed any more
}

func newLink() *link {
	return &link{transfers: semaphore.NewWeighted(maxTransfers), start: time.Now(), pending: map[*call]context.CancelCauseFunc{}}
}

func (l *link) now() time.Duration { return time.Since(l.start) }
func (l *link) slow() bool         { return l.now() < time.Duration(l.slowUntil.Load()) }

// options have a connection come back by itself, and report to l.
func (l *link) options(reconnectWait time.Duration) []nats.Option {
	return []nats.Option{
		nats.MaxReconnects(-1),
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectBufSize(-1), // a write that was reported as failed must not go out much later
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { l.reported(err) }),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { l.end("", nats.ErrDisconnected) }),
	}
}

// admit waits until a bulky request may start. A slow link takes one at a time.
func (l *link) admit(ctx context.Context, patience time.Duration) (done func(), err error) {
	share := int64(1)
	if l.slow() {
		share, patience = maxTransfers, patience+transferLimit
	}
	if !l.transfers.TryAcquire(share) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if err := l.transfers.Acquire(ctx, share); err != nil {
			return nil, err
		}
	}
	return func() { l.transfers.Release(share) }, nil
}

// track has cancel called if c turns out to be hopeless, until done is called.
func (l *link) track(c *call, cancel context.CancelCauseFunc) (done func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending[c] = cancel; l.failure != nil {
		cancel(l.failure)
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.pending, c)
	}
}

// end cancels the calls that use subject, or all if it is empty.
func (l *link) end(subject string, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c, cancel := range l.pending {
		if subject == "" || strings.HasPrefix(subject, c.subject) {
			cancel(cause)
		}
	}
}

func (l *link) uploading() (bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.pending {
		bytes += c.upload
	}
	return bytes
}

var (
	errDenied = errors.New("the NATS user's permissions deny it")
	violation = regexp.MustCompile(`(Publish|Subscription) to "(.+?)"`)
)

// reported takes the server's complaints, which are all that a denied request gets.
func (l *link) reported(err error) {
	match := violation.FindStringSubmatch(err.Error())
	switch {
	case match == nil || !errors.Is(err, nats.ErrPermissionViolation):
	case match[1] == "Publish":
		l.end(match[2], fmt.Errorf("cannot publish to %s: %w; allow aicl.>, $JS.API.> and $KV.%s.>", match[2], errDenied, leaseBucket))
	case strings.HasPrefix(match[2], nats.InboxPrefix):
		l.giveUp(fmt.Errorf("cannot subscribe to %s>, where answers come: %w; allow that and %s*", nats.InboxPrefix, errDenied, noticePrefix))
	}
}

// giveUp fails all calls, now and later, with the first cause that it is given.
func (l *link) giveUp(cause error) {
	l.mu.Lock()
	l.failure = cmp.Or(l.failure, cause)
	l.mu.Unlock()
	l.end("", cause)
}

func (l *link) failed() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure
}

// watch returns once a request that has waited for probeAfter is to be taken
// for lost. A pong comes after all that was queued before it, either way, so a
// late one means that the request or its answer may still be on the wire.
func (l *link) watch(ctx context.Context, conn *nats.Conn, patience time.Duration) {
	for ctx.Err() == nil {
		sent := l.now()
		if !l.ping(ctx, conn, min(patience, maxSilence)) {
			return
		}
		prompt := l.now()-sent < promptPong
		if wake.Sleep(ctx, probeAfter) != nil || prompt {
			return
		}
	}
}

// ping reports whether the server answered. It leaves one that stays silent
// for longer than the uploads explain.
func (l *link) ping(ctx context.Context, conn *nats.Conn, silence time.Duration) bool {
	sent, pong := l.now(), make(chan error, 1)
	go func() { pong <- conn.FlushTimeout(transferLimit) }()
	for tick := time.Tick(promptPong); ; {
		select {
		case err := <-pong:
			return err == nil
		case <-ctx.Done():
			return false
		case <-tick:
		}
		heard, upload := time.Duration(l.heard.Load()), l.uploading()
		if heard > sent || upload > bulkyBytes {
			l.slowUntil.Store(int64(l.now() + slowFor))
		}
		if l.now()-max(sent, heard) > silence+time.Duration(upload)*time.Second/slowestUpload {
			_ = conn.ForceReconnect() // it fails only when closed
			return false
		}
	}
}

// Dial implements [nats.CustomDialer], to learn when bytes come.
func (l *link) Dial(network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: nats.DefaultTimeout}).DialContext(context.Background(), network, address)
	if err != nil {
		return nil, err
	}
	return heardConn{conn, l}, nil
}

type heardConn struct {
	net.Conn
	link *link
}

func (c heardConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.link.heard.Store(int64(c.link.now()))
	}
	return n, err
}
