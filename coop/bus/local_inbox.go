package bus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/fanout"
	"github.com/aicl-go/aicl/coop/internal/seq"
)

// An inbox reads the past by itself. It then waits on the one feed of its bus,
// so a message costs nothing for the inboxes that it does not concern.
type inbox struct {
	*localBus
	name  ast.Name
	after uint64 // all up to this Seq is emitted
	emit  func(Event) error
	known *activity
}

func (b *localBus) Inbox(ctx context.Context, name ast.Name, after uint64) iter.Seq2[Event, error] {
	return seq.From(func(emit func(Event) error) error {
		in := &inbox{localBus: b, name: name, after: after, emit: emit}
		err := in.catchUp(ctx)
		if err == nil {
			err = emit(Event{Kind: CaughtUp, Seq: in.after})
		}
		for err == nil {
			if err = in.follow(ctx); errors.Is(err, fanout.ErrBehind) {
				err = in.catchUp(ctx)
			}
		}
		return err
	})
}

func (in *inbox) catchUp(ctx context.Context) error {
	known := in.activity.Load()
	seen := known.head.Load()
	head, err := in.store.Head(ctx, 0)
	if err != nil {
		return err
	}
	if head < seen { // the store was replaced, so its numbers mean other changes
		in.activity.CompareAndSwap(known, new(activity))
	}
	in.known = in.activity.Load()
	in.known.head.Store(head)
	if head < in.after {
		return fmt.Errorf("event %d is %w: the store ends at %d, so it was replaced or lost its end", in.after, ErrNotFound, head)
	}
	return in.readUpTo(ctx, head)
}

func (in *inbox) readUpTo(ctx context.Context, head uint64) error {
	r := reading{
		sharedReads: &in.reads, span: span{head: head, after: in.known.skip(in.name, in.after)}, upTo: head, emit: in.pass,
		open: func(after uint64) iter.Seq2[Record, error] { return in.store.Changes(ctx, after, head) },
	}
	in.after = head
	return r.run(ctx)
}

func (in *inbox) follow(ctx context.Context) error {
	sub := in.feed.Subscribe(ctx, in.known, in.name, in.after, in.known.source(in.localBus))
	defer sub.Close()
	err := in.readUpTo(ctx, sub.From)
	for err == nil {
		var item fanout.Item[sharedRecord]
		if item, err = sub.Next(ctx); err == nil {
			in.after, err = item.Pos, in.pass(item.Value)
		}
	}
	return err
}

// pass emits record if it is for this inbox.
func (in *inbox) pass(record sharedRecord) (err error) {
	event := Event{Kind: Deleted, Seq: record.Seq, Entry: Entry{Conv: record.Conv, Epoch: record.Epoch}}
	if from, to := routeOf(record.Record); in.name != "" && from != in.name && to != in.name && to != ast.Everyone {
		return nil
	}
	if record.N > 0 {
		event.Kind = Stored
		if event.Entry, err = record.entry(); err != nil {
			return err
		}
	}
	return in.emit(event)
}

// routeOf finds whom a record concerns without parsing it: canonical text starts
// with "(act #id @from>@to". A deletion, or text of another shape, concerns everyone.
func routeOf(record Record) (from, to ast.Name) {
	_, route, _ := bytes.Cut(record.Data, []byte(" @"))
	sender, receiver, ok := bytes.Cut(route[:max(bytes.IndexAny(route, " )"), 0)], []byte(">@"))
	if !ok || record.N == 0 {
		return "", ast.Everyone
	}
	return ast.Name(sender), ast.Name(receiver)
}

// source returns the source of b's feed, which also keeps a up to date.
func (a *activity) source(b *localBus) fanout.Source[sharedRecord] {
	return func(ctx context.Context, after uint64, publish func(fanout.Item[sharedRecord])) error {
		for {
			head, err := b.store.Head(ctx, after+1)
			if err != nil {
				return err
			}
			a.head.Store(head)
			for record, err := range b.store.Changes(ctx, after, head) {
				if err != nil {
					return err
				}
				from, to := routeOf(record)
				a.note(after, record.Seq, from, to)
				publish(fanout.Item[sharedRecord]{Pos: record.Seq, For: [2]ast.Name{from, to}, Size: len(record.Data), Value: b.reads.share(record)})
				after = record.Seq
			}
			after = head
		}
	}
}

// An activity remembers for whom the feed has had something, so that an inbox
// which is opened again and again, as by a long poll, need not read what it has waited through.
type activity struct {
	head atomic.Uint64 // a Seq that the store has reached

	mu       sync.Mutex
	from, to uint64        // it knows the changes after from, up to to
	everyone uint64        // the Seq of the latest one for all
	latest   *[4096]uint64 // and for each name, by its hash
}

func (a *activity) slot(name ast.Name) *uint64 {
	if name == ast.Everyone {
		return &a.everyone
	}
	if a.latest == nil {
		a.latest = new([4096]uint64)
	}
	return &a.latest[crc32.ChecksumIEEE([]byte(name))%uint32(len(a.latest))]
}

// note records the change at seq, which is the first after previous.
func (a *activity) note(previous, seq uint64, from, to ast.Name) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if seq <= a.to {
		return
	}
	if previous > a.to {
		a.from = previous
	}
	a.to, *a.slot(from), *a.slot(to) = seq, seq, seq
}

// skip returns after, or a later Seq up to which nothing more concerns name.
func (a *activity) skip(name ast.Name, after uint64) uint64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	if name == "" || after < a.from || after >= a.to || max(a.everyone, *a.slot(name)) > after {
		return after
	}
	return a.to
}
