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

	leaseStream = "KV_" + leaseBucket
	leasePrefix = "$KV." + leaseBucket + "."
)

// Hold implements [bus.Store].
func (s *Store) Hold(ctx context.Context, name ast.Name) (held context.Context, release func(), err error) {
	return s.names.Hold(ctx, name)
}

// Held implements [bus.HoldReporter].
func (s *Store) Held(ctx context.Context, name ast.Name) (bool, error) {
	return s.names.Held(ctx, name)
}

// leases are keys that the cluster drops unless their holder keeps writing them.
type leases struct {
	store *Store
	keys  jetstream.KeyValue
	ttl   time.Duration
}

func openLeases(ctx context.Context, s *Store, replicas int, ttl time.Duration) (*leases, error) {
	config := jetstream.KeyValueConfig{Bucket: leaseBucket, Description: "Who holds each AICL agent's name", TTL: ttl, Replicas: replicas}
	return retry(ctx, s, call{subject: "$JS.API."}, func(ctx context.Context) (*leases, error) {
		keys, err := s.js.KeyValue(ctx, leaseBucket)
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			keys, err = s.js.CreateKeyValue(ctx, config)
		}
		if apiCode(err) == codeMaxBytesRequired {
			config.MaxBytes = leaseReserve
			keys, err = s.js.CreateKeyValue(ctx, config)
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

// holder returns who has a key, if anyone, and its revision. It asks the
// leader, where the client library would need direct gets and take any replica.
func (l *leases) holder(ctx context.Context, key string) (owner []byte, revision uint64, err error) {
	m, err := l.store.get(ctx, leaseStream, getRequest{LastFor: leasePrefix + key})
	return m.data, m.seq, err
}

func (l *leases) Held(ctx context.Context, name ast.Name) (bool, error) {
	owner, _, err := l.holder(ctx, escape(string(name)))
	return len(owner) > 0, err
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
		won, err := l.write(ctx)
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
	if l.safeTill.IsZero() {
		if free, err := l.adopt(ctx); !free {
			return false, err
		}
	}
	var start time.Time
	revision, err := retry(ctx, l.store, call{subject: leasePrefix + l.key}, func(ctx context.Context) (uint64, error) {
		start = time.Now()
		return l.keys.Update(ctx, l.key, l.owner, l.revision)
	})
	if isConflict(err) {
		_, err = l.adopt(ctx)
		return false, err
	}
	if err != nil {
		return false, err
	}
	l.revision, l.safeTill = revision, start.Add(l.ttl-l.ttl/renewalsPerTTL)
	return true, nil
}

// adopt takes on the key's revision if this holder may write it: after a write
// of its own whose answer was lost or, before it first holds it, if nobody does.
func (l *lease) adopt(ctx context.Context) (writable bool, err error) {
	owner, revision, err := l.holder(ctx, l.key)
	if writable = err == nil && (bytes.Equal(owner, l.owner) || len(owner) == 0 && l.safeTill.IsZero()); writable {
		l.revision = revision
	}
	return writable, err
}

// keep renews the lease until ctx ends, or reports false once it is not safe.
func (l *lease) keep(ctx context.Context) bool {
	for {
		safe, cancel := context.WithDeadline(ctx, l.safeTill)
		if wake.Sleep(safe, l.ttl/renewalsPerTTL) == nil {
			_, _ = l.write(safe) // a failure shows in safeTill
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
	_, _ = l.adopt(ctx)
	_ = l.keys.Delete(ctx, l.key, jetstream.LastRevision(l.revision))
}
