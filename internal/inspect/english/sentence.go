// Package english says AICL messages in plain English, by fixed rules. It is
// for people who approve or audit a log, so a sentence leaves out nothing that
// a message says, and words that it does not know stand as they were
// written, in quotation marks where they could pass for its own.
package english

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
)

// Answered describes the message that another replies to. The zero value says that it is not known.
type Answered struct {
	Act   ast.Act
	From  ast.Name
	About string // its body in its own words, or the start of that; may be empty
}

// Sentence returns m as one sentence on one line, safe to print on a terminal.
func Sentence(m *ast.Message, answered Answered) string {
	parts := append([]string{Agent(m.From) + " " + predicate(m, answered)}, qualifiers(m)...)
	return diag.Printable(strings.Join(parts, ", ") + ".")
}

// Agent returns "@name", or "everyone" for the receiver of a broadcast.
func Agent(name ast.Name) string {
	if name == ast.Everyone {
		return "everyone"
	}
	return "@" + string(name)
}

// A template is how an act is said. {to} is the receiver, {it} the message that
// is answered, and body stands before the body, if there is one.
type template struct{ verb, body string }

var templates = [...]template{
	ast.Ask:     {"asks {to}", " whether it is so that "},
	ast.Tell:    {"tells {to}", ": "},
	ast.Do:      {"asks {to}", " to carry out "},
	ast.Ok:      {"tells {to} that it agrees to {it}", ": "},
	ast.No:      {"tells {to} that it refuses {it}", ": "},
	ast.Done:    {"tells {to} that it has finished {it}", ", with the result "},
	ast.Fail:    {"tells {to} that it could not handle {it}", ": "},
	ast.Prop:    {"proposes to {to}", ": "},
	ast.Acc:     {"tells {to} that it accepts {it}", ", on the terms "},
	ast.Rej:     {"tells {to} that it rejects {it}", ": "},
	ast.Def:     {"defines for {to}", " the word "},
	ast.Clar:    {"asks {to} to clarify {it}", ": "},
	ast.Why:     {"asks {to} for the evidence behind {it}", ": "},
	ast.Sub:     {"subscribes with {to}", " to events that match "},
	ast.Unsub:   {"tells {to} that it cancels {it}", ": "},
	ast.Retract: {"tells {to} that it withdraws {it}", ": "},
	ast.End:     {"ends the conversation with {to}", ": "},
}

func predicate(m *ast.Message, answered Answered) string {
	w := templateOf(m, answered)
	if m.ReplyTo != "" && !strings.Contains(w.verb, "{it}") {
		w.verb += ", in reply to {it}"
		if w.body[0] == ' ' {
			w.body = "," + w.body
		}
	}
	verb := strings.Replace(w.verb, "{to}", Agent(m.To), 1)
	verb = strings.Replace(verb, "{it}", antecedent(m.ReplyTo, answered), 1)
	switch {
	case len(m.Body) == 0:
		return verb
	case len(m.Body) > 1:
		return verb + w.body + wording.Series(operands(m.Body), "and")
	case m.Act == ast.Tell && answered.Act == ast.Ask && answered.From != m.From:
		return verb + w.body + answer(m.Body[0])
	}
	return verb + w.body + phrase(m.Body[0])
}

func templateOf(m *ast.Message, answered Answered) template {
	isQuestion := answered.Act == ast.Ask || answered.Act == ast.Why
	switch {
	case m.Act == ast.Ask:
		if wanted := Variables(m.Body); len(wanted) > 0 {
			return template{"asks {to}", " for " + wording.Series(wanted, "and") + " such that "}
		}
	case answered.From == m.From:
	case m.Act == ast.Tell && isQuestion:
		return template{"tells {to}, in answer to {it}", ": "}
	case m.Act == ast.Fail && isQuestion:
		return template{"tells {to} that it could not answer {it}", ": "}
	case m.Act == ast.Fail && answered.Act == ast.Do:
		return template{"tells {to} that it could not carry out {it}", ": "}
	case m.Act == ast.Ok && answered.Act == ast.Do:
		return template{"tells {to} that it takes on {it}", ": "}
	case m.Act == ast.Tell && answered.Act == ast.Sub:
		return template{"notifies {to} of an event for {it}", ": "}
	case m.Act == ast.Prop && answered.Act == ast.Prop:
		return template{"proposes to {to}, in place of {it}", ": "}
	}
	return templates[m.Act]
}

// answer is phrase for what answers a question.
func answer(t ast.Term) string {
	switch t := t.(type) {
	case *ast.Bool:
		if t.Value {
			return "yes"
		}
		return "no"
	case *ast.List:
		if len(t.Items) == 0 {
			return "nothing matches"
		}
		if !slices.ContainsFunc(t.Items, func(row ast.Term) bool { _, binds := row.(*ast.Map); return !binds }) {
			return wording.Count(len(t.Items), "result") + ", " + wording.Series(operands(t.Items), "and")
		}
	}
	if isNone(t) {
		return "nothing matches"
	}
	return phrase(t)
}

var nouns = map[ast.Act]string{
	ast.Ask: "question", ast.Tell: "statement", ast.Do: "request", ast.Ok: "agreement", ast.No: "refusal",
	ast.Done: "result", ast.Fail: "failure", ast.Prop: "proposal", ast.Acc: "acceptance", ast.Rej: "rejection",
	ast.Def: "definition", ast.Why: "request for evidence", ast.Sub: "subscription", ast.Unsub: "cancellation",
}

func antecedent(id ast.ID, answered Answered) string {
	if id == "" {
		return "a message that it does not name"
	}
	said := "the " + cmp.Or(nouns[answered.Act], "message") + " #" + string(id)
	if answered.About != "" {
		said += " (about " + quote(answered.About) + ")"
	}
	return said
}

// Variables returns, with their sigils, those that an answer to the question must bind.
func Variables(body []ast.Term) (names []string) {
	listed := map[string]bool{}
	for _, v := range validate.FreeVariables(ast.NewList(body...)) {
		if !listed[v.Name] {
			listed[v.Name], names = true, append(names, v.String())
		}
	}
	return names
}
