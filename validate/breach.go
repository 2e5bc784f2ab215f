package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/vocab"
)

// A Breach is one way in which a form fails a rule, in words.
type Breach struct {
	Code diag.Code // [RuleBroken], [RuleUnproven] or [ApprovalMissing]
	Text string    // with the rule's name and gloss, and the part that failed
	Help string    // what would mend it
}

// Breaches returns the findings that an ok would get for this ruling.
func (r Ruling) Breaches() (breaches []Breach) {
	add := func(code diag.Code, state string, reasons []string, help string) {
		text := "the rule " + short(r.Rule.Name) + " " + state + because(reasons)
		if r.Rule.Gloss != "" {
			text += fmt.Sprintf(" (%q)", r.Rule.Gloss)
		}
		breaches = append(breaches, Breach{code, text, help})
	}
	if reasons, ok := r.reasonsFor(vocab.False, "it allows this only once"+r.onceFor()); ok {
		add(RuleBroken, "is broken", reasons, "do not take this on; answer no")
	}
	if reasons, ok := r.reasonsFor(vocab.Unknown, "it allows this only once"+r.onceFor()+", which is left open here"); ok {
		add(RuleUnproven, "cannot be shown to hold", reasons, r.proofHelp())
	}
	switch {
	case !r.WantsApproval():
	case len(r.Approval.Approvers) == 0:
		add(ApprovalMissing, "wants the approval of "+anyAgent(r.Rule.Approvers), nil, "nobody approves what they ask for or take on themselves; have another agent do that part")
	default:
		approver := anyAgent(r.Approval.Approvers)
		add(ApprovalMissing, "wants the approval of "+approver, nil,
			fmt.Sprintf("before the ok, send %s a prop of %s and wait for the acc; an approval serves once", approver, show(r.Form)))
	}
	return breaches
}

func (r Ruling) reasonsFor(verdict vocab.Truth, once string) (reasons []string, ok bool) {
	if r.Must == verdict {
		reasons = slices.Clip(r.Reasons)
	}
	if r.Once == verdict {
		reasons = append(reasons, once)
	}
	return reasons, r.Must == verdict || r.Once == verdict
}

func (r Ruling) onceFor() string {
	if len(r.Rule.Once) == 0 {
		return ""
	}
	return " for each $" + strings.Join(r.Rule.Once, " and $")
}

// proofHelp names the missing facts, and who or what can give them.
func (r Ruling) proofHelp() string {
	var steps []string
	for _, fact := range r.Facts {
		if fact.Value != nil || fact.Word == nil || len(steps) == mostListed {
			continue
		}
		var ways []string
		if len(fact.Word.From) == 0 {
			ways = append(ways, "ask "+anyAgent(fact.Word.Sources))
		} else {
			ways = append(ways, "first do "+wording.Or(shown(fact.Calls())))
			if len(fact.Word.Sources) > 0 {
				ways = append(ways, "with "+anyAgent(fact.Word.Sources))
			}
		}
		steps = append(steps, show(fact.Form)+" is missing: "+strings.Join(ways, " "))
	}
	if len(steps) == 0 {
		return "no fact is missing; have the request give plain values of the kinds that the rule compares, or answer no"
	}
	return strings.Join(steps, "; ")
}

// shown returns the text of a few calls, those with the most arguments known first.
func shown(calls []*ast.Form) (texts []string) {
	slices.SortStableFunc(calls, func(a, b *ast.Form) int { return min(len(b.Args)+len(b.Keys), 1) - min(len(a.Args)+len(a.Keys), 1) })
	for _, call := range calls[:min(len(calls), mostListed)] {
		texts = append(texts, show(call))
	}
	return texts
}

func anyAgent(agents []ast.Name) string {
	names := make([]string, len(agents))
	for i, name := range agents {
		names[i] = "@" + short(name)
	}
	return wording.Or(names)
}

// show returns a term's text, cut short if it would swamp a finding.
func show(t ast.Term) string {
	const longest = 160
	text := t.String()
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

func reasonsIn(trace *vocab.Trace) (reasons []string) {
	for _, reason := range trace.Reasons {
		if len(reasons) < mostListed && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if trace.Exhausted && len(reasons) == 0 {
		reasons = append(reasons, "its evaluation is past the limit")
	}
	return reasons
}

// because returns the end of a sentence that gives the reasons, if there are any.
func because(reasons []string) string {
	if len(reasons) == 0 {
		return ""
	}
	return ": " + strings.Join(reasons, "; ")
}

// reportRuling reports the breaches of a ruling, once for each rule and code.
func (r *review) reportRuling(ruling Ruling) {
	if ruling.Verdict() == vocab.True && !ruling.WantsApproval() {
		return
	}
	l, rule := r.log, ruling.Rule
	for _, breach := range ruling.Breaches() {
		if !r.firstTime(breach.Code, rule.Name) {
			continue
		}
		k := r.report(breach.Code, r.m.Pos, "%s", breach.Text)
		k.see(l.note(r.target, "the request for "+show(ruling.Form))).help("%s", breach.Help)
		if rule.Place.Pos.IsValid() {
			k.see(ruleNote(rule))
		}
		if breach.Code == RuleBroken && ruling.Earlier != 0 && serial(ruling.Earlier) != r.target {
			k.see(l.note(serial(ruling.Earlier), "it was asked for and taken on before"))
		}
		if breach.Code != ApprovalMissing {
			l.showEvidence(k, ruling.Facts)
		}
	}
}

func ruleNote(rule *vocab.Rule) diag.Note {
	return diag.Note{Place: inVocabulary(rule.Place), Text: "the rule"}
}

// inVocabulary keeps a place in a vocabulary that has no file from being taken for one in the log.
func inVocabulary(place diag.Place) diag.Place {
	if place.File == "" {
		place.File = "vocabulary"
	}
	return place
}

// showEvidence points to the message that told each of the first few facts.
func (l *Log) showEvidence(k *remark, facts []Fact) {
	shown := 0
	for _, fact := range facts {
		if fact.By.N == 0 || shown == mostListed {
			continue
		}
		shown++
		switch by := serial(fact.By.N); {
		case fact.Value != nil:
			k.see(l.note(by, fmt.Sprintf("%s is %s", show(fact.Form), show(fact.Value))))
		case fact.Unusable != "":
			k.see(l.note(by, fmt.Sprintf("the last word on %s %s", show(fact.Form), fact.Unusable)))
		default:
			k.see(l.note(by, show(fact.Form)+" is unknown from here on"))
		}
	}
}
