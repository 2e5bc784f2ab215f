package view

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/validate"
)

// pageBytes of canonical text end an update. It has at least one message, if there is one.
const pageBytes = 128 << 10

// A mark is a hash of a conversation's first messages. It tells them from
// those of another store, which may have the same name, length and epoch.
type mark uint64

func (before mark) with(text string) mark {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, uint64(before)), text...))
	return mark(binary.BigEndian.Uint64(sum[:]))
}

// A Position is how much of a conversation a viewer has: the first After
// messages of an epoch. Mark is that of the update that ended there, or 0 if it is not known.
type Position struct {
	After       int
	Epoch, Mark uint64
}

// errReplaced says that the store no longer holds what a model has read.
var errReplaced = errors.New("the conversation was replaced while it was read")

// A model is what all viewers of one conversation share: its state, as far as
// any has read. Messages stay in the store, and are read again for each update.
type model struct {
	bus  bus.Bus
	conv bus.Conv
	opts validate.Options

	epoch    uint64
	log      *inspect.Log
	marks    []mark    // by the number of messages
	findings []finding // in the order of the log
	// The last answer. Viewers that are up to date all ask for it.
	asked  query
	answer Update
}

// A query is all that an update depends on.
type query struct {
	from  Position
	info  bus.ConvInfo
	now   time.Time
	whole bool
}

// An Update is one line of JSON for a page, and the position that it leads to.
type Update struct {
	JSON []byte
	Next Position
	More bool // the next one is ready
}

func (m *model) restart(epoch uint64) {
	*m = model{bus: m.bus, conv: m.conv, opts: m.opts, epoch: epoch, log: inspect.NewLog(m.opts), marks: []mark{0}}
}

// read passes the messages after the first after to use, until that returns false or info's end is reached.
func (m *model) read(ctx context.Context, info bus.ConvInfo, after int, use func(bus.Entry) bool) error {
	if m.log == nil || m.epoch != info.Epoch {
		m.restart(info.Epoch)
	}
	if after = min(after, info.Len); after == info.Len && after <= m.log.Len() {
		return nil
	}
	for entry, err := range m.bus.Read(ctx, m.conv, min(after, m.log.Len())) {
		if err != nil && !errors.Is(err, bus.ErrDeleted) {
			return err
		}
		if err != nil || !m.learn(entry) {
			break
		}
		if (entry.N > after && !use(entry)) || entry.N == info.Len {
			return nil
		}
	}
	m.restart(info.Epoch)
	return errReplaced
}

// learn records an entry that is new, and reports whether the entry fits what the model holds.
func (m *model) learn(entry bus.Entry) bool {
	if entry.Epoch != m.epoch || entry.N > len(m.marks) {
		return false
	}
	next := m.marks[entry.N-1].with(entry.Text)
	if entry.N < len(m.marks) {
		return next == m.marks[entry.N]
	}
	m.marks = append(m.marks, next)
	for _, found := range m.log.Add(entry.Message) {
		m.findings = append(m.findings, describeFinding(entry.N, found))
	}
	return true
}

// holds reports whether the conversation starts with what a viewer has.
func (m *model) holds(ctx context.Context, info bus.ConvInfo, p Position) (bool, error) {
	if p.Epoch != info.Epoch || p.After > info.Len {
		return false, nil
	}
	info.Len = p.After
	if err := m.read(ctx, info, p.After, nil); err != nil {
		return false, err
	}
	return p.Mark == 0 || mark(p.Mark) == m.marks[p.After], nil
}

// update returns what follows q.from or, if the conversation has no such start, its beginning.
func (m *model) update(ctx context.Context, q query) (Update, error) {
	if q == m.asked {
		return m.answer, nil
	}
	u, size := emptyUpdate(), 0
	if fits, err := m.holds(ctx, q.info, q.from); err != nil {
		return Update{}, err
	} else if fits {
		u.First = q.from.After
	}
	err := m.read(ctx, q.info, u.First, func(entry bus.Entry) bool {
		u.Messages = append(u.Messages, describeMessage(m.log, entry.N, entry.Message, q.whole))
		size += len(entry.Text)
		return size < pageBytes
	})
	if err != nil {
		return Update{}, err
	}
	if m.log.Len() > q.info.Len { // the store has lost its end
		m.restart(q.info.Epoch)
		return Update{}, errReplaced
	}
	end := u.First + len(u.Messages)
	u.Epoch, u.Mark, u.More = m.epoch, m.marks[end], q.info.Len-end
	u.Findings = append(u.Findings, m.findings[m.firstFinding(u.First):m.firstFinding(end)]...)
	if u.More == 0 {
		u.Standing = standingOf(m.log, q.now)
	}
	line, err := json.Marshal(u)
	if err != nil {
		return Update{}, err
	}
	m.asked, m.answer = q, Update{JSON: append(line, '\n'), Next: Position{end, u.Epoch, uint64(u.Mark)}, More: u.More > 0}
	return m.answer, nil
}

// firstFinding returns where the findings start of the messages after the first after.
func (m *model) firstFinding(after int) int {
	i, _ := slices.BinarySearchFunc(m.findings, after, func(f finding, n int) int { return cmp.Compare(f.N, n) })
	return i
}
