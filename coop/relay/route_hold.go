package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
)

func (s *server) getHeld(w http.ResponseWriter, r *http.Request) error {
	reporter, ok := s.bus.(bus.HoldReporter)
	if !ok {
		return fmt.Errorf("telling who holds a name: %w", errors.ErrUnsupported)
	}
	name := ast.Name(r.PathValue("name"))
	if agent := agentOf(r); agent != "" && agent != name {
		if err := s.checkAnnounced(r.Context(), name); err != nil {
			return err
		}
	}
	held, err := reporter.Held(r.Context(), name)
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, heldBody{held})
}

// checkAnnounced lets agents learn whether another is alive only if that has offered its services.
func (s *server) checkAnnounced(ctx context.Context, name ast.Name) error {
	info, err := s.bus.Stat(ctx, coop.AgentsConv)
	if err != nil {
		return err
	}
	p := s.party(partyKey{conv: info.Conv, epoch: info.Epoch}, s.bus)
	return p.read(ctx, func() error {
		if !slices.Contains(p.view.Log().Participants(), name) {
			return forbiddenf("%.80q has not announced itself, so only its own token may ask for its name", name)
		}
		return nil
	})
}

// holdName keeps a name for as long as the request's body keeps coming.
func (s *server) holdName(w http.ResponseWriter, r *http.Request) error {
	control := http.NewResponseController(w)
	if err := control.EnableFullDuplex(); err != nil {
		return err
	}
	w.Header().Set("Content-Type", plainText)
	w.Header().Set("Connection", "close")
	ctx, cancel := context.WithCancel(r.Context())
	defer context.AfterFunc(s.stopping, cancel)()

	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	beats := make(chan struct{}, 1)
	workers.Go(func() {
		defer cancel()
		listen(ctx, r.Body, control, beats)
	})
	won, ended := make(chan struct{}), make(chan error, 1)
	workers.Go(func() { ended <- s.hold(ctx, ast.Name(r.PathValue("name")), won) })

	// The first line waits for a beat, so that a name which is refused or free
	// at once gets its status or its "held" first.
	for line := lineWaiting; ; {
		select {
		case <-won:
			line, won = lineHeld, nil
		case <-beats:
		case err := <-ended:
			return err
		}
		if _, err := io.WriteString(w, line+"\n"); err != nil {
			return err
		}
		if err := control.Flush(); err != nil {
			return err
		}
	}
}

// listen passes on the client's beats until it ends, falls silent, or ctx ends.
func listen(ctx context.Context, body io.Reader, control *http.ResponseController, beats chan<- struct{}) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = control.SetReadDeadline(time.Now())
		close(interrupted)
	})
	defer func() {
		if !stop() {
			<-interrupted
		}
	}()
	buffer := make([]byte, 64)
	for control.SetReadDeadline(time.Now().Add(holdServerSilence)) == nil && ctx.Err() == nil {
		if _, err := body.Read(buffer); err != nil {
			return
		}
		select {
		case beats <- struct{}{}:
		default:
		}
	}
	_ = control.SetReadDeadline(time.Now()) // or the server would wait for the body's end
}

// hold takes name, closes won, and returns once it has given the name up.
func (s *server) hold(ctx context.Context, name ast.Name, won chan<- struct{}) error {
	held, release, err := s.bus.Hold(ctx, name)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer release()
	close(won)
	<-held.Done()
	return nil
}
