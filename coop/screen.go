package coop

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/ast/match"
	"github.com/aicl-go/aicl/coop/internal/typo"
	"github.com/aicl-go/aicl/validate"
)

// screen returns why no agent can serve request, or nil.
func (c *Conversation) screen(request *message) *Failure {
	if request.blocked != nil {
		return request.blocked
	}
	if request.forged {
		return Refusef("#%s does not carry the signature of @%s", request.ID, request.From)
	}
	if c.hasForgedOk(request) {
		return Refusef("the ok to #%s does not carry the signature of @%s", request.ID, c.self)
	}
	if heads := c.log.Unresolved(request.Message); len(heads) > 0 && request.Act != ast.Def {
		return AskBack(unknownWord(heads[0]))
	}
	return nil
}

// screenStrictly is screen for the built-in agents, which cannot keep to a budget, and test only the condition of a whole do.
func (c *Conversation) screenStrictly(request *message) *Failure {
	if f := c.screen(request); f != nil {
		return f
	}
	for _, key := range []string{"budget", ast.KeyIf} {
		inBody := slices.ContainsFunc(request.Body, func(t ast.Term) bool {
			f, ok := t.(*ast.Form)
			return ok && strings.HasPrefix(f.Head, "coop:") && f.Keys.Get(key) != nil
		})
		if inBody || (request.Keys.Get(key) != nil && (key != ast.KeyIf || request.Act != ast.Do)) {
			return Refusef("@%s cannot enforce :%s", c.self, key)
		}
	}
	if request.Act == ast.Do && c.okOf(request, c.self) == nil {
		if question := typo.QuestionStrictly(c.self, request.Keys); question != nil {
			return AskBack(question)
		}
	}
	return nil
}

// refuse closes request with f, or with a fail if it is too late for anything else.
func (d *decision) refuse(c *Conversation, request *message, f *Failure) {
	if c.okOf(request, c.self) != nil {
		f = f.asFail()
	}
	d.answer(request, f)
}

// answerOther deals with a request that is no goal or task for the agent. Of those to
// everyone, it answers only an ask about capabilities, and only if it has one
// that fits or speaks for all.
func (d *decision) answerOther(c *Conversation, request *message, capabilities []Capability, forAll bool) {
	pattern, objection := soleForm(request.Message, headCapability), c.screenStrictly(request)
	asksForSkills := request.Act == ast.Ask && pattern != nil && objection == nil
	switch {
	case asksForSkills:
		if answer, found := answerPattern(pattern, capabilities); found || forAll || request.To == c.self {
			d.say(request, request.Reply(ast.Tell, "", answer))
		}
	case request.To == ast.Everyone:
	case request.Act == ast.Do && request.blocked == nil && c.okOf(request, c.self) != nil:
		d.answer(request, interrupted("an earlier process took it on, and this one does not serve it"))
	case objection != nil:
		d.refuse(c, request, objection)
	case request.Act == ast.Why:
		d.say(request, request.Reply(ast.Tell, "", ast.RefTo(request.ReplyTo)).With(ast.KeySrc, c.evidence(request)))
	default:
		if answer := c.answerStatus(request); answer != nil {
			d.say(request, request.Reply(ast.Tell, "", answer))
		} else {
			d.refuse(c, request, Refusef("@%s cannot serve this %s", c.self, request.Act))
		}
	}
}

func (c *Conversation) evidence(why *message) ast.Term {
	if questioned := why.parent; questioned != nil {
		if _, ok := ast.AsRef(questioned.Keys.Get(ast.KeyWhy)); ok {
			return questioned.Keys.Get(ast.KeyWhy)
		}
	}
	return ast.NewForm("none")
}

// answerStatus returns the answer to (ask (status (ref #id) $s)), or nil if request is not that.
func (c *Conversation) answerStatus(request *message) ast.Term {
	f := soleForm(request.Message, "status")
	if request.Act != ast.Ask || f == nil || len(f.Args) != 2 {
		return nil
	}
	id, _ := ast.AsRef(f.Args[0])
	about, _ := c.log.Resolve(request.Message, id)
	status := "done"
	switch outcome := c.log.Outcome(about.N); {
	case outcome.Result == "":
		status = "unknown"
	case outcome.Result == validate.Pending:
		status = "pending"
	case outcome.Failed():
		status = "failed"
	}
	answer, _ := match.Answer(f.Args[1], []ast.Term{ast.Sym(status)})
	return answer
}
