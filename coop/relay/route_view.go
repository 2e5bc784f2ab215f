package relay

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/aicl-go/aicl/internal/view"
)

// viewStreamLimit is how long one stream of updates lasts.
const viewStreamLimit = 24 * time.Hour

func (s *server) getView(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", view.LivePolicy())
	return viewError(s.views.WriteHTML(r.Context(), w, convOf(r)))
}

func viewError(err error) error {
	if errors.Is(err, view.ErrTooLong) {
		return statusErrorf(http.StatusUnprocessableEntity, "%v", err)
	}
	return err
}

// viewPosition reads after, epoch and mark. Without the epoch, what the viewer has is unknown.
func viewPosition(r *http.Request) (view.Position, error) {
	p, err := parsePoll(r)
	epoch, epochErr := strconv.ParseUint(p.epoch, 10, 64)
	if err != nil || epochErr != nil {
		return view.Position{}, err
	}
	at := view.Position{After: int(p.after), Epoch: epoch}
	if text := r.URL.Query().Get("mark"); text != "" {
		if at.Mark, err = strconv.ParseUint(text, 10, 64); err != nil {
			return at, statusErrorf(http.StatusBadRequest, "mark must be that of an update, not %.40q", text)
		}
	}
	return at, nil
}

// getViewNext is what the page polls. It never waits, as a browser has only six connections for all its tabs.
func (s *server) getViewNext(w http.ResponseWriter, r *http.Request) error {
	from, err := viewPosition(r)
	if err != nil {
		return err
	}
	update, err := s.views.Next(r.Context(), convOf(r), from)
	if err != nil {
		return viewError(err)
	}
	servePolled(w, r, update.JSON)
	return nil
}

func (s *server) getViewMessage(w http.ResponseWriter, r *http.Request) error {
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil {
		return statusErrorf(http.StatusBadRequest, "a message's position is a whole number from 1, not %.40q", r.PathValue("n"))
	}
	body, err := s.views.Message(r.Context(), convOf(r), n)
	if err != nil {
		return viewError(err)
	}
	servePolled(w, r, body)
	return nil
}

// servePolled sends JSON with an ETag, or 304 to a client that has it.
func servePolled(w http.ResponseWriter, r *http.Request, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(body)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// getViewUpdates streams the same updates, with whole messages.
func (s *server) getViewUpdates(w http.ResponseWriter, r *http.Request) error {
	from, err := viewPosition(r)
	if err != nil {
		return err
	}
	ctx, cancel := s.waiting(r, viewStreamLimit)
	defer cancel()
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds updates back
	return s.views.Stream(ctx, convOf(r), from, func(line []byte) error {
		if _, err := w.Write(line); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	})
}
