package bus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/aicl-go/aicl/coop/internal/spool"
)

func (b *localBus) PutBlob(ctx context.Context, r io.Reader) (BlobInfo, error) {
	content, err := spool.New(r, MaxBlobBytes)
	if errors.Is(err, spool.ErrTooLong) {
		err = fmt.Errorf("%w: a blob holds at most %d bytes", ErrTooLarge, MaxBlobBytes)
	}
	if err != nil {
		return BlobInfo{}, err
	}
	defer content.Close()
	info := BlobInfo{Hash: BlobHash(content.Hash), Size: content.Size}
	if err := b.store.PutBlob(ctx, info.Hash, content.Reader()); err != nil {
		return BlobInfo{}, err
	}
	return info, nil
}

func (b *localBus) GetBlob(ctx context.Context, hash BlobHash) (io.ReadCloser, error) {
	if err := hash.Check(); err != nil {
		return nil, err
	}
	blob, err := b.store.GetBlob(ctx, hash)
	if err != nil {
		return nil, err
	}
	return hash.Verify(blob), nil
}

// A blobSet is the blobs that may go with a conversation.
type blobSet map[BlobHash]struct{}

// addFrom adds the blobs that the records name. It searches their canonical
// text, so even a conversation that no longer parses can be deleted.
func (s blobSet) addFrom(records iter.Seq2[Record, error]) error {
	for record, err := range records {
		if err != nil {
			return err
		}
		for hash := range hashesAfter("(blob ", record.Data) {
			s[hash] = struct{}{}
		}
	}
	return nil
}

// deleteUnnamed removes those of the blobs that the store mentions nowhere, in
// any way. The records of deleted up to seq do not count, as a replica that
// lags may still show them.
func (b *localBus) deleteUnnamed(ctx context.Context, blobs blobSet, deleted Conv, seq uint64) error {
	// The second pass reads what was stored during the first, which can be long.
	var read uint64
	for pass := 0; pass < 2 && len(blobs) > 0; pass++ {
		head, err := b.store.Head(ctx, 0)
		if err != nil {
			return err
		}
		for record, err := range b.store.Changes(ctx, read, head) {
			if err != nil {
				return err
			}
			if record.Conv == deleted && record.Seq <= seq {
				continue
			}
			for hash := range hashesAfter("", record.Data) {
				delete(blobs, hash)
			}
		}
		read = head
	}
	for hash := range blobs {
		if err := b.store.DeleteBlob(ctx, hash); err != nil {
			return err
		}
	}
	return nil
}

// hashesAfter yields each hash in text that follows lead directly.
func hashesAfter(lead string, text []byte) iter.Seq[BlobHash] {
	const digits = 2 * sha256.Size
	return func(yield func(BlobHash) bool) {
		for {
			var found bool
			if _, text, found = bytes.Cut(text, []byte(lead+blobHashPrefix)); !found || len(text) < digits {
				return
			}
			if hash := BlobHash(blobHashPrefix + string(text[:digits])); hash.Check() == nil && !yield(hash) {
				return
			}
		}
	}
}
