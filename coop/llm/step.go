package llm

import (
	"context"
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// A step is a specialist's turn, in which it answers its task or makes requests for it.
type step struct {
	*turn
	job     *coop.Job
	example string // of the done
	past    past

	artifact coop.Artifact // of the reply that passed
}

func (v Voice) stepOf(ctx context.Context, job *coop.Job) (*step, error) {
	s := &step{job: job, example: fmt.Sprintf(doneExample, job.Task.ID)}
	s.turn = v.answering(job.Message, fmt.Sprintf(specialistDuty, s.example), "")
	if job.Requester != "" {
		s.listener = job.Requester
	}
	s.account, s.parse, s.judge, s.unchecked = job.Account, s.drafted, s.findFault, isRequest
	s.tolerated = codeMisdirected
	s.acts = []ast.Act{ast.Ok, ast.Done, ast.No, ast.Fail, ast.Clar}
	s.offer = grammar.Turn{Acts: s.acts, Task: job.Task.ID}
	s.acts = append(slices.Clip(s.acts), ast.Ask)
	if job.Accepted {
		s.history = append(s.history, s.history[0].Reply(ast.Ok, ast.ID(s.speaker)+".0"))
	}
	for _, e := range job.History { // so that it can cite them
		for _, m := range []ast.Message{*e.Request, *e.Answer} {
			m.Keys = m.Keys.Without(ast.KeyConv)
			s.history = append(s.history, &m)
		}
	}
	if len(job.Colleagues) > 0 {
		s.introduce(job.Colleagues)
	}
	if job.LastStep {
		s.offer.Acts = []ast.Act{ast.Ok, ast.Done, ast.No, ast.Fail}
	}
	var err error
	s.past, err = v.pastOf(ctx, job)
	return s, err
}

func isRequest(m *ast.Message) bool { return m.Act == ast.Ask || m.Act == ast.Do }

func (s *step) findFault(said []*ast.Message, _ *validate.Log) diag.List {
	requests := slices.DeleteFunc(slices.Clone(said), func(m *ast.Message) bool { return !isRequest(m) })
	answers := slices.ContainsFunc(said, func(m *ast.Message) bool { return !isRequest(m) && m.Act != ast.Ok })
	switch empty := slices.IndexFunc(requests, func(m *ast.Message) bool { return len(m.Body) == 0 }); {
	case len(requests) > 0 && answers:
		return offTask(requests[0].Pos, "write only the requests, and wait for their answers", "the reply holds both requests and an answer to the task")
	case len(requests) > coop.MaxRequests:
		return offTask(requests[coop.MaxRequests].Pos, "make the rest later", "a reply holds at most %d requests", coop.MaxRequests)
	case empty >= 0:
		return offTask(requests[empty].Pos, "say what you want", "the %s has no body", requests[empty].Act)
	case len(requests) > 0:
		return s.misdirected(requests)
	case !answers && len(s.job.Colleagues) > 0 && !s.job.LastStep: // to call for a result would make it claim one
		return offTask(ast.Pos{}, "make a request, or if the work is done write "+s.example, "the task is taken on already")
	}
	answer, findings := s.soleAnswer(said, s.example)
	switch {
	case answer == nil:
	case answer.ReplyTo != s.job.Message.ID && answer.Act != ast.Clar:
		findings = offTask(answer.Pos, "write ^"+string(s.job.Message.ID), "this does not answer the task")
	case answer.Act == ast.Done:
		s.artifact, findings = artifactIn(answer, s.past.blobs, s.example)
	}
	return findings
}

// outcome returns the error by which the work ends, unless the reply is a done.
func (s *step) outcome(said []*ast.Message) error {
	var requests []*ast.Message
	for _, m := range said {
		if m.Act == ast.Clar {
			m = &ast.Message{Act: ast.Ask, To: s.listener, Body: []ast.Term{ast.NL("en", doubtInWords(m.Body[0]))}}
		}
		if isRequest(m) {
			requests = append(requests, m)
		}
	}
	if len(requests) > 0 {
		return coop.Requests(requests...)
	}
	return refusalIn(said)
}

// doubtInWords returns the question that a clar's body puts.
func doubtInWords(doubt ast.Term) string {
	f, ok := doubt.(*ast.Form)
	if !ok || len(f.Args) == 0 {
		return fmt.Sprintf("What does %s mean?", doubt)
	}
	switch text, isString := f.Args[0].(*ast.String); {
	case f.Head == "parse" && isString:
		return text.Value
	case f.Head == "amb" && len(f.Args) == 2:
		return fmt.Sprintf("Which of %s does %s mean?", f.Args[1], f.Args[0])
	}
	return fmt.Sprintf("What does %s mean?", f.Args[0])
}
