package validate

import (
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
)

// refuse reports a finding that leaves the message without effect.
func (r *review) refuse(code diag.Code, pos ast.Pos, format string, args ...any) *remark {
	r.void = true
	return r.report(code, pos, format, args...)
}

// checkReply decides whether the message may reply to its target at all, and then what the reply does.
func (r *review) checkReply() {
	if r.target == 0 {
		r.reportNoTarget()
		return
	}
	target := r.log.at(r.target)
	if r.rightAddress(target) && r.rightParty(target) && r.rightAnswer(target) {
		r.checkAnswer(target)
	}
	if target.retractedBy != 0 {
		r.report(StaleReply, r.m.ReplyPos, "#%s was retracted before this reply", short(target.id)).
			see(r.log.note(target.retractedBy, "it is retracted here")).
			help("a retracted message needs no reply; drop this one")
	}
}

func (r *review) reportNoTarget() {
	m := r.m
	elsewhere := r.log.latest(m.ReplyTo)
	if elsewhere == 0 {
		k := r.refuse(BadReply, m.ReplyPos, "no earlier message has the id #%s", short(m.ReplyTo))
		k.help("after the ^, put the id of a message that was already sent%s", r.likelyTarget())
		r.log.omitted.blameMessage(k, m.ReplyTo)
		return
	}
	where, mend := " outside any named conversation", "drop :conv from this reply"
	if conv := r.log.convs.names[r.log.at(elsewhere).conv]; conv != "" {
		where, mend = inConv(conv), "write :conv "+short(conv)+", or leave :conv out"
	}
	r.refuse(BadReply, m.ReplyPos, "there is no #%s%s; that id is used%s", short(m.ReplyTo), inConv(r.convName), where).
		see(r.log.note(elsewhere, "the message with that id")).
		help("%s", mend)
}

func (r *review) seeTarget() diag.Note {
	return r.log.note(r.target, "the "+r.log.at(r.target).act.String()+" that it replies to")
}

func (l *Log) agent(i nameIndex) string {
	if i == everyone {
		return string(ast.Everyone)
	}
	return "@" + short(l.agents.names[i])
}

func (r *review) rightAddress(target *record) bool {
	m := r.m
	if m.Act == ast.Retract || m.Act == ast.Unsub {
		return r.ownToWithdraw(target)
	}
	if target.to == everyone || r.to == target.from {
		return true
	}
	sender := r.log.agent(target.from)
	mend := fmt.Sprintf("send it to %s: @%s>%[1]s", sender, short(m.From))
	if r.from == target.from {
		mend = fmt.Sprintf("to follow up your own message, drop ^%s and cite it with (ref #%[1]s)", short(target.id))
	} else if r.log.agents.names[target.from] == m.To+"-" {
		mend = fmt.Sprintf("a route has no arrow: %s> names an agent %[1]s, so drop the - from the route of #%s", sender, short(target.id))
	}
	r.refuse(BadReply, m.RoutePos, "a reply to #%s must be addressed to its sender, %s", short(target.id), sender).
		see(r.seeTarget()).help("%s", mend)
	return false
}

func (r *review) ownToWithdraw(target *record) bool {
	m := r.m
	switch {
	case r.from != target.from:
		r.refuse(BadReply, m.ReplyPos, "only its sender, %s, can %s #%s", r.log.agent(target.from), m.Act, short(target.id)).
			see(r.seeTarget()).help("name a message of your own; to turn down another's, answer no or rej")
	case m.Act == ast.Unsub && target.act != ast.Sub:
		r.refuse(BadReply, m.ReplyPos, "unsub cancels a sub, but #%s is %s", short(target.id), withArticle(target.act)).
			see(r.seeTarget()).help("name the sub, or use retract to withdraw another kind of message")
	case target.act == ast.Retract:
		r.refuse(BadReply, m.ReplyPos, "#%s is a retract, and that cannot be retracted", short(target.id)).
			see(r.seeTarget()).help("send the withdrawn message again under a new id")
	default:
		return true
	}
	return false
}

func isVerdict(act ast.Act) bool {
	switch act {
	case ast.Ok, ast.No, ast.Done, ast.Fail, ast.Acc, ast.Rej:
		return true
	}
	return false
}

func (r *review) rightParty(target *record) bool {
	m := r.m
	switch own := r.from == target.from; {
	case target.request == nil:
		return true
	case own && isVerdict(m.Act):
		r.refuse(WrongParty, m.RoutePos, "@%s cannot answer its own %s with %s", short(m.From), target.act, m.Act).
			see(r.seeTarget()).help("wait for another agent's answer, or withdraw it with retract")
	case !own && target.to != everyone && r.from != target.to:
		r.refuse(WrongParty, m.RoutePos, "#%s was sent to %s, so @%s cannot reply to it", short(target.id), r.log.agent(target.to), short(m.From)).
			see(r.seeTarget()).help("drop ^%s and cite it with (ref #%[1]s); a request that anyone may answer is sent to *", short(target.id))
	default:
		return true
	}
	return false
}

func (r *review) rightAnswer(target *record) bool {
	act := r.m.Act
	if !isVerdict(act) || target.act.AnsweredBy(act) {
		return true
	}
	mend := fmt.Sprintf("%s needs no answer; check the id after ^", withArticle(target.act))
	if target.request != nil {
		mend = fmt.Sprintf("%s is answered by %s", withArticle(target.act), wording.Or(target.act.Answers()))
	}
	var k *remark
	switch id := short(target.id); {
	case act == ast.Ok && target.act == ast.Ask:
		k = r.refuse(OkForAsk, r.m.Pos, "#%s is a question, and ok does not answer it", id)
	case act == ast.Done && target.act == ast.Ask:
		k = r.refuse(DoneForAsk, r.m.Pos, "#%s is a question, and done does not answer it", id)
	case act == ast.Ok:
		k = r.report(OkMisplaced, r.m.Pos, "#%s is %s, which ok does not take on", id, withArticle(target.act))
	default:
		k = r.refuse(WrongAnswer, r.m.Pos, "#%s is %s, which %s does not answer", id, withArticle(target.act), act)
	}
	k.see(r.seeTarget()).help("%s", mend)
	return false
}
