package bus

import (
	"bytes"
	"context"
	"fmt"
	"iter"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/seq"
)

func entryOf(record Record) (Entry, error) {
	text := string(record.Data)
	m, err := codec.ParseMessage(text, codec.From(codec.EncodingText))
	if err != nil {
		return Entry{}, fmt.Errorf("stored message %d of %q is damaged: %w", record.N, record.Conv, err)
	}
	return Entry{Conv: record.Conv, Epoch: record.Epoch, N: record.N, Text: text, Message: m}, nil
}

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
	for record, err := range b.store.Read(ctx, conv, max(after, 0), last) {
		if err != nil {
			return err
		}
		entry, err := entryOf(record)
		if err != nil {
			return err
		}
		if err := emit(entry); err != nil {
			return err
		}
	}
	return nil
}

func (b *localBus) Inbox(ctx context.Context, name ast.Name, after uint64) iter.Seq2[Event, error] {
	return seq.From(func(emit func(Event) error) error {
		head, err := b.store.Head(ctx, 0)
		if err != nil {
			return err
		}
		if head < after {
			return fmt.Errorf("event %d is %w: the store ends at %d, so it was replaced or lost its end", after, ErrNotFound, head)
		}
		if err := b.emitEvents(ctx, name, after, head, emit); err != nil {
			return err
		}
		if err := emit(Event{Kind: CaughtUp, Seq: head}); err != nil {
			return err
		}
		for {
			read := head
			if head, err = b.store.Head(ctx, read+1); err != nil {
				return err
			}
			if err := b.emitEvents(ctx, name, read, head, emit); err != nil {
				return err
			}
		}
	})
}

func (b *localBus) emitEvents(ctx context.Context, name ast.Name, after, upTo uint64, emit func(Event) error) error {
	mention, broadcast := []byte("@"+name), []byte(">"+ast.Everyone)
	for record, err := range b.store.Changes(ctx, after, upTo) {
		if err != nil {
			return err
		}
		event := Event{Kind: Deleted, Seq: record.Seq, Entry: Entry{Conv: record.Conv, Epoch: record.Epoch}}
		if record.N > 0 {
			if !bytes.Contains(record.Data, mention) && !bytes.Contains(record.Data, broadcast) {
				continue // not worth parsing
			}
			event.Kind = Stored
			if event.Entry, err = entryOf(record); err != nil {
				return err
			}
			if m := event.Message; name != "" && m.From != name && m.To != name && m.To != ast.Everyone {
				continue
			}
		}
		if err := emit(event); err != nil {
			return err
		}
	}
	return nil
}
