package coop

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// keyStep numbers the step of a task's work that sent a message.
const keyStep = "step"

// The heads of the tells that stand in the log for a step's request that went to nobody.
const (
	headRefused  = "coop:refused"
	headRecalled = "coop:recalled"
)

// An Exchange is a request that work on a task has made, and how that ended.
type Exchange struct {
	Step    int // from 1; 0 for an action of an earlier try, which has run or may have
	Request *ast.Message
	// Answer is the message that closed it, or the agent's own retract if none came in time.
	// For a request that could not be sent, and for a forged answer, it is a refusal from "bus" that is in no log.
	Answer *ast.Message

	sent      *message // that stands for it in the log
	succeeded bool
	mayRun    bool // it was taken on, and nobody knows how far it got
}

// earlierTries returns the requests by which a hub has ordered a task before, for the same goal.
func (c *Conversation) earlierTries(task *message) (tries []*message) {
	goal := c.citedUnder(task, keyGoal)
	if goal == nil || task.Keys.Get(keyTry) == nil {
		return nil
	}
	for _, m := range c.messages[goal.n : task.n-1] {
		if len(m.made) > 0 && m.From == task.From && taskIDOf(m) == taskIDOf(task) && c.citedUnder(m, keyGoal) == goal {
			tries = append(tries, m)
		}
	}
	return tries
}

// historyOf returns the actions of a task's earlier tries that have run or may have,
// and then its own exchanges. Those that are open have no Answer.
func (c *Conversation) historyOf(task *message, tries []*message) (history []Exchange) {
	for _, try := range tries {
		for _, e := range c.historyOf(try, nil) {
			if e.Step = 0; e.Request.Act == ast.Do && (e.succeeded || e.mayRun) {
				history = append(history, e)
			}
		}
	}
	for _, m := range task.made {
		number, ok := m.Keys.Get(keyStep).(*ast.Number)
		if !ok {
			continue
		}
		step, _ := number.Int64()
		e := Exchange{Step: int(step), Request: m.Message, sent: m}
		if refused := soleForm(m.Message, headRefused); m.Act == ast.Tell && refused != nil && len(refused.Args) == 2 {
			if drafts, err := codec.ParseDrafts(plainText(refused.Args[0])); err == nil && len(drafts) == 1 {
				e.Request = drafts[0]
				e.Request.ID, e.Request.From = m.ID, m.From
			}
			e.Answer = refusalByBus(m, refused.Args[1])
		} else if recalled := soleForm(m.Message, headRecalled); m.Act == ast.Tell && recalled != nil {
			e.Request = ast.NewMessage(ast.Ask, m.ID, m.From, m.To, recalled.Args...)
			if e.Answer = recall(history, e.Request); e.Answer == nil {
				continue
			}
			e.succeeded = true
		} else {
			c.noteAnswer(&e)
		}
		history = append(history, e)
	}
	return history
}

func (c *Conversation) noteAnswer(e *Exchange) {
	outcome := c.log.Outcome(e.sent.n)
	answer, takenOn := c.at(outcome.By), outcome.TakenBy != 0 && e.sent.Act == ast.Do
	switch {
	case outcome.Result == validate.Pending:
	case answer == nil:
		e.Answer, e.mayRun = refusalByBus(e.sent, reasonText("a later message has taken its id")), takenOn
	case answer.forged:
		reason := fmt.Sprintf("#%s does not carry the signature of @%s", answer.ID, answer.From)
		e.Answer, e.mayRun = refusalByBus(e.sent, reasonText(reason)), takenOn
	default:
		whole := *answer.Message
		if whole.Act == ast.Done && whole.Keys.Get(ast.KeyPart) != nil {
			whole.Body = nil
			for _, slice := range e.sent.replies {
				if slice.Act == ast.Done && slice.From == whole.From && !slice.forged && !c.isRetracted(slice) {
					whole.Body = append(whole.Body, slice.Body...)
				}
			}
		}
		f := failureIn(&whole)
		e.Answer, e.succeeded = &whole, outcome.Result == validate.Succeeded
		e.mayRun = takenOn && (f.Act == ast.Retract || formWith(f.Why, headInterrupted) != nil || formWith(f.Why, headOverdue) != nil)
	}
}

func refusalByBus(sent *message, why ast.Term) *ast.Message {
	no := ast.NewMessage(ast.No, ast.ID(fmt.Sprint("bus.", sent.n)), "bus", sent.From).With(ast.KeyWhy, why)
	no.ReplyTo = sent.ID
	return no
}

// recalledID returns the id in an (ask (ref #id)).
func recalledID(request *ast.Message) (ast.ID, bool) {
	if request.Act != ast.Ask || len(request.Body) != 1 {
		return "", false
	}
	return ast.AsRef(request.Body[0])
}

// recall returns the earlier answer that request asks for again, or nil.
func recall(history []Exchange, request *ast.Message) *ast.Message {
	id, _ := recalledID(request)
	if i := slices.IndexFunc(history, func(e Exchange) bool { return e.Answer != nil && e.Answer.ID == id }); i >= 0 {
		return history[i].Answer
	}
	return nil
}

// wasRefused is false for a request that was tried and failed, which may go otherwise the next time.
func (e Exchange) wasRefused() bool {
	f := failureIn(e.Answer)
	return f.Act == ast.No || f.Act == ast.Clar || f.Code == ast.FailDenied
}

// A demand is equal for requests that want the same of the same agent.
type demand struct {
	act  ast.Act
	to   ast.Name
	body vocab.Key
}

func demandOf(m *ast.Message) demand { return demand{m.Act, m.To, vocab.KeyOf(m.Body...)} }

// checkRepeat returns the failure that stops work which insists on a request. One that was
// refused may come once more, under another :if or after a new request has succeeded, as a rule
// may want something done first. One that failed may come once more in any case.
func checkRepeat(history []Exchange, request *ast.Message) *Failure {
	var last Exchange
	want, seen, failures, progress := demandOf(request), map[demand]bool{}, 0, false
	for _, e := range history {
		d := demandOf(e.Request)
		switch _, recalls := recalledID(e.Request); {
		case d == want && e.succeeded:
			failures = 0
		case d == want:
			last, failures, progress = e, failures+1, false
		case e.succeeded && !recalls:
			progress = progress || !seen[d]
			seen[d] = true
		}
	}
	if failures == 0 || failures == 1 && (progress || !last.wasRefused() || conditionOf(last.Request) != conditionOf(request)) {
		return nil
	}
	return Failf(ast.FailDenied, "@%s was stopped, as it repeated a refused request, %s: %s",
		last.Request.From, diag.Shorten(plainText(request.Body[0])), take.Reason(last.Answer))
}

func conditionOf(m *ast.Message) vocab.Key {
	if condition := m.Keys.Get(ast.KeyIf); condition != nil {
		return vocab.KeyOf(condition)
	}
	return ""
}
