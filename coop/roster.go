package coop

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

const (
	// leasePoll is how often a hub with tasks in hand looks at its workers' leases.
	leasePoll = time.Second
	// leaseFresh is how old that knowledge may be when the hub decides on a goal.
	leaseFresh = 100 * time.Millisecond
	// leaseTimeout bounds one look at all leases, and mostLeaseCalls the calls that it makes at once.
	leaseTimeout   = 2 * time.Second
	mostLeaseCalls = 16
	// restartTime is how long a hub waits for a worker whose lease is gone to come back.
	restartTime = 15 * time.Second
)

// A roster is who has announced themselves to a hub, and which of them are alive.
type roster struct {
	hub     *participant
	own     []Capability
	holds   bus.HoldReporter // nil if the bus cannot tell
	changed func()           // called when a worker is found dead, or alive again

	looking sync.Mutex // held for one look at the leases

	mu        sync.Mutex
	announced registry
	leases    map[ast.Name]lease // of those announced, as far as they were looked at
}

// A lease is what is known of an agent's hold on its name.
type lease struct {
	asked time.Time
	held  bool
	kept  bool      // the agent is one that holds its name while it lives
	lost  time.Time // when it was first found not to
}

// notice takes in an event of the hub's inbox, and reports whether it bears on the roster.
func (r *roster) notice(event Event) bool {
	if event.Conv != AgentsConv {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if event.Kind != Stored {
		r.announced = nil
		clear(r.leases)
	} else if !isForged(event.Message, r.hub.Keys) && r.announced.note(event.Message) {
		delete(r.leases, event.Message.From)
	}
	return true
}

// offers returns the announcements, in which a dead worker's count as withdrawn.
func (r *roster) offers() registry {
	r.mu.Lock()
	defer r.mu.Unlock()
	offers := slices.Clone(r.announced)
	for i, o := range offers {
		l := r.leases[o.Agent]
		offers[i].held = l.held
		if !o.withdrawn && !l.lost.IsZero() {
			offers[i].withdrawn, offers[i].until = true, l.lost.Add(restartTime)
		}
	}
	return offers
}

// watch keeps the leases up to date while busy says so, and looks once at each newcomer's.
func (r *roster) watch(ctx context.Context, busy func() bool) {
	for r.holds != nil && wake.Sleep(ctx, leasePoll) == nil {
		if busy() {
			r.look(ctx, leaseFresh)
		} else {
			r.look(ctx, math.MaxInt64)
		}
	}
}

// look asks the bus for the leases that it has not asked for within maxAge.
// Where it gets no answer, what was known stands.
func (r *roster) look(ctx context.Context, maxAge time.Duration) {
	if r.holds == nil {
		return
	}
	r.looking.Lock()
	defer r.looking.Unlock()
	due := r.due(maxAge)
	if len(due) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	var calls errgroup.Group
	calls.SetLimit(mostLeaseCalls)
	for _, o := range due {
		calls.Go(func() error {
			held, err := r.holds.Held(ctx, o.Agent)
			if r.record(o, held, err) {
				r.changed()
			}
			return err
		})
	}
	if err := calls.Wait(); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		r.hub.Logger.Debug("cannot tell which workers are alive", "error", err)
	}
}

// due returns an offer of each agent whose lease is to be asked for. The longer one is dead, the more rarely it is.
func (r *roster) due(maxAge time.Duration) map[ast.Name]offer {
	r.mu.Lock()
	defer r.mu.Unlock()
	due, now := map[ast.Name]offer{}, r.hub.now()
	for _, o := range slices.Backward(r.announced) {
		l, pause := r.leases[o.Agent], maxAge
		if !l.lost.IsZero() {
			pause = max(pause, min(now.Sub(l.lost)/4, time.Minute))
		}
		if !o.withdrawn && now.Sub(l.asked) >= pause && !slices.ContainsFunc(r.own, o.isBy) {
			due[o.Agent] = o
		}
	}
	return due
}

// record notes the bus's answer about o's agent, and reports whether that changes anything.
func (r *roster) record(o offer, held bool, err error) (changed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.announced, func(now offer) bool { return now.Agent == o.Agent && !now.withdrawn }); i < 0 || r.announced[i].told != o.told {
		return false // it has announced itself anew, so the answer may be out of date
	}
	was := r.leases[o.Agent]
	l := was
	if l.asked = r.hub.now(); err == nil {
		l.held, l.kept = held, l.kept || held || o.leased
		if held {
			l.lost = time.Time{}
		} else if l.kept && l.lost.IsZero() {
			l.lost = l.asked
		}
	} else if !errors.Is(err, errors.ErrUnsupported) {
		l.asked = l.asked.Add(leaseTimeout) // so that decisions do not queue up behind a bus that hangs
	}
	r.leases[o.Agent] = l
	return !l.lost.Equal(was.lost)
}
