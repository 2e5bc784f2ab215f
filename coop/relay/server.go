package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/fanout"
	"github.com/aicl-go/aicl/internal/view"
	"github.com/aicl-go/aicl/validate"
)

const (
	headerTimeout = 10 * time.Second // for a request's headers
	stallTimeout  = 30 * time.Second // for a body, or an answer that makes no progress
	idleTimeout   = 2 * time.Minute  // between requests
	shutdownGrace = 10 * time.Second // for requests under way

	maxHeaderBytes = 64 << 10
	// Bodies past smallBodyBytes are read largeBodies at a time, which bounds memory.
	smallBodyBytes = 64 << 10
	largeBodies    = 4
)

// ErrTokenNeeded is the error of a relay that others could reach without a token.
var ErrTokenNeeded = errors.New("a relay beyond loopback needs a token")

// Options set up a relay. What it admits is set on the bus.
type Options struct {
	Token string   // if not empty, what every request must bear
	Hosts []string // names in a Host header to expect, beside localhost and addresses

	Check validate.Options // for the check route

	MaxConnections int              // by default DefaultMaxConnections
	Now            func() time.Time // by default time.Now
	Logger         *slog.Logger     // by default none
}

type server struct {
	bus        bus.Bus
	opts       Options
	loopback   bool
	stopping   context.Context // ends when the relay starts to shut down
	metrics    *metrics
	views      *view.Live
	conns      connCount
	largeTurns chan struct{}
	polls      fanout.Set[bus.ConvInfo, struct{}] // by name and epoch
}

// A handler answers a request, or returns an error for [server.fail] to report.
type handler func(http.ResponseWriter, *http.Request) error

// routes are the endpoints, by their patterns. All are under the access rules.
func (s *server) routes() map[string]handler {
	return map[string]handler{
		"POST /c/{conv}":           s.postMessage,
		"GET /c/{conv}":            s.getMessages,
		"GET /c/{conv}/transcript": s.getTranscript,
		"GET /c/{conv}/check":      s.getCheck,

		"GET /c/{conv}/view":              s.getView,
		"GET /c/{conv}/view/updates":      s.getViewUpdates,
		"GET /c/{conv}/view/next":         s.getViewNext,
		"GET /c/{conv}/view/messages/{n}": s.getViewMessage,

		"GET /conversations":                   s.listConversations,
		"GET /conversations/{conv}":            s.statConversation,
		"DELETE /conversations/{conv}":         s.deleteConversation,
		"POST /conversations/{conv}/after/{n}": s.postMessage,
		"GET /names/{name}":                    s.getHeld,
		"GET /inbox":                           s.getInbox,
		"PUT /blobs/{hash}":                    s.putBlob,
		"GET /blobs/{hash}":                    s.getBlob,
		"POST /names/{name}":                   s.holdName,

		"GET /health":  s.getHealth,
		"GET /healthz": s.getHealth,
		"GET /metrics": s.metrics.serve,
		"/":            func(http.ResponseWriter, *http.Request) error { return errNoEndpoint() },
	}
}

// CheckAccess returns [ErrTokenNeeded] if a relay with these options may not
// serve at addr.
func (o Options) CheckAccess(addr net.Addr) error {
	if o.Token == "" && !isLoopback(addr) {
		return fmt.Errorf("cannot serve on %s: %w", addr, ErrTokenNeeded)
	}
	return nil
}

func isLoopback(addr net.Addr) bool {
	tcp, ok := addr.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// Serve answers requests on listener, which it closes, until ctx ends. It then
// ends the waits, lets sends under way finish, and returns nil.
func Serve(ctx context.Context, listener net.Listener, b bus.Bus, opts Options) error {
	if err := opts.CheckAccess(listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	opts.MaxConnections = cmp.Or(opts.MaxConnections, DefaultMaxConnections)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	if opts.Now == nil {
		opts.Now = time.Now
	}
	s := &server{
		bus: b, opts: opts, loopback: isLoopback(listener.Addr()), stopping: ctx,
		conns:      connCount{limit: int64(opts.MaxConnections)},
		largeTurns: make(chan struct{}, largeBodies),
	}
	s.views = view.NewLive(s.bus, opts.Check, opts.Now)
	s.metrics = newMetrics(&s.conns)
	web := &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       stallTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ConnContext:       s.conns.opened,
		ConnState:         s.conns.changed,
		ErrorLog:          slog.NewLogLogger(opts.Logger.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, web.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		return web.Close()
	}
	return nil
}

func (s *server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range s.routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := handle(w, r); err != nil {
				s.fail(w.(*response), r, err)
			}
		})
	}
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		w := &response{ResponseWriter: plain}
		defer s.metrics.observe(w, r, time.Now())
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if err := s.admit(w, r); err != nil {
			w.Header().Set("Connection", "close") // or the body would be read first
			s.fail(w, r, err)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// waiting returns a context for r that also ends after limit, or on shutdown.
func (s *server) waiting(r *http.Request, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	unhook := context.AfterFunc(s.stopping, cancel)
	return ctx, func() {
		unhook()
		cancel()
	}
}
