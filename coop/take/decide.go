package take

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/typo"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// mostMessages bounds the asks, tells and proposals that are made for one do.
const mostMessages = 1000

// A State says how far a do has come with its performer.
type State string

// The states. All but Ready can be those of a [Result].
const (
	NeedsFacts     State = "needs-facts"     // that the performer itself must tell
	AwaitsFacts    State = "awaits-facts"    // that others were asked for
	AwaitsApproval State = "awaits-approval" // all else holds
	Ready          State = "ready"           // for its ok
	Taken          State = "taken"           // it has had the ok, whatever came after
	Refused        State = "refused"
	Withdrawn      State = "withdrawn" // by its sender, before any ok
)

// A Wait is what a do waits for.
type Wait struct {
	Needs     []validate.Fact // the facts that the performer must tell
	Approvers []ast.Name      // those who have a proposal to answer
	Proposals []ast.ID        // of these, the ones that are stored
}

// A Step is what a performer does next about a do.
type Step struct {
	State State
	Wait

	// Send holds drafts to store in this order, with the decision's time as :at.
	// If the state is Ready it is the ok alone, which may be stored only if the
	// conversation has not grown. If it is Refused, the last is the answer.
	Send []*ast.Message
	// Wake, unless it is zero, is when to decide again if no message comes.
	Wake time.Time

	// Renewal says that all had held, but that facts are wanted again as they have
	// grown old. A performer that could not begin yet should leave the step for later.
	Renewal bool
}

// A decision is the making of one [Step].
type decision struct {
	*Ledger
	do        validate.Entry
	now, by   time.Time
	judgement validate.Judgement
	step      Step
}

// Decide says what is due for the do at position n at the time now, which is a
// whole millisecond. It changes nothing, and only the ok's :nonce is left to chance.
func (l *Ledger) Decide(n int, now time.Time) Step {
	if step, settled := l.settled(n); settled {
		return step
	}
	p := l.pending[n]
	if objection := l.screen(p); objection != nil {
		return l.refuse(n, objection)
	}
	if own, listed := l.performer.Client.Keys[l.self]; listed && (l.performer.Client.Key.IsZero() || l.performer.Client.Key.Public() != own) {
		return l.refuse(n, refusalf("@%s lacks its own key, so nothing that it asked or took on would count", l.self))
	}
	d := &decision{Ledger: l, do: l.at(n), now: now}
	d.by, _ = p.Message.Deadline()
	d.judgement, _ = l.log.Judge(n, l.self, now)
	objection := d.judge()
	switch {
	case objection != nil:
	case d.isPast(d.by):
		objection = refusal(ast.NewForm(headOverdue, ast.Str(string(d.do.ID)))).With(KeyNote, English("its :by has passed"))
	case d.step.State != Ready && p.sent+len(d.step.Send)+len(d.step.Needs) > mostMessages:
		objection = refusalf("to judge it would take more than %d questions and proposals", mostMessages)
	default:
		if d.step.State != Ready {
			d.wakeAfter(d.by)
		}
		return d.step
	}
	return l.refuse(n, objection)
}

// IsPlain reports whether there is nothing to judge in the do at position n: it
// has no :if, no rule matches it, and it would not be refused whatever the facts.
func (l *Ledger) IsPlain(n int) bool {
	if p := l.pending[n]; l.isElsewhere() || (p != nil && l.screen(p) != nil) {
		return false
	}
	j, _ := l.log.Judge(n, l.self, time.Time{})
	return j.Condition == nil && len(j.Rulings) == 0
}

func (l *Ledger) isElsewhere() bool {
	return l.performer.OnlyIn != "" && l.performer.OnlyIn != l.view.Info().Conv
}

// settled deals with a do that there is no judging any more.
func (l *Ledger) settled(n int) (step Step, settled bool) {
	do, outcome := l.at(n), l.outcome(n)
	named, _ := l.log.Resolve(l.reply(do, &ast.Message{Act: ast.No}), do.ID)
	switch {
	case outcome.TakenBy != 0:
		return Step{State: Taken}, true
	case outcome.Result == validate.Withdrawn:
		return Step{State: Withdrawn}, true
	case outcome.Result != validate.Pending, named.N != n: // a reply would go to a later message with its id
		return Step{State: Refused}, true
	case l.wasTaken(n):
		return l.refuse(n, Interrupted("its ok was retracted, and a request is taken on only once")), true
	case l.pending[n] == nil:
		return l.refuse(n, refusalf("#%s was answered before; send it anew", do.ID)), true
	}
	return Step{}, false
}

// screen returns what stands against a do whatever the facts, or nil.
func (l *Ledger) screen(p *pending) *ast.Message {
	switch {
	case p.refusal != nil:
		return p.refusal
	case l.view.Forged(p.N):
		return refusalf("#%s does not carry the signature of @%s", p.Message.ID, p.Message.From)
	case l.isElsewhere():
		return refusalf("@%s acts only in the conversation %q", l.self, l.performer.OnlyIn)
	}
	if question := typo.Question(l.self, p.Message.Keys); question != nil {
		return &ast.Message{Act: ast.Clar, Body: []ast.Term{question}}
	}
	return cmp.Or(l.lookalike(p.Message), l.respelt(p, nil))
}

// refuse returns the step that closes the do at position n with an answer, of
// which only the act, the body and the keys count. What was made for the do is
// retracted first. Before a no, each retract holds the reason, for a restart to go on with.
func (l *Ledger) refuse(n int, answer *ast.Message) Step {
	step, do := Step{State: Refused}, l.at(n)
	for _, c := range l.made[n] {
		if answer.Act == ast.No && l.stands(c) {
			retract := l.retraction(c, answer.Keys.Get(ast.KeyWhy)).With(KeyFor, ast.RefTo(do.ID))
			for _, field := range answer.Keys {
				retract = retract.With(field.Key, field.Value)
			}
			step.Send = append(step.Send, retract)
		}
	}
	step.Send = append(step.Send, l.reply(do, answer))
	return step
}

// Unanswered returns the step that refuses a do of which a fact of [Step.Needs] cannot be told, for the reason given.
func (l *Ledger) Unanswered(n int, now time.Time, fact validate.Fact, reason string) Step {
	d := &decision{Ledger: l, do: l.at(n), now: now}
	d.judgement, _ = l.log.Judge(n, l.self, now)
	return l.refuse(n, d.unproven(fact, &setback{text: reason}))
}

// judge fills in the step, unless it returns a refusal.
func (d *decision) judge() *ast.Message {
	if objection := d.heedApprovers(); objection != nil {
		return objection
	}
	// What was told before the do, or before an approval, is not known to hold any more.
	since := d.do.N
	for _, ruling := range d.judgement.Rulings {
		if ruling.Approval != nil && d.isApproved(ruling) {
			since = max(since, ruling.Approval.Acc.N)
		}
	}
	facts := d.judgement.Facts()
	if objection := d.breach(since); objection != nil {
		return objection
	}
	if objection := d.gather(facts, since, time.Time{}); objection != nil || d.step.State != "" {
		return objection
	}
	if objection := d.respelt(d.pending[d.do.N], facts); objection != nil {
		return objection
	}
	if objection := d.seekApprovals(); objection != nil || d.step.State != "" {
		return objection
	}
	if objection := d.gather(facts, since, d.now.Add(-factLife)); objection != nil || d.step.State != "" {
		d.step.Renewal = true
		return objection
	}
	if !d.judgement.Allows() {
		return refusalf("the condition and the rules are not known to hold")
	}
	d.step = Step{State: Ready, Send: []*ast.Message{d.ok(d.do, d.judgement.Evidence())}}
	return nil
}

// breach returns the refusal for the condition or the first rule that does not hold though its facts are all in.
func (d *decision) breach(since int) *ast.Message {
	areIn := func(facts []validate.Fact) bool {
		return !slices.ContainsFunc(facts, func(f validate.Fact) bool { return !d.isIn(f, since, time.Time{}) })
	}
	if c := d.judgement.Condition; c != nil && c.Verdict != vocab.True && areIn(c.Facts) {
		return d.cite(unmet(c, c.Verdict, c.Reasons), since, 0)
	}
	for _, ruling := range d.judgement.Rulings {
		hopeless := ruling.Once == vocab.False && ruling.Rule.When == nil
		if ruling.Verdict() != vocab.True && (hopeless || areIn(ruling.Facts)) {
			if !areIn(ruling.Facts) {
				ruling.Must = vocab.True // nothing is said of what was not asked for
			}
			return d.cite(broken(ruling), since, 0)
		}
	}
	return nil
}

func unmet(c *validate.Condition, verdict vocab.Truth, reasons []string) *ast.Message {
	text := "the condition is not known to hold"
	if verdict == vocab.False {
		text = "the condition does not hold"
	}
	if len(reasons) > 0 {
		text += ": " + strings.Join(reasons, "; ")
	}
	return refusal(ast.NewForm(headUnmet, c.Expr)).With(KeyNote, English(text))
}

func broken(ruling validate.Ruling) *ast.Message {
	breach := ruling.Breaches()[0]
	if breach.Code == validate.RuleUnproven && slices.ContainsFunc(ruling.Facts, func(f validate.Fact) bool { return f.Value == nil && isResult(f) }) {
		breach.Text += "; " + breach.Help
	}
	return ruleRefusal(ruling.Rule, breach.Text)
}

func ruleRefusal(rule *vocab.Rule, text string) *ast.Message {
	return refusal(ast.NewForm(headRule, ast.Sym(rule.Name), English(text)))
}

// cite adds to a refusal the evidence that was gathered since a position, and the message at another unless that is 0.
func (d *decision) cite(refusal *ast.Message, since, also int) *ast.Message {
	var evidence []validate.Entry
	for _, fact := range d.judgement.Facts() {
		if fact.By.N != 0 && !fact.By.Retracted && (fact.By.N > since || isResult(fact)) {
			evidence = append(evidence, fact.By)
		}
	}
	if also != 0 {
		evidence = append(evidence, d.at(also))
	}
	slices.SortFunc(evidence, func(a, b validate.Entry) int { return a.N - b.N })
	return citing(refusal, slices.Compact(evidence))
}

func (d *decision) isPast(t time.Time) bool { return !t.IsZero() && d.now.After(t) }

func (d *decision) wakeAfter(t time.Time) {
	if !t.IsZero() {
		d.step.Wake = wake.Sooner(d.step.Wake, t.Add(time.Millisecond))
	}
}

// request adds an ask or a proposal to the step, with the time by which it must be answered.
func (d *decision) request(m *ast.Message, timeout time.Duration) {
	by := wake.Sooner(d.by, d.now.Add(d.performer.timeout(m.To, timeout)))
	d.step.Send = append(d.step.Send, m.With(ast.KeyBy, instant(by)))
	d.wakeAfter(by)
}
