package relay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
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
	p.agent = ast.Name(strings.TrimPrefix(query.Get("for"), "@"))
	p.epoch = query.Get("epoch")
	if text := query.Get("after"); text != "" {
		if p.after, err = strconv.ParseUint(text, 10, strconv.IntSize-1); err != nil {
			return p, statusErrorf(http.StatusBadRequest, "after must be a whole number from 0, not %.40q", text)
		}
	}
	if text := query.Get("wait"); text != "" {
		seconds, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(seconds) || seconds < 0 {
			return p, statusErrorf(http.StatusBadRequest, "wait must be a number of seconds from 0, not %.40q", text)
		}
		p.wait = time.Duration(min(seconds, MaxWait.Seconds()) * float64(time.Second))
	}
	if text := query.Get("limit"); text != "" {
		if p.limit, err = strconv.Atoi(text); err != nil || p.limit < 1 {
			return p, statusErrorf(http.StatusBadRequest, "limit must be a whole number from 1, not %.40q", text)
		}
	}
	return p, nil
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
	info, err := s.bus.Stat(r.Context(), convOf(r))
	if err != nil {
		return err
	}
	page := pageWriter{w: w}
	end := pageEnd{Next: info.Len}
	if p.limit > 0 {
		end.Conversation = (*convBody)(&info)
	}
	for entry, err := range s.bus.Read(r.Context(), info.Conv, int(p.after)) {
		if err != nil {
			return err
		}
		if entry.N > info.Len || entry.Epoch != info.Epoch {
			break // for the next request
		}
		if !p.wants(entry.Message) {
			continue
		}
		if err := page.add(entry); err != nil {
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
	if p.epoch != "" {
		// A fault shows again when the page is read.
		if info, err := s.bus.Stat(ctx, convOf(r)); err == nil && strconv.FormatUint(info.Epoch, 10) != p.epoch {
			return nil
		}
	}
	for entry, err := range s.bus.Follow(ctx, convOf(r), int(p.after)) {
		if err != nil && ctx.Err() == nil && !errors.Is(err, bus.ErrDeleted) {
			return err
		}
		if err != nil || p.wants(entry.Message) {
			break
		}
	}
	return nil
}

// A pageWriter writes {"messages":[…],…} a message at a time.
type pageWriter struct {
	w           http.ResponseWriter
	count, size int
}

func (p *pageWriter) add(entry bus.Entry) error {
	lead := ","
	if p.count == 0 {
		lead = `{"messages":[`
	}
	p.count, p.size = p.count+1, p.size+len(entry.Text)
	var item bytes.Buffer
	if err := newEncoder(&item).Encode(messageBody{entry.N, entry.Text}); err != nil {
		return err
	}
	return p.write(lead, bytes.TrimSpace(item.Bytes()))
}

func (p *pageWriter) finish(end pageEnd) error {
	lead := "],"
	if p.count == 0 {
		lead = `{"messages":[],`
	}
	var members bytes.Buffer
	if err := newEncoder(&members).Encode(end); err != nil {
		return err
	}
	return p.write(lead, bytes.TrimPrefix(members.Bytes(), []byte("{")))
}

func (p *pageWriter) write(lead string, data []byte) error {
	p.w.Header().Set("Content-Type", "application/json")
	_, err := fmt.Fprintf(p.w, "%s%s", lead, data)
	return err
}

const plainText = "text/plain; charset=utf-8"

func (s *server) getTranscript(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", plainText)
	for entry, err := range s.bus.Read(r.Context(), convOf(r), 0) {
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, entry.Text+"\n"); err != nil {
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
	page, err := s.inboxPage(r, p)
	if err == nil && len(page.Events) == 0 && p.wait > 0 {
		p.after = page.Next
		if err = s.awaitEvent(r, p); err == nil {
			page, err = s.inboxPage(r, p)
		}
	}
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, page)
}

func (s *server) inboxPage(r *http.Request, p poll) (inboxBody, error) {
	page, size := inboxBody{Events: []eventBody{}}, 0
	for event, err := range s.bus.Inbox(r.Context(), p.agent, p.after) {
		if err != nil {
			return page, err
		}
		if page.Next, page.CaughtUp = event.Seq, event.Kind == bus.CaughtUp; page.CaughtUp {
			break
		}
		page.Events = append(page.Events, eventBody{event.Seq, event.Conv, event.Epoch, event.N, event.Text, event.Kind == bus.Deleted})
		if size += len(event.Text); size >= pageBytes || len(page.Events) >= pageMessages || len(page.Events) == p.limit {
			break
		}
	}
	return page, nil
}

func (s *server) awaitEvent(r *http.Request, p poll) error {
	ctx, cancel := s.waiting(r, p.wait)
	defer cancel()
	for event, err := range s.bus.Inbox(ctx, p.agent, p.after) {
		if err != nil && ctx.Err() == nil {
			return err
		}
		if event.Kind != bus.CaughtUp {
			break
		}
	}
	return nil
}
