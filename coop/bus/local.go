package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
	"weak"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/fanout"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/vocab"
)

// Options say what a bus admits. They bear on new messages only: what is
// stored stays stored. The zero value is ready.
type Options struct {
	// Known are the heads that need no def.
	Known []string
	// Vocabulary, if not nil, has the bus refuse a message that misuses its
	// words, and an ok that breaks one of its rules.
	Vocabulary *vocab.Vocabulary

	// Keys, if not nil, has every sender that it lists sign its messages.
	Keys sign.Keys

	// Skew, if not 0, is how far a message's :at may be from the clock.
	// A done or an acc without :at is then held to its deadline by the clock.
	Skew time.Duration

	// Now is the clock; by default time.Now.
	Now func() time.Time
}

// New returns a bus in this process. Several buses, in this process or in
// others, may share a store.
func New(store Store, opts Options) Bus {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	b := &localBus{
		store: store, opts: opts, cache: newConvCache(cacheBudget, opts.Now),
		reads: sharedReads{chunks: map[span]*chunk{}, large: map[uint64]weak.Pointer[largeRecord]{}},
	}
	b.activity.Store(new(activity))
	return b
}

type localBus struct {
	store Store
	opts  Options
	cache *convCache

	reads    sharedReads
	feed     fanout.Set[*activity, sharedRecord] // of all changes, while an inbox waits
	activity atomic.Pointer[activity]
}

// conflictPause spaces out attempts while another's write is on its way.
const conflictPause = time.Millisecond

func (b *localBus) Send(ctx context.Context, conv Conv, m *ast.Message) (Receipt, error) {
	return b.send(ctx, conv, m, nil)
}

func (b *localBus) SendAfter(ctx context.Context, seen ConvInfo, m *ast.Message) (Receipt, error) {
	return b.send(ctx, seen.Conv, m, &seen)
}

// send judges the message by what this bus knows and leaves it to the store to
// notice if that is out of date, so an accepted message costs one round trip.
// Unless seen is nil, the conversation must be as it describes.
func (b *localBus) send(ctx context.Context, conv Conv, m *ast.Message, seen *ConvInfo) (Receipt, error) {
	if err := conv.Check(); err != nil {
		return Receipt{}, err
	}
	candidate, err := newCandidate(m)
	if err != nil {
		return Receipt{}, err
	}
	slot, err := b.cache.acquire(ctx, conv)
	if err != nil {
		return Receipt{}, err
	}
	defer b.cache.release(slot)
	if slot.state == nil {
		slot.state = newConvState(b.opts)
	}
	b.giveWay(ctx, conv, slot.state.last, &slot.streak)
	race := contention{store: b.store, conv: conv}
	defer race.end()
	for current := false; ; {
		receipt, trial, refusal := slot.state.judge(candidate)
		if last := slot.state.last; seen != nil && (last.N != seen.Len || last.Epoch != seen.Epoch) && (trial != nil || refusal != nil) {
			receipt, trial, refusal = Receipt{}, nil, ErrConflict
		}
		if trial == nil && current {
			return receipt, refusal
		}
		before := slot.state.last
		if trial != nil {
			mark, err := b.store.Append(ctx, conv, before, candidate.text)
			if err == nil {
				slot.state.admit(candidate, trial, mark)
				slot.streak.wins++
				return receipt, nil
			}
			if !errors.Is(err, ErrConflict) {
				return Receipt{}, err
			}
		}
		current, err = b.catchUp(ctx, slot)
		switch unchanged := slot.state.last == before; {
		case err != nil:
		case unchanged && current && trial == nil:
			return receipt, refusal
		case unchanged:
			err = wake.Sleep(ctx, conflictPause)
		}
		if err == nil {
			err = race.lose(ctx)
		}
		if err != nil {
			return Receipt{}, err
		}
	}
}

// catchUp replays what the store has and the slot's state has not seen. It
// reports whether the state then holds all that was stored before the call.
func (b *localBus) catchUp(ctx context.Context, slot *convSlot) (current bool, err error) {
	last, err := b.store.Last(ctx, slot.conv)
	if err != nil || last == slot.state.last {
		return err == nil, err
	}
	if last.Epoch != slot.state.last.Epoch || last.N <= slot.state.last.N {
		slot.state = newConvState(b.opts)
		slot.state.last = Mark{Seq: last.Epoch, Epoch: last.Epoch}
	}
	for record, err := range b.store.Read(ctx, slot.conv, slot.state.last.N, last) {
		if errors.Is(err, ErrDeleted) {
			return false, nil // the next look at the store shows the new epoch
		}
		if err == nil {
			err = slot.state.replay(record)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (b *localBus) Stat(ctx context.Context, conv Conv) (ConvInfo, error) {
	last, err := b.last(ctx, conv)
	return ConvInfo{Conv: conv, Len: last.N, Epoch: last.Epoch}, err
}

func (b *localBus) last(ctx context.Context, conv Conv) (Mark, error) {
	if err := conv.Check(); err != nil {
		return Mark{}, err
	}
	return b.store.Last(ctx, conv)
}

func (b *localBus) List(ctx context.Context) ([]ConvInfo, error) {
	infos, err := b.store.List(ctx)
	slices.SortFunc(infos, func(a, b ConvInfo) int { return cmp.Compare(a.Conv, b.Conv) })
	return infos, err
}

// Delete drops the conversation before its blobs, so a crash between the two
// leaves spare bytes and no message without its blob.
func (b *localBus) Delete(ctx context.Context, conv Conv) error {
	last, err := b.last(ctx, conv)
	if err != nil {
		return err
	}
	if last.N == 0 {
		return fmt.Errorf("conversation %q: %w", conv, ErrNotFound)
	}
	named, race := blobSet{}, contention{store: b.store, conv: conv}
	defer race.end()
	for epoch, read := last.Epoch, 0; last.Epoch == epoch; {
		err := named.addFrom(b.store.Read(ctx, conv, read, last))
		if err == nil {
			if read, err = last.N, b.store.Delete(ctx, conv, last); err == nil {
				break
			}
		}
		if !errors.Is(err, ErrConflict) && !errors.Is(err, ErrDeleted) {
			return err
		}
		if err := race.lose(ctx); err != nil {
			return err
		}
		if last, err = b.store.Last(ctx, conv); err != nil {
			return err
		}
	}
	return b.deleteUnnamed(ctx, named, conv, last.Seq)
}

func (b *localBus) Hold(ctx context.Context, name ast.Name) (context.Context, func(), error) {
	if err := checkName("an agent's name", string(name)); err != nil {
		return nil, nil, err
	}
	return b.store.Hold(ctx, name)
}

func (b *localBus) Held(ctx context.Context, name ast.Name) (bool, error) {
	if err := checkName("an agent's name", string(name)); err != nil {
		return false, err
	}
	if store, ok := b.store.(HoldReporter); ok {
		return store.Held(ctx, name)
	}
	return false, fmt.Errorf("this store cannot tell who holds a name: %w", errors.ErrUnsupported)
}
