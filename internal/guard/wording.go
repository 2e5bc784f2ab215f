package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// This file holds what a model is told.

const madeByAnother = "This call was not made again. An equal call waited for the same approval, and has been made. Check its effect before you repeat it."

// mostAdvice bounds the calls that one refusal suggests.
const mostAdvice = 8

func notMade(why error) string {
	return "This call was not made: " + sentence(why.Error())
}

func unknownOutcome(why error) string {
	return "This call was passed on, and its outcome is unknown: " + sentence(why.Error()) + " It may have had its effect, so check that before you repeat it."
}

func sentence(text string) string {
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

func ruleText(rule *vocab.Rule) string {
	if rule.Gloss == "" {
		return "the rule " + rule.Name + "."
	}
	return "the rule " + rule.Name + ": " + sentence(rule.Gloss)
}

// refused words the no that a call got. If facts are missing that tools can give, it names those calls.
func (s *session) refused(c *call, result take.Result, rulings []validate.Ruling) string {
	plain := "This call was not made: " + sentence(result.Reason)
	if result.Answer.Message == nil {
		return plain
	}
	why, ok := ast.AsForm(result.Answer.Message.Keys.Get(ast.KeyWhy), "coop:rule")
	if !ok || len(why.Args) == 0 {
		return plain
	}
	name, _ := ast.AsText(why.Args[0])
	i := slices.IndexFunc(rulings, func(r validate.Ruling) bool { return r.Rule.Name == name && r.Verdict() == vocab.Unknown })
	if i < 0 {
		return plain
	}
	var steps []string
	for _, fact := range rulings[i].Facts {
		if calls := s.callsFor(fact, c); len(calls) > 0 && len(steps) < mostAdvice {
			step := "First call " + strings.Join(calls, ", or ") + "."
			if fact.Unusable != "" {
				step = "An earlier result " + fact.Unusable + ". " + step
			}
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return plain
	}
	return "This call was not made, because of " + ruleText(rulings[i].Rule) + "\n" + strings.Join(steps, "\n") + "\nThen make this call again."
}

// callsFor words the calls, other than the refused one, that would give a missing fact its value.
func (s *session) callsFor(fact validate.Fact, refused *call) (calls []string) {
	if fact.Value != nil || fact.Word == nil {
		return nil
	}
	for _, f := range fact.Calls() {
		tool, ok := codec.NameOfHead(string(s.Rules.name), f.Head)
		if !ok || f.Head == refused.form.Head || len(calls) == mostAdvice {
			continue
		}
		known := slices.DeleteFunc(namedParts(refused.catalog.vocabulary, f), func(part ast.Field) bool { return len(variablesIn(part.Value)) > 0 })
		if arguments, err := codec.CallArguments(&ast.Form{Head: f.Head, Keys: known}); err == nil && len(known) > 0 {
			if text, err := codec.PlainJSON(arguments); err == nil {
				tool += " with " + string(text)
			}
		}
		calls = append(calls, tool)
	}
	return calls
}

// awaitsApproval says who must approve a call, and how.
func (s *session) awaitsApproval(wait take.Wait, rulings []validate.Ruling) string {
	var b strings.Builder
	b.WriteString("This call has not been made yet.")
	for _, r := range rulings {
		if r.WantsApproval() {
			fmt.Fprintf(&b, " It needs the approval of %s, because of %s", wording.Or(r.Approval.Approvers), ruleText(r.Rule))
		}
	}
	b.WriteString("\nDo not approve it yourself. Ask the user to have it looked at and answered, with yes or no:\n")
	for i, approver := range wait.Approvers {
		who := slices.Concat([]string{"--as", string(approver)}, s.StoreFlags)
		id := "ID" // the inbox shows it
		if len(wait.Proposals) == len(wait.Approvers) {
			id = string(wait.Proposals[i])
		}
		fmt.Fprintf(&b, "  aicl inbox %s\n  aicl answer %[1]s %s yes\n", wording.Shell(who...), wording.Shell(string(s.Conv), id))
	}
	b.WriteString("Then make the same call again, with the same arguments. The request expires a day after it was first made.")
	return b.String()
}
