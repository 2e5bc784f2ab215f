package natsstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/aicl-go/aicl/diag"
)

// The files of a folder, beside JetStream's own.
const (
	lockFile   = "lock"   // locked by the process that has the folder open
	holderFile = "holder" // who that is, for people
	formatFile = "format" // the format's number, once the streams are made
	ledgerFile = "ledger" // how much was acknowledged
)

// lockPatience lets a process that is just ending, or a short command, finish.
const lockPatience = time.Second

// An InUseError says that another process has a folder open.
type InUseError struct {
	Dir    string
	Holder string // its [FolderOptions] Holder, with its process id
}

// Error names the folder and its holder.
func (e *InUseError) Error() string {
	return fmt.Sprintf("the folder %s is in use by %s", e.Dir, cmp.Or(e.Holder, "another process"))
}

// Exists reports whether dir holds a store, or the start of one. It changes nothing.
func Exists(dir string) bool {
	return slices.ContainsFunc([]string{formatFile, ledgerFile, server.JetStreamStoreDir}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil || errors.Is(err, fs.ErrPermission) // for Open to report
	})
}

type folder struct {
	dir  string
	lock *flock.Flock
}

// lockFolder makes dir if need be, and takes it for this process. The system
// frees the lock when the process ends, however it does.
func lockFolder(ctx context.Context, dir, holder string) (*folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the store's folder: %w", err)
	}
	if err := checkWritable(dir); err != nil {
		return nil, err
	}
	f := &folder{dir, flock.New(filepath.Join(dir, lockFile))}
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	switch locked, err := f.lock.TryLockContext(waiting, 20*time.Millisecond); {
	case locked:
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case waiting.Err() != nil:
		note, _ := f.read(holderFile) // the note is a courtesy
		return nil, &InUseError{Dir: dir, Holder: diag.Printable(note)}
	default:
		return nil, fmt.Errorf("cannot lock the folder %s: %w", dir, err)
	}
	note := fmt.Sprintf("%s (pid %d)", cmp.Or(holder, "another process"), os.Getpid())
	_ = f.write(holderFile, note) // a full disk must not keep the folder from being read
	return f, nil
}

// checkWritable refuses a folder in which the server could not write, as it does
// even to be read. It changes nothing, so a full disk passes.
func checkWritable(dir string) error {
	check := func(path string, _ fs.DirEntry, _ error) error {
		if err := mayWrite(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the store in %s is read-only (%w), and even reading it needs to write; make it writable, or use a copy", dir, err)
		}
		return nil
	}
	return cmp.Or(check(dir, nil, nil), filepath.WalkDir(filepath.Join(dir, server.JetStreamStoreDir), check))
}

func (f *folder) unlock() error {
	_ = os.Remove(filepath.Join(f.dir, holderFile))
	return f.lock.Close()
}

// checkFormat reports whether the folder holds a store already.
func (f *folder) checkFormat() (made bool, err error) {
	text, err := f.read(formatFile)
	if err != nil || text == "" {
		return false, err
	}
	if err := checkFormat(text); err != nil {
		return false, fmt.Errorf("the folder %s: %w", f.dir, err)
	}
	return true, nil
}

// read returns a file's one line, which is empty if there is no such file.
func (f *folder) read(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(data)), err
}

// write need not be atomic: a crash leaves the line or an empty file, which
// reads as none.
func (f *folder) write(name, line string) error {
	return os.WriteFile(filepath.Join(f.dir, name), []byte(line+"\n"), 0o600)
}
