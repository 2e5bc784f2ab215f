package mcpserver

import (
	"context"
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/validate"
)

// A watch is one call's wait for answers. Calls run at once, and each gets the
// replies to its own requests; any other message goes to the first that ends.
type watch struct {
	*server
	listening bool         // the call sent nothing, and takes over what earlier ones left open
	awaited   map[int]bool // the positions of its requests
	conv      *client.Conversation
	entries   []coop.Entry
}

// claim needs the server's lock.
func (w *watch) claim(n int) {
	if !w.awaited[n] {
		w.awaited[n] = true
		w.claimed[n]++
	}
}

func (w *watch) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for n := range w.awaited {
		if w.claimed[n]--; w.claimed[n] == 0 {
			delete(w.claimed, n)
		}
	}
}

// wait reads the conversation until there is reason to return, or the time is up.
func (w *watch) wait(ctx context.Context) error {
	if err := w.conv.Read(ctx); err != nil {
		return err
	}
	if w.begin(); w.isOver() {
		return nil
	}
	patient, cancel := context.WithTimeout(ctx, w.Wait)
	defer cancel()
	for _, err := range w.conv.Follow(patient, len(w.entries)) {
		if err != nil && patient.Err() == nil {
			return err
		} else if err != nil || w.isOver() {
			break
		}
	}
	return ctx.Err()
}

func (w *watch) begin() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.entries) > 0 && w.entries[0].Epoch != w.epoch { // it was deleted, and began again
		w.epoch, w.start, w.told = w.entries[0].Epoch, 0, map[int]bool{}
	}
	for _, request := range w.conv.Log().Open() {
		if w.listening && request.From == w.Name && w.claimed[request.N] == 0 {
			w.claim(request.N)
		}
	}
}

func (w *watch) isOver() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	open := w.conv.Log().Open()
	if slices.ContainsFunc(open, func(r validate.Request) bool { return r.To == w.Name && w.isNews(r.N) }) {
		return true // the answer may hang on the client's own
	}
	if len(w.awaited) == 0 && w.listening && w.Team == nil {
		return slices.ContainsFunc(w.entries, func(e coop.Entry) bool { return w.isNews(e.N) })
	}
	return !slices.ContainsFunc(open, func(r validate.Request) bool { return w.awaited[r.N] })
}

// isNews reports whether the message at n is for this call to return. It needs the server's lock.
func (w *watch) isNews(n int) bool {
	e, _ := w.conv.Log().At(n)
	switch {
	case e.From == w.Name, e.To != w.Name && e.To != ast.Everyone:
		return false
	case w.awaited[e.ReplyTo]:
		return !w.listening || !w.told[n] // a message that is sent again gets its answers again
	case w.claimed[e.ReplyTo] > 0:
		return false
	}
	return !w.told[n] && (n > w.start || e.Act.IsRequest() && !e.Closed && !e.Retracted)
}

// collect adds the news and what is still open to r, and returns the former.
func (w *watch) collect(r *result) (news []*ast.Message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, entry := range w.entries {
		if !w.isNews(entry.N) {
			continue
		}
		if len(news) > 0 && !r.fits(len(entry.Text)) {
			r.add("; there is more: call aicl_send without a message")
			break
		}
		r.add(entry.Text)
		news, w.told[entry.N] = append(news, entry.Message), true
		if cause, ok := w.causeOf(entry.Message); ok && r.fits(len(cause.Text)) {
			r.add("; the reason that it cites: " + cause.Text)
		}
	}
	if len(news) == 0 && w.listening {
		r.add("; no new messages")
	}
	for _, request := range w.conv.Log().Open() {
		if request.From == w.Name {
			r.add(fmt.Sprintf("; your %s #%s is still open: do not repeat it, but call aicl_send without a message to wait", request.Act, request.ID))
		} else if request.To == w.Name {
			r.add(fmt.Sprintf("; the %s #%s awaits your answer", request.Act, request.ID))
		}
	}
	return news
}

// causeOf returns the message that m gives as its reason, as a hub does a specialist's fail.
func (w *watch) causeOf(m *ast.Message) (coop.Entry, bool) {
	if id, ok := ast.AsRef(m.Keys.Get(ast.KeyWhy)); ok {
		if cited, ok := w.conv.Log().Resolve(m, id); ok {
			return w.entries[cited.N-1], true
		}
	}
	return coop.Entry{}, false
}
