package folder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
)

type nameKeeper interface {
	Hold(context.Context, ast.Name) (context.Context, func(), error)
	bus.HoldReporter
}

// lockedNames holds a name by a lock on a file, which the system frees when the process ends.
type lockedNames struct {
	dir   string
	local nameKeeper // so that one goroutine of a process polls for a name
}

func (n lockedNames) path(name ast.Name) string {
	return filepath.Join(n.dir, fmt.Sprintf("name-%.16x", sha256.Sum256([]byte(name))))
}

func (n lockedNames) Hold(ctx context.Context, name ast.Name) (context.Context, func(), error) {
	held, releaseLocal, err := n.local.Hold(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	lock, err := lockFile(ctx, n.path(name))
	if err != nil {
		releaseLocal()
		return nil, nil, fmt.Errorf("holding the name %q: %w", name, err)
	}
	held, end := context.WithCancel(held)
	return held, sync.OnceFunc(func() {
		end()
		_, _ = os.Remove(lock.Path()), lock.Close() // a file that stays is only litter
		releaseLocal()
	}), nil
}

// lockFile locks the file that is at path now, not one that its holder has just removed.
func lockFile(ctx context.Context, path string) (*flock.Flock, error) {
	for {
		lock := flock.New(path)
		if _, err := lock.TryLockContext(ctx, 2*pollPause); err != nil {
			return nil, err
		}
		locked, lockedErr := lock.Stat()
		current, currentErr := os.Stat(path)
		if lockedErr == nil && currentErr == nil && os.SameFile(locked, current) {
			return lock, nil
		}
		if err := errors.Join(lockedErr, currentErr, lock.Close()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

func (n lockedNames) Held(ctx context.Context, name ast.Name) (bool, error) {
	probe := flock.New(n.path(name), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, ctx.Err()
	}
	return !free && err == nil, errors.Join(err, probe.Close(), ctx.Err())
}
