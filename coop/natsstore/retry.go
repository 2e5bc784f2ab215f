package natsstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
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

// JetStream's codes that its client has no names for.
const (
	codeAccountFull        jetstream.ErrorCode = 10002
	codeNoPeers            jetstream.ErrorCode = 10005
	codeClusterUnavailable jetstream.ErrorCode = 10008
	codeNotLeader          jetstream.ErrorCode = 10009
	codeServerFull         jetstream.ErrorCode = 10023
	codeNoRoomToReserve    jetstream.ErrorCode = 10047
	codeNotClustered       jetstream.ErrorCode = 10074
	codeStoreFailed        jetstream.ErrorCode = 10077
	codeMaxBytesRequired   jetstream.ErrorCode = 10113
	codeStreamOffline      jetstream.ErrorCode = 10118
	codeNoTier             jetstream.ErrorCode = 10120
	codeTooManyRequests    jetstream.ErrorCode = 10167
)

// streamCall is a request about a stream as a whole.
func streamCall(verb string) call { return call{subject: "$JS.API.STREAM." + verb + "."} }

// retry repeats a request, which must be safe to repeat, while the store is
// between leaders or connections.
func retry[T any](ctx context.Context, s *Store, c call, request func(context.Context) (T, error)) (T, error) {
	for start := time.Now(); ; {
		result, err := attempt(ctx, s, c, request)
		limit := s.patience
		if s.link.slow() {
			limit += transferLimit
		}
		switch {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return result, ctx.Err()
		case isFull(err):
			return result, fmt.Errorf("%s is full (%w); delete a conversation, or raise the limit of the account or the stream", s.where, err)
		case !isPassing(err):
			return result, fmt.Errorf("%s: %w", s.where, err)
		case time.Since(start) >= limit:
			// The cause stays text: our own timeout must not read as the caller's.
			return result, fmt.Errorf("%s has not answered for %s: %s", s.where, limit, err.Error())
		}
		if err := wake.Sleep(ctx, retryPause); err != nil {
			return result, err
		}
	}
}

// attempt makes one request. A bulky one waits for its turn, and keeps it until
// the answer is in: the bytes come even if the caller has left.
func attempt[T any](ctx context.Context, s *Store, c call, request func(context.Context) (T, error)) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	if !c.bulky() {
		return exchange(ctx, s, c, request)
	}
	done, err := s.link.admit(ctx, s.patience)
	if err != nil {
		return none, err
	}
	var result T
	ended := make(chan error, 1)
	go func() {
		defer done()
		var err error
		result, err = exchange(context.WithoutCancel(ctx), s, c, request)
		ended <- err
	}()
	select {
	case err := <-ended:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// exchange runs a request until it is answered or hopeless. A folder loses no
// request, so one may take as long as a slow disk needs.
func exchange[T any](ctx context.Context, s *Store, c call, request func(context.Context) (T, error)) (result T, err error) {
	limit := s.patience
	if s.shared {
		limit = transferLimit
	}
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer s.link.track(&c, cancel)()
	if s.shared {
		defer time.AfterFunc(probeAfter, func() {
			s.link.watch(ctx, s.conn, s.patience)
			cancel(context.DeadlineExceeded)
		}).Stop()
	}
	if ctx.Err() == nil {
		if result, err = request(ctx); err == nil || ctx.Err() == nil {
			return result, err
		}
	}
	return result, context.Cause(ctx)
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

// isFull reports whether a write was refused for a limit on storage.
func isFull(err error) bool {
	code := apiCode(err)
	return code == codeAccountFull || code == codeServerFull ||
		code == codeStoreFailed && strings.Contains(err.Error(), "exceeded") // the stream's own bytes or messages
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
