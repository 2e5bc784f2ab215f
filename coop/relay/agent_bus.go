package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/seq"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/validate"
)

// busOf returns the bus as r's token may use it.
func (s *server) busOf(r *http.Request) bus.Bus {
	if agent := agentOf(r); agent != "" {
		return agentBus{s.bus, s, agent}
	}
	return s.bus
}

// An agentBus holds sends, lists, inboxes and blobs to what one agent may do.
// Reading a conversation, deleting and names are left to the routes' rules.
type agentBus struct {
	bus.Bus
	server *server
	agent  ast.Name
}

func (b agentBus) Send(ctx context.Context, conv bus.Conv, m *ast.Message) (bus.Receipt, error) {
	info, err := b.admit(ctx, conv, m)
	if err != nil {
		return bus.Receipt{}, err
	}
	if info.Len > 0 || conv == coop.AgentsConv {
		return b.Bus.Send(ctx, conv, m)
	}
	receipt, err := sendAfter(ctx, b.Bus, info, m)
	if errors.Is(err, bus.ErrConflict) { // another has begun it, so it is not empty the next time
		return b.Send(ctx, conv, m)
	}
	return receipt, err
}

func (b agentBus) SendAfter(ctx context.Context, seen bus.ConvInfo, m *ast.Message) (bus.Receipt, error) {
	info, err := b.admit(ctx, seen.Conv, m)
	if err == nil && (info.Epoch != seen.Epoch || info.Len < seen.Len) { // what is yet to come was not judged
		err = bus.ErrConflict
	}
	if err != nil {
		return bus.Receipt{}, err
	}
	return sendAfter(ctx, b.Bus, seen, m)
}

func sendAfter(ctx context.Context, b bus.Bus, seen bus.ConvInfo, m *ast.Message) (bus.Receipt, error) {
	sender, ok := b.(bus.ConditionalSender)
	if !ok {
		return bus.Receipt{}, fmt.Errorf("a conditional send: %w", errors.ErrUnsupported)
	}
	return sender.SendAfter(ctx, seen, m)
}

func (b agentBus) admit(ctx context.Context, conv bus.Conv, m *ast.Message) (bus.ConvInfo, error) {
	if m.From != b.agent {
		return bus.ConvInfo{}, errOtherName(b.agent, m.From)
	}
	if conv == coop.AgentsConv && m.Act != ast.Retract {
		if m.Act != ast.Tell || m.ReplyTo != "" || m.To != ast.Everyone {
			return bus.ConvInfo{}, forbiddenf("in %s an agent's token only tells everyone what it serves, and retracts that", conv)
		}
		if err := b.mayAnnounce(m.Body); err != nil {
			return bus.ConvInfo{}, err
		}
	}
	for _, hash := range overview.Blobs(m) { // or to name a blob would be a way to read it
		if err := b.mayRead(ctx, hash); err != nil {
			return bus.ConvInfo{}, err
		}
	}
	info, err := b.server.shown(ctx, b.agent, conv)
	if err != nil {
		return info, err
	}
	// Under another :conv the bus would admit it, and replies to the request would then go astray.
	if open, ok := b.server.index.Request(conv, m.ID); ok && open.From != b.agent && open.Epoch == info.Epoch {
		return info, &bus.Refusal{Findings: diag.List{{
			Level: diag.Error, Code: validate.DupID, ID: m.ID,
			Text: fmt.Sprintf("an open request of @%s has this id", open.From), Help: "choose another",
		}}}
	}
	return info, nil
}

func (b agentBus) mayAnnounce(terms []ast.Term) error {
	opts := b.server.opts
	for _, t := range terms {
		if list, ok := t.(*ast.List); ok {
			if err := b.mayAnnounce(list.Items); err != nil {
				return err
			}
			continue
		}
		f, ok := t.(*ast.Form)
		if !ok {
			return forbiddenf("%s is no announcement", diag.Shorten(t.String()))
		}
		name := f.Head // as of coop:person, which speaks of another
		if (f.Head == "coop:serves" || f.Head == "coop:capability") && len(f.Args) == 1 {
			if name, _ = ast.AsText(f.Args[0]); name == "" {
				return forbiddenf("%s is no announcement", diag.Shorten(t.String()))
			}
			if who := f.Keys.Get("agent"); who != nil && who.String() != "@"+string(b.agent) {
				return errOtherName(b.agent, ast.Name(who.String()))
			}
			if word := opts.Check.Vocabulary.Word(name); word != nil && slices.Contains(word.Sources, b.agent) {
				continue
			}
		}
		if !slices.Contains(opts.Tokens[b.agent].Serves, name) {
			return forbiddenf(`@%s may not announce %s: it is not its :source, and the file of tokens does not list it under "serves"`, b.agent, diag.Shorten(name))
		}
	}
	return nil
}

func (b agentBus) List(ctx context.Context) (infos []bus.ConvInfo, err error) {
	if err := b.server.index.Sync(ctx); err != nil {
		return nil, err
	}
	for _, c := range b.server.index.List(overview.Query{Viewer: b.agent}).Conversations {
		infos = append(infos, c.ConvInfo)
	}
	slices.SortFunc(infos, func(a, b bus.ConvInfo) int { return cmp.Compare(a.Conv, b.Conv) })
	return infos, nil
}

func (b agentBus) Inbox(ctx context.Context, name ast.Name, after uint64) iter.Seq2[bus.Event, error] {
	return seq.From(func(emit func(bus.Event) error) error {
		if name != b.agent {
			return forbiddenf("this token reads only its own inbox, with ?for=%s; to read everybody's takes the operator's token", b.agent)
		}
		index := b.server.index
		for event, err := range b.Bus.Inbox(ctx, name, after) {
			if err == nil && event.Kind != bus.CaughtUp && index.Seq() < event.Seq {
				err = index.Sync(ctx)
			}
			if err == nil && (event.Kind == bus.CaughtUp || event.Conv == coop.AgentsConv || index.Shows(name, event)) {
				err = emit(event)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (b agentBus) PutBlob(ctx context.Context, r io.Reader) (bus.BlobInfo, error) {
	info, err := b.Bus.PutBlob(ctx, r)
	if err == nil {
		b.server.uploads.add(b.agent, info.Hash)
	}
	return info, err
}

func (b agentBus) GetBlob(ctx context.Context, hash bus.BlobHash) (io.ReadCloser, error) {
	if err := b.mayRead(ctx, hash); err != nil {
		return nil, err
	}
	return b.Bus.GetBlob(ctx, hash)
}

// mayRead answers alike whether or not the blob exists.
func (b agentBus) mayRead(ctx context.Context, hash bus.BlobHash) error {
	if err := hash.Check(); err != nil || b.server.uploads.has(b.agent, hash) {
		return err
	}
	if err := b.server.index.Sync(ctx); err != nil || b.server.index.ShowsBlob(b.agent, hash) {
		return err
	}
	return forbiddenf("no conversation of @%s names the blob %s; if it is yours, put it at this relay first", b.agent, hash)
}

// mostUploads is how many of its latest blobs an agent is known to have put.
const mostUploads = 4096

type uploads struct {
	mu      sync.Mutex
	byAgent map[ast.Name][]bus.BlobHash
}

func (u *uploads) add(agent ast.Name, hash bus.BlobHash) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.byAgent == nil {
		u.byAgent = map[ast.Name][]bus.BlobHash{}
	}
	hashes := u.byAgent[agent]
	u.byAgent[agent] = append(hashes[max(len(hashes)+1-mostUploads, 0):], hash)
}

func (u *uploads) has(agent ast.Name, hash bus.BlobHash) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Contains(u.byAgent[agent], hash)
}
