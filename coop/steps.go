package coop

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
)

const (
	// DefaultSteps is how many steps a model may take for one task if its agent sets no limit.
	DefaultSteps = 20
	// MaxRequests is how many requests one step may make.
	MaxRequests = 16

	// mostRemoves bounds a chain of agents that work for each other.
	mostRemoves = 8
	// mostRefusedBytes bounds the text of a refused request in the log.
	mostRefusedBytes = 64 << 10
)

// Requests returns the error by which a [Work] ends a step, if its specialist has Steps. Each
// draft is an ask or a do, with its receiver and its body. Once all are answered, the function
// is called again, and finds them in [Job.History].
//
// It may address the agents of [Specialist.Uses], and ask [Job.Requester]. An ask of (nl …) is a
// question in words, and an ask of (ref #id) gives an answer of the history again.
// A request that cannot be sent is answered with a refusal. Work that insists on a refused one fails.
func Requests(drafts ...*ast.Message) error { return &requests{drafts} }

type requests struct{ drafts []*ast.Message }

func (*requests) Error() string { return "it makes requests, and its specialist has no Steps" }

// A stepping is how far the work on a task has come in steps.
type stepping struct {
	tries   []*message // the earlier requests for the same task
	history []Exchange
	read    int // how many messages the conversation had when history was read

	unsent  []*ast.Message // what is left of the latest step's requests
	step    int            // the number of that step
	after   int            // how long the history is before the first of unsent
	refusal string         // why that one cannot be sent
}

func (w *workload) takesSteps(a *assignment) bool { return w.Steps > 0 && a.query == nil }

// awaitStep sends the requests of a step and withdraws those that are overdue. It reports whether the work must wait for any.
func (w *workload) awaitStep(d *decision, a *assignment) (waits bool) {
	c := w.c
	if a.read == 0 {
		a.tries = c.earlierTries(a.request)
	}
	if a.read != len(c.messages) {
		a.history, a.read = c.historyOf(a.request, a.tries), len(c.messages)
	}
	if n := len(a.history); n > 0 && a.history[n-1].Step != a.asked {
		a.asked, a.began, a.stop = a.history[n-1].Step, time.Time{}, nil
	}
	if len(a.history) != a.after { // another process has gone on in the agent's name
		a.unsent, a.refusal = nil, ""
	}
	if len(a.unsent) > 0 {
		w.sendNext(d, a)
		return true
	}
	for _, e := range a.history {
		if e.Answer != nil {
			continue
		}
		waits = true
		if by, ok := e.Request.Deadline(); ok && c.now.After(by) {
			d.insist(a.request, retraction(e.Request, overdue(TaskID(e.Request.ID)).Why))
		} else {
			c.wakeAfter(by)
		}
	}
	return waits
}

// endStep deals with work that has ended in err, and reports whether that was a step's requests or a question.
func (w *workload) endStep(d *decision, a *assignment, err error) bool {
	var drafts []*ast.Message
	if made, ok := errors.AsType[*requests](err); ok {
		drafts = slices.Clone(made.drafts)
	} else if q, ok := errors.AsType[*question](err); ok {
		drafts = []*ast.Message{{Act: ast.Ask, To: w.c.requesterOf(a.request), Body: []ast.Term{reasonText(q.text)}}}
	} else {
		return false
	}
	var stop *Failure
	if len(drafts) == 0 || len(drafts) > MaxRequests || slices.ContainsFunc(drafts, func(m *ast.Message) bool { return m == nil || len(m.Body) == 0 }) {
		stop = Failf(ast.FailInternal, "a step makes from 1 to %d requests, each with a body", MaxRequests)
	}
	for i := 0; i < len(drafts) && stop == nil; i++ {
		drafts[i] = asWanted(drafts[i])
		stop = checkRepeat(a.history, drafts[i])
	}
	if stop == nil && a.asked+1 >= w.Steps {
		stop = OverLimit("steps", ast.Int(int64(w.Steps)))
	}
	if stop != nil {
		d.refuse(w.c, a.request, stop)
		return true
	}
	a.unsent, a.step, a.after = drafts, a.asked+1, len(a.history)
	w.sendNext(d, a)
	return true
}

// asWanted returns what a draft wants, without the header and the keys that are the runtime's to write.
func asWanted(draft *ast.Message) *ast.Message {
	m := &ast.Message{Act: draft.Act, To: draft.To, Body: draft.Body, Keys: slices.DeleteFunc(slices.Clone(draft.Keys), func(f ast.Field) bool {
		return slices.Contains([]string{
			ast.KeyAt, ast.KeyConv, ast.KeySig, ast.KeyDigest, take.KeyFor, client.KeyUsage, client.KeyCalls, keyStep, keyGoal, keyHuman,
		}, f.Key)
	})}
	if _, _, inWords := ast.AsNL(m.Body[0]); inWords && m.Act == ast.Ask && len(m.Body) == 1 {
		m.Body = []ast.Term{questionForm(m.Body[0])}
	}
	return m
}

// sendNext sends the first request that is unsent, or the tell that stands for it in the log.
func (w *workload) sendNext(d *decision, a *assignment) {
	task, wanted := a.request, a.unsent[0]
	mv := move{serves: task, then: func() { a.unsent, a.after, a.refusal = a.unsent[1:], a.after+1, "" }}
	_, recalls := recalledID(wanted)
	switch refusal := cmp.Or(a.refusal, w.objectionTo(a, wanted)); {
	case refusal != "":
		mv.draft, mv.warned = besides(task.Message, ast.Tell, task.From, ast.NewForm(headRefused, ast.Str(refusedText(wanted)), reasonText(refusal))), true
	case recalls:
		mv.draft, mv.warned = besides(task.Message, ast.Tell, task.From, ast.NewForm(headRecalled, wanted.Body...)), true
	default:
		mv.draft = w.requestFor(task, wanted)
		mv.refused = func(refusal *Refusal) { a.refusal = cmp.Or(findingsInWords(refusal.Findings), refusal.Error()) }
	}
	mv.draft = mv.draft.With(take.KeyFor, ast.RefTo(task.ID)).With(keyStep, ast.Int(int64(a.step)))
	*d = append(*d, mv)
}

// objectionTo returns why the agent itself will not send a request, or "".
func (w *workload) objectionTo(a *assignment, wanted *ast.Message) string {
	_, removes := w.c.originOf(a.request)
	want := demandOf(wanted)
	id, recalls := recalledID(wanted)
	switch {
	case recalls && recall(a.history, wanted) == nil:
		return fmt.Sprintf("#%s is no answer to a request of this task", id)
	case recalls, wanted.Act == ast.Ask && wanted.To == w.c.requesterOf(a.request):
	case wanted.Act != ast.Ask && wanted.Act != ast.Do:
		return fmt.Sprintf("a step makes an ask or a do, and no %s", wanted.Act)
	case !slices.Contains(w.Uses, wanted.To):
		return fmt.Sprintf("@%s may give no %s to @%s", w.Name, wanted.Act, wanted.To)
	case removes >= mostRemoves:
		return fmt.Sprintf("this task has already passed through %d agents", removes)
	case slices.ContainsFunc(a.history, func(e Exchange) bool { return e.mayRun && demandOf(e.Request) == want }):
		return "the same action may have run already, so it is not sent again; find out whether it has, or give up"
	}
	return ""
}

// requestFor returns a request with the time for which its receiver, and any approver, is waited for.
func (w *workload) requestFor(task *message, wanted *ast.Message) *ast.Message {
	m := besides(task.Message, wanted.Act, wanted.To, wanted.Body...)
	m.Keys = slices.Concat(m.Keys, wanted.Keys)
	own, ok := m.Deadline()
	if !ok && m.Keys.Get(ast.KeyBy) != nil { // it is refused for that
		return m
	}
	wait := DefaultTimeout
	if wanted.To == w.c.requesterOf(task) {
		wait = take.DefaultApprovalTimeout
	}
	wait = cmp.Or(w.directory.Timeout(m.To), wait)
	if m.Act == ast.Do {
		receiver := take.Performer{Client: client.Client{Name: m.To, Vocabulary: w.Options.Vocabulary}, Directory: w.directory}
		wait += receiver.ApprovalTime(m.Body[0])
	}
	by, _ := task.Deadline()
	return m.With(ast.KeyBy, ast.Time(wake.Sooner(wake.Sooner(by, own), w.c.now.Add(wait)).Truncate(time.Microsecond)))
}

// refusedText returns a request as a draft or, if it is too long or has no text, a draft that quotes its start.
func refusedText(wanted *ast.Message) string {
	text, err := codec.Style{}.AppendDraft(nil, wanted)
	if err != nil || len(text) > mostRefusedBytes {
		return fmt.Sprintf("(%s %s)", wanted.Act, ast.Str(diag.Shorten(codec.Sprint(wanted.Body[0]))))
	}
	return string(text)
}
