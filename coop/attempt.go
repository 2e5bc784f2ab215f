package coop

import (
	"cmp"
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
	c       *Conversation
	goal    *post
	ok      *post   // nil until the hub takes the goal on
	steps   []*step // in the plan's order; nil until that is told
	byID    map[TaskID]*step
	running []*post // the goal's tasks that are open, in order
}

// A step is a task of the plan.
type step struct {
	Task
	sources  []*step     // the steps that must be done first; nil for one that the plan lacks
	do       *post       // nil until it is delegated
	artifact *ast.Form   // nil until it is done
	setback  *post       // the message that ended it without an artifact, or nil
	status   *TaskStatus // nil until it is asked for
	reused   bool        // the artifact is from an earlier attempt
	visited  bool
}

// attempt returns goal's progress, which holds until the next message is added.
func (c *Conversation) attempt(goal *post) *attempt {
	if c.attempts[goal] == nil {
		c.attempts[goal] = c.readAttempt(goal)
	}
	return c.attempts[goal]
}

// updateAttempts takes in the latest post p, which replies to parent if that is
// not nil. Most messages of a goal concern one task, and change only its step.
// After any other, the attempts are read anew.
func (c *Conversation) updateAttempts(p, parent *post) {
	do := cmp.Or(parent, p)
	if do.goal == nil || (p != do && p.goal != nil) {
		clear(c.attempts)
		return
	}
	for goal, a := range c.attempts {
		switch s := a.byID[taskIDOf(do)]; {
		case goal.retries(do.goal), s != nil && s.reused: // what can be reused may have changed
			delete(c.attempts, goal)
		case goal == do.goal:
			a.note(do)
		}
	}
}

// retries reports whether the goal p follows the attempt first, at any remove.
func (p *post) retries(first *post) bool {
	return p.earlier != nil && (p.earlier == first || p.earlier.retries(first))
}

func (c *Conversation) readAttempt(goal *post) *attempt {
	a := &attempt{c: c, goal: goal, ok: c.reply(goal, goal.To, ast.Ok), byID: map[TaskID]*step{}}
	if plan := c.planOf(goal); plan != nil {
		for _, task := range plan.Tasks {
			s := &step{Task: task}
			a.steps, a.byID[task.ID] = append(a.steps, s), s
		}
	}
	for _, s := range a.steps {
		for _, id := range s.after() {
			s.sources = append(s.sources, a.byID[id])
		}
	}
	for _, do := range goal.tasks {
		a.note(do)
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

// note takes in the state of one of the goal's tasks. Only a step's first do counts for it.
func (a *attempt) note(do *post) {
	i, listed := slices.BinarySearchFunc(a.running, do, byPosition)
	if open := a.c.isOpen(do); open && !listed {
		a.running = slices.Insert(a.running, i, do)
	} else if listed && !open {
		a.running = slices.Delete(a.running, i, i+1)
	}
	s := a.byID[taskIDOf(do)]
	if s == nil || do.forged || (s.do != nil && s.do != do) {
		return
	}
	s.do, s.artifact, s.setback, s.status = do, a.c.artifactOf(do), nil, nil
	if s.artifact == nil {
		s.setback = a.c.setbackOf(do)
	}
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
	for _, source := range s.sources {
		if !a.reuse(source, earlier) {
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
func (s *step) isReady() bool {
	return s.do == nil && s.artifact == nil && !slices.ContainsFunc(s.sources, func(source *step) bool {
		return source == nil || source.artifact == nil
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

// setbackOf returns the message that ended a task that has no artifact, or nil.
func (c *Conversation) setbackOf(do *post) *post {
	if answer := cmp.Or(c.reply(do, do.To, ast.Fail, ast.No, ast.Clar), c.reply(do, do.From, ast.Retract)); answer != nil || c.isOpen(do) {
		return answer
	}
	return c.reply(do, do.To, ast.Done)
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
