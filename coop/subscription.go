package coop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

const (
	// DefaultEvery is how often a fact is looked at for a sub, if its agent does not say.
	DefaultEvery = 10 * time.Second
	// mostMisses is how many looks in a row may fail before the sub does.
	mostMisses = 3
)

// A subscription is a sub of a served fact that has had its ok.
type subscription struct {
	*query
	request *message
	told    ast.Term  // the last event; nil before the first
	due     time.Time // of the next look
	misses  int
}

// noteSubscription keeps the subscriptions up with the latest message.
func (w *workload) noteSubscription(m *message) {
	sub := m.parent
	if sub == nil || sub.Act != ast.Sub || sub.To != w.c.self || m.forged {
		return
	}
	i := slices.IndexFunc(w.subscriptions, func(s *subscription) bool { return s.request == sub })
	switch {
	case i < 0 && w.c.okOf(sub, w.c.self) == m:
		if q := queryOf(sub.Message, w.services); q != nil && q.objection(sub.Act, w.Options.Vocabulary) == nil {
			w.subscriptions = append(w.subscriptions, &subscription{query: q, request: sub})
		}
	case i < 0:
	case m.Act == ast.Tell && m.From == w.c.self && len(m.Body) == 1:
		w.subscriptions[i].told = m.Body[0]
	case m.Act == ast.Unsub, m.Act == ast.Retract, m.Act == ast.Fail:
		w.subscriptions = slices.Delete(w.subscriptions, i, i+1)
	}
}

// poll looks at each subscribed fact that is due, and tells those that have changed.
func (w *workload) poll(d *decision) {
	c := w.c
	w.subscriptions = slices.DeleteFunc(w.subscriptions, func(s *subscription) bool {
		by, limited := s.request.Deadline()
		sub, _ := c.log.At(s.request.n)
		return s.request.abandoned || (limited && c.now.After(by)) || c.log.Ended(sub.Conv, sub.From, sub.To)
	})
	for _, s := range w.subscriptions {
		if s.request.blocked != nil {
			d.answer(s.request, s.request.blocked.asFail())
			continue
		}
		if c.now.Before(s.due) {
			c.WakeAt(s.due)
			continue
		}
		key := jobKey{s.request, "poll"}
		event, done, err := jobResult[ast.Term](c, key)
		switch call := w.callFor(s.request); {
		case !done:
			runJob(c, key, func(ctx context.Context) (ast.Term, error) {
				result, err := w.look(ctx, s.query, call)
				if err != nil {
					return nil, err
				}
				return s.answer(result)
			})
		case err != nil && s.misses+1 >= mostMisses:
			d.answer(s.request, failureFrom(err).asFail())
		case err == nil && (s.told == nil || !vocab.Equal(s.told, event)):
			d.insist(s.request, s.request.Reply(ast.Tell, "", event))
		default:
			if s.misses++; err == nil {
				s.misses = 0
			}
			s.due, c.jobs[key].wanted = c.now.Add(cmp.Or(max(w.Every, 0), DefaultEvery)), false
			c.WakeAt(s.due)
		}
	}
}

// look calls a fact's handler for the agent's own ends, in a slot and within its timeout.
func (w *worker) look(ctx context.Context, q *query, call Call) (Result, error) {
	select {
	case w.askSlots <- struct{}{}:
		defer func() { <-w.askSlots }()
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, w.timeout())
	defer cancel()
	return q.call(ctx, call)
}
