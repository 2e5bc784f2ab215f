package coop

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/validate"
)

// An attempt is a goal's progress as the log shows it. The hub decides by it,
// and the requester reports it.
type attempt struct {
	c       *Conversation
	goal    *goalState
	ok      *message // nil until the hub takes the goal on
	steps   []*step  // in the plan's order; nil until that is told
	byID    map[TaskID]*step
	running []*message // the goal's tasks that are open, in order
}

// A step is a task of the plan.
type step struct {
	Task
	sources  []*step     // the steps that must be done first; nil for one that the plan lacks
	do       *message    // nil until it is delegated
	artifact *ast.Form   // nil until it is done
	setback  *message    // the message that ended it without an artifact, or nil
	status   *TaskStatus // nil until it is asked for
	reused   bool        // the artifact is from an earlier attempt
	visited  bool
}

func (l *goalLog) readAttempt(goal *goalState) *attempt {
	a := &attempt{c: l.Conversation, goal: goal, ok: l.okOf(goal.message, goal.To), byID: map[TaskID]*step{}}
	if plan := l.planOf(goal); plan != nil {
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
		finished := map[TaskID][]*message{}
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

// note takes in the state of one of the goal's tasks. Only a step's first do counts
// for it, but for those that were taken back for another agent.
func (a *attempt) note(do *message) {
	i, listed := slices.BinarySearchFunc(a.running, do, byPosition)
	if open := a.c.isOpen(do); open && !listed {
		a.running = slices.Insert(a.running, i, do)
	} else if listed && !open {
		a.running = slices.Delete(a.running, i, i+1)
	}
	s := a.byID[taskIDOf(do)]
	if s == nil || do.forged || a.c.wasReassigned(do) || (s.do != nil && s.do != do) {
		return
	}
	s.do, s.artifact, s.setback, s.status = do, a.c.artifactOf(do), nil, nil
	if s.artifact == nil {
		s.setback = a.c.setbackOf(do)
	}
}

func isReassignment(m *message) bool {
	return m.Act == ast.Retract && formWith(m.Keys.Get(ast.KeyWhy), headReassigned) != nil
}

// wasReassigned reports whether the hub took do back before anybody had answered it.
func (c *Conversation) wasReassigned(do *message) bool {
	return len(do.replies) > 0 && isReassignment(do.replies[0]) && c.isRetracted(do)
}

func taskIDOf(do *message) TaskID {
	if f := soleForm(do.Message, headTask); f != nil && len(f.Args) > 0 {
		if id, ok := f.Args[0].(*ast.Symbol); ok {
			return TaskID(id.Name)
		}
	}
	return ""
}

// artifactsOf returns the well-formed artifacts in the done that closed request, or in its slices.
// Unless replace is nil, the bodies are rewritten with it first.
func (c *Conversation) artifactsOf(request *message, replace func(ast.Term) ast.Term) []*ast.Form {
	if c.log.Outcome(request.n).Result != validate.Succeeded {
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
		body := r.Body
		if replace != nil {
			body = []ast.Term{ast.Rewrite(ast.NewList(body...), replace)}
		}
		artifacts = append(artifacts, formsIn(body, headArtifact)...)
	}
	return slices.DeleteFunc(artifacts, func(f *ast.Form) bool {
		_, err := ParseArtifact(f)
		return err != nil
	})
}

// artifactOf returns the artifact of a task that is done, or nil. It names its task, whatever the specialist wrote.
// Of a person's done that holds none, it makes one.
func (c *Conversation) artifactOf(do *message) *ast.Form {
	if artifacts := c.artifactsOf(do, nil); len(artifacts) > 0 {
		return artifacts[0].With("task", ast.Sym(string(taskIDOf(do))))
	}
	done := c.at(c.log.Outcome(do.n).By)
	if do.Keys.Get(keyHuman) == nil || done == nil || done.Act != ast.Done || done.forged {
		return nil
	}
	artifact := Artifact{ID: string(taskIDOf(do)) + "-out", Type: "text", Task: taskIDOf(do)}
	if len(done.Body) == 1 {
		artifact.Value = done.Body[0]
	} else if len(done.Body) > 1 {
		artifact.Value = ast.NewList(done.Body...)
	}
	if _, text, ok := ast.AsNL(artifact.Value); ok {
		artifact.Value = ast.Str(text)
	}
	if artifact.Value != nil {
		artifact.Content = plainText(artifact.Value)
	}
	return artifact.Form()
}

// reuse gives s the artifact of an earlier do that asked for exactly the same,
// provided that nothing before s has to run again.
func (a *attempt) reuse(s *step, earlier map[TaskID][]*message) bool {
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
	return s.replacing(a.resolve).Form()
}

// resolve returns the artifact that t stands for if it is (coop:from ID), and else nil.
func (a *attempt) resolve(t ast.Term) ast.Term {
	if id, ok := sourceTask(t); ok && a.byID[id] != nil && a.byID[id].artifact != nil {
		return a.byID[id].artifact
	}
	return nil
}

// setbackOf returns the message that ended a task that has no artifact, or nil.
// A clar does so even after an ok, as a hub has no more to tell.
func (c *Conversation) setbackOf(do *message) *message {
	outcome := c.log.Outcome(do.n)
	if i := slices.IndexFunc(do.replies, func(r *message) bool { return r.Act == ast.Clar && r.From == do.To && !c.isRetracted(r) }); i >= 0 && outcome.Answer == 0 {
		return do.replies[i]
	}
	return c.at(outcome.By)
}

// failureAfter returns how a goal fails after a task's setback.
func failureAfter(setback *message) *Failure {
	f := failureIn(setback.Message).asFail()
	if setback.forged {
		f.Code = ast.FailDenied
	} else if setback.Act == ast.Retract {
		return f // it holds the reason for which the hub began to close the goal
	}
	f.Why, f.Note = ast.RefTo(setback.ID), ""
	return f
}

func findingsInWords(err error) string { return served.InWords(err) }
