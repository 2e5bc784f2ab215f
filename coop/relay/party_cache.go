package relay

import (
	"container/list"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
)

// Estimates of what parties keep in memory, in bytes. Those used longest ago give way, and are read again when they are wanted.
const (
	partyBudget   = 128 << 20
	partyWeight   = 32 << 10
	messageWeight = 256
	mostKeptBytes = 4 << 10 // of a request's text
)

type partyKey struct {
	conv     bus.Conv
	epoch    uint64
	agent    ast.Name // empty for a mere reader
	onlyIn   bus.Conv
	operator bool
}

type parties struct {
	mu     sync.Mutex
	places map[partyKey]*list.Element
	order  list.List // of *party, the one used last first
	weight int64     // the sum of the parties' weights when each was last used
	noted  map[*party]int64
}

// partyOf returns the party of r's speaker in conv.
func (s *server) partyOf(r *http.Request, conv bus.Conv) (*party, error) {
	agent, err := s.speaker(r)
	if err != nil {
		return nil, err
	}
	info, err := s.bus.Stat(r.Context(), conv)
	if err != nil {
		return nil, err
	}
	query := r.URL.Query()
	if text := query.Get("epoch"); text != "" && text != strconv.FormatUint(info.Epoch, 10) {
		return nil, fmt.Errorf("the epoch is %d, not %.40q: %w", info.Epoch, text, bus.ErrDeleted)
	}
	key := partyKey{conv, info.Epoch, agent, bus.Conv(query.Get("only_in")), agentOf(r) == ""}
	p := s.party(key, s.busOf(r))
	if read := p.length.Load(); read > int64(info.Len) { // it has just grown, or the store was replaced
		if info, err = s.bus.Stat(r.Context(), conv); err != nil {
			return nil, err
		} else if read > int64(info.Len) {
			s.parties.drop(p)
			return nil, bus.ErrDeleted
		}
	}
	return p, nil
}

func (s *server) party(key partyKey, b bus.Bus) *party {
	c := &s.parties
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.places == nil {
		c.places, c.noted = map[partyKey]*list.Element{}, map[*party]int64{}
	}
	if c.places[key] == nil {
		c.places[key] = c.order.PushFront(s.newParty(key, b))
	}
	// What the one before has read since it was handed out counts now.
	for _, place := range []*list.Element{c.order.Front(), c.order.Front().Next(), c.places[key]} {
		if place != nil {
			p := place.Value.(*party)
			weight := p.weight.Load()
			c.weight, c.noted[p] = c.weight+weight-c.noted[p], weight
		}
	}
	c.order.MoveToFront(c.places[key])
	for c.weight > partyBudget && c.order.Len() > 1 {
		c.remove(c.order.Back().Value.(*party))
	}
	return c.order.Front().Value.(*party)
}

func (c *parties) drop(p *party) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, kept := c.noted[p]; kept {
		c.remove(p)
	}
}

func (c *parties) remove(p *party) {
	c.order.Remove(c.places[p.partyKey])
	c.weight -= c.noted[p]
	delete(c.places, p.partyKey)
	delete(c.noted, p)
}
