package validate

import (
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// A Result says how a request ended.
type Result string

// The results. A message that is no request has none.
const (
	Pending   Result = "pending"   // it is still open
	Succeeded Result = "succeeded" // by a tell, done or acc, or the ok of what is no do
	Failed    Result = "failed"    // by a no, fail, rej or clar
	Countered Result = "countered" // a prop, by another prop
	Withdrawn Result = "withdrawn" // it was retracted, or sent again under its id
)

// An Outcome is how far a request has come. Messages are given by position, and 0 is none.
type Outcome struct {
	Result  Result
	By      int // what ended it: the retract if there is one, and else Answer
	Answer  int // the answer that closed it and stands; of slices, the last to come
	TakenBy int // the ok that stands
}

// Failed reports whether the request was turned down, failed or was withdrawn.
func (o Outcome) Failed() bool { return o.Result == Failed || o.Result == Withdrawn }

// Outcome says how the request at position n ended. A broadcast succeeded if it
// did with any agent, and is reported by the earliest such answer.
func (l *Log) Outcome(n int) Outcome {
	rec := l.requestAt(n)
	if rec == nil {
		return Outcome{}
	}
	if rec.request.crowd == nil {
		return l.withdrawal(rec, l.outcomeOf(rec, rec.request.sole))
	}
	best := Outcome{Result: Pending}
	for _, a := range rec.request.crowd.answers {
		if o := l.outcomeOf(rec, a); (o.Result == Pending || !rec.isOpen()) && o.outranks(best) {
			best = o
		}
	}
	if rec.act == ast.Def && best.Result != Succeeded {
		best = Outcome{Result: Succeeded} // a def to all counts whatever is answered
	}
	return l.withdrawal(rec, best)
}

// OutcomeFor is [Log.Outcome] for one of the agents that may answer a broadcast.
// For any other request it is the receiver's, and pending for any other agent.
func (l *Log) OutcomeFor(n int, agent ast.Name) Outcome {
	rec := l.requestAt(n)
	if rec == nil {
		return Outcome{}
	}
	var a answer
	if who := l.agents.index(agent); rec.to == who || rec.to == everyone {
		a = rec.request.answerOf(who)
	}
	return l.withdrawal(rec, l.outcomeOf(rec, a))
}

func (l *Log) requestAt(n int) *record {
	if n < 1 || n > l.Len() || l.at(serial(n)).request == nil {
		return nil
	}
	return l.at(serial(n))
}

func (l *Log) outcomeOf(request *record, a answer) Outcome {
	o := Outcome{Result: Succeeded, Answer: int(a.closedBy), TakenBy: int(a.takenBy)}
	switch {
	case !a.settles(request.act):
		o.Result = Pending
	case a.closedBy == 0:
		o.Answer = o.TakenBy
	case l.at(a.closedBy).act == ast.Prop:
		o.Result = Countered
	case turnsDown(l.at(a.closedBy).act):
		o.Result = Failed
	}
	o.By = o.Answer
	return o
}

func turnsDown(act ast.Act) bool {
	return act == ast.No || act == ast.Fail || act == ast.Rej || act == ast.Clar
}

func (*Log) withdrawal(request *record, o Outcome) Outcome {
	if request.retractedBy != 0 || (request.request.superseded && o.Result == Pending) {
		o.Result, o.By = Withdrawn, int(request.retractedBy)
	}
	return o
}

// outranks orders the answers to a broadcast: the better result first, and then the earlier.
func (o Outcome) outranks(other Outcome) bool {
	switch {
	case o.Result != other.Result:
		return o.Result.rank() > other.Result.rank()
	case o.Answer != other.Answer:
		return o.Answer < other.Answer
	}
	return o.TakenBy != 0 && (other.TakenBy == 0 || o.TakenBy < other.TakenBy)
}

func (r Result) rank() int {
	switch r {
	case Succeeded:
		return 3
	case Countered:
		return 2
	case Failed:
		return 1
	}
	return 0
}

// NextID returns "agent.n" for the n after the highest in any such id so far,
// whoever sent it. An n past 2³⁰ is stepped over, and not counted on from.
func (l *Log) NextID(agent ast.Name) ast.ID {
	for n := uint64(l.highest[agent]) + 1; ; n++ {
		if id := ast.ID(string(agent) + "." + strconv.FormatUint(n, 10)); l.latest(id) == 0 {
			return id
		}
	}
}

// countID takes note of an id for NextID.
func (l *Log) countID(id ast.ID) {
	const highestFollowed = 1 << 30
	dot := strings.LastIndexByte(string(id), '.')
	if dot < 0 || !isDigit(string(id), dot+1) {
		return
	}
	agent := ast.Name(id[:dot])
	if n, err := strconv.ParseUint(string(id[dot+1:]), 10, 32); err == nil && n <= highestFollowed && uint32(n) > l.highest[agent] {
		l.highest[agent] = uint32(n)
	}
}
