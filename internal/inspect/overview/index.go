// Package overview indexes all conversations of a bus: the state of each, who
// may see it, and what each agent owes. What is open is the validator's knowledge.
//
// An [Index] runs nothing by itself. [Index.Sync] takes in what was stored
// since the last call, and the queries answer from memory.
package overview

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
)

// agentsConv holds announcements. It is no work of anybody's, so no list shows it.
const agentsConv bus.Conv = "_agents"

// An Index is the fold of a bus's inbox. It is safe for concurrent use.
type Index struct {
	bus bus.Bus

	begun   atomic.Uint64 // how many readings of the inbox have begun
	turn    chan struct{} // holds a token while the fields up to mu are in use
	ended   uint64        // the number of the last reading that reached the end
	read    uint64        // the Seq of the last event taken in
	folds   map[bus.Conv]*fold
	changed map[bus.Conv]*fold // since the last publishing; nil for one that was deleted
	idle    idleLogs

	mu    sync.RWMutex
	shown snapshot
	gone  []deletion // the latest, in order
}

// New returns the index of b, of which nothing is read yet.
func New(b bus.Bus) *Index {
	return &Index{
		bus: b, turn: make(chan struct{}, 1), shown: newSnapshot(),
		folds: map[bus.Conv]*fold{}, changed: map[bus.Conv]*fold{},
	}
}

// Sync takes in all that was stored before the call. Calls at the same time
// share one reading, and what a failed one has read is not read again.
func (x *Index) Sync(ctx context.Context) error {
	before := x.begun.Load()
	select {
	case x.turn <- struct{}{}:
		defer func() { <-x.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if x.ended > before {
		return nil
	}
	reading := x.begun.Add(1)
	err := x.catchUp(ctx)
	if errors.Is(err, bus.ErrNotFound) && x.read > 0 { // the store was replaced
		for conv := range x.folds {
			x.forget(conv)
		}
		x.mu.Lock()
		x.read, x.gone = 0, nil
		x.mu.Unlock()
		err = x.catchUp(ctx)
	}
	if err == nil {
		err = x.publish(ctx)
	}
	if err == nil {
		x.ended = reading
	}
	return err
}

// catchUp goes on after a damaged message, which costs only its own conversation.
func (x *Index) catchUp(ctx context.Context) error {
	for {
		err := x.readInbox(ctx)
		damage, ok := errors.AsType[*bus.DamageError](err)
		if !ok || damage.Mark.Seq <= x.read {
			return err
		}
		x.read = damage.Mark.Seq
		f := x.touch(bus.Entry{Conv: damage.Conv, Epoch: damage.Mark.Epoch})
		f.Len, f.Seq, f.Subject = damage.Mark.N, x.read, clip(damage.Error())
		f.State, f.WaitsFor, f.requests, f.log, f.damaged = Failed, nil, nil, nil, true
	}
}

func (x *Index) readInbox(ctx context.Context) error {
	for event, err := range x.bus.Inbox(ctx, "", x.read) {
		if err != nil {
			return err
		}
		switch x.read = event.Seq; event.Kind {
		case bus.CaughtUp:
			return nil
		case bus.Deleted:
			x.noteDeletion(event)
			x.forget(event.Conv)
		case bus.Stored:
			x.note(event)
		}
	}
	return errors.New("the inbox ended before it had caught up")
}

// mostDeletions is of how many deletions the index knows whom they concern.
const mostDeletions = 10_000

type deletion struct {
	seq     uint64
	members []ast.Name
}

func (x *Index) noteDeletion(event bus.Event) {
	if f := x.folds[event.Conv]; f != nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.gone = append(x.gone[max(len(x.gone)+1-mostDeletions, 0):], deletion{event.Seq, f.Members})
	}
}

func (x *Index) forget(conv bus.Conv) {
	if f := x.folds[conv]; f != nil {
		x.idle.remove(f)
		delete(x.folds, conv)
		x.changed[conv] = nil
	}
}

// touch returns the fold that entry is about to change.
func (x *Index) touch(entry bus.Entry) *fold {
	f := x.folds[entry.Conv]
	if f == nil || f.Epoch != entry.Epoch {
		x.forget(entry.Conv)
		f = newFold(entry)
		x.folds[entry.Conv] = f
	}
	x.idle.remove(f)
	x.changed[entry.Conv] = f
	return f
}

func (x *Index) note(event bus.Event) {
	f := x.touch(event.Entry)
	f.count(event)
	if f.log != nil && f.log.Len()+1 != event.N { // the rest is being deleted
		f.log = nil
	}
	if f.log == nil {
		return // it is read again once, whatever else comes for it
	}
	if f.log.add(event.Entry); len(f.log.pending) == 0 {
		x.judge(f)
	}
}

// judge brings f's state up to its log, which may go if nothing is open.
func (x *Index) judge(f *fold) {
	f.requests = f.log.requests(f.ConvInfo)
	f.State, f.WaitsFor = stateOf(f.requests, f.log.failed)
	if f.judged = f.Len; len(f.requests) == 0 {
		x.idle.add(f)
	}
}

func (x *Index) publish(ctx context.Context) error {
	folds := slices.DeleteFunc(slices.Collect(maps.Values(x.changed)), func(f *fold) bool { return f == nil })
	slices.SortFunc(folds, func(a, b *fold) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, f := range folds {
		if f.judged == f.Len || f.damaged {
			continue
		}
		if f.log == nil {
			if err := x.replay(ctx, f); err != nil {
				return err
			}
		}
		x.judge(f)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for conv := range x.changed {
		x.shown.remove(conv)
	}
	for _, f := range folds {
		x.shown.add(f)
	}
	if x.shown.seq = x.read; len(x.changed) > 0 {
		x.changed = map[bus.Conv]*fold{} // a cleared map would keep the size of the first reading
	}
	return nil
}

// replay gives f its log again. Of a conversation that was deleted or damaged meanwhile, the next reading learns.
func (x *Index) replay(ctx context.Context, f *fold) error {
	log := newLog()
	for entry, err := range x.bus.Read(ctx, f.Conv, 0) {
		if err != nil && !errors.Is(err, bus.ErrDeleted) && !isDamage(err) {
			return err
		}
		if err != nil || entry.Epoch != f.Epoch || entry.N > f.Len {
			break
		}
		log.add(entry)
	}
	f.log = log
	return nil
}

// Wait returns once something has happened after the event seq that concerns
// agent, or anybody if that is empty, and the index holds it. Otherwise it ends with ctx's error.
func (x *Index) Wait(ctx context.Context, agent ast.Name, seq uint64) error {
	for event, err := range x.bus.Inbox(ctx, agent, seq) {
		if err != nil && !errors.Is(err, bus.ErrNotFound) && !isDamage(err) {
			return err
		}
		if event.Kind != bus.CaughtUp {
			break
		}
	}
	return x.Sync(ctx)
}

func isDamage(err error) bool {
	_, ok := errors.AsType[*bus.DamageError](err)
	return ok
}
