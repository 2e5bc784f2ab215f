package overview

import (
	"container/list"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
)

// A State says how far a conversation has come.
type State string

// The states.
const (
	Running State = "running" // those who are waited for have taken their work on
	Waiting State = "waiting" // one of them has not answered
	Failed  State = "failed"  // nothing is open, and the last request from outside failed or was withdrawn; or a message is damaged
	Done    State = "done"
)

var states = [...]State{Running, Waiting, Failed, Done}

// A Conversation is what the index knows of one. Its slices must not be altered.
type Conversation struct {
	bus.ConvInfo
	Seq   uint64 // of its last message, among the events of the bus
	State State
	Open  int // how many requests, with the subscriptions that stand
	// WaitsFor are, sorted, those who owe something and wait for nobody
	// themselves; in a deadlock, all who owe. [ast.Everyone] stands for a broadcast.
	WaitsFor []ast.Name

	First, Last time.Time // the earliest and the latest :at; zero if no message has one
	Subject     string    // the start of the first message's body, or what is damaged
	// Members may see it: who sent the first message, and then each whom another has addressed by name.
	Members []ast.Name

	Usage   Usage
	ByAgent []AgentUsage // in the order of their first use
}

// Usage is a sum of :usage {in N out N}, in tokens.
type Usage struct{ In, Out int64 }

// An AgentUsage is the usage in the messages of one sender.
type AgentUsage struct {
	Agent ast.Name
	Usage
}

func (u *Usage) add(more Usage) { u.In, u.Out = u.In+more.In, u.Out+more.Out }

// Blobs returns the blobs that m names in a (blob …) form.
func Blobs(m *ast.Message) (hashes []bus.BlobHash) {
	ast.Walk(m.Form(), func(t ast.Term) bool {
		if f, ok := ast.AsForm(t, "blob"); ok && len(f.Args) > 0 {
			if text, _ := ast.AsText(f.Args[0]); bus.BlobHash(text).Check() == nil {
				hashes = append(hashes, bus.BlobHash(strings.Clone(text)))
			}
		}
		return true
	})
	return hashes
}

// subjectLength is in code points.
const subjectLength = 120

// A fold is a conversation as it is being read.
type fold struct {
	Conversation
	blobs    []bus.BlobHash // each once; only appended to, as Members is
	requests []Request
	judged   int  // the length at which the state and the requests were set
	damaged  bool // a message does not parse, so nothing can be sent in it, and nothing is owed

	log   *log // nil once nothing is open and others have been used since
	place *list.Element
}

func newFold(first bus.Entry) *fold {
	f := &fold{log: newLog()}
	f.Conv, f.Epoch = first.Conv, first.Epoch
	if m := first.Message; first.N == 1 {
		body := ast.NewList(m.Body...).String()
		f.Subject, f.Members = clip(body[1:len(body)-1]), []ast.Name{own(m.From)}
	}
	return f
}

func clip(text string) string {
	count := 0
	for i := range text {
		if count++; count > subjectLength {
			return text[:i] + "…"
		}
	}
	return text
}

// own frees a name from the text of its message.
func own(name ast.Name) ast.Name { return ast.Name(strings.Clone(string(name))) }

// count takes in what needs no log.
func (f *fold) count(event bus.Event) {
	m := event.Message
	f.Len, f.Seq = event.N, event.Seq
	if m.To != ast.Everyone && m.To != m.From && len(f.Members) > 0 && !slices.Contains(f.Members, m.To) {
		f.Members = append(f.Members, own(m.To))
	}
	if at, ok := m.SentAt(); ok {
		if f.First.IsZero() || at.Before(f.First) {
			f.First = at
		}
		if at.After(f.Last) {
			f.Last = at
		}
	}
	stated := client.UsageOf(m)
	if used := (Usage{stated.In, stated.Out}); used != (Usage{}) {
		i := slices.IndexFunc(f.ByAgent, func(u AgentUsage) bool { return u.Agent == m.From })
		if i < 0 {
			i, f.ByAgent = len(f.ByAgent), append(f.ByAgent, AgentUsage{Agent: own(m.From)})
		}
		f.Usage.add(used)
		f.ByAgent[i].add(used)
	}
	if strings.Contains(event.Text, "(blob ") {
		for _, hash := range Blobs(m) {
			if !slices.Contains(f.blobs, hash) {
				f.blobs = append(f.blobs, hash)
			}
		}
	}
}

func stateOf(requests []Request, failed bool) (State, []ast.Name) {
	switch {
	case len(requests) == 0 && failed:
		return Failed, nil
	case len(requests) == 0:
		return Done, nil
	}
	waits := map[ast.Name]bool{}
	for _, r := range requests {
		waits[r.From] = waits[r.From] || !r.isStanding()
	}
	deadlock := !slices.ContainsFunc(requests, func(r Request) bool { return !waits[r.OwedBy] })
	state, names := Running, []ast.Name(nil)
	for _, r := range requests {
		if waits[r.OwedBy] && !deadlock {
			continue
		}
		if names = append(names, r.OwedBy); !r.Taken || deadlock {
			state = Waiting
		}
	}
	slices.Sort(names)
	return state, slices.Clone(slices.Compact(names))
}

// The logs of conversations in which nothing is open are kept for those that
// were used last, as they may go on. Long ones cost most to read again, so short ones do not push them out.
const (
	longLog       = 64      // messages
	mostShortLogs = 256     // logs
	mostInLong    = 500_000 // messages in all long ones, unless there is only one
)

type idleLogs struct {
	short, long list.List // of *fold, the longest idle first
	inLong      int
}

func (q *idleLogs) add(f *fold) {
	if f.log.Len() < longLog {
		f.place = q.short.PushBack(f)
	} else {
		f.place, q.inLong = q.long.PushBack(f), q.inLong+f.log.Len()
	}
	for q.short.Len() > mostShortLogs {
		q.drop(q.short.Front())
	}
	for q.inLong > mostInLong && q.long.Len() > 1 {
		q.drop(q.long.Front())
	}
}

func (q *idleLogs) drop(place *list.Element) {
	f := place.Value.(*fold)
	q.remove(f)
	f.log = nil
}

func (q *idleLogs) remove(f *fold) {
	switch {
	case f.place == nil:
	case f.log.Len() < longLog:
		q.short.Remove(f.place)
	default:
		q.long.Remove(f.place)
		q.inLong -= f.log.Len()
	}
	f.place = nil
}
