package inspect

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// mostListed bounds the objections to one request, the facts of each, and the evidence that is printed.
const mostListed = 20

// An Objection is a rule or a condition that stands against a request, in words that are safe to print.
type Objection struct {
	Headline string   `json:"headline"`
	Gloss    string   `json:"gloss,omitempty"`   // the rule or the condition
	Reasons  []string `json:"reasons,omitempty"` // the values that decided it
}

// Grounds are the objections to a request, and the messages that they rest on.
type Grounds struct {
	Objections []Objection
	Evidence   []int // in the order of the log
}

// Grounds returns those of message n, as they stood when it was sent: of an ok that
// broke a rule, or of an answer whose :why is a (coop:rule …) or a (coop:unmet …).
func (l *Log) Grounds(n int) (g Grounds) {
	if text := l.kept(n).grounds; text != "" {
		_ = json.Unmarshal([]byte(text), &g) // groundsText wrote it
		g.Evidence = append(g.Evidence, l.Evidence(n)...)
		slices.Sort(g.Evidence)
		g.Evidence = slices.Compact(g.Evidence)
	}
	return g
}

// Pending returns what the rules have against a do that nobody has taken on, were that done at now.
func (l *Log) Pending(w Wait, now time.Time) (g Grounds) {
	if l.hasRules && w.State == validate.Unanswered {
		judgement, _ := l.state.Judge(w.N, w.To, now)
		g.addBreaches(judgement)
	}
	return g
}

// groundsText returns the grounds of m, the next message, on one line, or "" if it has none.
func (l *Log) groundsText(m *ast.Message) string {
	var g Grounds
	why := m.Keys.Get(ast.KeyWhy)
	rule, isRule := ast.AsForm(why, "coop:rule")
	unmet, isUnmet := ast.AsForm(why, "coop:unmet")
	switch {
	case m.Act == ast.Ok && l.hasRules:
		// Only the validator knows whether this ok is one that rules are judged at.
		if judgement := l.judge(m); !judgement.Allows() && slices.ContainsFunc(breachCodes, l.state.Try(m).Findings.Has) {
			g.addBreaches(judgement)
		}
	case m.Act != ast.No && m.Act != ast.Fail:
	case isRule && len(rule.Args) > 0:
		g.addRefusal(m.From, rule, l.judge(m))
	case isUnmet && len(unmet.Args) == 1:
		o := Objection{Headline: "refused, as a condition is not met", Gloss: english.Phrase(unmet.Args[0])}
		if c := l.judge(m).Condition; c != nil && c.Verdict != vocab.True {
			o.Reasons = slices.Concat(c.Reasons, g.values(c.Facts))
		}
		g.add(o)
	}
	if len(g.Objections) == 0 {
		return ""
	}
	text, _ := json.Marshal(g) // it is strings and numbers
	return string(text)
}

var breachCodes = []diag.Code{validate.RuleBroken, validate.RuleUnproven, validate.ApprovalMissing}

// judge returns the judgement on the do that m answers. It is empty once m's sender has taken the do on.
func (l *Log) judge(m *ast.Message) (judgement validate.Judgement) {
	if do, ok := l.state.Lookup(l.state.ConvOf(m), m.ReplyTo); ok && l.state.OutcomeFor(do.N, m.From).TakenBy == 0 {
		at, _ := m.SentAt()
		judgement, _ = l.state.Judge(do.N, m.From, at)
	}
	return judgement
}

func (g *Grounds) add(o Objection) {
	o.Headline, o.Gloss = Clip(o.Headline, MaxLine), Clip(o.Gloss, MaxLine)
	for i, reason := range o.Reasons {
		o.Reasons[i] = Clip(reason, MaxLine)
	}
	if len(g.Objections) < mostListed {
		g.Objections = append(g.Objections, o)
	}
}

func isBreach(r validate.Ruling) bool { return r.Verdict() != vocab.True || r.WantsApproval() }

func (g *Grounds) addBreaches(judgement validate.Judgement) {
	for _, r := range judgement.Rulings {
		if !isBreach(r) {
			continue
		}
		state := map[vocab.Truth]string{vocab.False: "is broken", vocab.Unknown: "cannot be shown to hold", vocab.True: "wants an approval"}[r.Verdict()]
		g.add(Objection{Headline: "the rule " + r.Rule.Name + " " + state, Gloss: r.Rule.Gloss, Reasons: g.reasons(r)})
	}
}

// addRefusal adds what sender says of a rule and, if the vocabulary has it, the values that break it.
func (g *Grounds) addRefusal(sender ast.Name, why *ast.Form, judgement validate.Judgement) {
	name, ok := ast.AsText(why.Args[0])
	if !ok {
		name = why.Args[0].String()
	}
	o := Objection{Headline: "refused by the rule " + codec.Word(name).String()}
	for _, r := range judgement.Rulings {
		if r.Rule.Name != name {
			continue
		}
		if o.Gloss = r.Rule.Gloss; isBreach(r) {
			o.Reasons = g.reasons(r)
			break
		}
	}
	for _, said := range why.Args[1:min(len(why.Args), mostListed)] {
		if _, words, _ := ast.AsNL(said); words == "" || words != o.Gloss {
			o.Reasons = append(o.Reasons, english.Agent(sender)+" says: "+english.Phrase(said))
		}
	}
	g.add(o)
}

// reasons says why r is a breach, and adds its evidence to g.
func (g *Grounds) reasons(r validate.Ruling) []string {
	reasons := slices.Concat(r.Reasons, g.values(r.Facts))
	if r.Once != vocab.True {
		reasons = append(reasons, "it allows this only once")
	}
	if r.Earlier != 0 {
		g.Evidence = append(g.Evidence, r.Earlier)
	}
	if r.WantsApproval() {
		approvers := make([]string, len(r.Rule.Approvers))
		for i, name := range r.Rule.Approvers {
			approvers[i] = english.Agent(name)
		}
		reasons = append(reasons, "it has no approval from "+wording.Series(approvers, "or"))
	}
	return reasons
}

// values says what the log had of each fact, and adds the messages that told them to g.
func (g *Grounds) values(facts []validate.Fact) (said []string) {
	for _, fact := range facts[:min(len(facts), mostListed)] {
		if fact.By.N != 0 {
			g.Evidence = append(g.Evidence, fact.By.N)
		}
		switch subject := english.Phrase(fact.Form); {
		case fact.Value != nil:
			said = append(said, fmt.Sprintf("%s is %s, says %s in #%s", subject, fact.Value, english.Agent(fact.By.From), fact.By.ID))
		case fact.Unusable != "":
			said = append(said, fmt.Sprintf("the last word on %s %s", subject, fact.Unusable))
		default:
			said = append(said, subject+" is not known")
		}
	}
	return said
}

// WriteGrounds writes, indented, the grounds of message n and of the replies to it.
func (l *Log) WriteGrounds(w io.Writer, n int) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for other := n; other <= l.Len(); other++ {
		if other == n || l.At(other).ReplyTo == n {
			l.writeGrounds(out, "at #"+string(l.At(other).ID)+", ", l.Grounds(other))
		}
	}
	return out.Flush()
}

// writeGrounds writes g indented, with lead before each objection.
func (l *Log) writeGrounds(out *bufio.Writer, lead string, g Grounds) {
	for _, o := range g.Objections {
		_, _ = fmt.Fprintf(out, "  %s%s\n", lead, strings.TrimSuffix(o.Headline+": "+o.Gloss, ": "))
		for _, reason := range o.Reasons {
			_, _ = fmt.Fprintf(out, "    %s\n", reason)
		}
	}
	for _, cited := range g.Evidence[:min(len(g.Evidence), mostListed)] {
		_, _ = fmt.Fprintf(out, "  evidence #%s: %s\n", l.At(cited).ID, l.retell(cited))
	}
	if more := len(g.Evidence) - mostListed; more > 0 {
		_, _ = fmt.Fprintf(out, "  and %s\n", wording.Count(more, "more message"))
	}
}

// retell says message n in English or, if only its start was kept, gives that.
func (l *Log) retell(n int) string {
	if m, err := codec.ParseMessage(l.kept(n).line); err == nil {
		return l.Explain(n, m)
	}
	return l.line(n)
}
