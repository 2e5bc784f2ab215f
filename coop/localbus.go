package coop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/sign"
)

// BusOptions set up a bus's door. They bear on new messages only: what is
// stored stays stored. The zero value is ready.
type BusOptions struct {
	// Known are the heads that need no def.
	Known []string

	// Keys, if not nil, has every sender that it lists sign its messages.
	Keys sign.Keys

	// Skew, if not 0, is how far a message's :at may be from the clock.
	Skew time.Duration

	// Now is the clock; by default time.Now.
	Now func() time.Time
}

// NewBus returns a bus in this process. Several buses, in this process or in
// others, may share a store.
func NewBus(store Store, opts BusOptions) Bus {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &localBus{store: store, opts: opts, cache: newConvCache(cacheBudget, opts.Now)}
}

type localBus struct {
	store Store
	opts  BusOptions
	cache *convCache
}

// conflictPause spaces out attempts while another's write is on its way.
const conflictPause = time.Millisecond

// Send judges the message by what this bus knows and leaves it to the store to
// notice if that is out of date, so an accepted message costs one round trip.
func (b *localBus) Send(ctx context.Context, conv Conv, m *ast.Message) (Receipt, error) {
	if err := conv.Check(); err != nil {
		return Receipt{}, err
	}
	arrival, err := newArrival(m)
	if err != nil {
		return Receipt{}, err
	}
	slot, err := b.cache.acquire(ctx, conv)
	if err != nil {
		return Receipt{}, err
	}
	defer b.cache.release(slot)
	if slot.door == nil {
		slot.door = newDoor(b.opts)
	}
	for {
		receipt, trial, refusal := slot.door.judge(arrival)
		if trial != nil {
			mark, err := b.store.Append(ctx, conv, slot.door.last, arrival.text)
			if err == nil {
				slot.door.admit(arrival, trial, mark)
				return receipt, nil
			}
			if !errors.Is(err, ErrConflict) {
				return Receipt{}, err
			}
		}
		changed, err := b.catchUp(ctx, slot)
		switch {
		case err != nil:
			return Receipt{}, err
		case changed: // judge again
		case trial == nil:
			return receipt, refusal
		default:
			if err := wake.Sleep(ctx, conflictPause); err != nil {
				return Receipt{}, err
			}
		}
	}
}

// catchUp replays what the store has and the slot's door has not seen.
func (b *localBus) catchUp(ctx context.Context, slot *convSlot) (changed bool, err error) {
	last, err := b.store.Last(ctx, slot.conv)
	if err != nil || last == slot.door.last {
		return false, err
	}
	if last.Epoch != slot.door.last.Epoch || last.N <= slot.door.last.N {
		slot.door = newDoor(b.opts)
		slot.door.last = Mark{Seq: last.Epoch, Epoch: last.Epoch}
	}
	for record, err := range b.store.Read(ctx, slot.conv, slot.door.last.N, last) {
		if errors.Is(err, ErrDeleted) {
			break // the next look at the store shows the new epoch
		}
		if err == nil {
			err = slot.door.replay(record)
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
	named := blobSet{}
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
