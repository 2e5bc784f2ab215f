package validate

import (
	"hash/maphash"

	"github.com/aicl-go/aicl/ast"
)

const recordsPerPage = 1024

// A ledger holds the records of a log, and finds them by position and by id.
// It is most of a long log's memory, so its pages are never copied, and its
// index is a table of positions: a map would hold each id's header again.
type ledger struct {
	pages [][]record
	count serial

	seed     maphash.Seed
	slots    []slot // open-addressed and at most two thirds full
	ids      int
	eclipsed map[scopedID]serial // those whose id was used later in another conversation
}

// A slot is the last message with an id. The hash spares a search the records of other ids.
type slot struct {
	hash uint32
	last serial
}

type scopedID struct {
	conv nameIndex
	id   ast.ID
}

func newLedger() ledger {
	return ledger{seed: maphash.MakeSeed(), slots: make([]slot, 16), eclipsed: map[scopedID]serial{}}
}

// at returns record n. The pointer is good until the next enter.
func (g *ledger) at(n serial) *record { return &g.pages[(n-1)/recordsPerPage][(n-1)%recordsPerPage] }

// latest returns the last message with the id, in whichever conversation.
func (g *ledger) latest(id ast.ID) serial { return g.slot(id).last }

// find returns the message that id names in conv.
func (g *ledger) find(conv nameIndex, id ast.ID) serial {
	n := g.latest(id)
	if n == 0 || g.at(n).conv == conv {
		return n
	}
	return g.eclipsed[scopedID{conv, id}]
}

// enter appends rec, which its id names from now on.
func (g *ledger) enter(rec record) serial {
	switch {
	case g.count == 0:
		g.pages = [][]record{nil} // the first page grows, since most logs are short
	case g.count%recordsPerPage == 0:
		g.pages = append(g.pages, make([]record, 0, recordsPerPage))
	}
	page := &g.pages[len(g.pages)-1]
	*page = append(*page, rec)
	g.count++

	s := g.slot(rec.id)
	if earlier := s.last; earlier == 0 {
		g.ids++
	} else if conv := g.at(earlier).conv; conv != rec.conv {
		g.eclipsed[scopedID{conv, rec.id}] = earlier
	}
	*s = slot{g.hash(rec.id), g.count}
	g.reserve(g.ids)
	return g.count
}

// reserve makes room in the index for so many ids in all.
func (g *ledger) reserve(ids int) {
	for ids > len(g.slots)/3*2 {
		g.grow()
	}
}

func (g *ledger) hash(id ast.ID) uint32 { return uint32(maphash.String(g.seed, string(id))) }

// slot returns the one that holds id, or the empty one that would.
func (g *ledger) slot(id ast.ID) *slot {
	hash, mask := g.hash(id), uint32(len(g.slots)-1)
	for i := hash; ; i++ {
		if s := &g.slots[i&mask]; s.last == 0 || (s.hash == hash && g.at(s.last).id == id) {
			return s
		}
	}
}

func (g *ledger) grow() {
	old := g.slots
	g.slots = make([]slot, 2*len(old))
	mask := uint32(len(g.slots) - 1)
	for _, s := range old {
		if s.last == 0 {
			continue
		}
		i := s.hash
		for g.slots[i&mask].last != 0 {
			i++
		}
		g.slots[i&mask] = s
	}
}
