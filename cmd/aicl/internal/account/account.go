// Package account tells, in a line for each step, what becomes of requests.
package account

import (
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/ast/match"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/wording"
)

// An Account follows some requests of a conversation, and all that is said for them. The zero value is ready.
type Account struct {
	found   map[ast.ID]bool // for each request, whether an earlier run sent it
	related map[ast.ID]*ast.Message
	roots   map[ast.ID]ast.ID // the request to which each related message belongs
	latest  ast.ID            // the request of the last line
}

// Follow adds a request, before its message comes.
func (a *Account) Follow(id ast.ID, found bool) {
	if a.found == nil {
		a.found, a.related, a.roots = map[ast.ID]bool{}, map[ast.ID]*ast.Message{}, map[ast.ID]ast.ID{}
	}
	a.found[id] = found
}

// Lines returns what there is to say of the conversation's next message, safe to print on a terminal. It may be nothing.
func (a *Account) Lines(m *ast.Message) string {
	if found, isRequest := a.found[m.ID]; isRequest {
		a.related[m.ID], a.roots[m.ID], a.latest = m, m.ID, m.ID
		return diag.Printable(heading(m)+map[bool]string{true: "  (sent before)"}[found]) + "\n"
	}
	cause, _ := ast.AsRef(m.Keys.Get(take.KeyFor))
	goal, _ := ast.AsRef(m.Keys.Get("goal"))
	var root ast.ID
	for _, id := range []ast.ID{goal, cause, m.ReplyTo} {
		if a.roots[id] != "" {
			root = a.roots[id]
		}
	}
	if root == "" {
		return ""
	}
	if a.roots[m.ID] = root; m.Act.IsRequest() {
		a.related[m.ID] = m
	}
	label, text := step(m, a.related[m.ReplyTo], m.ReplyTo == root)
	if label == "" {
		return ""
	}
	line := fmt.Sprintf("  %-9s%s\n", label, diag.Printable(text))
	if root != a.latest {
		a.latest, line = root, diag.Printable("#"+string(root))+", again\n"+line
	}
	return line
}

func heading(m *ast.Message) string {
	text := fmt.Sprintf("#%s @%s to %s: %s %s", m.ID, m.From, english.Agent(m.To), m.Act, body(m))
	if condition := m.Keys.Get(ast.KeyIf); condition != nil {
		text += " if " + condition.String()
	}
	return text
}

// step says what m does, which answers request unless that is nil. An empty label is for what goes without saying.
func step(m, request *ast.Message, isDirect bool) (label, text string) {
	by := fmt.Sprintf("@%s in #%s", m.From, m.ID)
	isQuestion := func(m *ast.Message) bool {
		return m != nil && m.Act == ast.Ask && len(m.Body) == 1 && strings.HasPrefix(m.Body[0].String(), "(coop:question ")
	}
	switch {
	case m.Act == ast.Ask && !isQuestion(m), m.Act == ast.Retract && !isDirect:
		return "", ""
	case m.Act == ast.Prop:
		return "waiting", fmt.Sprintf("for @%s to approve it in #%s", m.To, m.ID)
	case m.Act == ast.Acc:
		return "approved", "by " + by
	case m.Act == ast.Rej:
		return "declined", "by " + by + ": " + take.Reason(m)
	case m.Act == ast.Tell && isQuestion(request):
		return "answer", body(m) + ", says " + by
	case m.Act == ast.Tell && isDirect:
		return "answer", told(m, request) + ", says " + by
	case m.Act == ast.Tell && !strings.HasPrefix(body(m), "(coop:"):
		return "evidence", told(m, request) + ", says " + by
	case !isDirect && request != nil && request.Act == ast.Ask: // the refusal gives the reason
		return "", ""
	case !isDirect:
	case m.Act == ast.Ok:
		return "taken on", "by @" + string(m.From) + citing(m)
	case m.Act == ast.Done && m.Keys.Get(take.KeyNote) != nil:
		return "done", body(m) + "; " + take.Reason(m)
	case m.Act == ast.Done:
		return "done", body(m)
	case m.Act == ast.No:
		return "refused", reason(m)
	case m.Act == ast.Clar:
		return "failed", "it was not understood: " + reason(m)
	case m.Act == ast.Fail && m.Keys.Get(ast.KeyWhy) != nil && m.Keys.Get(ast.KeyWhy).String() == "(coop:interrupted)":
		return "failed", strings.TrimSuffix("it was interrupted, and may have run: "+take.Reason(m), ": (coop:interrupted)")
	case m.Act == ast.Fail:
		return "failed", fmt.Sprintf("%v: %s", m.Keys.Get(ast.KeyCode), reason(m))
	case m.Act == ast.Retract:
		return "given up", "by " + by
	}
	if isQuestion(m) {
		if _, question, ok := ast.AsNL(append(m.Body[0].(*ast.Form).Args, m.Body[0])[0]); ok {
			return "question", fmt.Sprintf("to @%s in #%s: %s", m.To, m.ID, question)
		}
	}
	return "also", english.Sentence(m, english.Answered{})
}

// reason is [take.Reason], with the runtime's own reasons in words too.
func reason(m *ast.Message) string {
	why, text := m.Keys.Get(ast.KeyWhy), take.Reason(m)
	if m.Act == ast.Clar && len(m.Body) > 0 {
		why = m.Body[0]
	}
	if why != nil && text == why.String() {
		return (&coop.Failure{Why: why}).Error()
	}
	return text
}

// told returns what m says, in the words of the question if it only gives that its values.
func told(m, question *ast.Message) string {
	if question == nil || len(m.Body) != 1 || len(question.Body) != 1 {
		return body(m)
	}
	if row, ok := m.Body[0].(*ast.Map); ok {
		return match.FromMap(row).Substitute(question.Body[0]).String()
	}
	if rows, ok := m.Body[0].(*ast.List); ok && len(rows.Items) > 0 {
		said := make([]string, len(rows.Items))
		for i, row := range rows.Items {
			said[i] = told(&ast.Message{Body: []ast.Term{row}}, question)
		}
		return strings.Join(said, " ")
	}
	return body(question) + " is " + body(m)
}

func citing(m *ast.Message) string {
	list, ok := m.Keys.Get(ast.KeySrc).(*ast.List)
	if !ok {
		return ""
	}
	var cited []string
	for _, item := range list.Items {
		if id, ok := ast.AsRef(item); ok {
			cited = append(cited, "#"+string(id))
		}
	}
	return ", citing " + wording.Series(cited, "and")
}

func body(m *ast.Message) string {
	parts := make([]string, len(m.Body))
	for i, t := range m.Body {
		parts[i] = t.String()
	}
	return strings.Join(parts, " ")
}
