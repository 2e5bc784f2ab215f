package bus

import (
	"bytes"
	"context"
	"errors"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// A View is a reader's state of one conversation.
type View interface {
	// Info describes the conversation as far as it was read.
	Info() ConvInfo
	// Log has all those messages, and no other.
	Log() *validate.Log
	// Read takes in the messages that were stored since.
	Read(ctx context.Context) error
}

// A Sender stores messages, as a [Bus] and a [ConditionalSender] do.
type Sender interface {
	Send(ctx context.Context, conv Conv, m *ast.Message) (Receipt, error)
	ConditionalSender
}

// A Borrower is a [Bus] that can admit messages by their sender's log, and so
// need not read and keep a long conversation a second time.
type Borrower interface {
	// Borrow returns a sender that admits what the bus would. It may have view
	// read on, and is no safer for concurrent use than view is. Its Send
	// returns [ErrDeleted] once what view has read is deleted.
	Borrow(view View) Sender
}

func (b *localBus) Borrow(view View) Sender {
	if b.opts.Vocabulary != nil || b.opts.Keys != nil { // the view's may be others
		return b
	}
	return &viewSender{bus: b, view: view}
}

type viewSender struct {
	bus    *localBus
	view   View
	last   Mark // the latest that it knows of
	streak streak
}

func (s *viewSender) Send(ctx context.Context, conv Conv, m *ast.Message) (Receipt, error) {
	return s.send(ctx, conv, m, nil)
}

func (s *viewSender) SendAfter(ctx context.Context, seen ConvInfo, m *ast.Message) (Receipt, error) {
	return s.send(ctx, seen.Conv, m, &seen)
}

// send is [localBus.send] with the view in place of the bus's state.
func (s *viewSender) send(ctx context.Context, conv Conv, m *ast.Message, seen *ConvInfo) (Receipt, error) {
	if conv != s.view.Info().Conv || conv.Check() != nil {
		return s.bus.send(ctx, conv, m, seen)
	}
	candidate, err := newCandidate(m)
	if err != nil {
		return Receipt{}, err
	}
	s.bus.giveWay(ctx, conv, s.last, &s.streak)
	race := contention{store: s.bus.store, conv: conv}
	defer race.end()
	for current := false; ; current = true {
		at := s.view.Info()
		if current || !s.last.ends(at) {
			if s.last, err = s.bus.store.Last(ctx, conv); err != nil {
				return Receipt{}, err
			}
		}
		if at.Len == 0 { // only a message would have shown it
			at.Epoch = s.last.Epoch
		}
		if s.last.Epoch != at.Epoch || s.last.N < at.Len {
			if seen != nil {
				return Receipt{}, ErrConflict
			}
			return Receipt{}, ErrDeleted
		}
		findings, namesake := s.view.Log().Vet(candidate.message)
		if resent, err := s.holds(ctx, conv, namesake, candidate.text); err != nil {
			return Receipt{}, err
		} else if resent {
			return Receipt{N: namesake}, nil
		}
		refusal := gate{s.bus.opts, s.view.Log(), s.vet}.check(candidate.message, findings)
		if seen != nil && *seen != at {
			refusal = ErrConflict
		}
		switch {
		case refusal != nil && current:
			return Receipt{}, refusal
		case refusal == nil && s.last.ends(at):
			mark, err := s.bus.store.Append(ctx, conv, s.last, candidate.text)
			if err == nil {
				s.last = mark
				s.streak.wins++
				return Receipt{N: mark.N, Warnings: findings}, nil
			}
			if !errors.Is(err, ErrConflict) {
				return Receipt{}, err
			}
		}
		if err := s.catchUp(ctx, &race, refusal == nil); err != nil {
			return Receipt{}, err
		}
	}
}

// ends reports whether m is the mark of the last message that info counts.
func (m Mark) ends(info ConvInfo) bool { return m.N == info.Len && m.Epoch == info.Epoch }

func (s *viewSender) vet(m *ast.Message) diag.List {
	findings, _ := s.view.Log().Vet(m)
	return findings
}

// holds reports whether the message at position n, if that is not 0, has this text.
func (s *viewSender) holds(ctx context.Context, conv Conv, n int, text []byte) (bool, error) {
	if n == 0 {
		return false, nil
	}
	for record, err := range s.bus.store.Read(ctx, conv, n-1, s.last) {
		return err == nil && bytes.Equal(record.Data, text), err
	}
	return false, nil
}

// catchUp has the view read on. Lost says that another's write came first.
func (s *viewSender) catchUp(ctx context.Context, race *contention, lost bool) error {
	before := s.view.Info()
	err := s.view.Read(ctx)
	if errors.Is(err, ErrDeleted) {
		err = nil // the next look at the store shows the new epoch
	}
	if err == nil && lost && s.view.Info() == before {
		err = wake.Sleep(ctx, conflictPause)
	}
	if err != nil {
		return err
	}
	return race.lose(ctx)
}
