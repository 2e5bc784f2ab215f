package relay

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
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

// client returns the one with which the relay reads and speaks for name on b. It holds no key.
func (s *server) client(b bus.Bus, name ast.Name) client.Client {
	check := s.opts.Check
	return client.Client{Bus: b, Name: name, Keys: check.Keys, Known: check.Known, Vocabulary: check.Vocabulary, FreshFor: check.FreshFor, Now: s.opts.Now}
}

func (s *server) newParty(key partyKey, b bus.Bus) *party {
	p := &party{
		partyKey: key, bus: b, check: s.opts.Check, requests: map[int]string{}, asked: map[ast.ID]int{},
		nonces: map[string]int{}, warnings: map[int]diag.List{},
		events: map[int]vocab.Key{}, cancelled: map[int]bool{}, reported: map[int]bool{}, ends: map[int]validate.Result{},
	}
	p.weight.Store(partyWeight)
	p.Taker = take.Open(take.Performer{
		Client: s.client(b, key.agent),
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
