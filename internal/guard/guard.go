// Package guard stands between an MCP client and an MCP server. It makes each
// call of a tool a do in a conversation, and passes it on only once its ok is
// stored. All other traffic passes as it is.
package guard

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
)

// Client is the name under which the MCP client's calls are stored.
const Client ast.Name = "client"

const (
	maxOpenCalls = 1024             // that are being judged, wait or run
	drainTime    = 10 * time.Second // for the server to answer once the client's input has ended
	exitTime     = 2 * time.Second  // for it to end once its own has
)

// Options say what a guard stands before, and where it keeps its record.
type Options struct {
	Rules  *Rules
	Server Server

	Bus       bus.Bus // a [bus.ConditionalSender]
	ClientBus bus.Bus // stores what [Client] sends, if Bus may not; else nil
	Conv      bus.Conv
	Directory take.Directory // of those who serve facts; may be nil
	// Folder belongs to the bus's store. It gets the key of the hashes that
	// replace redacted arguments, the vocabulary that calls are judged by, snapshots, and the sessions' locks.
	Folder string
	// StoreFlags name that store on a command line, for a person who is to approve.
	StoreFlags []string

	Wait  time.Duration // how long a call waits for facts and approval
	Fresh time.Duration // how long a tool's result is a fact; 0 is for ever

	Logger *slog.Logger
}

// A Server is the way to an MCP server: a [Program] or a [Remote].
type Server interface {
	// serve sends the server the session's outgoing messages and hands it what
	// comes back, until those end, the server does, or ctx does.
	serve(ctx context.Context, s *session) error
}

// A session is one client's time with one server.
type session struct {
	Options
	id       string
	redactor *redactor

	ctx     context.Context // ends with the session, whose error is its cause
	stop    context.CancelCauseFunc
	present context.Context // ends when the client sends no more
	work    sync.WaitGroup

	outgoing chan message
	calls    chan *call // to be judged, in the order of their coming

	writing sync.Mutex
	out     io.Writer

	listing sync.Mutex
	catalog *catalog    // guarded by listing
	stale   atomic.Bool // the server's tools may have changed
	warming sync.Once
	saving  sync.Mutex // held while a snapshot is written

	mu        sync.Mutex
	closed    bool
	requests  map[requestID]*request
	suspended map[resumption][]*call
	open      int    // calls
	meta      object // of the client's latest request, if that names its revision
	settled   chan struct{}
}

// Run serves the client that writes to in and reads from out, until its input
// ends, ctx does, the server does, or the rules turn out not to fit the server's tools.
func Run(ctx context.Context, opts Options, in io.Reader, out io.Writer) error {
	s := &session{
		Options: opts, out: out, outgoing: make(chan message, 4*maxOpenCalls), calls: make(chan *call, maxOpenCalls),
		requests: map[requestID]*request{}, suspended: map[resumption][]*call{}, settled: make(chan struct{}, 1),
	}
	if opts.ClientBus != nil {
		s.Bus = twoSenders{opts.Bus, opts.ClientBus}
	}
	var err error
	if s.redactor, err = newRedactor(opts.Rules.redacted, opts.Folder); err != nil {
		return err
	}
	defer s.lockSession()()
	defer s.saving.Lock()
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	present, leave := context.WithCancel(s.ctx)
	defer leave()
	s.present = present

	serving, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	served := make(chan struct{})
	go func() {
		defer close(served)
		s.stop(opts.Server.serve(serving, s))
	}()
	s.work.Go(func() {
		for c := range s.calls {
			s.judge(c)
		}
	})
	go func() { // it may stay blocked in a read for good
		defer leave()
		s.readClient(in)
	}()

	<-present.Done()
	s.drain()
	s.stop(nil)
	s.close()
	patience := time.AfterFunc(exitTime, kill)
	defer patience.Stop()
	<-served
	if err = context.Cause(s.ctx); ctx.Err() != nil || errors.Is(err, context.Canceled) {
		s.loseAll(errors.New("the session ended before the server answered"))
		return nil
	}
	s.loseAll(err)
	return err
}

// drain gives the calls that were read the time to be judged, and then the server some to answer.
func (s *session) drain() {
	timer := time.NewTimer(drainTime)
	defer timer.Stop()
	for expired := false; ; {
		owed, judging := s.owed()
		if !judging && (!owed || expired) {
			return
		}
		select {
		case <-s.settled:
		case <-s.ctx.Done():
			return
		case <-timer.C:
			if _, judging := s.owed(); judging {
				timer.Reset(drainTime)
			} else {
				expired = true
			}
		}
	}
}

// close takes no more messages, either for the server or to be judged.
func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	close(s.calls)
	close(s.outgoing)
}
