package guard

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/mcpserver/lines"
)

const (
	mediaEvents = "text/event-stream"
	// postTime bounds the delivery of a message that gets no answer.
	postTime = 30 * time.Second
	// mostReconnects is how often in a row a stream is opened again without bringing an event.
	mostReconnects = 5
)

// A Remote is a server that speaks streamable HTTP. No message is posted twice, and no redirect is followed.
type Remote struct {
	URL    string
	Header http.Header // for each request
}

// A link is a session's connection to a remote server.
type link struct {
	Remote
	session *session
	client  *http.Client
	fail    context.CancelCauseFunc

	mu          sync.Mutex
	id, version string // of a session that began with initialize
	posts       map[requestID]context.CancelFunc
}

func (r Remote) serve(ctx context.Context, s *session) error {
	l := &link{Remote: r, session: s, posts: map[requestID]context.CancelFunc{}, client: &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	var work sync.WaitGroup
	defer work.Wait()
	linked, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for l.fail = fail; ; {
		select {
		case <-linked.Done():
			return context.Cause(linked)
		case m, open := <-s.outgoing:
			if !open {
				l.leave(ctx)
				return nil
			}
			l.dispatch(linked, m, &work)
		}
	}
}

// dispatch posts a message. It waits for what later messages must not overtake.
func (l *link) dispatch(ctx context.Context, m message, work *sync.WaitGroup) {
	if m.isRequest() {
		id := idOf(m.id)
		ctx, cancel := context.WithCancel(ctx)
		l.mu.Lock()
		l.posts[id] = cancel
		l.mu.Unlock()
		ask := func() {
			defer cancel()
			if answered, err := l.post(ctx, m); !answered {
				l.forget(id)
				l.session.lose(id, cmp.Or(err, errors.New("the server closed the response without an answer")))
			}
		}
		if m.method == methodInitialize {
			ask()
		} else {
			work.Go(ask)
		}
		return
	}
	brief, cancel := context.WithTimeout(ctx, postTime)
	defer cancel()
	if _, err := l.post(brief, m); err != nil && m.method != methodCancelled {
		l.session.Logger.Warn("the server did not take a message", "method", m.method, "error", err)
	}
	switch m.method {
	case methodCancelled: // without a session, only closing its response cancels a request
		if cancel := l.forget(idOf(m.params.get("requestId"))); cancel != nil {
			cancel()
		}
	case methodInitialized:
		work.Go(func() { _ = l.follow(ctx, &stream{link: l}) }) // a server need not offer this stream
	}
}

func (l *link) forget(id requestID) context.CancelFunc {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer delete(l.posts, id)
	return l.posts[id]
}

func (l *link) do(ctx context.Context, method string, body []byte, header map[string]string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, l.URL, bytes.NewReader(body))
	if err != nil {
		return nil, notServed{err}
	}
	maps.Copy(request.Header, l.Header)
	l.mu.Lock()
	id, version := l.id, l.version
	l.mu.Unlock()
	for _, fields := range []map[string]string{{headerSession: id, headerVersion: version}, header} {
		for name, value := range fields {
			if value != "" {
				request.Header.Set(name, value)
			}
		}
	}
	response, err := l.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok { // the URL may hold a key, and this is stored
		err = fmt.Errorf("the connection to the server failed: %w", failure.Err)
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
			err = notServed{err}
		}
	} else if err == nil && response.StatusCode == http.StatusNotFound && id != "" && method == http.MethodPost {
		_ = response.Body.Close()
		err = notServed{errors.New("the server has ended the session")}
		l.fail(err)
	}
	return response, err
}

// post sends a message and hands on what comes back. It reports whether that held the answer.
func (l *link) post(ctx context.Context, m message) (answered bool, err error) {
	response, err := l.do(ctx, http.MethodPost, m.raw, headersFor(m))
	if err != nil {
		return false, err
	}
	defer func() { _ = response.Body.Close() }()
	if id := response.Header.Get(headerSession); id != "" && m.method == methodInitialize {
		l.mu.Lock()
		l.id = id
		l.mu.Unlock()
	}
	s := &stream{link: l, request: m}
	if isEvents(response) {
		if err = s.read(response.Body); !s.answered && s.lastID != "" && !errors.Is(err, errTooLong) {
			err = l.follow(ctx, s)
		}
		return s.answered, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMessageBytes+1))
	switch status := response.StatusCode; {
	case err != nil:
		return false, err
	case len(body) > maxMessageBytes:
		return false, errTooLong
	case status < http.StatusMultipleChoices || s.isAnswer(messageOf(body)):
		s.deliver(body)
		return s.answered, nil
	}
	err = fmt.Errorf("the server answered %s: %s", response.Status, diag.Shorten(cmp.Or(response.Header.Get("Location"), string(bytes.TrimSpace(body)))))
	if status := response.StatusCode; status >= http.StatusBadRequest && status < http.StatusInternalServerError && status != http.StatusRequestTimeout {
		err = notServed{err}
	}
	return false, err
}

func isEvents(response *http.Response) bool {
	media, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return response.StatusCode == http.StatusOK && media == mediaEvents
}

// follow reads a stream by GET, from its last event on, until it has brought its answer or is given up.
func (l *link) follow(ctx context.Context, s *stream) error {
	for tries := 0; tries < mostReconnects && !s.answered; tries++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(s.pause):
		}
		s.pause = cmp.Or(s.pause, time.Second)
		response, err := l.do(ctx, http.MethodGet, nil, map[string]string{"Accept": mediaEvents, "Last-Event-ID": s.lastID})
		if err != nil {
			continue
		}
		events, began := s.events, time.Now()
		if isEvents(response) {
			err = s.read(response.Body)
		}
		if _ = response.Body.Close(); !isEvents(response) || errors.Is(err, errTooLong) {
			break
		}
		if s.events > events || time.Since(began) > s.pause {
			tries = -1
		}
	}
	return errors.New("the server's response broke off")
}

// leave ends the session, if there is one.
func (l *link) leave(ctx context.Context) {
	l.mu.Lock()
	id := l.id
	l.mu.Unlock()
	if id == "" {
		return
	}
	if response, err := l.do(ctx, http.MethodDelete, nil, nil); err == nil {
		_ = response.Body.Close()
	}
}

// A stream is what a server sends in answer to one request, or of its own accord.
type stream struct {
	*link
	request  message
	answered bool
	events   int
	lastID   string
	pause    time.Duration // before it is opened again
}

func (s *stream) isAnswer(m message) bool {
	return s.request.isRequest() && m.method == "" && idOf(m.id) == idOf(s.request.id)
}

func (s *stream) deliver(data []byte) {
	messages, _ := split(bytes.Clone(data)) // the session reports what is no message
	for _, m := range messages {
		if !s.isAnswer(m) {
			continue
		}
		s.answered = true
		if s.forget(idOf(m.id)); s.request.method == methodInitialize {
			s.mu.Lock()
			s.version = objectOf(m.envelope.get("result")).text("protocolVersion")
			s.mu.Unlock()
		}
	}
	s.session.fromServer(data)
}

// read reads server-sent events until the answer has come or the body ends.
func (s *stream) read(body io.Reader) error {
	var data []byte
	var kind, id string
	for r := bufio.NewReader(body); !s.answered; {
		line, tooLong, err := lines.Read(r, maxMessageBytes-len(data))
		if tooLong {
			return errTooLong
		} else if err != nil {
			return fmt.Errorf("the server's response broke off: %w", err)
		}
		line = bytes.TrimRight(line, "\r\n")
		name, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimPrefix(value, []byte(" ")); string(name) {
		case "data":
			data = append(append(data, value...), '\n')
		case "event":
			kind = string(value)
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 16); err == nil {
				s.pause = time.Duration(ms) * time.Millisecond
			}
		}
		if len(line) == 0 {
			if s.lastID, s.events = cmp.Or(id, s.lastID), s.events+1; kind == "" || kind == "message" {
				s.deliver(data)
			}
			data, kind = nil, ""
		}
	}
	return nil
}
