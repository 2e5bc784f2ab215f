package bus

import (
	"context"
	"iter"

	"github.com/aicl-go/aicl/coop/internal/seq"
)

func (b *localBus) Read(ctx context.Context, conv Conv, after int) iter.Seq2[Entry, error] {
	return seq.From(func(emit func(Entry) error) error {
		last, err := b.last(ctx, conv)
		if err != nil {
			return err
		}
		return b.emitEntries(ctx, conv, after, last, emit)
	})
}

func (b *localBus) Follow(ctx context.Context, conv Conv, after int) iter.Seq2[Entry, error] {
	return seq.From(func(emit func(Entry) error) error {
		last, err := b.last(ctx, conv)
		for read, epoch := after, last.Epoch; err == nil; last, err = b.store.Wait(ctx, conv, last) {
			if last.Epoch != epoch {
				return ErrDeleted
			}
			if err := b.emitEntries(ctx, conv, read, last, emit); err != nil {
				return err
			}
			read = max(read, last.N)
		}
		return err
	})
}

func (b *localBus) emitEntries(ctx context.Context, conv Conv, after int, last Mark, emit func(Entry) error) error {
	r := reading{
		sharedReads: &b.reads, span: span{conv: conv, epoch: last.Epoch, after: uint64(max(after, 0))}, upTo: uint64(last.N),
		open: func(after uint64) iter.Seq2[Record, error] { return b.store.Read(ctx, conv, int(after), last) },
		emit: func(record sharedRecord) error {
			entry, err := record.entry()
			if err != nil {
				return err
			}
			return emit(entry)
		},
	}
	return r.run(ctx)
}
