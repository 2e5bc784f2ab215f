package bus

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

// NewMemoryStore returns a store that lasts as long as the process.
func NewMemoryStore() Store {
	return &memoryStore{
		logs:  map[Conv]memoryLog{},
		blobs: map[BlobHash][]byte{},
		held:  map[ast.Name]bool{},
	}
}

// anyConv is the key under which a change to any conversation is announced.
const anyConv Conv = ""

type memoryStore struct {
	changed wake.Waiters[Conv]
	freed   wake.Waiters[ast.Name]

	// Slices of records are appended to or replaced, never edited, so a reader
	// may keep one after unlocking.
	mu    sync.Mutex
	seq   uint64
	feed  []*Record
	logs  map[Conv]memoryLog
	blobs map[BlobHash][]byte
	held  map[ast.Name]bool
}

type memoryLog struct {
	last    Mark
	records []*Record
}

func (s *memoryStore) log(conv Conv) memoryLog {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logs[conv]
}

func (s *memoryStore) Last(ctx context.Context, conv Conv) (Mark, error) {
	return s.log(conv).last, ctx.Err()
}

func (s *memoryStore) Append(ctx context.Context, conv Conv, last Mark, data []byte) (Mark, error) {
	if err := ctx.Err(); err != nil {
		return Mark{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.logs[conv]
	if log.last != last {
		return Mark{}, ErrConflict
	}
	record := &Record{conv, Mark{Seq: s.seq + 1, Epoch: last.Epoch, N: last.N + 1}, bytes.Clone(data)}
	s.commit(record, append(log.records, record))
	return record.Mark, nil
}

func (s *memoryStore) Delete(ctx context.Context, conv Conv, last Mark) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.logs[conv].last != last {
		return ErrConflict
	}
	s.feed = slices.DeleteFunc(slices.Clone(s.feed), func(r *Record) bool { return r.Conv == conv })
	s.commit(&Record{Conv: conv, Mark: Mark{Seq: s.seq + 1, Epoch: s.seq + 1}}, nil)
	return nil
}

// commit makes a change that leaves its conversation with the given records.
func (s *memoryStore) commit(change *Record, records []*Record) {
	s.seq = change.Seq
	s.feed = append(s.feed, change)
	s.logs[change.Conv] = memoryLog{change.Mark, records}
	s.changed.Wake(change.Conv)
	s.changed.Wake(anyConv)
}

func (s *memoryStore) Read(ctx context.Context, conv Conv, after int, last Mark) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if after >= last.N {
			return
		}
		log := s.log(conv)
		if log.last.Epoch != last.Epoch || log.last.N < last.N {
			yield(Record{}, ErrDeleted)
			return
		}
		yieldRecords(ctx, log.records[after:last.N], yield)
	}
}

func (s *memoryStore) Changes(ctx context.Context, after, upTo uint64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		s.mu.Lock()
		feed := s.feed
		s.mu.Unlock()
		feed = feed[:sort.Search(len(feed), func(i int) bool { return feed[i].Seq > upTo })]
		feed = feed[sort.Search(len(feed), func(i int) bool { return feed[i].Seq > after }):]
		yieldRecords(ctx, feed, yield)
	}
}

func yieldRecords(ctx context.Context, records []*Record, yield func(Record, error) bool) {
	for _, record := range records {
		if err := ctx.Err(); err != nil {
			yield(Record{}, err)
			return
		}
		if !yield(*record, nil) {
			return
		}
	}
}

func (s *memoryStore) Wait(ctx context.Context, conv Conv, last Mark) (now Mark, err error) {
	err = s.changed.Until(ctx, conv, 0, func() (bool, error) {
		now = s.log(conv).last
		return now != last, nil
	})
	return now, err
}

func (s *memoryStore) Head(ctx context.Context, atLeast uint64) (head uint64, err error) {
	err = s.changed.Until(ctx, anyConv, 0, func() (bool, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		head = s.seq
		return head >= atLeast, nil
	})
	return head, err
}

func (s *memoryStore) List(ctx context.Context) ([]ConvInfo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var infos []ConvInfo
	for conv, log := range s.logs {
		if log.last.N > 0 {
			infos = append(infos, ConvInfo{Conv: conv, Len: log.last.N, Epoch: log.last.Epoch})
		}
	}
	return infos, ctx.Err()
}

func (s *memoryStore) PutBlob(_ context.Context, hash BlobHash, r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blobs[hash] = data
	return nil
}

func (s *memoryStore) GetBlob(_ context.Context, hash BlobHash) (io.ReadCloser, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, ok := s.blobs[hash]
	if !ok {
		return nil, fmt.Errorf("blob %s: %w", hash, ErrNotFound)
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

func (s *memoryStore) DeleteBlob(_ context.Context, hash BlobHash) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.blobs, hash)
	return nil
}

func (s *memoryStore) Hold(ctx context.Context, name ast.Name) (context.Context, func(), error) {
	err := s.freed.Until(ctx, name, 0, func() (bool, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		free := !s.held[name]
		s.held[name] = true
		return free, nil
	})
	if err != nil {
		return nil, nil, err
	}
	held, cancel := context.WithCancel(ctx)
	return held, sync.OnceFunc(func() {
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.held, name)
		s.freed.Wake(name)
	}), nil
}

func (s *memoryStore) Held(ctx context.Context, name ast.Name) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[name], ctx.Err()
}
