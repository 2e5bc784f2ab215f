package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

// mostListed is how many ids or agents an error offers.
const mostListed = 10

func (p Place) foreignHeader(d *ast.Message) error {
	return refuse(CodeForeignHeader, cmp.Or(d.RoutePos, d.Pos),
		"write only your own messages, and leave out the id and the route",
		"this message is from @%s, but you are @%s", diag.Shorten(string(d.From)), p.Speaker)
}

// whichMessage explains why m, which has no reply, needs one. open is what it could answer.
func (p Place) whichMessage(m *ast.Message, open []validate.Entry) error {
	if len(open) > 1 {
		return refuse(CodeWhichMessage, m.Pos, fmt.Sprintf("name one after the act, as in (%c ^%s …)", m.Act.Letter(), open[0].ID),
			"%d open messages can take this %s: %s", len(open), m.Act, listEntries(open))
	}
	if !answersRequests(m.Act) {
		return refuse(CodeWhichMessage, m.Pos, p.offerTargets(m), "this %s must name its message with ^id", m.Act)
	}
	help := p.offerAnswers()
	if m.Act == ast.Tell {
		help = "to tell something unasked, name the receiver: " + listReceivers(p.Others()) + "; " + help
	}
	return refuse(CodeWhichMessage, m.Pos, help, "no open message can take this %s", m.Act)
}

func answersRequests(act ast.Act) bool {
	return slices.ContainsFunc(ast.Acts(), func(request ast.Act) bool { return request.AnsweredBy(act) })
}

func (p Place) noSuchMessage(m *ast.Message) error {
	var help string
	switch open := p.answerable(m); {
	case len(open) > 0:
		help = "reply to " + listEntries(open)
	case !answersRequests(m.Act):
		help = p.offerTargets(m)
	default:
		help = p.offerAnswers()
	}
	return refuse(CodeWhichMessage, cmp.Or(m.ReplyPos, m.Pos), help, "there is no message #%s to reply to", diag.Shorten(string(m.ReplyTo)))
}

// offerAnswers says what the speaker owes, and with which acts.
func (p Place) offerAnswers() string {
	acts := map[int][]string{}
	for _, act := range ast.Acts() {
		for _, request := range p.Log.Answerable(p.Speaker, act) {
			acts[request.N] = append(acts[request.N], act.String())
		}
	}
	var offers []string
	for _, request := range p.Log.Open() {
		if fitting := acts[request.N]; fitting != nil {
			offers = append(offers, fmt.Sprintf("the %s ^%s takes %s", request.Act, request.ID, list(fitting, " or ")))
		}
	}
	if offers == nil {
		return "nothing waits for your answer"
	}
	return list(offers, ", and ")
}

// offerTargets lists the latest messages that m can be about, which are no open requests to the speaker.
func (p Place) offerTargets(m *ast.Message) string {
	var targets []validate.Entry
	for at := p.Log.Len(); at > 0 && len(targets) < mostListed; at-- {
		if entry, _ := p.Log.At(at); p.canBeAbout(m.Act, entry) {
			targets = append(targets, entry)
		}
	}
	if targets == nil {
		return "no message so far can take it"
	}
	return "it can be about " + listEntries(targets)
}

func (p Place) canBeAbout(act ast.Act, e validate.Entry) bool {
	switch own := e.From == p.Speaker; {
	case e.Retracted:
		return false
	case act == ast.Unsub:
		return own && e.Act == ast.Sub
	case act == ast.Retract:
		return own && e.Act != ast.Retract
	default:
		return !own && (e.To == p.Speaker || e.To == ast.Everyone)
	}
}

// whichReceiver explains why m's receiver is missing or wrong. implied is the one that its reply leads to, if any.
func (p Place) whichReceiver(m *ast.Message, others []ast.Name, implied ast.Name) error {
	help := "put the receiver after the act: " + listReceivers(others)
	if implied != "" {
		help = fmt.Sprintf("leave the receiver out; this reply goes to @%s", implied)
	}
	switch pos := cmp.Or(m.RoutePos, m.Pos); m.To {
	case "":
		return refuse(CodeWhichReceiver, pos, help, "this %s does not say whom it is for", m.Act)
	case p.Speaker:
		return refuse(CodeWhichReceiver, pos, help, "this %s is addressed to @%s, but that is you", m.Act, p.Speaker)
	default:
		return refuse(CodeWhichReceiver, pos, help, "@%s is not in this conversation", diag.Shorten(string(m.To)))
	}
}

func listEntries(entries []validate.Entry) string {
	items := make([]string, len(entries))
	for i, e := range entries {
		items[i] = fmt.Sprintf("^%s (%s from @%s)", e.ID, e.Act, e.From)
	}
	return list(items, " or ")
}

func listReceivers(others []ast.Name) string {
	items := []string{">* for everyone"}
	for _, name := range others {
		items = append(items, ">"+string(name))
	}
	return list(append(items[1:], items[0]), " or ")
}

func list(items []string, beforeLast string) string {
	if len(items) > mostListed {
		items = append(items[:mostListed:mostListed], fmt.Sprintf("%d more", len(items)-mostListed))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + beforeLast + items[len(items)-1]
}
