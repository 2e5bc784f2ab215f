// Package english says AICL messages in plain English, by fixed rules. It is
// for people who approve or audit a log, so a sentence leaves out nothing that
// a message says, and words that it does not know stand as they were written.
package english

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// Sentence returns m as one sentence on one line, safe to print on a terminal.
// answered is the message that m replies to, or nil if that is not known.
func Sentence(m, answered *ast.Message) string {
	parts := []string{Agent(m.From) + " " + predicate(m, answered)}
	for _, c := range clauses {
		if value := m.Keys.Get(c.key); value != nil {
			parts = append(parts, c.say(value))
		}
	}
	for _, field := range sorted(m.Keys) {
		if !hasClause(field.Key) {
			parts = append(parts, "with "+field.Key+" "+operand(field.Value))
		}
	}
	if m.Conf != nil {
		parts = append(parts, confidence(m.Conf))
	}
	return diag.Printable(strings.Join(parts, ", ") + ".")
}

// Agent returns "@name", or "everyone" for the receiver of a broadcast.
func Agent(name ast.Name) string {
	if name == ast.Everyone {
		return "everyone"
	}
	return "@" + string(name)
}

// A wording is how an act is said. {to} is the receiver, {it} the message that
// is answered, and body stands before the body, if there is one.
type wording struct{ verb, body string }

var wordings = [...]wording{
	ast.Ask:     {"asks {to}", " whether this holds: "},
	ast.Tell:    {"tells {to}", ": "},
	ast.Do:      {"asks {to}", " to carry out "},
	ast.Ok:      {"tells {to} that it agrees to {it}", ": "},
	ast.No:      {"tells {to} that it refuses {it}", ": "},
	ast.Done:    {"tells {to} that it has finished {it}", ", with the result "},
	ast.Fail:    {"tells {to} that it failed at {it}", ": "},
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

func predicate(m, answered *ast.Message) string {
	w := wordingOf(m, answered)
	if m.ReplyTo != "" && !strings.Contains(w.verb, "{it}") {
		w.verb += ", in reply to {it}"
		if w.body[0] == ' ' {
			w.body = "," + w.body
		}
	}
	verb := strings.Replace(w.verb, "{to}", Agent(m.To), 1)
	verb = strings.Replace(verb, "{it}", antecedent(m.ReplyTo, answered), 1)
	switch len(m.Body) {
	case 0:
		return verb
	case 1:
		return verb + w.body + answer(m.Body[0], answered)
	}
	return verb + w.body + Series(operands(m.Body), "and")
}

func wordingOf(m, answered *ast.Message) wording {
	switch {
	case m.Act == ast.Ask:
		if wanted := variables(m.Body); len(wanted) > 0 {
			return wording{"asks {to}", " for " + Series(wanted, "and") + " such that: "}
		}
	case answered == nil || answered.From == m.From:
	case m.Act == ast.Tell && (answered.Act == ast.Ask || answered.Act == ast.Why):
		return wording{"answers {to} on {it}", ": "}
	case m.Act == ast.Tell && answered.Act == ast.Sub:
		return wording{"notifies {to} of an event for {it}", ": "}
	case m.Act == ast.Prop && answered.Act == ast.Prop:
		return wording{"proposes to {to} in place of {it}", ": "}
	}
	return wordings[m.Act]
}

// answer is phrase, but for the yes or no that answers a question.
func answer(t ast.Term, answered *ast.Message) string {
	truth, ok := t.(*ast.Bool)
	switch {
	case !ok || answered == nil || answered.Act != ast.Ask:
		return phrase(t)
	case truth.Value:
		return "yes"
	}
	return "no"
}

var nouns = map[ast.Act]string{
	ast.Ask: "question", ast.Tell: "statement", ast.Do: "request", ast.Ok: "agreement", ast.No: "refusal",
	ast.Done: "result", ast.Fail: "failure", ast.Prop: "proposal", ast.Acc: "acceptance", ast.Rej: "rejection",
	ast.Def: "definition", ast.Why: "request for evidence", ast.Sub: "subscription", ast.Unsub: "cancellation",
}

func antecedent(id ast.ID, answered *ast.Message) string {
	if id == "" {
		return "a message that it does not name"
	}
	if answered != nil && nouns[answered.Act] != "" {
		return nouns[answered.Act] + " #" + string(id)
	}
	return "message #" + string(id)
}

// variables returns those that a question asks for: all but the ones that "all" and "some" bind.
func variables(body []ast.Term) []string {
	var names []string
	listed, bound := map[string]bool{}, map[string]int{}
	var visit func(ast.Term) bool
	visit = func(t ast.Term) bool {
		switch t := t.(type) {
		case *ast.Var:
			if !listed[t.Name] && bound[t.Name] == 0 {
				listed[t.Name], names = true, append(names, t.String())
			}
		case *ast.Form:
			if v := quantified(t); v != nil {
				bound[v.Name]++
				ast.Walk(&ast.Form{Args: t.Args[1:], Keys: t.Keys}, visit)
				bound[v.Name]--
				return false
			}
		}
		return true
	}
	ast.Walk(ast.NewList(body...), visit)
	return names
}

func quantified(f *ast.Form) *ast.Var {
	if (f.Head != "all" && f.Head != "some") || len(f.Args) == 0 {
		return nil
	}
	v, _ := f.Args[0].(*ast.Var)
	return v
}

// A clause says one of a message's keys.
type clause struct {
	key string
	say func(ast.Term) string
}

// clauses are in the order in which they are said.
var clauses = [...]clause{
	{ast.KeyGloss, after("meaning ")},
	{ast.KeyArgs, parameters},
	{ast.KeyRet, after("giving ")},
	{ast.KeyURI, after("described at ")},
	{ast.KeyPart, part},
	{ast.KeyIf, after("only if ")},
	{ast.KeyBy, after("due by ")},
	{ast.KeyEta, after("expecting to finish within ")},
	{ast.KeyCode, after("with the code ")},
	{ast.KeyWhy, reason},
	{ast.KeySrc, after("citing as evidence ")},
	{ast.KeyDigest, after("bound to the digest ")},
	{ast.KeyConv, after("in conversation ")},
	{ast.KeyAt, after("sent ")},
	{ast.KeySig, func(ast.Term) string { return "with a signature attached" }},
}

func hasClause(key string) bool {
	for _, c := range clauses {
		if c.key == key {
			return true
		}
	}
	return false
}

func after(words string) func(ast.Term) string {
	return func(t ast.Term) string { return words + phrase(t) }
}

func parameters(t ast.Term) string {
	if list, ok := t.(*ast.List); ok {
		return "taking " + cmp.Or(Series(operands(list.Items), "and"), "nothing")
	}
	return "taking " + operand(t)
}

func part(t ast.Term) string {
	if list, ok := t.(*ast.List); ok && len(list.Items) == 2 {
		return "as part " + operand(list.Items[0]) + " of " + operand(list.Items[1])
	}
	return "as part " + operand(t)
}

func reason(t ast.Term) string {
	if f, ok := t.(*ast.Form); ok && f.Head == "ref" {
		return "because of " + phrase(t)
	}
	return "for the reason: " + phrase(t)
}

func confidence(c *ast.Confidence) string {
	const digits = 12 // hides the noise of multiplying a binary fraction
	percent, _ := strconv.ParseFloat(strconv.FormatFloat(100*c.Value, 'g', digits, 64), 64)
	return "with " + strconv.FormatFloat(percent, 'f', -1, 64) + "% confidence"
}
