package natsstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/aicl-go/aicl/coop/bus"
)

// A blob is numbered chunks and then its size, each on a subject that keeps one
// message. The content decides every write, so a put can be repeated across a
// change of leader, and two at once agree. JetStream's object store promises
// neither: a second put removes the chunks that a reader is fetching.
const (
	chunkBytes = 512 << 10
	sizeToken  = "size"
)

func blobSubject(hash bus.BlobHash, part string) string {
	_, digits, _ := strings.Cut(string(hash), ":")
	return blobPrefix + escape(digits) + "." + part
}

// blobPart undoes blobSubject.
func blobPart(subject string) (hash bus.BlobHash, part string, ok bool) {
	rest, isBlob := strings.CutPrefix(subject, blobPrefix)
	digits, part, ok := strings.Cut(rest, ".")
	return bus.BlobHash("sha256:" + digits), part, ok && isBlob
}

// PutBlob implements [bus.Store].
func (s *Store) PutBlob(ctx context.Context, hash bus.BlobHash, r io.Reader) error {
	if s.ledger != nil {
		s.ledger.blobWrites.RLock()
		defer s.ledger.blobWrites.RUnlock()
	}
	var size int64
	for i := 0; ; i++ {
		chunk, err := io.ReadAll(io.LimitReader(r, chunkBytes))
		if err != nil {
			return err
		}
		if len(chunk) == 0 {
			break
		}
		if _, err := s.publish(ctx, &nats.Msg{Subject: blobSubject(hash, strconv.Itoa(i)), Data: chunk}); err != nil {
			return err
		}
		size += int64(len(chunk))
	}
	last := &nats.Msg{Subject: blobSubject(hash, sizeToken), Data: strconv.AppendInt(nil, size, 10)}
	if s.ledger != nil { // which counts a blob once
		last.Header = nats.Header{jetstream.ExpectedLastSubjSeqHeader: {"0"}}
	}
	seq, err := s.publish(ctx, last)
	if err == nil {
		s.ledger.update(func() { s.ledger.Blobs, s.ledger.BlobSeq = s.ledger.Blobs+1, max(s.ledger.BlobSeq, seq) })
	}
	if isConflict(err) {
		return nil
	}
	return err
}

// GetBlob implements [bus.Store].
func (s *Store) GetBlob(ctx context.Context, hash bus.BlobHash) (io.ReadCloser, error) {
	part := func(name string) ([]byte, error) {
		m, err := s.latest(ctx, blobStream, blobSubject(hash, name))
		if err == nil && len(m.data) == 0 {
			err = fmt.Errorf("blob %s: %w", hash, bus.ErrNotFound)
		}
		return m.data, err
	}
	text, err := part(sizeToken)
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("blob %s: %w", hash, errors.Join(bus.ErrCorrupt, err))
	}
	return io.NopCloser(&blobReader{part: part, unfetched: size}), nil
}

type blobReader struct {
	part      func(name string) ([]byte, error)
	unfetched int64
	next      int
	chunk     []byte
}

func (r *blobReader) Read(p []byte) (int, error) {
	if len(r.chunk) == 0 {
		if r.unfetched <= 0 {
			return 0, io.EOF
		}
		chunk, err := r.part(strconv.Itoa(r.next))
		if err != nil {
			return 0, err
		}
		r.chunk, r.next, r.unfetched = chunk, r.next+1, r.unfetched-int64(len(chunk))
	}
	n := copy(p, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}

// DeleteBlob implements [bus.Store].
func (s *Store) DeleteBlob(ctx context.Context, hash bus.BlobHash) error {
	if s.ledger != nil {
		s.ledger.blobWrites.Lock()
		defer s.ledger.blobWrites.Unlock()
		size, err := s.latest(ctx, blobStream, blobSubject(hash, sizeToken))
		if size.seq != 0 {
			if err = s.ledger.checkRoom(bus.MaxBlobBytes/chunkBytes + 1); err == nil {
				err = s.ledger.forgetBlob(size.seq)
			}
		}
		if err != nil {
			return err
		}
	}
	return s.purge(ctx, blobStream, blobSubject(hash, "*"), 0)
}
