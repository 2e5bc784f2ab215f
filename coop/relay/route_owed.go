package relay

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/internal/inspect/overview"
)

type owedBody struct {
	Conv  bus.Conv `json:"conv"`
	Epoch uint64   `json:"epoch"`
	N     int      `json:"n"`
	Taken bool     `json:"taken,omitempty"`
	*plainMessage
}

type owedEnd struct {
	Next string `json:"next"`
	More bool   `json:"more"`
}

func (s *server) getOwed(w http.ResponseWriter, r *http.Request) error {
	offset, err := countIn(r, "offset")
	if err != nil {
		return err
	}
	requests, mark, err := s.awaitOwed(r)
	if err != nil {
		return err
	}
	l, err := s.lexicon(r.Context())
	if err != nil {
		return err
	}
	page, end := pageWriter{w: w, list: "requests"}, owedEnd{Next: mark}
	for _, request := range requests[min(offset, len(requests)):] {
		if end.More = page.count >= pageMessages || page.size >= pageBytes; end.More {
			break
		}
		entry, err := s.index.Entry(r.Context(), request)
		if errors.Is(err, bus.ErrDeleted) {
			continue
		}
		if err == nil {
			err = page.add(owedBody{request.Conv, request.Epoch, request.N, request.Taken, l.plain(entry.Message)}, entry.Text)
		}
		if err != nil {
			return err
		}
	}
	return page.finish(end)
}

// awaitOwed returns what r's agent owes, and the mark of that list, once the
// mark is not r's "after" or the wait is over. Without one it waits for a list that is not empty.
func (s *server) awaitOwed(r *http.Request) (requests []overview.Request, mark string, err error) {
	agent, err := named(r, "for")
	if err != nil {
		return nil, "", err
	}
	wait, err := waitOf(r)
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := s.waiting(r, wait)
	defer cancel()
	known := cmp.Or(r.URL.Query().Get("after"), markOf(nil))
	for err = s.index.Sync(r.Context()); err == nil; {
		s.retractOrphans(r, agent)
		seq, now := s.index.Seq(), s.opts.Now()
		requests = slices.DeleteFunc(s.index.Owed(agent, agentOf(r)), func(r overview.Request) bool {
			return r.Act == ast.Sub && r.Taken && !r.Deadline.IsZero() && now.After(r.Deadline)
		})
		if mark = markOf(requests); mark != known || ctx.Err() != nil {
			break
		}
		if err = s.index.Wait(ctx, agent, seq); ctx.Err() != nil {
			err = nil
		}
	}
	slices.SortStableFunc(requests, func(a, b overview.Request) int { return rank(a) - rank(b) })
	return requests, mark, err
}

// retractOrphans withdraws what agent has asked or proposed for requests that
// are closed. Those are no longer on its list, so it would never come back to them.
func (s *server) retractOrphans(r *http.Request, agent ast.Name) {
	for _, c := range s.index.Orphaned(agent, agentOf(r)) {
		p := s.party(partyKey{conv: c.Conv, epoch: c.Epoch, agent: agent, operator: agentOf(r) == ""}, s.busOf(r))
		if err := p.Sweep(r.Context()); err != nil && r.Context().Err() == nil {
			s.opts.Logger.Warn("cannot retract what was asked for a closed request", "conv", c.Conv, "error", err)
		}
	}
}

// rank puts new work before that which is under way.
func rank(r overview.Request) int {
	if r.Taken {
		return 1
	}
	return 0
}

// markOf is the same for the same requests in any order, and on any relay.
func markOf(requests []overview.Request) string {
	var mark [12]byte
	for _, r := range requests {
		sum := sha256.Sum256(fmt.Append(nil, r.Epoch, r.N, r.Taken, " ", string(r.Conv)))
		subtle.XORBytes(mark[:], mark[:], sum[:len(mark)])
	}
	return fmt.Sprintf("%x", mark)
}
