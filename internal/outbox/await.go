package outbox

import (
	"context"
	"maps"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/validate"
)

// An Outcome is how far the requests of a wait have come.
type Outcome struct {
	Open       []ast.ID       // in the order of the log
	TurnedDown []*ast.Message // each no, fail, rej, clar or retract that closed one
}

// Await passes to reply the replies to the requests among sent, past and to
// come, until all of those are closed or ctx ends.
func (o *Outbox) Await(ctx context.Context, sent []Sent, reply func(coop.Entry) error) (Outcome, error) {
	open := map[int]ast.ID{}
	for _, s := range sent {
		if AwaitsAnswer(s.Message) {
			open[s.N] = s.Message.ID
		}
	}
	var outcome Outcome
	err := o.followReplies(ctx, open, func(entry coop.Entry, closes bool) error {
		if closes && slices.Contains([]ast.Act{ast.No, ast.Fail, ast.Rej, ast.Clar, ast.Retract}, entry.Message.Act) {
			outcome.TurnedDown = append(outcome.TurnedDown, entry.Message)
		}
		return reply(entry)
	})
	for _, n := range slices.Sorted(maps.Keys(open)) {
		outcome.Open = append(outcome.Open, open[n])
	}
	return outcome, err
}

// AwaitsAnswer reports whether m is open until somebody answers it.
func AwaitsAnswer(m *ast.Message) bool {
	return m.Act.IsRequest() && (m.Act != ast.Def || m.To != ast.Everyone)
}

// followReplies takes each request out of open as it closes. It reads from the
// start, since a request that was sent again may have had its answer long ago.
func (o *Outbox) followReplies(ctx context.Context, open map[int]ast.ID, use func(entry coop.Entry, closes bool) error) error {
	if len(open) == 0 {
		return nil
	}
	log := validate.New(validate.Options{})
	for entry, err := range o.Bus.Follow(ctx, o.Conv, 0) {
		if err != nil {
			return err
		}
		log.Replay(entry.Message)
		state, _ := log.At(entry.N)
		if _, awaited := open[state.ReplyTo]; !awaited {
			continue
		}
		request, _ := log.At(state.ReplyTo)
		if request.Closed {
			delete(open, request.N)
		}
		if err := use(entry, request.Closed); err != nil || len(open) == 0 {
			return err
		}
	}
	return nil
}
