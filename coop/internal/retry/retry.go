// Package retry repeats calls to a bus that fail in a way that may pass.
package retry

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	// FirstPause is the wait before the second attempt. Each later one is twice as long.
	FirstPause   = 20 * time.Millisecond
	longestPause = 2 * time.Second
)

// A Policy says how long to go on trying.
type Policy struct {
	Patience time.Duration // for one spell of failures; if 0, there is one attempt
	Now      func() time.Time
	Logger   *slog.Logger
}

// Do repeats attempt until it succeeds, fails for good, or has failed for the
// policy's patience. An attempt that gets somewhere before it fails calls
// progress, and the patience starts afresh.
func (p Policy) Do(ctx context.Context, attempt func(progress func()) error) error {
	since, pause, progressed := p.Now(), FirstPause, false
	for {
		err := attempt(func() { progressed = true })
		if ctx.Err() != nil && err != nil {
			return context.Cause(ctx)
		}
		if progressed {
			since, pause, progressed = p.Now(), FirstPause, false
		}
		if !mayPass(err) || p.Patience <= 0 || p.Now().Sub(since) >= p.Patience {
			return err
		}
		if pause == FirstPause { // once for each spell of failures
			p.Logger.Warn("the bus failed; trying again", "error", err)
		}
		if wake.Sleep(ctx, pause) != nil {
			return context.Cause(ctx)
		}
		pause = min(2*pause, longestPause)
	}
}

var final = []error{bus.ErrBadName, bus.ErrDeleted, bus.ErrNotFound, bus.ErrTooLarge, bus.ErrConflict, errors.ErrUnsupported, fs.ErrPermission}

func mayPass(err error) bool {
	if _, refused := errors.AsType[*bus.Refusal](err); refused || err == nil {
		return false
	}
	return !slices.ContainsFunc(final, func(target error) bool { return errors.Is(err, target) })
}
