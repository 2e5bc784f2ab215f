package coop

import (
	"errors"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// An attempt is a goal's progress as the log shows it. The hub decides by it,
// and the requester reports it.
type attempt struct {
	c     *Conversation
	goal  *post
	ok    *post   // nil until the hub takes the goal on
	steps []*step // in the plan's order; nil until that is told
	byID  map[TaskID]*step
}

// A step is a task of the plan.
type step struct {
	Task
	do       *post     // nil until it is delegated
	artifact *ast.Form // nil until it is done
	reused   bool      // the artifact is from an earlier attempt
	visited  bool
}

func (c *Conversation) attempt(goal *post) *attempt {
	a := &attempt{c: c, goal: goal, ok: c.reply(goal, goal.To, ast.Ok), byID: map[TaskID]*step{}}
	plan := c.planOf(goal)
	if plan == nil {
		return a
	}
	for _, task := range plan.Tasks {
		s := &step{Task: task}
		a.steps, a.byID[task.ID] = append(a.steps, s), s
	}
	for _, do := range goal.tasks {
		if s := a.byID[taskIDOf(do)]; s != nil && s.do == nil && !do.forged {
			s.do, s.artifact = do, c.artifactOf(do)
		}
	}
	if goal.earlier != nil {
		finished := map[TaskID][]*post{}
		for earlier := goal.earlier; earlier != nil; earlier = earlier.earlier {
			for _, do := range earlier.tasks {
				finished[taskIDOf(do)] = append(finished[taskIDOf(do)], do)
			}
		}
		for _, s := range a.steps {
			a.reuse(s, finished)
		}
	}
	return a
}

// planOf returns the plan that goal's hub told, or nil.
func (c *Conversation) planOf(goal *post) *Plan {
	for _, r := range goal.replies {
		if r.Act != ast.Tell || r.From != goal.To || r.forged || c.isRetracted(r) {
			continue
		}
		if r.plan == nil && soleForm(r.Message, headPlan) != nil {
			if plan, err := ParsePlan(r.Body[0]); err == nil && len(plan.Tasks) > 0 {
				r.plan = &plan
			}
		}
		if r.plan != nil {
			return r.plan
		}
	}
	return nil
}

func taskIDOf(do *post) TaskID {
	if f := soleForm(do.Message, headTask); f != nil && len(f.Args) > 0 {
		if id, ok := f.Args[0].(*ast.Symbol); ok {
			return TaskID(id.Name)
		}
	}
	return ""
}

// artifactsOf returns the well-formed artifacts in the done that closed request, or in its slices.
func (c *Conversation) artifactsOf(request *post) []*ast.Form {
	if c.isOpen(request) || c.isRetracted(request) {
		return nil
	}
	var artifacts []*ast.Form
	for _, r := range request.replies {
		if r.Act != ast.Done || c.isRetracted(r) {
			continue
		}
		if r.forged {
			return nil
		}
		artifacts = append(artifacts, formsIn(r.Body, headArtifact)...)
	}
	return slices.DeleteFunc(artifacts, func(f *ast.Form) bool {
		_, err := ParseArtifact(f)
		return err != nil
	})
}

// artifactOf returns the artifact of a task that is done, or nil. It names its task, whatever the specialist wrote.
func (c *Conversation) artifactOf(do *post) *ast.Form {
	if artifacts := c.artifactsOf(do); len(artifacts) > 0 {
		return artifacts[0].With("task", ast.Sym(string(taskIDOf(do))))
	}
	return nil
}

// reuse gives s the artifact of an earlier do that asked for exactly the same,
// provided that nothing before s has to run again.
func (a *attempt) reuse(s *step, earlier map[TaskID][]*post) bool {
	if s == nil || s.visited || s.do != nil {
		return s != nil && s.reused
	}
	s.visited = true
	for _, id := range s.after() {
		if !a.reuse(a.byID[id], earlier) {
			return false
		}
	}
	for _, do := range earlier[s.ID] {
		if artifact := a.c.artifactOf(do); artifact != nil && codec.Equal(do.Body[0], a.order(s)) {
			s.artifact, s.reused = artifact, true
			break
		}
	}
	return s.reused
}

// isReady reports whether s is yet to be delegated and can be.
func (a *attempt) isReady(s *step) bool {
	return s.do == nil && s.artifact == nil && !slices.ContainsFunc(s.after(), func(id TaskID) bool {
		return a.byID[id] == nil || a.byID[id].artifact == nil
	})
}

// order returns a ready step's task with the artifacts that it takes in their places.
func (a *attempt) order(s *step) *ast.Form {
	return s.replacing(func(t ast.Term) ast.Term {
		if id, ok := sourceTask(t); ok {
			return a.byID[id].artifact
		}
		return nil
	}).Form()
}

// setback returns the message that ended s without an artifact, or nil.
func (a *attempt) setback(s *step) *post {
	if s.do == nil || s.artifact != nil {
		return nil
	}
	if answer := a.c.reply(s.do, s.do.To, ast.Fail, ast.No, ast.Clar); answer != nil {
		return answer
	}
	if retract := a.c.reply(s.do, s.do.From, ast.Retract); retract != nil {
		return retract
	}
	if a.c.isOpen(s.do) {
		return nil
	}
	return a.c.reply(s.do, s.do.To, ast.Done)
}

// failureAfter returns how a goal fails after a task's setback.
func failureAfter(setback *post) *Failure {
	f := failureIn(setback.Message).asFail()
	if setback.forged {
		f.Code = ast.FailDenied
	} else if setback.Act == ast.Retract {
		return f // it holds the reason for which the hub began to close the goal
	}
	f.Why = ast.RefTo(setback.ID)
	return f
}

// running returns the goal's tasks that are open.
func (a *attempt) running() []*post {
	return slices.DeleteFunc(slices.Clone(a.goal.tasks), func(do *post) bool { return !a.c.isOpen(do) })
}

// findingsInWords returns a list of findings on one line, without their places.
func findingsInWords(err error) string {
	findings, ok := errors.AsType[diag.List](err)
	if !ok {
		return err.Error()
	}
	texts := make([]string, len(findings))
	for i, d := range findings {
		if texts[i] = d.Text; d.Help != "" {
			texts[i] += " (" + d.Help + ")"
		}
	}
	return strings.Join(texts, "; ")
}
