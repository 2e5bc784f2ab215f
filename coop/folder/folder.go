// Package folder lets the processes of one user share a folder of conversations.
//
// One process holds the folder, as [natsstore.Open] does, and the others read
// and write through its Unix socket. When the holder ends or is killed, the
// next to need the store takes over, and calls that were under way go on.
//
// It is the store that is shared: each process puts its own bus on it, and so
// checks the messages that it sends by its own options.
package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/coop/natsstore"
)

// What sharing adds to a folder. None of it outlasts the processes.
const (
	sharedDir    = "shared" // its mode keeps other users from the socket
	electionFile = "holder" // locked by the process that serves the socket, or is about to
	socketFile   = "socket"
)

const (
	joinPatience = 15 * time.Second // for a holder that is starting, ending or suspended
	pollPause    = 10 * time.Millisecond
	maxHandovers = 100 // during one call
)

var errClosed = errors.New("the store is closed")

// A Store is a [bus.Store] in a folder that other processes may have open too.
type Store struct {
	dir   string // as it was given, for errors and natsstore
	path  string // of sharedDir, or empty if there can be none
	opts  natsstore.FolderOptions
	names nameKeeper

	life    context.Context // ends with Close
	end     context.CancelFunc
	joining chan struct{} // a lock on changing access
	access  atomic.Pointer[access]
}

// An access is a way to the data: the folder itself, or its holder.
type access struct {
	data
	close func() error
}

// Open opens the store in dir, and makes it if it is not there. The options
// count while this process is the holder. If a process that does not share has
// the folder open, the error is a [*natsstore.InUseError].
func Open(ctx context.Context, dir string, opts natsstore.FolderOptions) (*Store, error) {
	s := &Store{dir: dir, opts: opts, joining: make(chan struct{}, 1), names: bus.NewMemoryStore().(nameKeeper)}
	// Where this fails the folder is opened alone, or natsstore says what is wrong with it.
	if path, err := makeShared(dir); err == nil {
		s.path, s.names = path, lockedNames{path, s.names}
	}
	first, err := s.join(ctx)
	if err != nil {
		return nil, err
	}
	s.access.Store(first)
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

func makeShared(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, sharedDir))
	if err != nil {
		return "", err
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		_ = os.Chmod(dir, 0o700) // it was made for the store; what goes into it is private anyway
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	return path, os.Chmod(path, 0o700)
}

// Close leaves the folder to the others. Release the names that are held first.
func (s *Store) Close() error {
	s.end()
	s.joining <- struct{}{}
	defer func() { <-s.joining }()
	if last := s.access.Swap(nil); last != nil {
		return last.close()
	}
	return nil
}

// join becomes the holder, or finds it.
func (s *Store) join(ctx context.Context) (*access, error) {
	if s.path == "" {
		return s.holdAlone(ctx)
	}
	waiting, cancel := context.WithTimeout(ctx, joinPatience)
	defer cancel()
	for election := flock.New(filepath.Join(s.path, electionFile)); ; {
		switch won, err := election.TryLock(); {
		case err != nil:
			return s.holdAlone(ctx)
		case won:
			return s.hold(ctx, election)
		}
		holder := newClient(s.dir, filepath.Join(s.path, socketFile))
		err := holder.greet(waiting)
		if err == nil {
			return &access{holder, holder.close}, nil
		}
		_ = holder.close()
		if errors.Is(err, errGone) {
			err = wake.Sleep(waiting, pollPause)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case waiting.Err() != nil:
			return nil, silentHolder(s.dir, joinPatience)
		case err != nil:
			return nil, err
		}
	}
}

func (s *Store) holdAlone(ctx context.Context) (*access, error) {
	store, err := natsstore.Open(ctx, s.dir, s.opts)
	if err != nil {
		return nil, err
	}
	return &access{store, store.Close}, nil
}

// hold opens the folder and serves it. The election is given up last, so that
// whoever wins it next finds the folder free.
func (s *Store) hold(ctx context.Context, election *flock.Flock) (*access, error) {
	held, err := s.holdAlone(ctx)
	if err != nil {
		return nil, errors.Join(err, election.Close())
	}
	stop, err := serve(ctx, filepath.Join(s.path, socketFile), held.data)
	if err != nil { // as on a file system without sockets; others are then told who has the folder
		_ = election.Close()
		return held, nil //nolint:nilerr // this process needs no socket
	}
	return &access{held.data, func() error { return errors.Join(stop(), held.close(), election.Close()) }}, nil
}

// rejoin replaces an access whose holder is gone, unless another call has.
func (s *Store) rejoin(ctx context.Context, gone *access) error {
	select {
	case s.joining <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	done := make(chan error, 1)
	go func() { // all calls need it, so one that ends must not cut it short
		defer func() { <-s.joining }()
		if s.access.Load() != gone {
			done <- nil
			return
		}
		next, err := s.join(s.life)
		if err == nil {
			s.access.Store(next)
			err = gone.close()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// do runs call, and again with the next holder if this one goes meanwhile.
func (s *Store) do(ctx context.Context, call func(data) error) error {
	for range maxHandovers {
		current := s.access.Load()
		if current == nil {
			return errClosed
		}
		if err := call(current.data); !errors.Is(err, errGone) {
			return err
		}
		if err := s.rejoin(ctx, current); err != nil {
			return err
		}
	}
	return fmt.Errorf("the folder %s lost its holder %d times during one call", s.dir, maxHandovers)
}
