package draft

import (
	"cmp"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/validate"
)

// A Place is where in a conversation an agent is about to speak.
type Place struct {
	Log     *validate.Log // the conversation so far
	Speaker ast.Name
	// Participants are the agents that can be addressed, with or without the
	// speaker. If it is nil, they are those in Log.
	Participants []ast.Name
}

// Others returns the participants but for the speaker, sorted.
func (p Place) Others() []ast.Name {
	others := slices.Clone(p.Participants)
	if others == nil {
		others = p.Log.Participants()
	}
	slices.Sort(others)
	return slices.DeleteFunc(slices.Compact(others), func(name ast.Name) bool { return name == p.Speaker || name == ast.Everyone })
}

// Expand returns the message that d stands for at p. It adds the id, the route
// and the reply, and nothing else. An id that d has is replaced by the speaker's
// next; a header with another sender is refused.
//
// Expand changes neither d nor the log, and does not validate the result. Of
// several drafts, record each message before the next is expanded. A done finds
// a do that was not yet taken on, so that the caller can supply the missing ok.
func (p Place) Expand(d *ast.Message) (*ast.Message, error) {
	m, err := p.address(d)
	if err != nil {
		return nil, err
	}
	m.ID = p.Log.NextID(p.Speaker)
	return m, nil
}

// Shorten returns the shortest draft that expands to m at p, which is the place
// just before m. The ids agree if the speaker numbers its messages as Expand does.
// Write the draft with [codec.Style.AppendDraft].
func (p Place) Shorten(m *ast.Message) (*ast.Message, error) {
	if _, err := p.address(m); err != nil {
		return nil, err
	}
	d := *m
	d.ID, d.From = "", ""
	_, route, reply := (&ast.Form{Args: m.Body}).Header() // these would be read as the header, were it left out
	for _, keep := range []struct{ to, reply bool }{{false, false}, {false, true}, {true, false}} {
		short := d
		if !keep.to && route < 0 {
			short.To = ""
		}
		if !keep.reply && reply < 0 {
			short.ReplyTo = ""
		}
		if back, err := p.address(&short); err == nil && back.To == m.To && back.ReplyTo == m.ReplyTo {
			return &short, nil
		}
	}
	if m.ReplyTo == "" {
		return nil, p.whichMessage(m, nil)
	}
	return &d, nil
}

// address returns a copy of d with its route and reply.
func (p Place) address(d *ast.Message) (*ast.Message, error) {
	if d.From != "" && d.From != p.Speaker {
		return nil, p.foreignHeader(d)
	}
	m := *d
	m.From = p.Speaker
	if m.ReplyTo == "" && (m.Act.Needs().Reply || m.Act == ast.Tell && m.To == "") {
		open := p.answerable(&m)
		if len(open) != 1 {
			return nil, p.whichMessage(&m, open)
		}
		m.ReplyTo = open[0].ID
	}
	var implied ast.Name
	if m.ReplyTo != "" {
		target, ok := p.Log.Resolve(&m, m.ReplyTo)
		if !ok {
			return nil, p.noSuchMessage(&m)
		}
		if implied = target.From; implied == p.Speaker {
			implied = target.To // a retract or an unsub follows the message that it withdraws
		}
	}
	if m.To = cmp.Or(m.To, implied); m.To == ast.Everyone || m.To != "" && m.To == implied {
		return &m, nil
	}
	switch others := p.Others(); {
	case m.To == "" && len(others) == 1:
		m.To = others[0]
	case !slices.Contains(others, m.To):
		return nil, p.whichReceiver(&m, others, implied)
	}
	return &m, nil
}

// answerable returns the open requests that m's act can answer, in m's :conv if it has one.
func (p Place) answerable(m *ast.Message) []validate.Entry {
	open := p.awaiting(m, m.Act)
	if len(open) == 0 && m.Act == ast.Done {
		open = slices.DeleteFunc(p.awaiting(m, ast.Ok), func(e validate.Entry) bool { return e.Act != ast.Do })
	}
	return open
}

func (p Place) awaiting(m *ast.Message, act ast.Act) []validate.Entry {
	var open []validate.Entry
	for _, request := range p.Log.Answerable(p.Speaker, act) {
		if named, ok := p.Log.Resolve(m, request.ID); ok && named.N == request.N {
			open = append(open, request.Entry)
		}
	}
	return open
}
