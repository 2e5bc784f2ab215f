package guard

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/mcpserver/lines"
)

var (
	errClosed  = errors.New("the session has ended")
	errBacklog = errors.New("the server has stopped reading its input")
	errTooLong = fmt.Errorf("a message has at most %d MiB", maxMessageBytes>>20)
)

// A request awaits its answer. Its id stays taken until then, even if it is
// cancelled, or the answer to one request could be stored as another's result.
type request struct {
	message
	passed    bool
	cancelled bool
	call      *call        // whose outcome the answer is
	own       chan message // gets the answer to a request of the guard's own
}

func (s *session) readClient(in io.Reader) {
	for r := bufio.NewReader(in); s.ctx.Err() == nil; {
		line, tooLong, end := lines.Read(r, maxMessageBytes)
		messages, err := []message(nil), errTooLong
		if !tooLong {
			messages, err = split(line)
		}
		if err != nil {
			s.toClient(errorResponse(nil, codeParse, err.Error()))
		}
		for _, m := range messages {
			if err := s.fromClient(m); err != nil {
				s.reject(m, err)
			}
		}
		if end != nil {
			return
		}
	}
}

// reject answers a message that is not passed on, unless it is of a kind that gets no answer.
func (s *session) reject(m message, why error) {
	s.Logger.Warn("a message of the client was not passed on", "reason", why)
	switch {
	case m.method != "" && m.id == nil:
	case m.hasPlainID() && m.envelope.get("result") == nil && m.envelope.get("error") == nil:
		s.toClient(errorResponse(m.id, codeInvalid, why.Error()))
	default:
		s.toClient(errorResponse(nil, codeInvalid, why.Error()))
	}
}

func (s *session) fromClient(m message) error {
	if err := m.fault(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return errClosed
	case m.isRequest():
		return s.begin(m)
	case m.method == methodCancelled && !s.cancel(idOf(m.params.get("requestId"))):
		return nil
	case m.method == methodInitialized:
		defer s.warm()
	}
	return s.send(m)
}

// begin has a client's request judged or passed on. The caller holds s.mu.
func (s *session) begin(m message) error {
	id, r := idOf(m.id), &request{message: m}
	if s.requests[id] != nil {
		return fmt.Errorf("the id %s is that of a request that has not been answered", diag.Shorten(string(m.id)))
	}
	if s.meta = nil; m.version() != "" {
		s.meta = m.meta()
	}
	if m.method == methodCall {
		if s.open >= maxOpenCalls {
			return fmt.Errorf("%d calls are under way, which is the limit", maxOpenCalls)
		}
		r.call = s.newCall(r)
		s.requests[id] = r
		s.open++
		s.calls <- r.call
		s.warm()
		return nil
	}
	if err := s.send(m); err != nil {
		return err
	}
	s.requests[id], r.passed = r, true
	switch m.method {
	case methodList: // the guard must know of what the client learns
		s.stale.Store(true)
		s.warm()
	case methodTaskResult:
		r.call = s.resume(resumption{task: m.params.text("taskId")})
	}
	return nil
}

// send queues a message for the server, so that one that hangs holds up nothing here. The caller holds s.mu.
func (s *session) send(m message) error {
	if s.closed {
		return errClosed
	}
	select {
	case s.outgoing <- m:
		return nil
	default:
		return errBacklog
	}
}

// cancel reports whether the server is to hear that a request is cancelled. The caller holds s.mu.
func (s *session) cancel(id requestID) bool {
	r := s.requests[id]
	if r == nil || r.own != nil {
		return r == nil
	}
	r.cancelled = true
	s.signal()
	if !r.passed {
		r.call.giveUp()
		return false
	}
	if c := r.call; c != nil {
		s.work.Go(func() { s.finish(c, interrupted(errors.New("the client cancelled the call"))) })
	}
	s.requests[id] = &request{passed: true, cancelled: true}
	return true
}

func (s *session) signal() {
	select {
	case s.settled <- struct{}{}:
	default:
	}
}

// owed reports whether the client awaits any answer, and whether a call is still being judged.
func (s *session) owed() (owed, judging bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		owed = owed || (!r.cancelled && r.method != methodListen)
		judging = judging || !r.passed
	}
	return owed, judging
}

// settle takes out the request that the server has answered. It reports whether the id is in use.
func (s *session) settle(id requestID) (r *request, inUse bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r = s.requests[id]; r == nil || !r.passed {
		return nil, r != nil
	}
	delete(s.requests, id)
	s.signal()
	return r, true
}

// fromServer takes a line of the server's, or the body of an event or a response.
func (s *session) fromServer(line []byte) {
	messages, err := split(line)
	if err != nil || slices.ContainsFunc(messages, message.isStray) {
		s.Logger.Warn("the server printed what is no message", "text", diag.Shorten(string(bytes.TrimSpace(line[:min(len(line), 400)]))))
		if id, ok := answeredBy(line); ok && err != nil {
			s.lose(id, errors.New("the server's answer is not JSON"))
		}
		return
	}
	for _, m := range messages {
		if m.method != "" {
			if m.method == methodListChanged {
				s.stale.Store(true)
			}
			s.toClient(m.raw)
			continue
		}
		switch r, inUse := s.settle(idOf(m.id)); {
		case r == nil && inUse:
			s.Logger.Warn("the server answered a call that it was not given")
		case r != nil && r.own != nil:
			r.own <- m
		case r != nil && r.call != nil:
			s.answerAfter(func() { s.conclude(r.call, m) }, m.raw)
		default:
			s.toClient(m.raw)
		}
	}
}

// A notServed is the error of a request on which the server is known not to have acted.
type notServed struct{ error }

// lose ends a request whose answer will not come, unless that has come.
func (s *session) lose(id requestID, why error) {
	switch r, _ := s.settle(id); {
	case r == nil || r.cancelled:
	case r.own != nil:
		r.own <- messageOf(errorResponse(r.id, codeInternal, why.Error()))
	case r.call == nil:
		s.toClient(errorResponse(r.id, codeInternal, why.Error()))
	default:
		outcome, text := interrupted(why), unknownOutcome(why)
		if _, sure := errors.AsType[notServed](why); sure {
			outcome, text = failed(why.Error()), notMade(why)
		}
		s.answerAfter(func() { s.finish(r.call, outcome) }, errorResult(r.message, text))
	}
}

// losePassed ends all the requests that the server has been given.
func (s *session) losePassed(why error) {
	s.mu.Lock()
	ids := slices.Collect(maps.Keys(s.requests))
	s.mu.Unlock()
	for _, id := range ids {
		s.lose(id, why)
	}
}

// loseAll ends what is left once the server has gone, and waits until that is stored.
func (s *session) loseAll(why error) {
	s.losePassed(why)
	s.work.Wait()
	s.mu.Lock()
	left := slices.Concat(slices.Collect(maps.Values(s.suspended))...)
	clear(s.suspended)
	s.mu.Unlock()
	for _, c := range left {
		c.expiry.Stop()
		s.finish(c, interrupted(why))
	}
	s.work.Wait()
}

func (s *session) toClient(line []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if _, err := s.out.Write(append(slices.Clip(line), '\n')); err != nil {
		s.stop(nil) // the client has gone
	}
}
