package coop

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/take"
)

// A backlog finds, in the replay of an inbox, the conversations worth reading:
// those in which a request by or to the agent may be open. It errs on that
// side, and keeps nothing of the others.
type backlog map[Conv]map[requestKey]ast.Act

type requestKey struct {
	conv string // the text of its :conv
	id   ast.ID
}

// pin keeps conv whatever follows.
func (b backlog) pin(conv Conv) { b.open(conv, requestKey{}, 0) }

func (b backlog) open(conv Conv, key requestKey, act ast.Act) {
	if b[conv] == nil {
		b[conv] = map[requestKey]ast.Act{}
	}
	b[conv][key] = act
}

func (b backlog) note(event Event, keepAll bool) {
	if event.Kind != Stored {
		return
	}
	m, conv := event.Message, ""
	if name := m.Keys.Get(ast.KeyConv); name != nil {
		conv = codec.Sprint(name)
	}
	if m.Act.IsRequest() {
		b.open(event.Conv, requestKey{conv, m.ID}, m.Act)
	}
	target := requestKey{conv, m.ReplyTo}
	act, isOpen := b[event.Conv][target]
	switch {
	case keepAll && event.Conv != AgentsConv,
		m.Act == ast.Retract && !isOpen,                     // a retracted answer reopens its request
		m.Act == ast.Prop && m.Keys.Get(take.KeyFor) != nil: // an approval may be left to retract
		b.pin(event.Conv)
	case m.ReplyTo != "" && isOpen && surelyCloses(m, act):
		if delete(b[event.Conv], target); len(b[event.Conv]) == 0 {
			delete(b, event.Conv)
		}
	}
}

func surelyCloses(reply *ast.Message, request ast.Act) bool {
	if (request == ast.Do && reply.Act == ast.Clar) || (reply.Act == ast.Ok && (request == ast.Do || request == ast.Sub)) {
		return false
	}
	return reply.Act == ast.Retract || (request.AnsweredBy(reply.Act) && reply.Keys.Get(ast.KeyPart) == nil)
}
