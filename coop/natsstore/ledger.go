package natsstore

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"os"
	"path/filepath"
	"sync"
)

// ledgerMagic begins the ledger's file, and ends with the version of its layout.
const ledgerMagic = "aiclack1"

// A tally is the least that a folder holds. It is written after what it counts,
// so it may be behind, as after a power cut or a program that does not keep it.
type tally struct {
	Seq     uint64 // of the latest acknowledged change to the log
	Marker  uint64 // the seq of the latest deletion that Removed and Blobs allow for
	Removed uint64 // how many of the log's records were deleted
	Blobs   uint64
	BlobSeq uint64 // of the latest blob's size, or 0 once that blob is deleted
	Sealed  uint64 // the fingerprint of the blobs' files after a clean stop, or 0
}

func (t tally) encode(out []byte) []byte {
	out = append(out, ledgerMagic...)
	for _, n := range [...]uint64{t.Seq, t.Marker, t.Removed, t.Blobs, t.BlobSeq, t.Sealed} {
		out = le.AppendUint64(out, n)
	}
	return le.AppendUint32(out, crc32.ChecksumIEEE(out))
}

// readTally reports false if the folder has no ledger that can be trusted.
func readTally(dir string) (t tally, ok bool) {
	data, _ := os.ReadFile(filepath.Join(dir, ledgerFile))
	rest, _ := bytes.CutPrefix(data, []byte(ledgerMagic))
	if _, err := binary.Decode(rest, le, &t); err != nil || !bytes.Equal(data, t.encode(nil)) {
		return tally{}, false
	}
	return t, true
}

// A ledger keeps the tally of an open folder in its file, which shows a loss
// that leaves no trace in the blocks: a cut end, or a missing file. A nil
// ledger, as a cluster has, keeps nothing.
type ledger struct {
	dir string

	// blobWrites is shared by puts, and the deletion of a blob has it alone.
	blobWrites sync.RWMutex
	deletions  sync.Mutex

	mu     sync.Mutex
	file   *os.File
	buffer []byte
	tally
	unsure  bool // whether a deletion was stored, so Removed stays behind
	damaged bool // a read failed, so the next opening must check all
}

// openLedger does without a file if there is no room for one: a full disk must
// not keep the folder from being read.
func openLedger(dir string, start tally) *ledger {
	l := &ledger{dir: dir, tally: start}
	l.file, _ = os.OpenFile(filepath.Join(dir, ledgerFile), os.O_WRONLY|os.O_CREATE, 0o600) // the methods of a nil file fail
	l.update(func() { _ = l.file.Truncate(int64(len(start.encode(nil)))) })
	return l
}

// update changes the tally. If writing fails the file is behind, which is safe.
func (l *ledger) update(change func()) {
	if l != nil {
		_ = l.write(change)
	}
}

func (l *ledger) write(change func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
	l.buffer = l.encode(l.buffer[:0])
	_, err := l.file.WriteAt(l.buffer, 0)
	return err
}

func (l *ledger) acknowledge(seq uint64) { l.update(func() { l.Seq = max(l.Seq, seq) }) }

// checkRoom tries whether the disk takes the tombstones of so many records. The
// server deadlocks, without a word, if it cannot write them.
func (l *ledger) checkRoom(records int) error {
	if l == nil {
		return nil
	}
	const margin = 16 << 10
	trial := make([]byte, margin+records*leastRecord)
	_, _ = rand.Read(trial) // zeros may take no room
	file, err := os.CreateTemp(l.dir, "room-")
	if err == nil {
		_, err = file.Write(trial)
		err = errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if err != nil {
		return fmt.Errorf("a deletion writes up to %d kB before it frees any (%w); make that much room, and try again", len(trial)/1000+1, err)
	}
	return nil
}

// countDeletion runs a deletion of so many records. That returns the seq of its
// marker, or 0 and whether it is sure that there is none.
func (l *ledger) countDeletion(records int, deletion func() (marker uint64, sure bool)) {
	if l != nil {
		l.deletions.Lock()
		defer l.deletions.Unlock()
	}
	marker, sure := deletion()
	l.update(func() {
		if l.unsure = l.unsure || !sure; marker != 0 && !l.unsure {
			l.Marker, l.Removed = marker, l.Removed+uint64(records)
		}
	})
}

// forgetBlob comes before a blob's deletion. It is the one change that must
// reach the disk, as a ledger without it would be ahead.
func (l *ledger) forgetBlob(seq uint64) error {
	return errors.Join(l.write(func() {
		if l.Blobs -= min(l.Blobs, 1); seq >= l.BlobSeq {
			l.BlobSeq = 0
		}
	}), l.file.Sync())
}

// close comes after the server has stopped.
func (l *ledger) close() {
	if l == nil {
		return
	}
	l.update(func() {
		if !l.damaged {
			l.Sealed, _ = fingerprint(filesOf(l.dir, blobStream))
		}
	})
	_ = l.file.Close() // as for a write
}

// fingerprint changes when a stream's blocks or index are written to.
func fingerprint(f streamFiles) (sum uint64, size int64) {
	entries, _ := os.ReadDir(f.path(""))
	h := fnv.New64a()
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			_, _ = fmt.Fprintln(h, info.Name(), info.Size(), info.ModTime().UnixNano())
			size += info.Size()
		}
	}
	return h.Sum64(), size
}
