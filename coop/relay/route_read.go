package relay

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/fanout"
	"github.com/aicl-go/aicl/validate"
)

// A poll is the query of a request for messages.
type poll struct {
	agent ast.Name // empty for all
	after uint64
	wait  time.Duration
	limit int    // 0 for none
	epoch string // if not empty, a conversation of another epoch is not waited for
}

func parsePoll(r *http.Request) (p poll, err error) {
	query := r.URL.Query()
	p.agent = nameIn(r, "for")
	p.epoch = query.Get("epoch")
	after, err := countIn(r, "after")
	if err != nil {
		return p, err
	}
	p.after = uint64(after)
	if p.wait, err = waitOf(r); err != nil {
		return p, err
	}
	if text := query.Get("limit"); text != "" {
		if p.limit, err = strconv.Atoi(text); err != nil || p.limit < 1 {
			return p, statusErrorf(http.StatusBadRequest, "limit must be a whole number from 1, not %.40q", text)
		}
	}
	return p, nil
}

// countIn returns the number that a parameter gives, or 0 without one.
func countIn(r *http.Request, parameter string) (int, error) {
	text := cmp.Or(r.URL.Query().Get(parameter), "0")
	n, err := strconv.ParseUint(text, 10, strconv.IntSize-1)
	if err != nil {
		return 0, statusErrorf(http.StatusBadRequest, "%s must be a whole number from 0, not %.40q", parameter, text)
	}
	return int(n), nil
}

func waitOf(r *http.Request) (time.Duration, error) {
	text := cmp.Or(r.URL.Query().Get("wait"), "0")
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(seconds) || seconds < 0 {
		return 0, statusErrorf(http.StatusBadRequest, "wait must be a number of seconds from 0, not %.40q", text)
	}
	return time.Duration(min(seconds, maxWait.Seconds()) * float64(time.Second)), nil
}

func (p poll) wants(m *ast.Message) bool {
	return p.agent == "" || m.To == p.agent || m.To == ast.Everyone
}

// getMessages streams its answer, as a conversation can be of any length.
func (s *server) getMessages(w http.ResponseWriter, r *http.Request) error {
	p, err := parsePoll(r)
	if err != nil {
		return err
	}
	if err := s.awaitMessage(r, p); err != nil {
		return err
	}
	reader, err := s.plainReaderOf(r)
	if err != nil {
		return err
	}
	info, err := s.bus.Stat(r.Context(), convOf(r))
	if err != nil {
		return err
	}
	page := pageWriter{w: w, list: "messages"}
	end := pageEnd{Next: info.Len}
	if p.limit > 0 {
		end.Conversation = (*convBody)(&info)
	}
	read := 0
	for entry, err := range s.bus.Read(r.Context(), info.Conv, int(p.after)) {
		if err != nil && page.count > 0 && p.limit > 0 {
			end.Next = read // the next request is told the error; a broken answer would only be asked for again
			break
		}
		if err != nil {
			return err
		}
		if entry.N > info.Len || entry.Epoch != info.Epoch {
			break // for the next request
		}
		if read = entry.N; !p.wants(entry.Message) {
			continue
		}
		plain, err := reader.read(r.Context(), entry)
		if err == nil {
			err = page.add(messageItem{messageBody{N: entry.N}, plain}, entry.Text)
		}
		if err != nil {
			return err
		}
		if p.limit > 0 && (page.count >= p.limit || page.size >= pageBytes) {
			end.Next = entry.N
			break
		}
	}
	end.Now = ast.Time(s.opts.Now().UTC().Truncate(time.Second)).String()
	return page.finish(end)
}

// awaitMessage returns once p has a message or its conversation is deleted, or
// the wait is over.
func (s *server) awaitMessage(r *http.Request, p poll) error {
	if p.wait == 0 {
		return nil
	}
	ctx, cancel := s.waiting(r, p.wait)
	defer cancel()
	info, err := s.bus.Stat(ctx, convOf(r))
	if err == nil && (p.epoch == "" || strconv.FormatUint(info.Epoch, 10) == p.epoch) {
		err = s.awaitIn(ctx, info, p)
	}
	if ctx.Err() != nil || errors.Is(err, bus.ErrDeleted) {
		return nil
	}
	return err
}

// awaitIn shares one reader among the polls of a conversation, so a message costs nothing for those that it is not for.
func (s *server) awaitIn(ctx context.Context, info bus.ConvInfo, p poll) error {
	follow := func(ctx context.Context, after uint64, publish func(fanout.Item[struct{}])) error {
		for entry, err := range s.bus.Follow(ctx, info.Conv, int(after)) {
			if err != nil {
				return err
			}
			publish(fanout.Item[struct{}]{Pos: uint64(entry.N), For: [2]ast.Name{entry.Message.To}})
		}
		return bus.ErrDeleted
	}
	sub := s.polls.Subscribe(ctx, bus.ConvInfo{Conv: info.Conv, Epoch: info.Epoch}, p.agent, uint64(info.Len), follow)
	defer sub.Close()
	if p.after < sub.From {
		for entry, err := range s.bus.Read(ctx, info.Conv, int(p.after)) {
			if err != nil || p.wants(entry.Message) {
				return err
			}
		}
	}
	for {
		item, err := sub.Next(ctx)
		if errors.Is(err, fanout.ErrBehind) {
			return nil
		}
		if err != nil || item.Pos > p.after {
			return err
		}
	}
}

const plainText = "text/plain; charset=utf-8"

func (s *server) getTranscript(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", plainText)
	for entry, err := range s.bus.Read(r.Context(), convOf(r), 0) {
		if err != nil {
			return err
		}
		for piece := range pieces(entry.Text) {
			if _, err := io.WriteString(w, piece); err != nil {
				return err
			}
		}
		if _, err := io.WriteString(w, "\n"); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) getCheck(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", plainText)
	stored := func(yield func(ast.Term, error) bool) {
		for entry, err := range s.bus.Read(r.Context(), convOf(r), 0) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(entry.Message.Form(), nil) {
				return
			}
		}
	}
	clean := true
	for finding, err := range validate.New(s.opts.Check).Scan(stored, time.Time{}) {
		if err != nil {
			return err
		}
		clean = false
		_, _ = io.WriteString(w, finding.Summary()+"\n") // a failed write ends the request's context
	}
	if !clean {
		return nil
	}
	_, err := io.WriteString(w, "clean\n")
	return err
}

func (s *server) getInbox(w http.ResponseWriter, r *http.Request) error {
	p, err := parsePoll(r)
	if err != nil {
		return err
	}
	reader, err := s.plainReaderOf(r)
	if err != nil {
		return err
	}
	page := inboxPage{pageWriter: pageWriter{w: w, list: "events"}, reader: reader, poll: p, end: inboxEnd{Next: p.after}}
	err = page.fill(r.Context(), s.busOf(r))
	if err == nil && page.count == 0 && p.wait > 0 {
		var event bus.Event
		if event, err = s.awaitEvent(r, p, page.end.Next); err == nil && event.Kind != 0 {
			err = page.addEvent(r.Context(), event)
		}
		if err == nil && !page.isFull() {
			err = page.fill(r.Context(), s.busOf(r))
		}
	}
	if err != nil && page.count == 0 { // else the next request is told
		return err
	}
	return page.finish(page.end)
}

type inboxPage struct {
	pageWriter
	poll
	reader *plainReader
	end    inboxEnd
}

func (p *inboxPage) isFull() bool {
	return p.size >= pageBytes || p.count >= pageMessages || (p.limit > 0 && p.count >= p.limit)
}

func (p *inboxPage) addEvent(ctx context.Context, event bus.Event) error {
	plain, err := p.reader.read(ctx, event.Entry)
	if errors.Is(err, bus.ErrDeleted) {
		return nil // the event of the deletion follows
	}
	if err != nil {
		return err
	}
	if p.end = (inboxEnd{event.Seq, event.Kind == bus.CaughtUp}); p.end.CaughtUp {
		return nil
	}
	return p.add(eventItem{eventBody{Seq: event.Seq, Conv: event.Conv, Epoch: event.Epoch, N: event.N, Deleted: event.Kind == bus.Deleted}, plain}, event.Text)
}

// fill adds the events that are there now.
func (p *inboxPage) fill(ctx context.Context, from bus.Bus) error {
	for event, err := range from.Inbox(ctx, p.agent, p.end.Next) {
		if err == nil {
			err = p.addEvent(ctx, event)
		}
		if err != nil || p.end.CaughtUp || p.isFull() {
			return err
		}
	}
	return nil
}

// awaitEvent returns the zero event if the wait is over first.
func (s *server) awaitEvent(r *http.Request, p poll, after uint64) (bus.Event, error) {
	ctx, cancel := s.waiting(r, p.wait)
	defer cancel()
	for event, err := range s.busOf(r).Inbox(ctx, p.agent, after) {
		if err != nil && ctx.Err() != nil {
			break
		}
		if event.Kind != bus.CaughtUp {
			return event, err
		}
	}
	return bus.Event{}, nil
}
