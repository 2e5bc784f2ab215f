package relay

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
)

// healthTimeout is how long the store has to show that it is there.
const healthTimeout = 3 * time.Second

func (s *server) listConversations(w http.ResponseWriter, r *http.Request) error {
	infos, err := s.busOf(r).List(r.Context())
	if err != nil {
		return err
	}
	list := listBody{Conversations: make([]convBody, len(infos))}
	for i, info := range infos {
		list.Conversations[i] = convBody(info)
	}
	return writeJSON(w, http.StatusOK, list)
}

func (s *server) statConversation(w http.ResponseWriter, r *http.Request) error {
	info, err := s.bus.Stat(r.Context(), convOf(r))
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, convBody(info))
}

func (s *server) deleteConversation(w http.ResponseWriter, r *http.Request) error {
	if s.opts.Tokens != nil { // afterwards nobody could tell whose inbox may show the deletion
		_ = s.index.Sync(r.Context()) // and a store that cannot be read must still be able to lose a conversation
	}
	// A client that hangs up must not leave the blobs behind.
	if err := s.bus.Delete(context.WithoutCancel(r.Context()), convOf(r)); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *server) putBlob(w http.ResponseWriter, r *http.Request) error {
	hash := bus.BlobHash(r.PathValue("hash"))
	if err := hash.Check(); err != nil {
		return err
	}
	if r.ContentLength > bus.MaxBlobBytes {
		return statusErrorf(http.StatusRequestEntityTooLarge, "a blob holds at most %d bytes", bus.MaxBlobBytes)
	}
	info, err := s.busOf(r).PutBlob(r.Context(), hash.Verify(steady(w, r, stallTimeout)))
	if errors.Is(err, bus.ErrCorrupt) {
		return statusErrorf(http.StatusBadRequest, "%v", err)
	}
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, blobBody(info))
}

func (s *server) getBlob(w http.ResponseWriter, r *http.Request) error {
	blob, err := s.busOf(r).GetBlob(r.Context(), bus.BlobHash(r.PathValue("hash")))
	if err != nil {
		return err
	}
	defer func() { _ = blob.Close() }()
	// A browser must never run what an agent stored.
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment")
	_, err = io.Copy(w, blob)
	return err
}

// getHealth needs no token, so it tells nothing of the store but that it answers.
func (s *server) getHealth(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
	defer cancel()
	if _, err := s.bus.Stat(ctx, "_health"); err != nil {
		s.opts.Logger.Warn("health check failed", "error", err)
		return statusErrorf(http.StatusServiceUnavailable, "the store does not answer")
	}
	return writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}
