package guard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/atomicfile"
)

// A snapshot is written once so much was read since the last. The second bound keeps the cost for each call the same on any history.
const (
	messageWeight  = 256     // a message takes as long to read as this many more bytes of its text
	leastUnsaved   = 1 << 20 // so weighed
	unsavedToSaved = 8       // the snapshot's size is at most so many times what is unsaved
)

// snapshotFolder returns where the guards of a conversation keep their snapshots.
func snapshotFolder(folder string, conv bus.Conv) string {
	return filepath.Join(folder, "snapshots", fmt.Sprintf("%.16x", sha256.Sum256([]byte(conv))))
}

// RemoveSnapshots removes what guards have kept of a conversation in their [Options.Folder].
func RemoveSnapshots(folder string, conv bus.Conv) error {
	return os.RemoveAll(snapshotFolder(folder, conv))
}

// A saver keeps a snapshot of a taker, which spares the next guard the reading of the history.
// Without one, or with one that does not fit, a guard only starts more slowly.
type saver struct {
	*session
	path    string
	taker   *take.Taker
	unsaved int64        // guarded by the taker
	size    atomic.Int64 // of the last snapshot
}

// openTaker resumes from the snapshot if it can, and else removes that.
func (s *session) openTaker(p take.Performer) *take.Taker {
	v := &saver{session: s, path: filepath.Join(snapshotFolder(s.Folder, s.Conv), string(s.Rules.name))}
	if err := v.resume(p); err != nil {
		if s.ctx.Err() == nil { // else it may fit well
			_ = os.Remove(v.path) // there may be none
		}
		v.size.Store(0)
		v.taker = take.Open(p, s.Conv, v.note)
	}
	return v.taker
}

func (v *saver) resume(p take.Performer) error {
	file, err := os.Open(v.path)
	if err != nil {
		return err
	}
	defer file.Close()
	ctx, cancel := context.WithTimeout(v.ctx, storeTime)
	defer cancel()
	v.measure()
	v.taker, err = take.Resume(ctx, p, v.Conv, v.note, file)
	return err
}

func (v *saver) measure() {
	if file, err := os.Stat(v.path); err == nil {
		v.size.Store(file.Size())
	}
}

func (v *saver) note(e bus.Entry) {
	v.unsaved += int64(messageWeight + len(e.Text))
	if v.unsaved < max(leastUnsaved, v.size.Load()/unsavedToSaved) {
		return
	}
	if v.unsaved = 0; v.saving.TryLock() { // else one is waiting for the taker, and will hold this message too
		go func() {
			defer v.saving.Unlock()
			if err := v.write(); err != nil {
				v.Logger.Warn("no snapshot was written, so the next start reads the history", "error", err)
			}
		}()
	}
}

func (v *saver) write() error {
	ctx, cancel := v.storing()
	defer cancel()
	defer context.AfterFunc(v.ctx, func() { time.AfterFunc(exitTime, cancel) })() // the guard's end waits for it
	if err := os.MkdirAll(filepath.Dir(v.path), 0o700); err != nil {
		return err
	}
	defer v.measure()
	atomicfile.RemoveAbandoned(filepath.Dir(v.path), 2*storeTime)
	return atomicfile.Write(v.path, func(w io.Writer) error { return v.taker.Save(ctx, w) })
}
