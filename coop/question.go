package coop

import (
	"cmp"
	"crypto/rand"
	"errors"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/validate"
)

// mostQuestions bounds the questions that work on one request may ask.
const mostQuestions = 20

// Question returns the error by which a [Work] or a [Handler] asks whoever made
// the request, or its goal. Once that is answered, the function is called again
// from its start, with the answer. So it must ask before it has any effect.
func Question(text string) error { return &question{text} }

// ErrQuestion is what [errors.Is] finds in a [Question], which is no failure.
var ErrQuestion = errors.New("it asks")

type question struct{ text string }

func (q *question) Error() string { return ErrQuestion.Error() + ": " + q.text }
func (q *question) Unwrap() error { return ErrQuestion }

// An inquiry is the questions that work on a request has asked, as the log shows them.
type inquiry struct {
	answers []ast.Term
	asked   int
	latest  *message // the last question; nil if there is none
	answer  *message // what closed it; nil while it is open
	resumed *message // the tell that the work has begun again since
}

func (c *Conversation) inquiryOf(request *message) (in inquiry) {
	for _, m := range request.made {
		if m.Act == ast.Tell && soleForm(m.Message, headResumed) != nil {
			in.resumed = m
		} else if m.Act == ast.Ask && soleForm(m.Message, headQuestion) != nil {
			outcome := c.log.Outcome(m.n)
			in.asked, in.latest, in.answer, in.resumed = in.asked+1, m, c.at(outcome.By), nil
			if outcome.Result == validate.Succeeded && !in.answer.forged && len(in.answer.Body) > 0 {
				in.answers = append(in.answers, answerIn(in.answer.Body[0]))
			}
		}
	}
	return in
}

// answerIn returns the value of $answer, or else all that was said.
func answerIn(said ast.Term) ast.Term {
	if bound, ok := said.(*ast.Map); ok && len(bound.Entries) == 1 {
		if _, isVariable := bound.Entries[0].Key.(*ast.Var); isVariable {
			return bound.Entries[0].Value
		}
	}
	return said
}

// setback returns why the work cannot go on, if its last question, which has had no answer, will get none.
func (in inquiry) setback(c *Conversation) *Failure {
	switch {
	case in.answer != nil && in.answer.forged:
		return Failf(ast.FailDenied, "#%s does not carry the signature of @%s", in.answer.ID, in.answer.From)
	case in.answer != nil:
		return Failf(ast.FailDenied, "@%s did not answer the question #%s: %s", in.latest.To, in.latest.ID, take.Reason(in.answer.Message))
	}
	by, _ := in.latest.Deadline()
	if !by.IsZero() && c.now.After(by) {
		return Failf(ast.FailTimeout, "@%s did not answer the question #%s in time", in.latest.To, in.latest.ID)
	}
	c.wakeAfter(by)
	return nil
}

// requesterOf returns who is asked about a request: whoever made it, or the goal or first request behind it.
func (c *Conversation) requesterOf(request *message) ast.Name {
	if origin, _ := c.originOf(request); origin.From != c.self {
		return origin.From
	}
	return request.From
}

func questionForm(text ast.Term) *ast.Form {
	return ast.NewForm(headQuestion, text, ast.Variable("answer"))
}

// askBack returns the ask that puts q to whoever made the request or its goal.
func (c *Conversation) askBack(request *message, q *question, directory take.Directory) *ast.Message {
	to := c.requesterOf(request)
	by, _ := request.Deadline()
	by = wake.Sooner(by, c.now.Add(cmp.Or(directory.Timeout(to), take.DefaultApprovalTimeout))).Truncate(time.Microsecond)
	ask := besides(request.Message, ast.Ask, to, questionForm(reasonText(q.text)))
	return ask.With(take.KeyFor, ast.RefTo(request.ID)).With(ast.KeyBy, ast.Time(by))
}

// resumption returns the tell that work on a do begins again. Like the ok, it is
// stored first, so that a restart can tell whether the work may have run.
func (in inquiry) resumption(request *message) *ast.Message {
	tell := besides(request.Message, ast.Tell, request.From, ast.NewForm(headResumed, ast.RefTo(in.answer.ID)))
	return tell.With(take.KeyFor, ast.RefTo(request.ID)).With(take.KeyNonce, ast.Str(rand.Text()))
}
