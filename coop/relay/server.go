package relay

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/fanout"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/inspect/overview"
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
	// Token is the operator's, which admits to everything. With it or with Tokens, every request must bear one.
	Token string
	// Tokens are those of single agents, which admit to their own names and conversations.
	Tokens Tokens

	Hosts []string // names in a Host header to expect, beside localhost and addresses

	Check validate.Options // for the check route, and for judging requests: as the bus has them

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
	front      *view.Front
	conns      connCount
	largeTurns chan struct{}
	polls      fanout.Set[bus.ConvInfo, struct{}] // by name and epoch

	keyring   keyring
	index     *overview.Index
	directory take.Directory
	words     atomic.Pointer[lexicon]
	parties   parties
	uploads   uploads
	leases    leases
}

// A handler answers a request, or returns an error for [server.fail] to report.
type handler func(http.ResponseWriter, *http.Request) error

// A route is an endpoint, and the rule by which an agent's token may use it.
type route struct {
	handle handler
	rule   rule
}

// routes are the endpoints, by their patterns.
func (s *server) routes() map[string]route {
	return map[string]route{
		"POST /c/{conv}":             {s.postMessage, inConv},
		"GET /c/{conv}":              {s.getMessages, inConv},
		"GET /c/{conv}/transcript":   {s.getTranscript, inConv},
		"GET /c/{conv}/check":        {s.getCheck, inConv},
		"POST /c/{conv}/take/{id}":   {s.postTake, inConv},
		"POST /c/{conv}/answer/{id}": {s.postAnswer, inConv},

		"GET /{$}":                   {s.getFront, anyone},
		"GET /page/next":             {s.getFrontNext, ownView},
		"POST /page/c/{conv}/answer": {s.postPersonsAnswer, inConv},

		"GET /c/{conv}/view":              {s.getView, inConv},
		"GET /c/{conv}/view/updates":      {s.getViewUpdates, inConv},
		"GET /c/{conv}/view/next":         {s.getViewNext, inConv},
		"GET /c/{conv}/view/messages/{n}": {s.getViewMessage, inConv},

		"GET /conversations":                   {s.listConversations, ownView},
		"GET /conversations/{conv}":            {s.statConversation, inConv},
		"DELETE /conversations/{conv}":         {s.deleteConversation, operatorOnly},
		"POST /conversations/{conv}/after/{n}": {s.postMessage, inConv},

		"GET /inbox":        {s.getInbox, ownView},
		"GET /owed":         {s.getOwed, ownView},
		"GET /words":        {s.getWords, anyone},
		"PUT /words":        {s.putWords, ownView},
		"PUT /blobs/{hash}": {s.putBlob, ownView},
		"GET /blobs/{hash}": {s.getBlob, ownView},

		"GET /names/{name}":          {s.getHeld, ownView},
		"POST /names/{name}":         {s.holdName, ownName},
		"POST /names/{name}/lease":   {s.postLease, ownName},
		"DELETE /names/{name}/lease": {s.deleteLease, ownName},

		"GET /health":       {s.getHealth, anyone},
		"GET /healthz":      {s.getHealth, anyone},
		"GET /metrics":      {s.getMetrics, operatorOnly},
		"GET /openapi.json": {getOpenAPI, anyone},
		"/":                 {func(http.ResponseWriter, *http.Request) error { return errNoEndpoint() }, anyone},
	}
}

//go:embed openapi.json
var openAPI []byte

func getOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/json")
	_, err := w.Write(openAPI)
	return err
}

// CheckAccess returns [ErrTokenNeeded] if a relay with these options may not
// serve at addr, and an error that names the agent if one of Tokens is unfit.
func (o Options) CheckAccess(addr net.Addr) error {
	if err := o.Tokens.check(o.Token); err != nil {
		return fmt.Errorf("the tokens: %w", err)
	}
	if o.Token == "" && o.Tokens == nil && !isLoopback(addr) {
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
	ctx, stop := context.WithCancel(ctx)
	s := &server{
		bus: b, opts: opts, loopback: isLoopback(listener.Addr()), stopping: ctx,
		conns:      connCount{limit: int64(opts.MaxConnections)},
		largeTurns: make(chan struct{}, largeBodies),
		keyring:    newKeyring(opts), index: overview.New(b), leases: leases{byName: map[ast.Name]map[string]*lease{}},
		directory: coop.NewDirectory(b, coop.AgentOptions{Keys: opts.Check.Keys, Now: opts.Now, Logger: opts.Logger}),
	}
	defer s.leases.holding.Wait()
	defer stop()
	s.views = view.NewLive(s.bus, opts.Check, opts.Now)
	s.front = view.NewFront(s.index, s.client(b, ""))
	s.metrics = newMetrics(&s.conns, s.index)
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
	for pattern, route := range s.routes() {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			answer := w.(*response)
			err := s.authorize(answer, r, route.rule)
			if err == nil {
				err = route.handle(w, r)
			}
			if denial := answer.settle(); denial != nil {
				err = denial
			}
			if err != nil {
				s.fail(answer, r, err)
			}
		})
	}
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		w := &response{ResponseWriter: plain}
		agent, bearsToken := s.keyring.owner(tokenOf(r))
		if agent != "" {
			r = r.WithContext(context.WithValue(r.Context(), agentKey{}, agent))
		}
		defer s.metrics.observe(w, r, time.Now())
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		if err := s.admit(w, r, bearsToken); err != nil {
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
