package bus

import (
	"bytes"
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/aicl-go/aicl/codec"
)

const (
	// A chunk ends with the record that passes either.
	chunkBytes   = 128 << 10
	chunkRecords = 512
	// From largeBytes on, a message is kept and parsed once for all who read it at the time.
	largeBytes = 2 << 10
	// An iterator of the store holds a batch, so only so many stay open while their readers are busy.
	maxOpenIterators = 32
)

// sharedReads lets those who read the same records at the same time make one
// read of the store, and hold one copy. It keeps nothing that nobody is reading.
type sharedReads struct {
	iterators atomic.Int32

	mu     sync.Mutex
	chunks map[span]*chunk
	large  map[uint64]weak.Pointer[largeRecord] // by Seq
}

// A span is the records after a position: in one epoch of a conversation or,
// without one, among all changes when head was the latest.
type span struct {
	conv               Conv
	epoch, head, after uint64
}

func (s span) position(r Record) uint64 {
	if s.conv == "" {
		return r.Seq
	}
	return uint64(r.N)
}

// A chunk is the start of a span. Its first reader loads it.
type chunk struct {
	readers int // guarded by the lock of sharedReads
	loaded  chan struct{}
	records []sharedRecord
	end     uint64 // the position up to which it is complete; the span's start if loading failed at once
}

type sharedRecord struct {
	Record
	large *largeRecord
}

type largeRecord struct {
	data  []byte
	entry func() (Entry, error)
}

func entryOf(record Record) (Entry, error) {
	text := string(record.Data)
	m, err := codec.ParseMessage(text, codec.From(codec.EncodingText))
	if err != nil {
		return Entry{}, &DamageError{record.Conv, record.Mark, err}
	}
	return Entry{Conv: record.Conv, Epoch: record.Epoch, N: record.N, Text: text, Message: m}, nil
}

func (r sharedRecord) entry() (Entry, error) {
	if r.large == nil {
		return entryOf(r.Record)
	}
	entry, err := r.large.entry()
	if err == nil {
		own := *entry.Message
		own.Body, own.Keys, entry.Message = slices.Clone(own.Body), slices.Clone(own.Keys), &own
	}
	return entry, err
}

// share returns record with the bytes that other readers have of it, if it is large.
func (s *sharedReads) share(record Record) sharedRecord {
	if len(record.Data) < largeBytes {
		return sharedRecord{Record: record}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	large := s.large[record.Seq].Value()
	if large == nil || !bytes.Equal(large.data, record.Data) { // a store that was replaced counts anew
		large = &largeRecord{record.Data, sync.OnceValues(func() (Entry, error) { return entryOf(record) })}
		s.large[record.Seq] = weak.Make(large)
		runtime.AddCleanup(large, s.forget, record.Seq)
	}
	return sharedRecord{Record{record.Conv, record.Mark, large.data}, large}
}

func (s *sharedReads) forget(seq uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.large[seq].Value() == nil {
		delete(s.large, seq)
	}
}

// A reading is one reader's way through a span, up to a position.
type reading struct {
	*sharedReads
	span
	upTo uint64
	open func(after uint64) iter.Seq2[Record, error]
	emit func(sharedRecord) error

	chunk *chunk // of span, while it is joined
}

func (r *reading) run(ctx context.Context) (err error) {
	defer r.leave()
	for r.after < r.upTo && err == nil {
		if r.chunk == nil && r.join() {
			if err = r.load(ctx); r.chunk == nil {
				continue
			}
		}
		select {
		case <-r.chunk.loaded:
		case <-ctx.Done():
			return ctx.Err()
		}
		if stopped := r.emitChunk(ctx); stopped != nil {
			return stopped
		}
	}
	return err
}

// load fills the chunk that r is the first to join, and goes on for as long as
// it is the first at the next. It leaves the chunk that it ends in to be emitted.
func (r *reading) load(ctx context.Context) error {
	r.iterators.Add(1)
	defer r.iterators.Add(-1)
	loading, size := r.chunk, 0
	defer func() {
		if loading != nil {
			close(loading.loaded)
		}
	}()
	for record, err := range r.open(r.after) {
		if err != nil {
			return err
		}
		loading.records, loading.end = append(loading.records, r.share(record)), r.position(record)
		if size += len(record.Data); size < chunkBytes && len(loading.records) < chunkRecords {
			continue
		}
		if loading.end == r.upTo || r.iterators.Load() > maxOpenIterators {
			return nil
		}
		close(loading.loaded)
		loading, size = nil, 0
		if err := r.emitChunk(ctx); err != nil || !r.join() {
			return err
		}
		loading = r.chunk
	}
	loading.end = r.upTo
	return nil
}

// emitChunk also leaves the chunk, and moves past it.
func (r *reading) emitChunk(ctx context.Context) error {
	chunk := r.chunk
	defer func() { r.leave(); r.after = chunk.end }()
	for _, record := range chunk.records {
		if err := ctx.Err(); err != nil || r.position(record.Record) > r.upTo {
			return err
		}
		if err := r.emit(record); err != nil {
			return err
		}
	}
	return nil
}

// join takes the chunk at r's position, and reports whether r has to load it.
func (r *reading) join() (first bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.chunk = r.chunks[r.span]; r.chunk == nil || r.chunk.failed(r.after) {
		r.chunk = &chunk{loaded: make(chan struct{}), end: r.after}
		r.chunks[r.span] = r.chunk
	}
	r.chunk.readers++
	return r.chunk.readers == 1
}

func (c *chunk) failed(start uint64) bool {
	select {
	case <-c.loaded:
		return c.end == start
	default:
		return false
	}
}

func (r *reading) leave() {
	if r.chunk == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.chunk.readers--; r.chunk.readers == 0 && r.chunks[r.span] == r.chunk {
		delete(r.chunks, r.span)
	}
	r.chunk = nil
}
