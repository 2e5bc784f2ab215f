package natsstore

import (
	"bytes"
	"context"
	"iter"
	"os"
	"sort"

	"github.com/aicl-go/aicl/coop/bus"
)

// The server takes ten times as long to send a small record as it takes to read
// it from the files. So a long read of a folder takes from them what it can: the
// records that come in order and whose checksums hold. At the first doubt it
// leaves the rest to the server, which alone reports a loss.
const (
	bulkRecords = 2 * batchMessages // from so many on, a read is long
	bulkSpread  = 16                // unless its records are fewer than one in so many of the log's
)

// readFiles yields records of conv from position n, which lies at or after the
// seq first, up to last. It may end early, and says nothing of why.
func (s *Store) readFiles(ctx context.Context, conv bus.Conv, n int, first uint64, last bus.Mark) iter.Seq[bus.Record] {
	return func(yield func(bus.Record) bool) {
		wanted := last.N - n + 1
		if s.ledger == nil || wanted < bulkRecords || (last.Seq-first)/bulkSpread > uint64(wanted) {
			return
		}
		if now, err := s.Last(ctx, conv); err != nil || now.Epoch != last.Epoch || now.N < last.N {
			return // deleted records may stay in the files
		}
		for r := range filesOf(s.ledger.dir, logStream).scan(ctx, logSubject(conv), first, last.Seq) {
			epoch, position := place(r)
			if epoch != last.Epoch || position < uint64(n) {
				continue
			}
			if position > uint64(n) || !yield(bus.Record{Conv: conv, Mark: bus.Mark{Seq: r.seq, Epoch: epoch, N: n}, Data: bytes.Clone(r.data)}) {
				return
			}
			n++
		}
	}
}

// scan yields the records on subject whose seq is from first to last, up to one
// that is not sound or is larger than a batch. Each is valid until the next.
func (f streamFiles) scan(ctx context.Context, subject string, first, last uint64) iter.Seq[*fileRecord] {
	return func(yield func(*fileRecord) bool) {
		numbers, _ := f.blocks()
		buffer := make([]byte, batchBytes)
		later := sort.Search(len(numbers), func(i int) bool {
			head, _ := readAt(f.blockPath(numbers[i]), 0, buffer[:recordHead])
			return len(head) < recordHead || le.Uint64(head[4:]) > first // a tombstone errs to the early side
		})
		var r fileRecord
		for _, number := range numbers[max(later-1, 0):] {
			b := f.newBlock(number)
			_, began := readAt(b.path, 0, nil)
			for offset := int64(0); began == nil || offset < began.Size(); {
				data, file := readAt(b.path, offset, buffer)
				if !os.SameFile(began, file) || ctx.Err() != nil { // the server replaces a block to compact it
					return
				}
				start := offset
				for len(data) >= recordHead+len(subject) {
					length, seq := int(le.Uint32(data)&^hasHeaderBit), le.Uint64(data[4:])
					if length < leastRecord || (seq > last && seq < tombstoneBit) {
						return
					}
					if first <= seq && seq <= last && int(le.Uint16(data[20:])) == len(subject) && string(data[recordHead:][:len(subject)]) == subject {
						if length > len(data) {
							break
						}
						if b.decode(data[:length], &r); r.condition != sound || !yield(&r) {
							return
						}
					}
					offset, data = offset+int64(length), data[min(length, len(data)):]
				}
				if offset == start {
					if len(data) >= recordHead+len(subject) {
						return
					}
					break // what is left is too short to be on subject
				}
			}
		}
	}
}

// readAt returns what it can read of a file, which it does not keep open. The info is nil if that fails.
func readAt(path string, offset int64, buffer []byte) ([]byte, os.FileInfo) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	defer func() { _ = file.Close() }()
	n, _ := file.ReadAt(buffer, offset)
	info, _ := file.Stat()
	return buffer[:n], info
}
