package coop

import (
	"cmp"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/media"
	"github.com/aicl-go/aicl/validate"
)

func isReassignment(m *message) bool {
	return m.Act == ast.Retract && formWith(m.Keys.Get(ast.KeyWhy), headReassigned) != nil
}

// wasReassigned reports whether the hub took do back before anybody had answered it.
func (c *Conversation) wasReassigned(do *message) bool {
	return len(do.replies) > 0 && isReassignment(do.replies[0]) && c.isRetracted(do)
}

func taskIDOf(do *message) TaskID {
	if id, ok := do.Keys.Get(keyTask).(*ast.Symbol); ok && isForWord(do) {
		return TaskID(id.Name)
	}
	if f := soleForm(do.Message, headTask); f != nil && len(f.Args) > 0 {
		if id, ok := f.Args[0].(*ast.Symbol); ok {
			return TaskID(id.Name)
		}
	}
	return ""
}

// isForWord reports whether a task's request is one for a served word.
func isForWord(request *message) bool { return request.Keys.Get(keyInputs) != nil }

func isAction(request *message) bool { return request.Act == ast.Do && isForWord(request) }

// isUnderWay reports whether an open request is an action that was taken on, and that waits for no person.
func (l *goalLog) isUnderWay(do *message) bool {
	asksBack := func(m *message) bool { return soleForm(m.Message, headQuestion) != nil && l.isOpen(m) }
	return isAction(do) && do.Keys.Get(keyHuman) == nil && l.okOf(do, do.To) != nil && l.setbackOf(do) == nil && !slices.ContainsFunc(l.asides[do], asksBack)
}

// lateArtifactOf returns the artifact of an action that was done only after its request had closed, or nil.
func (l *goalLog) lateArtifactOf(do *message) *ast.Form {
	for _, m := range l.asides[do] {
		if told := soleForm(m.Message, headOutcome); isAction(do) && m.Act == ast.Tell && told != nil && len(told.Args) == 2 {
			if done := formWith(told.Args[1], ast.Done.String()); done != nil {
				return resultArtifact(taskIDOf(do), resultIn(done.Args))
			}
		}
	}
	return nil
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
// Of the answer to a word, and of a person's done that holds none, it makes one.
func (c *Conversation) artifactOf(do *message) *ast.Form {
	if isForWord(do) {
		return c.wordArtifact(do)
	}
	if artifacts := c.artifactsOf(do, nil); len(artifacts) > 0 {
		return artifacts[0].With("task", ast.Sym(string(taskIDOf(do))))
	}
	done := c.at(c.log.Outcome(do.n).By)
	if do.Keys.Get(keyHuman) == nil || done == nil || done.Act != ast.Done || done.forged {
		return nil
	}
	artifact := Artifact{ID: string(taskIDOf(do)) + "-out", Type: "text", Task: taskIDOf(do)}
	if artifact.Value = resultIn(done.Body); artifact.Value != nil {
		artifact.Content = plainText(artifact.Value)
	}
	return artifact.Form()
}

// resultIn returns the terms of a body as one, with free text as a string, or nil if there are none.
func resultIn(body []ast.Term) ast.Term {
	if len(body) == 0 {
		return nil
	} else if len(body) > 1 {
		return ast.NewList(body...)
	} else if _, text, ok := ast.AsNL(body[0]); ok {
		return ast.Str(text)
	}
	return body[0]
}

// wordArtifact returns an action's result or a fact's value as an artifact, or nil while there is none.
func (c *Conversation) wordArtifact(request *message) *ast.Form {
	outcome := c.log.Outcome(request.n)
	if outcome.Result != validate.Succeeded {
		return nil
	}
	answer := c.at(outcome.By)
	if answer.forged || answer.Keys.Get(ast.KeyPart) != nil || answer.Keys.Get(ast.KeyIf) != nil {
		return nil
	}
	value := resultIn(answer.Body)
	if request.Act == ast.Ask {
		if value = answerIn(value); formWith(value, "none") != nil {
			value = nil
		}
	}
	return resultArtifact(taskIDOf(request), value)
}

// resultArtifact returns the artifact for what a word gave, which may be nil.
func resultArtifact(task TaskID, value ast.Term) *ast.Form {
	if blob := formWith(value, "blob"); blob != nil {
		file := Artifact{ID: string(task) + "-out", Type: "file", Task: task, Data: &BlobInfo{}}.Form().With("data", blob)
		if _, err := ParseArtifact(file); err == nil {
			return file
		}
	}
	return valueArtifact(task, cmp.Or[ast.Term](value, &ast.Null{}))
}

// valueArtifact returns the artifact of a task that has only a value. Its bytes are that as JSON.
func valueArtifact(task TaskID, value ast.Term) *ast.Form {
	return Artifact{ID: string(task) + "-out", Type: "data", Task: task, MIME: media.JSON, Value: value}.Form()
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
