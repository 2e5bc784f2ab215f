package relay

import (
	"cmp"
	"container/list"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// Estimates of what parties keep in memory, in bytes. Those used longest ago give way, and are read again when they are wanted.
const (
	partyBudget   = 128 << 20
	partyWeight   = 32 << 10
	messageWeight = 256
	mostKeptBytes = 4 << 10 // of a request's text
)

// A party is one agent's view of one conversation, which the relay keeps for
// it between requests. All that it knows is in the log.
type party struct {
	partyKey
	*take.Taker
	bus    bus.Bus
	check  validate.Options
	length atomic.Int64 // how many messages it has read
	weight atomic.Int64

	answering sync.Mutex // held from the look at a request to the storing of its answer

	// The rest is used within Taker.Use. Requests are given by their positions.
	view      *client.Conversation
	requests  map[int]string          // the texts of the short ones
	asked     map[ast.ID]int          // those that the agent may answer, or severalRequests
	warnings  map[int]diag.List       // of its messages with an idempotency key, as far as they are known
	nonces    map[string]int          // the agent's messages that were sent under an idempotency key
	events    map[int]vocab.Key       // the last that the agent told for each sub
	cancelled map[int]bool            // the subs that had an unsub
	reported  map[int]bool            // the dos whose outcome it has stored as a tell
	ends      map[int]validate.Result // how each reply that ended its request did so, by the reply's position
	announced bus.Entry               // its last tell to everyone, if this is the conversation for announcements
}

// severalRequests marks an id that requests under different :conv keys share.
const severalRequests = -1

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

func (s *server) newParty(key partyKey, b bus.Bus) *party {
	p := &party{
		partyKey: key, bus: b, check: s.opts.Check, requests: map[int]string{}, asked: map[ast.ID]int{},
		nonces: map[string]int{}, warnings: map[int]diag.List{},
		events: map[int]vocab.Key{}, cancelled: map[int]bool{}, reported: map[int]bool{}, ends: map[int]validate.Result{},
	}
	p.weight.Store(partyWeight)
	check := s.opts.Check
	p.Taker = take.Open(take.Performer{
		Client: client.Client{Bus: b, Name: key.agent, Keys: check.Keys, Known: check.Known, Vocabulary: check.Vocabulary, FreshFor: check.FreshFor, Now: s.opts.Now},
		OnlyIn: key.onlyIn, Directory: s.directory,
	}, key.conv, p.note)
	_ = p.Use(context.Background(), func(view *client.Conversation) error { // nobody else has it yet
		p.view = view
		return nil
	})
	return p
}

func (p *party) at(n int) validate.Entry {
	entry, _ := p.view.Log().At(n)
	return entry
}

func (p *party) note(entry bus.Entry) {
	m, target := entry.Message, p.at(p.at(entry.N).ReplyTo)
	p.length.Store(int64(entry.N))
	p.weight.Add(messageWeight + int64(len(entry.Text)))
	if m.Act.IsRequest() && len(entry.Text) <= mostKeptBytes {
		p.requests[entry.N] = entry.Text
	}
	if p.agent != "" && p.mayAnswer(p.at(entry.N)) {
		if id := ast.ID(strings.Clone(string(m.ID))); p.asked[id] == 0 {
			p.asked[id] = entry.N
		} else {
			p.asked[id] = severalRequests
		}
	}
	if m.Act == ast.Unsub && m.From == target.From && (m.To == p.agent || m.To == ast.Everyone) {
		p.cancelled[target.N] = true
	}
	if p.agent == "" && target.Act.IsRequest() {
		p.noteEnd(entry.N, m, target)
	}
	if m.From != p.agent {
		return
	}
	if nonce, ok := m.Keys.Get(take.KeyNonce).(*ast.String); ok && strings.HasPrefix(nonce.Value, keyNoncePrefix) {
		p.nonces[nonce.Value] = entry.N
	}
	if m.Act != ast.Tell || len(m.Body) == 0 {
		return
	}
	if report, ok := ast.AsForm(m.Body[0], "coop:outcome"); ok && len(report.Args) > 0 {
		id, _ := ast.AsRef(report.Args[0])
		do, _ := p.view.Log().Resolve(m, id)
		p.reported[do.N] = true
	} else if target.Act == ast.Sub {
		p.events[target.N] = vocab.KeyOf(m.Body...)
	} else if m.To == ast.Everyone && p.conv == coop.AgentsConv {
		p.announced = entry
	}
}

// noteEnd goes by the log as it was just after the reply at position n. A sub goes on after its ok.
func (p *party) noteEnd(n int, reply *ast.Message, request validate.Entry) {
	switch o := p.view.Log().Outcome(request.N); {
	case request.Act == ast.Sub && reply.Act == ast.Unsub:
		p.ends[n] = validate.Withdrawn
	case request.Act == ast.Sub && !o.Failed():
	case o.By == n, request.To == ast.Everyone && o.Result != validate.Pending && p.view.Log().OutcomeFor(request.N, reply.From).By == n:
		p.ends[n] = o.Result
	}
}

// read calls f once all that is stored has been read. Other users of the party wait meanwhile.
func (p *party) read(ctx context.Context, f func() error) error {
	return p.Use(ctx, func(view *client.Conversation) error {
		if err := view.Read(ctx); err != nil {
			return err
		}
		return f()
	})
}

// entry returns the message at position n.
func (p *party) entry(ctx context.Context, n int) (bus.Entry, error) {
	if text, ok := p.requests[n]; ok {
		m, err := codec.ParseMessage(text, codec.From(codec.EncodingText))
		return bus.Entry{Conv: p.conv, Epoch: p.epoch, N: n, Text: text, Message: m}, err
	}
	for entry, err := range p.bus.Read(ctx, p.conv, n-1) {
		if err != nil || entry.Epoch == p.epoch {
			return entry, err
		}
		break
	}
	return bus.Entry{}, bus.ErrDeleted
}

func (p *party) mayAnswer(e validate.Entry) bool {
	return e.Act.IsRequest() && e.From != p.agent && (e.To == p.agent || e.To == ast.Everyone)
}

// request returns the request with this id that the agent may answer, at position n unless that is 0.
// It never chooses among several, or leave to act could be taken for another than was judged.
func (p *party) request(ctx context.Context, id ast.ID, n int) (request bus.Entry, err error) {
	err = p.read(ctx, func() error {
		n := cmp.Or(n, p.asked[id])
		if n == severalRequests {
			return errSeveralRequests(id, "add n=, the position of the one that you mean")
		}
		if e := p.at(n); e.ID != id || !p.mayAnswer(e) {
			return fmt.Errorf("a request to @%s with the id %.80q: %w", p.agent, id, bus.ErrNotFound)
		}
		request, err = p.entry(ctx, n)
		return err
	})
	return request, err
}

func errSeveralRequests(id ast.ID, mend string) error {
	return statusErrorf(http.StatusConflict, "several requests have the id %.80q, under different :conv keys; %s", id, mend)
}

// send stores what compose makes of the conversation as it stands, if anything.
func (p *party) send(ctx context.Context, compose func() *ast.Message) (sent client.Sent, err error) {
	err = p.Use(ctx, func(view *client.Conversation) error {
		sent, err = view.SendFunc(ctx, compose)
		return err
	})
	return sent, err
}
