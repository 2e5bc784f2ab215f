package take

import (
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const (
	// factLife is how old an answer may be at the ok, as after a restart or a wait for a slot.
	factLife = time.Minute
	// mostAsks is how often one fact is asked for between one approval and the next.
	mostAsks = 3
	// sourcePoll is how often a source that has not answered is looked up again.
	sourcePoll = time.Second
)

// A setback is why a fact or an approval cannot be had.
type setback struct {
	text string
	by   int // the message that shows it, or 0
}

// isResult reports whether an action's result gives the fact its value, so that it is never asked for.
func isResult(fact validate.Fact) bool { return fact.Word != nil && len(fact.Word.From) > 0 }

func sourcesOf(fact validate.Fact) []ast.Name {
	if fact.Word == nil {
		return nil
	}
	return fact.Word.Sources
}

// latestAsk returns the last ask for a fact that was made for the do since a position, and how many there were.
func (d *decision) latestAsk(fact validate.Fact, since int) (latest *child, count int) {
	if len(d.made[d.do.N]) == 0 {
		return nil, 0
	}
	question := vocab.KeyOf(fact.Question())
	for _, c := range d.made[d.do.N] {
		if c.act == ast.Ask && c.n > since && c.body == question {
			latest, count = c, count+1
		}
	}
	return latest, count
}

// isIn reports whether the log's last word on a fact is one to judge by: it came
// since a position, not before oldest, and from a source or from whom it was asked.
func (d *decision) isIn(fact validate.Fact, since int, oldest time.Time) bool {
	if isResult(fact) {
		return true
	}
	ask, count := d.latestAsk(fact, since)
	if ask == nil {
		return fact.By.From == d.self && fact.By.N > since && !fact.By.Retracted && (fact.At.IsZero() || !fact.At.Before(oldest))
	}
	answered := d.log.Outcome(ask.n).Result == validate.Succeeded && !ask.void
	rightful := fact.By.From == ask.to || len(sourcesOf(fact)) > 0
	old := !ask.answeredAt.IsZero() && ask.answeredAt.Before(oldest) && ask.at.Before(oldest) && count < mostAsks
	return answered && rightful && fact.By.N > ask.n && !fact.By.Retracted && !old
}

// gather seeks each fact that is not in, and sets the step's state if there is one.
func (d *decision) gather(facts []validate.Fact, since int, oldest time.Time) *ast.Message {
	renewal := true
	for _, fact := range facts {
		if d.isIn(fact, since, oldest) {
			continue
		}
		ask, count := d.latestAsk(fact, since)
		if s := d.seek(fact, ask, count); s != nil {
			return d.cite(d.unproven(fact, s), since, s.by)
		}
		d.step.State, renewal = AwaitsFacts, renewal && count > 1
		d.step.Renewal = renewal
	}
	if len(d.step.Needs) > 0 {
		d.step.State = NeedsFacts
	}
	return nil
}

// seek waits for the answer to ask, which is the last of so many for the fact, or has the fact asked for.
func (d *decision) seek(fact validate.Fact, ask *child, count int) *setback {
	form, sources := quote(fact.Form), sourcesOf(fact)
	var outcome validate.Outcome
	if ask != nil {
		outcome = d.log.Outcome(ask.n)
	}
	servers, unsure := d.performer.servers(fact.Form.Head, sources)
	if unsure != nil && len(servers) == 0 {
		servers = sources
	}
	switch {
	case ask == nil:
	case outcome.Result == validate.Pending && d.isPast(ask.by):
		return &setback{text: fmt.Sprintf("@%s did not answer the ask for %s in time", ask.to, form)}
	case outcome.Result == validate.Pending && unsure == nil && !slices.Contains(servers, ask.to):
		return &setback{text: fmt.Sprintf("@%s, who was asked for %s, is down", ask.to, form)}
	case outcome.Result == validate.Pending:
		d.wakeAfter(wake.Sooner(ask.by, d.now.Add(sourcePoll)))
		return nil
	case outcome.Result == validate.Withdrawn:
	case ask.void:
		return &setback{ask.answer, outcome.Answer}
	case outcome.Failed():
		return &setback{fmt.Sprintf("@%s could not tell %s: %s", ask.to, form, ask.answer), outcome.Answer}
	case fact.By.N < ask.n && fact.Word != nil && fact.Word.Ret != nil:
		return &setback{fmt.Sprintf("@%s answered %s, but %s is of the type %s", ask.to, ask.answer, form, fact.Word.Ret), outcome.Answer}
	case fact.By.N < ask.n:
		return &setback{fmt.Sprintf("@%s answered %s, which says nothing of %s", ask.to, ask.answer, form), outcome.Answer}
	}
	if count >= mostAsks {
		return &setback{text: fmt.Sprintf("%s was asked for %d times, and each answer was retracted or spoken over", form, count)}
	}
	switch {
	case slices.Contains(servers, d.self), len(servers) == 0 && slices.Contains(sources, d.self):
		d.step.Needs = append(d.step.Needs, fact)
	case len(servers) > 0:
		// Anybody can announce a word, so the requester is the last resort.
		i := max(0, slices.IndexFunc(servers, func(name ast.Name) bool { return name != d.do.From }))
		d.request(d.madeFor(d.do, ast.Ask, servers[i], fact.Question()), defaultAnswerTimeout)
	case unsure != nil:
		return &setback{text: fmt.Sprintf("%s cannot be asked for, as it is not known who serves %s: %v", form, fact.Form.Head, unsure)}
	case len(sources) > 0:
		return &setback{text: fmt.Sprintf("%s must come from %s, who is down or does not serve %s", form, anyOf(sources), fact.Form.Head)}
	default:
		return &setback{text: fmt.Sprintf("nobody serves %s, so %s cannot be asked for", fact.Form.Head, form)}
	}
	return nil
}

// unproven returns the refusal in the name of the condition or the first rule that reads fact.
func (d *decision) unproven(fact validate.Fact, s *setback) *ast.Message {
	isIt := func(f validate.Fact) bool { return vocab.Equal(f.Form, fact.Form) }
	if c := d.judgement.Condition; c != nil && slices.ContainsFunc(c.Facts, isIt) {
		return unmet(c, vocab.Unknown, []string{s.text})
	}
	for _, ruling := range d.judgement.Rulings {
		if slices.ContainsFunc(ruling.Facts, isIt) {
			return broken(validate.Ruling{Rule: ruling.Rule, Must: vocab.Unknown, Once: vocab.True, Reasons: []string{s.text}})
		}
	}
	return refusal(English(s.text))
}

func anyOf(agents []ast.Name) (text string) {
	for i, name := range agents {
		if i > 0 {
			text += " or "
		}
		text += "@" + string(name)
	}
	return text
}
