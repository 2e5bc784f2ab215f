package guard

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
)

// A session's id begins the :nonce of its dos and oks, and names a file that it
// keeps locked. So a later guard on this machine can tell for certain that an
// open do is nobody's any more. A lease could not: it also ends in an outage.

const sessionIDLength = 12

// sessionsFolder holds the files of the guards with this name and conversation.
func (s *session) sessionsFolder() string {
	return filepath.Join(s.Folder, "sessions", fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, s.Rules.name, " ", s.Conv))))
}

// lockSession gives the session its id. If it fails, the id has no file, and nobody closes what the session leaves.
func (s *session) lockSession() (unlock func()) {
	s.id = rand.Text()[:sessionIDLength]
	lock, locked := flock.New(filepath.Join(s.sessionsFolder(), s.id)), false
	err := os.MkdirAll(s.sessionsFolder(), 0o700)
	if err == nil {
		locked, err = lock.TryLock()
	}
	if !locked {
		s.id = rand.Text()[:sessionIDLength]
		s.Logger.Warn("if this guard is killed, its calls will stay open", "error", err)
	}
	return func() { _ = lock.Close() } // the system unlocks it in any case
}

// closeLeftovers closes the dos that ended sessions have left open, but for those that await an approval.
func (s *session) closeLeftovers(ctx context.Context, r *record) error {
	files, _ := os.ReadDir(s.sessionsFolder()) // lockSession has told of a fault
	ended := map[string]bool{}
	for _, file := range files {
		lock := flock.New(filepath.Join(s.sessionsFolder(), file.Name()))
		if free, _ := lock.TryLock(); free {
			ended[file.Name()] = true
			defer func() { _ = lock.Close() }()
		}
	}
	if len(ended) == 0 {
		return nil
	}
	dos, err := s.openDos(ctx, r)
	if err != nil {
		return err
	}
	for _, do := range dos {
		switch owner, err := s.sessionOf(ctx, max(do.n, do.ok)); {
		case err != nil:
			return err
		case ended[owner]:
			if err := closeLeftover(ctx, r, do); err != nil {
				return err
			}
		}
	}
	for id := range ended {
		_ = os.Remove(filepath.Join(s.sessionsFolder(), id)) // one that stays is looked at again
	}
	return nil
}

// An openDo has the positions of a call's do and, unless that is 0, of its ok.
type openDo struct{ n, ok int }

func (s *session) openDos(ctx context.Context, r *record) (dos []openDo, _ error) {
	err := r.Use(ctx, func(view *client.Conversation) error {
		err := view.Read(ctx)
		for _, request := range view.Log().Open() {
			if request.Act == ast.Do && request.From == Client && request.To == s.Rules.name {
				dos = append(dos, openDo{request.N, view.Log().Outcome(request.N).TakenBy})
			}
		}
		return err
	})
	return dos, err
}

// sessionOf returns the id of the session that sent the message at position n.
func (s *session) sessionOf(ctx context.Context, n int) (string, error) {
	for entry, err := range s.Bus.Read(ctx, s.Conv, n-1) {
		if err != nil {
			return "", err
		}
		nonce := textOf(entry.Message.Keys.Get(take.KeyNonce))
		return nonce[:min(len(nonce), sessionIDLength)], nil
	}
	return "", nil
}

func closeLeftover(ctx context.Context, r *record, do openDo) (err error) {
	if do.ok != 0 {
		_, err = r.Finish(ctx, do.n, take.Interrupted("its guard ended before an outcome was stored"))
	} else if !r.isProposed(ctx, do.n) {
		_, err = r.Refuse(ctx, do.n, "its guard ended before it was passed on")
	}
	return err
}
