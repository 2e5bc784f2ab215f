package coop

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/take"
)

const keyNote = take.KeyNote

// isPlain reports whether a do is one that needs no judging, as [take.Ledger.IsPlain] has it.
func (c *Conversation) isPlain(do *message) bool {
	if do.plain == nil {
		do.plain = new(c.ledger.IsPlain(do.n))
	}
	return *do.plain
}

// hasForgedOk reports whether somebody has spared a do its judgement by an ok in the agent's name.
func (c *Conversation) hasForgedOk(request *message) bool {
	ok := c.okOf(request, c.self)
	return ok != nil && ok.forged && request.Act == ast.Do && !c.isPlain(request)
}

// follow adds the messages of a step towards the ok of a do, and asks to be woken for the next.
func (d *decision) follow(c *Conversation, do *message, step take.Step) {
	for _, draft := range step.Send {
		*d = append(*d, move{draft: draft, serves: do, warned: true, judged: true, next: draft.Act == ast.Ok})
	}
	c.WakeAt(step.Wake)
}

// decideAlone returns the next step for a do to an agent that has no handler for any fact.
func (c *Conversation) decideAlone(do *message) take.Step {
	step := c.ledger.Decide(do.n, c.now)
	if step.State == take.NeedsFacts {
		fact := step.Needs[0]
		return c.ledger.Unanswered(do.n, c.now, fact, fmt.Sprintf("@%s is the source of %s, and has not told it", c.self, fact.Form.Head))
	}
	return step
}

// retractOrphans returns the retracts of what the agent has made for requests that are over.
func (c *Conversation) retractOrphans() (d decision) {
	for _, retract := range c.ledger.Orphans() {
		d = append(d, move{draft: retract, asIs: true})
	}
	return d
}
