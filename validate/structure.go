package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
)

const (
	messageShape = "a message is (ACT #id @from>@to body…)"
	proseMend    = "a transcript holds only messages: delete prose and labels, or put them after a ; as a comment"

	longestHeader = 4 // terms, if it is written as #a.1 @a > @b
)

// notAMessage explains what a top-level term lacks.
func notAMessage(t ast.Term) diag.Diagnostic {
	if t == nil {
		t = &ast.Null{}
	}
	k := newRemark(Structure, "", t.Position(), quote(t)+" stands outside any message")
	switch t := t.(type) {
	case *ast.Form:
		k.explainForm(t)
	case *ast.Symbol:
		k.Text, k.Help = "the word "+k.Text, proseMend
		if _, isAct := ast.ActNamed(t.Name); isAct {
			k.Help += "; a message has round brackets: (" + t.Name + " #a.1 @a>@b …)"
		}
	case *ast.Keyword:
		k.Help = "a key belongs inside its message; look for a ) that closed that too early"
	case *ast.Ref, *ast.Route, *ast.Reply, *ast.List, *ast.Map:
		k.Help = messageShape + ", in round brackets"
	default:
		k.Help = proseMend
	}
	return diag.Diagnostic(k)
}

func (k *remark) explainForm(f *ast.Form) {
	id, route, _ := f.Header()
	switch _, isAct := ast.ActNamed(f.Head); {
	case !isAct && id < 0 && route < 0:
		k.help("wrap it in one, as in (tell #a.1 @a>@b %s); if it is prose, put it after a ; as a comment", quote(f))
	case !isAct:
		k.Text = short(f.Head) + " is not an act, so this is no message"
		var names []string
		for _, act := range ast.Acts() {
			names = append(names, act.String())
		}
		if act, ok := actMeantBy(f.Head); ok {
			k.help("did you mean %s? Otherwise use %s", act, wording.Or(names))
		} else {
			k.help("%suse %s", didYouMean(f.Head, names), wording.Or(names))
		}
	default:
		k.Text = fmt.Sprintf("this %s has %s, so it is no message", f.Head, lacking(id < 0, route < 0))
		k.help("%s, as in (%s #a.1 @a>@b …)", messageShape, f.Head)
		k.mendHeader(f.Args[:min(len(f.Args), longestHeader)], id < 0, route < 0)
	}
}

// mendHeader names the typo if the first few terms of a form are nearly its id or its route.
func (k *remark) mendHeader(first []ast.Term, noID, noRoute bool) {
	var agents []ast.Term
	for _, t := range first {
		if is[*ast.Agent](t) {
			agents = append(agents, t)
		}
	}
	switch {
	case noID && !noRoute && slices.IndexFunc(first, is[*ast.Route]) == 1 && (is[*ast.Symbol](first[0]) || is[*ast.Number](first[0])):
		k.help("an id starts with #: write #%s", quote(first[0]))
	case noRoute && !noID && len(agents) > 1:
		k.help("a route is one word, without spaces: write %s>%s", quote(agents[0]), quote(agents[1]))
	case noRoute && !noID && len(agents) == 1:
		k.help("a route names the sender and then the receiver, as in @a>@b, or @a>* for everyone")
	}
}

func lacking(id, route bool) string {
	switch {
	case id && route:
		return "no id and no route"
	case id:
		return "no id"
	}
	return "no route"
}

// actMeantBy returns the act for a word that English or another agent language has in its place.
func actMeantBy(word string) (ast.Act, bool) {
	switch strings.ToLower(word) {
	case "query", "question":
		return ast.Ask, true
	case "inform", "answer", "reply", "respond", "response", "say", "notify":
		return ast.Tell, true
	case "request", "command", "order":
		return ast.Do, true
	case "ack", "agree", "confirm", "yes":
		return ast.Ok, true
	case "refuse", "deny", "decline":
		return ast.No, true
	case "result", "complete", "completed":
		return ast.Done, true
	case "failure", "failed", "error":
		return ast.Fail, true
	case "propose", "proposal", "offer", "counter":
		return ast.Prop, true
	case "accept":
		return ast.Acc, true
	case "reject":
		return ast.Rej, true
	case "define":
		return ast.Def, true
	case "clarify", "not-understood":
		return ast.Clar, true
	case "subscribe":
		return ast.Sub, true
	case "unsubscribe":
		return ast.Unsub, true
	case "cancel", "withdraw":
		return ast.Retract, true
	case "bye", "close":
		return ast.End, true
	}
	return 0, false
}
