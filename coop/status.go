package coop

import (
	"cmp"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
)

// A Stage says how far a goal or a task has come.
type Stage string

// The stages.
const (
	StageWaiting   Stage = "waiting"   // a task that is not yet delegated
	StageSent      Stage = "sent"      // and not yet taken on
	StageWorking   Stage = "working"   // taken on
	StageDone      Stage = "done"      // with its artifacts
	StageReused    Stage = "reused"    // a task that an earlier attempt finished
	StageSkipped   Stage = "skipped"   // a task whose :if is false, or that needs such a one
	StageFailed    Stage = "failed"    // answered by fail, no or clar, or by a done that does not count
	StageRetracted Stage = "retracted" // withdrawn by its sender
)

// A Status is the state of a goal, as far as it has been followed.
type Status struct {
	Stage     Stage
	Tasks     []TaskStatus // in the plan's order, once that is told
	Artifacts []Artifact   // of the hub's done
	// Failure is set if the goal ended otherwise. Where the hub's reason cites
	// another message, Why is that message's.
	Failure *Failure
}

// A TaskStatus is the state of one task.
type TaskStatus struct {
	ID       TaskID
	Skill    Skill
	Agent    ast.Name // once it is delegated
	Stage    Stage
	Began    time.Time // when it was delegated
	Ended    time.Time
	Artifact *Artifact
	Failure  *Failure

	Failed           int // how many tries have failed and are followed by another
	Items, ItemsDone int // of a task with :each, once its list is known
}

// Status returns the state of the goal. It reads nothing from the bus. Results
// share memory with each other, and must not be altered.
func (p *Pursuit) Status() Status {
	if p.statusAt != len(p.c.messages) {
		p.status, p.statusAt = p.readStatus(), len(p.c.messages)
	}
	return p.status
}

func (p *Pursuit) readStatus() Status {
	a := p.c.attempt(p.goal)
	status := Status{Stage: StageSent, Tasks: slices.Grow([]TaskStatus(nil), len(a.steps))}
	for _, s := range a.steps {
		if s.status == nil {
			s.status = new(a.statusOf(s))
		}
		status.Tasks = append(status.Tasks, *s.status)
	}
	outcome := p.c.log.Outcome(p.goal.n)
	switch closer := p.c.at(outcome.By); {
	case closer == nil:
		if a.ok != nil {
			status.Stage = StageWorking
		}
	case !outcome.Failed() && !closer.forged:
		status.Stage = StageDone
		for _, form := range p.c.artifactsOf(p.goal.message, a.artifactFor) {
			artifact, _ := ParseArtifact(form) // artifactsOf has checked it
			status.Artifacts = append(status.Artifacts, artifact)
		}
	default:
		status.Stage, status.Failure = p.c.ending(closer)
	}
	return status
}

func (a *attempt) statusOf(s *step) TaskStatus {
	status := TaskStatus{ID: s.ID, Skill: s.Skill, Stage: StageWaiting, Failed: s.failed, Items: len(s.items), ItemsDone: len(s.items) - s.itemsLeft}
	switch {
	case s.skipped:
		status.Stage = StageSkipped
		return status
	case s.fault != nil:
		status.Stage, status.Failure = StageFailed, s.fault
		return status
	case len(s.items) > 0 && len(a.orders[s.items[0].ID]) > 0:
		first := a.orders[s.items[0].ID][0]
		status.Agent, status.Stage, status.Began = first.To, StageWorking, first.sentAt()
	case s.do != nil:
		status.Agent, status.Stage, status.Began = s.do.To, StageSent, s.do.sentAt()
		if a.c.okOf(s.do, s.do.To) != nil {
			status.Stage = StageWorking
		}
	}
	if setback := cmp.Or(s.setback, a.firstSetback(func(item *step) bool { return item.owner == s })); setback != nil {
		status.Stage, status.Failure = a.c.ending(setback)
		status.Ended = setback.sentAt()
	}
	if s.artifact != nil {
		artifact, _ := ParseArtifact(s.artifact) // artifactOf has checked it
		status.Stage, status.Artifact = StageReused, &artifact
		if !s.reused {
			status.Stage, status.Ended = StageDone, a.endOf(s)
		}
	}
	return status
}

// endOf returns when the last request of a finished step was answered.
func (a *attempt) endOf(s *step) (end time.Time) {
	for _, part := range s.parts() {
		if part.do == nil {
			continue
		}
		if at := a.c.at(a.c.log.Outcome(part.do.n).By).sentAt(); at.After(end) {
			end = at
		}
	}
	return end
}

// ending says how closer ended a request that has no result, with the first cause as the reason.
func (c *Conversation) ending(closer *message) (Stage, *Failure) {
	f, cause := failureIn(closer.Message), closer
	for {
		earlier := c.citedUnder(cause, ast.KeyWhy)
		if cause.forged || earlier == nil {
			break
		}
		cause = earlier
	}
	switch why := failureIn(cause.Message).Why; {
	case cause.forged:
		f = Failf(ast.FailDenied, "#%s does not carry the signature of @%s", cause.ID, cause.From)
	case cause.Act == ast.Done:
		f = Failf(cmp.Or(f.Code, ast.FailInternal), "the done #%s of @%s holds no artifact", cause.ID, cause.From)
	case why != nil:
		f.Why, f.Note = why, failureIn(cause.Message).Note
	}
	if closer.Act == ast.Retract {
		return StageRetracted, f
	}
	return StageFailed, f
}
