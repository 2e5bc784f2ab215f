package view

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/internal/inspect/people"
)

// What one update of the front page holds at most.
const (
	frontRows         = 50
	frontRequests     = 20
	frontRequestBytes = 1 << 20 // a request is never cut, so the last may go past this
	frontPeople       = 50
)

const (
	// mostInboxes bounds the conversations that are kept read for the people who look at them.
	mostInboxes = 256
	// inboxLifetime is how long what waits in an unchanged conversation is not described anew.
	inboxLifetime = 5 * time.Second
)

var frontPage = sync.OnceValue(func() page { return newPage("front.html", "front.css", "requests.js", "front.js") })

// FrontPolicy returns the Content-Security-Policy header for [Front.WriteHTML].
func FrontPolicy() string { return frontPage().header() }

// Front serves the list of all conversations, and what waits for people in them. It is safe for concurrent use.
type Front struct {
	index  *overview.Index
	reader client.Client

	mu      sync.Mutex
	inboxes map[inboxKey]*inbox
}

type inboxKey struct {
	person ast.Name
	conv   bus.Conv
	epoch  uint64
}

// An inbox is what waited for a person in a conversation. Its fields are under the front's lock.
type inbox struct {
	*people.Conversation
	requests []people.Request
	seq      uint64 // of the conversation, when they were read
	read     time.Time
}

// NewFront returns the front page of the bus that index folds and reader reads. The reader needs a clock, and no name.
func NewFront(index *overview.Index, reader client.Client) *Front {
	return &Front{index: index, reader: reader, inboxes: map[inboxKey]*inbox{}}
}

// A FrontQuery says which conversations and requests to show. Its Limit is ignored.
type FrontQuery struct {
	overview.Query
	// Person is whose requests to show: the viewer's, if there is one. If it is empty, everybody's proposals are shown.
	Person ast.Name
}

type frontUpdate struct {
	Viewer ast.Name               `json:"viewer"`
	Counts map[overview.State]int `json:"counts"`
	Rows   []frontRow             `json:"rows"`
	Older  uint64                 `json:"older,string"` // the Before of the next rows, or 0

	People   []frontPerson  `json:"people"`
	Requests []frontRequest `json:"requests"`
	Waiting  int            `json:"waiting"` // how many there are in all
}

type frontRow struct {
	people.Summary
	Label string `json:"label"`
}

type frontPerson struct {
	Name    ast.Name `json:"name"`
	Waiting int      `json:"waiting"`
}

type frontRequest struct {
	people.Request
	Label    string `json:"label"` // of its conversation
	NeedsKey bool   `json:"needsKey"`
}

// WriteHTML writes the page, which gets all that it shows from "page/next", for [Front.Next].
func (f *Front) WriteHTML(w io.Writer) error {
	now, err := json.Marshal(f.reader.Now())
	if err != nil {
		return err
	}
	return frontPage().write(w, "Conversations", true, now)
}

// Next returns what the page shows now, as JSON. Without a search, it takes no time for finished conversations past the last row.
func (f *Front) Next(ctx context.Context, q FrontQuery) ([]byte, error) {
	if err := f.index.Sync(ctx); err != nil {
		return nil, err
	}
	q.Limit = frontRows
	list := f.index.List(q.Query)
	u := frontUpdate{Viewer: q.Viewer, Older: list.Next, Rows: []frontRow{}, People: []frontPerson{}, Counts: map[overview.State]int{
		overview.Running: list.Counts.Running, overview.Waiting: list.Counts.Waiting, overview.Failed: list.Counts.Failed, overview.Done: list.Counts.Done,
	}}
	for _, c := range list.Conversations {
		u.Rows = append(u.Rows, frontRow{people.Summarize(c), diag.Printable(string(c.Conv))})
	}
	var wanted []overview.Request
	owing := map[ast.Name]int{}
	for _, r := range f.index.Owed(q.Viewer, q.Viewer) {
		if !people.Awaits(r) {
			continue
		}
		if !r.Taken { // or every program at work would be offered as a person
			owing[r.To]++
		}
		if r.To == q.Person || (q.Person == "" && r.Act == ast.Prop) {
			wanted = append(wanted, r)
		}
	}
	// In an order that other messages do not change, so that no button moves for them.
	slices.SortFunc(wanted, func(a, b overview.Request) int {
		return cmp.Or(a.SentAt.Compare(b.SentAt), cmp.Compare(a.Conv, b.Conv), a.N-b.N)
	})
	for _, name := range slices.Sorted(maps.Keys(owing))[:min(len(owing), frontPeople)] {
		u.People = append(u.People, frontPerson{name, owing[name]})
	}
	var err error
	u.Waiting = len(wanted)
	if u.Requests, err = f.describe(ctx, wanted[:min(len(wanted), frontRequests)]); err != nil {
		return nil, err
	}
	return json.Marshal(u)
}

// describe leaves out the requests that were closed meanwhile.
func (f *Front) describe(ctx context.Context, wanted []overview.Request) ([]frontRequest, error) {
	described, size := []frontRequest{}, 0
	for _, owed := range wanted {
		requests, err := f.waiting(ctx, inboxKey{owed.To, owed.Conv, owed.Epoch})
		if err != nil && !errors.Is(err, bus.ErrDeleted) {
			return nil, err
		}
		if i := slices.IndexFunc(requests, func(r people.Request) bool { return r.N == owed.N }); i >= 0 && size < frontRequestBytes {
			r := frontRequest{Request: requests[i], Label: diag.Printable(string(owed.Conv))}
			_, r.NeedsKey = f.reader.Keys[owed.To]
			size, r.Text = size+len(r.Text), ""
			described = append(described, r)
		}
	}
	return described, nil
}

func (f *Front) waiting(ctx context.Context, key inboxKey) ([]people.Request, error) {
	conv, _ := f.index.Get(key.conv)
	now := f.reader.Now()
	f.mu.Lock()
	in := f.inbox(key, now)
	requests, isFresh := in.requests, in.seq == conv.Seq && now.Sub(in.read) < inboxLifetime
	f.mu.Unlock()
	if isFresh {
		return requests, nil
	}
	requests, _, err := in.Waiting(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		in.requests, in.seq, in.read = requests, conv.Seq, now
	} else if errors.Is(err, bus.ErrDeleted) {
		delete(f.inboxes, key)
	}
	return requests, err
}

// inbox returns that of key, and makes room if it is new.
func (f *Front) inbox(key inboxKey, now time.Time) *inbox {
	if in := f.inboxes[key]; in != nil {
		return in
	}
	maps.DeleteFunc(f.inboxes, func(_ inboxKey, in *inbox) bool {
		return now.Sub(in.read) > modelLifetime || len(f.inboxes) >= mostInboxes
	})
	person := take.Performer{Client: f.reader}
	person.Client.Name = key.person
	f.inboxes[key] = &inbox{Conversation: people.Open(person, key.conv), read: now}
	return f.inboxes[key]
}
