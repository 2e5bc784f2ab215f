package natsstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	defaultPatience = 20 * time.Second // long enough for a cluster to elect a leader
	attemptTimeout  = 2 * time.Second
	retryPause      = 50 * time.Millisecond
)

// JetStream's codes for "not now".
const (
	codeClusterUnavailable jetstream.ErrorCode = 10008
	codeNotLeader          jetstream.ErrorCode = 10009
	codeStreamOffline      jetstream.ErrorCode = 10118
	codeTooManyRequests    jetstream.ErrorCode = 10167
)

// retry repeats a request, which must be safe to repeat, while the store is
// between leaders or connections. A folder has neither, so its one attempt may
// take as long as a slow disk needs.
func retry[T any](ctx context.Context, s *Store, request func(context.Context) (T, error)) (T, error) {
	limit := s.patience
	if s.shared {
		limit = min(limit, attemptTimeout)
	}
	for start := time.Now(); ; {
		result, err := attempt(ctx, s, limit, request)
		switch {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return result, ctx.Err()
		case !isPassing(err):
			return result, fmt.Errorf("%s: %w", s.where, err)
		case time.Since(start) >= s.patience:
			// The cause stays text: our own timeout must not read as the caller's.
			return result, fmt.Errorf("%s has not answered for %s: %s", s.where, s.patience, err.Error())
		}
		if err := wake.Sleep(ctx, retryPause); err != nil {
			return result, err
		}
	}
}

// attempt makes one request. A folder that failed to write answers none, as what it
// holds in memory may not be on the disk.
func attempt[T any](ctx context.Context, s *Store, limit time.Duration, request func(context.Context) (T, error)) (result T, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if s.broken == nil {
		return request(ctx)
	}
	defer context.AfterFunc(s.broken, cancel)()
	if s.broken.Err() == nil {
		result, err = request(ctx)
	}
	if cause := context.Cause(s.broken); cause != nil {
		err = fmt.Errorf("stopped after a write failed (%w); make room or mend the disk, and start again", cause)
	}
	return result, err
}

func isPassing(err error) bool {
	for _, passing := range []error{
		context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, jetstream.ErrNoStreamResponse,
		nats.ErrReconnectBufExceeded, nats.ErrConnectionReconnecting, nats.ErrDisconnected,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	switch apiCode(err) {
	case codeClusterUnavailable, codeNotLeader, codeStreamOffline, codeTooManyRequests:
		return true
	default:
		return false
	}
}

// isConflict reports whether a write failed because its subject had moved on.
func isConflict(err error) bool {
	code := apiCode(err)
	return code == jetstream.JSErrCodeStreamWrongLastSequence || code == jetstream.JSErrCodeStreamWrongLastSequenceConstant
}

func apiCode(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}
