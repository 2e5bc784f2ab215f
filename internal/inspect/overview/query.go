package overview

import (
	"cmp"
	"container/list"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
)

// Seq returns the last event that the queries know of. To miss no change, take it before a query, and give it to [Index.Wait].
func (x *Index) Seq() uint64 {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.shown.seq
}

// Get describes a conversation that holds a message.
func (x *Index) Get(conv bus.Conv) (Conversation, bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if r := x.shown.convs[conv]; r != nil {
		return r.Conversation, true
	}
	return Conversation{}, false
}

// ShownTo reports whether viewer is a member of c. The empty name sees all.
func (c *Conversation) ShownTo(viewer ast.Name) bool {
	return viewer == "" || slices.Contains(c.Members, viewer)
}

// A Query selects conversations. The zero Query selects all.
type Query struct {
	Viewer ast.Name // only those that are shown to this agent
	State  State
	Search string // words that must each be in the name, the subject, the state or a member's name, in any case
	Before uint64 // only those with a lower Seq
	Limit  int
}

// A Page is the answer to a [Query].
type Page struct {
	Conversations []Conversation // the one with the latest message first
	Next          uint64         // the Before of the next page; 0 if there is none
	Counts        Counts         // of all that are shown to the viewer
}

// Counts says how many conversations have each state.
type Counts struct{ Running, Waiting, Failed, Done int }

// List takes time for the conversations that it passes: without Search, for those up to the page's end.
func (x *Index) List(q Query) (page Page) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	lists := x.shown.lists[q.Viewer]
	if lists == nil {
		return page
	}
	page.Counts = lists.counts()
	var heads []*list.Element
	for i, state := range states {
		if (q.State == "" || q.State == state) && lists[i].Len() > 0 {
			heads = append(heads, lists[i].Front())
		}
	}
	words := strings.Fields(strings.ToLower(q.Search))
	for len(heads) > 0 {
		head := slices.MaxFunc(heads, func(a, b *list.Element) int { return cmp.Compare(a.Value.(*record).Seq, b.Value.(*record).Seq) })
		i, r := slices.Index(heads, head), head.Value.(*record)
		if heads[i] = head.Next(); heads[i] == nil {
			heads = slices.Delete(heads, i, i+1)
		}
		if (q.Before != 0 && r.Seq >= q.Before) || !r.matches(words) {
			continue
		}
		if q.Limit > 0 && len(page.Conversations) == q.Limit {
			page.Next = page.Conversations[q.Limit-1].Seq
			break
		}
		page.Conversations = append(page.Conversations, r.Conversation)
	}
	return page
}

func (c *Conversation) matches(words []string) bool {
	if len(words) == 0 {
		return true
	}
	parts := []string{string(c.Conv), c.Subject, string(c.State)}
	for _, member := range c.Members {
		parts = append(parts, "@"+string(member))
	}
	text := strings.ToLower(strings.Join(parts, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// Owed returns what agent owes, or with an empty name what anybody does, in the
// conversations that are shown to viewer. The conversation that has been still
// for longest comes first, and each one's requests are in the order of its log.
func (x *Index) Owed(agent, viewer ast.Name) (requests []Request) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	debtors := []ast.Name{agent, ast.Everyone}
	if agent == "" {
		debtors = slices.Collect(maps.Keys(x.shown.owed))
	}
	var records []*record
	for _, name := range debtors {
		records = slices.AppendSeq(records, maps.Keys(x.shown.owed[name]))
	}
	slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, r := range slices.Compact(records) {
		if !r.ShownTo(viewer) {
			continue
		}
		for _, request := range r.requests {
			if agent == "" || request.OwedBy == agent || (request.OwedBy == ast.Everyone && request.From != agent) {
				requests = append(requests, request)
			}
		}
	}
	return requests
}

// Request returns what is owed under an id in conv.
func (x *Index) Request(conv bus.Conv, id ast.ID) (Request, bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if r := x.shown.convs[conv]; r != nil {
		if i := slices.IndexFunc(r.requests, func(r Request) bool { return r.ID == id }); i >= 0 {
			return r.requests[i], true
		}
	}
	return Request{}, false
}

// Orphaned returns the conversations, of those shown to viewer, in which a
// request of agent's is still open although the one that it names under :for is closed.
func (x *Index) Orphaned(agent, viewer ast.Name) (convs []bus.ConvInfo) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for r := range x.shown.orphans[agent] {
		if r.ShownTo(viewer) {
			convs = append(convs, r.ConvInfo)
		}
	}
	return convs
}

// Entry returns the message of r, or [bus.ErrDeleted].
func (x *Index) Entry(ctx context.Context, r Request) (bus.Entry, error) {
	if r.text != "" {
		m, err := codec.ParseMessage(r.text, codec.From(codec.EncodingText))
		return bus.Entry{Conv: r.Conv, Epoch: r.Epoch, N: r.N, Text: r.text, Message: m}, err
	}
	for entry, err := range x.bus.Read(ctx, r.Conv, r.N-1) {
		if err != nil || entry.Epoch == r.Epoch {
			return entry, err
		}
		break
	}
	return bus.Entry{}, bus.ErrDeleted
}

// Shows reports whether an event up to [Index.Seq] is shown to viewer. A deletion
// is shown to those who were members, if the index had read the conversation.
func (x *Index) Shows(viewer ast.Name, event bus.Event) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if event.Kind == bus.Deleted {
		i, found := slices.BinarySearchFunc(x.gone, event.Seq, func(d deletion, seq uint64) int { return cmp.Compare(d.seq, seq) })
		return viewer == "" || (found && slices.Contains(x.gone[i].members, viewer))
	}
	r := x.shown.convs[event.Conv]
	return r != nil && r.Epoch == event.Epoch && r.ShownTo(viewer)
}

// ShowsBlob reports whether a conversation that is shown to viewer names the blob.
func (x *Index) ShowsBlob(viewer ast.Name, hash bus.BlobHash) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for r := range x.shown.blobs[hash] {
		if r.Conv != agentsConv && r.ShownTo(viewer) {
			return true
		}
	}
	return false
}

// UsageByAgent sums the usage in all conversations, for each sender that has any.
func (x *Index) UsageByAgent() map[ast.Name]Usage {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return maps.Clone(x.shown.usage)
}
