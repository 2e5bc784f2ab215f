package natsstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	defaultLeaseTTL = 15 * time.Second
	renewalsPerTTL  = 10
	standbyPoll     = 250 * time.Millisecond
)

// Hold implements [bus.Store].
func (s *Store) Hold(ctx context.Context, name ast.Name) (held context.Context, release func(), err error) {
	return s.names.Hold(ctx, name)
}

// leases are keys that the cluster drops unless their holder keeps writing them.
type leases struct {
	store *Store
	keys  jetstream.KeyValue
	ttl   time.Duration
}

func openLeases(ctx context.Context, s *Store, replicas int, ttl time.Duration) (*leases, error) {
	return retry(ctx, s, func(ctx context.Context) (*leases, error) {
		keys, err := s.js.KeyValue(ctx, leaseBucket)
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			keys, err = s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{
				Bucket: leaseBucket, Description: "Who holds each AICL agent's name", TTL: ttl, Replicas: replicas,
			})
		}
		if err != nil {
			return nil, err
		}
		status, err := keys.Status(ctx)
		if err != nil {
			return nil, err
		}
		if status.TTL() <= 0 {
			return nil, fmt.Errorf("the bucket %s needs a time to live, or a dead process keeps its names", leaseBucket)
		}
		return &leases{s, keys, status.TTL()}, nil
	})
}

func (l *leases) Hold(ctx context.Context, name ast.Name) (context.Context, func(), error) {
	lease := &lease{leases: l, key: escape(string(name)), owner: []byte(rand.Text())}
	if err := lease.acquire(ctx); err != nil {
		return nil, nil, err
	}
	held, end := context.WithCancelCause(ctx)
	keeping, stop := context.WithCancel(context.WithoutCancel(ctx))
	var keeper sync.WaitGroup
	keeper.Go(func() {
		if !lease.keep(keeping) {
			end(bus.ErrLeaseLost)
		}
	})
	return held, sync.OnceFunc(func() {
		end(nil)
		stop()
		keeper.Wait()
		lease.drop(context.WithoutCancel(ctx))
	}), nil
}

type lease struct {
	*leases
	key      string
	owner    []byte // tells this holder's writes from any other's
	revision uint64
	safeTill time.Time // a margin before the cluster can drop the key
}

func (l *lease) acquire(ctx context.Context) error {
	for {
		won, err := retry(ctx, l.store, l.write)
		if won || err != nil {
			return err
		}
		if err := wake.Sleep(ctx, standbyPoll); err != nil {
			return err
		}
	}
}

// write takes or renews the key. It reports false if the key is not as this
// holder last saw it.
func (l *lease) write(ctx context.Context) (won bool, err error) {
	start := time.Now()
	var revision uint64
	if l.revision == 0 {
		revision, err = l.keys.Create(ctx, l.key, l.owner)
	} else {
		revision, err = l.keys.Update(ctx, l.key, l.owner, l.revision)
	}
	if isConflict(err) || errors.Is(err, jetstream.ErrKeyExists) {
		l.adopt(ctx)
		return false, nil
	}
	if err != nil {
		return false, err
	}
	l.revision, l.safeTill = revision, start.Add(l.ttl-l.ttl/renewalsPerTTL)
	return true, nil
}

// adopt catches up with a write of this holder's whose answer was lost.
func (l *lease) adopt(ctx context.Context) {
	entry, err := l.keys.Get(ctx, l.key)
	switch {
	case err == nil && bytes.Equal(entry.Value(), l.owner):
		l.revision = max(l.revision, entry.Revision())
	case l.safeTill.IsZero(): // not held yet, so there is nothing to renew
		l.revision = 0
	}
}

// keep renews the lease until ctx ends, or reports false once it is not safe.
func (l *lease) keep(ctx context.Context) bool {
	for {
		safe, cancel := context.WithDeadline(ctx, l.safeTill)
		if wake.Sleep(safe, l.ttl/renewalsPerTTL) == nil {
			_, _ = retry(safe, l.store, l.write) // a failure shows in safeTill
		}
		cancel()
		if ctx.Err() != nil {
			return true
		}
		if !time.Now().Before(l.safeTill) {
			return false
		}
	}
}

// drop frees the name early. If that fails, the key runs out by itself.
func (l *lease) drop(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	l.adopt(ctx)
	_ = l.keys.Delete(ctx, l.key, jetstream.LastRevision(l.revision))
}
