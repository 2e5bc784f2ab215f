package overview

import (
	"container/list"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
)

// A snapshot is what the queries read: the folds as they were at one event.
type snapshot struct {
	seq     uint64
	convs   map[bus.Conv]*record
	lists   map[ast.Name]*byState // what each may see; under "", all
	owed    setMap[ast.Name]      // where each owes something
	orphans setMap[ast.Name]      // where each has sent an orphan
	blobs   setMap[bus.BlobHash]  // where each is named
	usage   map[ast.Name]Usage
}

// A byState has a list of records for each of the states, the latest first.
type byState [len(states)]list.List

type record struct {
	Conversation
	requests []Request
	blobs    []bus.BlobHash
	places   []*list.Element // in the list of all, and then in each member's
}

type setMap[K comparable] map[K]map[*record]struct{}

func (m setMap[K]) add(key K, r *record) {
	if m[key] == nil {
		m[key] = map[*record]struct{}{}
	}
	m[key][r] = struct{}{}
}

func (m setMap[K]) remove(key K, r *record) {
	if delete(m[key], r); len(m[key]) == 0 {
		delete(m, key)
	}
}

func newSnapshot() snapshot {
	return snapshot{
		convs: map[bus.Conv]*record{}, lists: map[ast.Name]*byState{},
		owed: setMap[ast.Name]{}, orphans: setMap[ast.Name]{}, blobs: setMap[bus.BlobHash]{}, usage: map[ast.Name]Usage{},
	}
}

func (r *record) viewers() []ast.Name {
	if r.Conv == agentsConv {
		return nil
	}
	return append([]ast.Name{""}, r.Members...)
}

func (s *snapshot) list(viewer ast.Name, state State) *list.List {
	if s.lists[viewer] == nil {
		s.lists[viewer] = new(byState)
	}
	return &s.lists[viewer][slices.Index(states[:], state)]
}

// add shows f, whose last message is later than all that are shown.
func (s *snapshot) add(f *fold) {
	r := &record{Conversation: f.Conversation, requests: f.requests, blobs: f.blobs}
	r.Open, r.ByAgent = len(f.requests), slices.Clone(f.ByAgent)
	s.convs[r.Conv] = r
	for _, viewer := range r.viewers() {
		r.places = append(r.places, s.list(viewer, r.State).PushFront(r))
	}
	for _, request := range r.requests {
		if s.owed.add(request.OwedBy, r); request.orphan {
			s.orphans.add(request.From, r)
		}
	}
	for _, hash := range r.blobs {
		s.blobs.add(hash, r)
	}
	s.addUsage(r, +1)
}

func (s *snapshot) remove(conv bus.Conv) {
	r := s.convs[conv]
	if r == nil {
		return
	}
	delete(s.convs, conv)
	for i, viewer := range r.viewers() {
		s.list(viewer, r.State).Remove(r.places[i])
		if s.lists[viewer].counts() == (Counts{}) {
			delete(s.lists, viewer)
		}
	}
	for _, request := range r.requests {
		s.owed.remove(request.OwedBy, r)
		s.orphans.remove(request.From, r)
	}
	for _, hash := range r.blobs {
		s.blobs.remove(hash, r)
	}
	s.addUsage(r, -1)
}

func (s *snapshot) addUsage(r *record, sign int64) {
	for _, used := range r.ByAgent {
		sum := s.usage[used.Agent]
		sum.add(Usage{sign * used.In, sign * used.Out})
		if s.usage[used.Agent] = sum; sum == (Usage{}) {
			delete(s.usage, used.Agent)
		}
	}
}

func (b *byState) counts() Counts {
	return Counts{Running: b[0].Len(), Waiting: b[1].Len(), Failed: b[2].Len(), Done: b[3].Len()}
}
