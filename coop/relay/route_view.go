package relay

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/aicl-go/aicl/internal/view"
)

// viewStreamLimit is how long one stream of updates lasts. The page then asks again.
const viewStreamLimit = 24 * time.Hour

func (s *server) liveView(r *http.Request) view.Live {
	return view.Live{Bus: s.bus, Conv: convOf(r), Options: s.opts.Check, Now: s.opts.Now}
}

func (s *server) getView(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", view.LivePolicy())
	err := s.liveView(r).WriteHTML(r.Context(), w)
	if errors.Is(err, view.ErrTooLong) {
		return statusErrorf(http.StatusUnprocessableEntity, "%v", err)
	}
	return err
}

// getViewUpdates is the stream that the page reads.
func (s *server) getViewUpdates(w http.ResponseWriter, r *http.Request) error {
	p, err := parsePoll(r)
	if err != nil {
		return err
	}
	epoch, err := strconv.ParseUint(p.epoch, 10, 64)
	if err != nil {
		p.after = 0 // without the epoch, what the page has is unknown
	}
	ctx, cancel := s.waiting(r, viewStreamLimit)
	defer cancel()
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds updates back
	return s.liveView(r).Stream(ctx, int(p.after), epoch, func(line []byte) error {
		if _, err := w.Write(line); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	})
}
