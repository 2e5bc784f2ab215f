package relay

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
)

const (
	defaultLeaseSeconds = "10"
	mostLeaseSeconds    = 300
	mostHolders         = 16   // of one name, with those that wait for it
	mostLeasedNames     = 4096 // unless the name has a token of its own
	maxHolderBytes      = 255
	// firstLeaseWait lets the first request for a name that is free be told so.
	firstLeaseWait = 500 * time.Millisecond
)

// A lease holds a name, or waits for it, for a client that renews it by plain requests.
type lease struct {
	won, ended chan struct{}
	cancel     context.CancelFunc
	expiry     *time.Timer
	busy       bool // guarded by the lock of leases
}

type leases struct {
	mu      sync.Mutex
	byName  map[ast.Name]map[string]*lease
	holding sync.WaitGroup
}

type leaseBody struct {
	Held       bool `json:"held"`
	OthersBusy bool `json:"others_busy"`
}

func holderOf(r *http.Request) (name ast.Name, holder string, err error) {
	name, holder = ast.Name(r.PathValue("name")), r.URL.Query().Get("holder")
	if !codec.ValidName(name) || len(name) > bus.MaxNameBytes {
		err = statusErrorf(http.StatusBadRequest, "%.80q is no agent's name", name)
	} else if holder == "" || len(holder) > maxHolderBytes {
		err = statusErrorf(http.StatusBadRequest, "holder must be 1 to %d bytes that only this process uses, such as random ones", maxHolderBytes)
	}
	return name, holder, err
}

func (s *server) postLease(w http.ResponseWriter, r *http.Request) error {
	name, holder, err := holderOf(r)
	if err != nil {
		return err
	}
	wait, err := waitOf(r)
	if err != nil {
		return err
	}
	count, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("seconds"), defaultLeaseSeconds))
	if err != nil || count < 1 || count > mostLeaseSeconds {
		return statusErrorf(http.StatusBadRequest, "seconds must be a whole number from 1 to %d", mostLeaseSeconds)
	}
	busy, err := strconv.ParseBool(cmp.Or(r.URL.Query().Get("busy"), "0"))
	if err != nil {
		return statusErrorf(http.StatusBadRequest, "busy must be 0 or 1")
	}
	term := time.Duration(count) * time.Second
	own, isNew, err := s.renew(name, holder, term, busy)
	if err != nil {
		return err
	}
	if isNew {
		wait = max(wait, firstLeaseWait)
	}
	// The term counts from the request, so the answer leaves at least half of it.
	ctx, cancel := s.waiting(r, min(wait, term/2))
	defer cancel()
	select {
	case <-own.won:
	case <-own.ended:
	case <-ctx.Done():
	}
	answer := leaseBody{Held: isClosed(own.won) && !isClosed(own.ended)}
	s.leases.mu.Lock()
	for _, other := range s.leases.byName[name] {
		answer.OthersBusy = answer.OthersBusy || (other != own && other.busy)
	}
	s.leases.mu.Unlock()
	return writeJSON(w, http.StatusOK, answer)
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (s *server) renew(name ast.Name, holder string, term time.Duration, busy bool) (own *lease, isNew bool, err error) {
	all := &s.leases
	all.mu.Lock()
	defer all.mu.Unlock()
	if own = all.byName[name][holder]; own != nil && own.expiry.Stop() {
		own.expiry.Reset(term)
		own.busy = busy
		return own, false, nil
	}
	_, hasToken := s.opts.Tokens[name]
	switch {
	case s.stopping.Err() != nil:
		return nil, false, errStopping()
	case len(all.byName[name]) >= mostHolders, len(all.byName) >= mostLeasedNames && !hasToken:
		return nil, false, statusErrorf(http.StatusServiceUnavailable, "too many leases: the limits are %d for a name, and %d names", mostHolders, mostLeasedNames)
	case all.byName[name] == nil:
		all.byName[name] = map[string]*lease{}
	}
	ctx, cancel := context.WithCancel(s.stopping)
	own = &lease{won: make(chan struct{}), ended: make(chan struct{}), cancel: cancel, expiry: time.AfterFunc(term, cancel), busy: busy}
	all.byName[name][holder] = own
	all.holding.Go(func() {
		defer close(own.ended)
		if err := s.hold(ctx, name, own.won); err != nil {
			s.opts.Logger.Warn("cannot hold a name", "name", name, "error", err)
		}
		all.forget(name, holder, own)
	})
	return own, true, nil
}

func (all *leases) forget(name ast.Name, holder string, own *lease) {
	all.mu.Lock()
	defer all.mu.Unlock()
	own.expiry.Stop()
	own.cancel()
	if all.byName[name][holder] == own {
		delete(all.byName[name], holder)
	}
	if len(all.byName[name]) == 0 {
		delete(all.byName, name)
	}
}

func (s *server) deleteLease(w http.ResponseWriter, r *http.Request) error {
	name, holder, err := holderOf(r)
	if err != nil {
		return err
	}
	s.leases.mu.Lock()
	own := s.leases.byName[name][holder]
	s.leases.mu.Unlock()
	if own != nil {
		own.cancel()
		select {
		case <-own.ended:
		case <-r.Context().Done():
		}
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
