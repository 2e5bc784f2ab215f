package folder

import (
	"context"
	"io"
	"iter"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/seq"
	"github.com/aicl-go/aicl/coop/internal/spool"
)

// data is a [bus.Store] without its names.
type data interface {
	Last(context.Context, bus.Conv) (bus.Mark, error)
	Append(context.Context, bus.Conv, bus.Mark, []byte) (bus.Mark, error)
	Read(context.Context, bus.Conv, int, bus.Mark) iter.Seq2[bus.Record, error]
	Wait(context.Context, bus.Conv, bus.Mark) (bus.Mark, error)
	Delete(context.Context, bus.Conv, bus.Mark) error
	List(context.Context) ([]bus.ConvInfo, error)
	Changes(ctx context.Context, after, upTo uint64) iter.Seq2[bus.Record, error]
	Head(context.Context, uint64) (uint64, error)
	PutBlob(context.Context, bus.BlobHash, io.Reader) error
	GetBlob(context.Context, bus.BlobHash) (io.ReadCloser, error)
	DeleteBlob(context.Context, bus.BlobHash) error
}

var _ interface {
	bus.Store
	bus.HoldReporter
} = (*Store)(nil)

func get[T any](ctx context.Context, s *Store, call func(data) (T, error)) (result T, err error) {
	err = s.do(ctx, func(d data) (err error) {
		result, err = call(d)
		return err
	})
	return result, err
}

// Last implements [bus.Store].
func (s *Store) Last(ctx context.Context, conv bus.Conv) (bus.Mark, error) {
	return get(ctx, s, func(d data) (bus.Mark, error) { return d.Last(ctx, conv) })
}

// Append implements [bus.Store]. If a holder stored the record and went without
// saying so, the repeat is a conflict, after which a bus finds its message.
func (s *Store) Append(ctx context.Context, conv bus.Conv, last bus.Mark, record []byte) (bus.Mark, error) {
	return get(ctx, s, func(d data) (bus.Mark, error) { return d.Append(ctx, conv, last, record) })
}

// Wait implements [bus.Store].
func (s *Store) Wait(ctx context.Context, conv bus.Conv, last bus.Mark) (bus.Mark, error) {
	return get(ctx, s, func(d data) (bus.Mark, error) { return d.Wait(ctx, conv, last) })
}

// Delete implements [bus.Store].
func (s *Store) Delete(ctx context.Context, conv bus.Conv, last bus.Mark) error {
	return s.do(ctx, func(d data) error { return d.Delete(ctx, conv, last) })
}

// List implements [bus.Store].
func (s *Store) List(ctx context.Context) ([]bus.ConvInfo, error) {
	return get(ctx, s, func(d data) ([]bus.ConvInfo, error) { return d.List(ctx) })
}

// Head implements [bus.Store].
func (s *Store) Head(ctx context.Context, atLeast uint64) (uint64, error) {
	return get(ctx, s, func(d data) (uint64, error) { return d.Head(ctx, atLeast) })
}

// Read implements [bus.Store].
func (s *Store) Read(ctx context.Context, conv bus.Conv, after int, last bus.Mark) iter.Seq2[bus.Record, error] {
	return s.resuming(ctx, func(d data, seen bus.Mark) iter.Seq2[bus.Record, error] {
		return d.Read(ctx, conv, max(after, seen.N), last)
	})
}

// Changes implements [bus.Store].
func (s *Store) Changes(ctx context.Context, after, upTo uint64) iter.Seq2[bus.Record, error] {
	return s.resuming(ctx, func(d data, seen bus.Mark) iter.Seq2[bus.Record, error] {
		return d.Changes(ctx, max(after, seen.Seq), upTo)
	})
}

// resuming yields records, and asks each new holder for those after the last one seen.
func (s *Store) resuming(ctx context.Context, from func(d data, seen bus.Mark) iter.Seq2[bus.Record, error]) iter.Seq2[bus.Record, error] {
	return seq.From(func(emit func(bus.Record) error) error {
		var seen bus.Mark
		return s.do(ctx, func(d data) error {
			for record, err := range from(d, seen) {
				if err == nil {
					seen, err = record.Mark, emit(record)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// PutBlob implements [bus.Store].
func (s *Store) PutBlob(ctx context.Context, hash bus.BlobHash, r io.Reader) error {
	content, ok := r.(*io.SectionReader) // as a bus gives it
	if !ok {
		spooled, err := spool.New(r, bus.MaxBlobBytes)
		if err != nil {
			return err
		}
		defer spooled.Close()
		content = spooled.Reader()
	}
	start, err := content.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return s.do(ctx, func(d data) error {
		return d.PutBlob(ctx, hash, io.NewSectionReader(content, start, content.Size()-start))
	})
}

// GetBlob implements [bus.Store].
func (s *Store) GetBlob(ctx context.Context, hash bus.BlobHash) (io.ReadCloser, error) {
	r := &blobReader{call: func(call func(data) error) error { return s.do(ctx, call) }}
	r.open = func(d data) (io.ReadCloser, error) { return d.GetBlob(ctx, hash) }
	if err := r.call(r.reach); err != nil {
		return nil, err
	}
	return r, nil
}

// A blobReader goes on at its offset with each new holder.
type blobReader struct {
	call   func(func(data) error) error
	open   func(data) (io.ReadCloser, error)
	from   data
	blob   io.ReadCloser
	offset int64
}

func (r *blobReader) reach(d data) error {
	if r.from == d {
		return nil
	}
	blob, err := r.open(d)
	if err != nil {
		return err
	}
	_ = r.Close() // its holder is gone
	r.from, r.blob = nil, blob
	if _, err = io.CopyN(io.Discard, blob, r.offset); err == nil {
		r.from = d
	}
	return err
}

func (r *blobReader) Read(p []byte) (n int, err error) {
	err = r.call(func(d data) (err error) {
		if err = r.reach(d); err != nil {
			return err
		}
		if n, err = r.blob.Read(p); n > 0 {
			err = nil // it will come again
		}
		return err
	})
	r.offset += int64(n)
	return n, err
}

func (r *blobReader) Close() error {
	if r.blob == nil {
		return nil
	}
	return r.blob.Close()
}

// DeleteBlob implements [bus.Store].
func (s *Store) DeleteBlob(ctx context.Context, hash bus.BlobHash) error {
	return s.do(ctx, func(d data) error { return d.DeleteBlob(ctx, hash) })
}

// Hold implements [bus.Store]. A name stays held when the folder's holder
// changes, and is free as soon as its own process ends.
func (s *Store) Hold(ctx context.Context, name ast.Name) (held context.Context, release func(), err error) {
	return s.names.Hold(ctx, name)
}

// Held implements [bus.HoldReporter].
func (s *Store) Held(ctx context.Context, name ast.Name) (bool, error) {
	return s.names.Held(ctx, name)
}
