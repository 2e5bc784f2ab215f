package coop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// AgentsConv is the conversation in which specialists announce their capabilities.
const AgentsConv Conv = "_agents"

// handoverTime is how long a hub waits for a withdrawn capability to come back,
// as it does when a standby or a restart takes its agent's place.
const handoverTime = 5 * time.Second

// A registry is a fold over the tells in which agents announce themselves, the
// latest first. It is replaced and never edited, so a copy stays as it is.
type registry []offer

type offer struct {
	Capability
	told      ast.ID
	withdrawn bool
	until     time.Time // the end of a withdrawn one's handover
}

// note takes in what m announces or withdraws. A list is all that its sender
// can do; a capability on its own is one more. Nobody speaks for another.
func (r *registry) note(m *ast.Message) {
	if m.Act == ast.Retract {
		r.withdraw(m)
	}
	if m.Act != ast.Tell || m.ReplyTo != "" {
		return
	}
	var told registry
	for _, form := range formsIn(m.Body, headCapability) {
		if c, err := parseCapability(form); err == nil && c.Agent == m.From {
			told = append(told, offer{Capability: c, told: m.ID})
		}
	}
	if len(told) > 0 {
		_, whole := m.Body[0].(*ast.List)
		*r = slices.Concat(told, slices.DeleteFunc(slices.Clone(*r), func(o offer) bool {
			return o.Agent == m.From && (whole || slices.ContainsFunc(told, func(t offer) bool { return t.Skill == o.Skill }))
		}))
	}
}

func (r *registry) withdraw(retract *ast.Message) {
	at, _ := retract.SentAt() // without one, the handover is long over
	*r = slices.DeleteFunc(slices.Clone(*r), func(o offer) bool { return o.withdrawn && at.After(o.until) })
	for i, o := range *r {
		if o.Agent == retract.From && o.told == retract.ReplyTo {
			(*r)[i].withdrawn, (*r)[i].until = true, at.Add(handoverTime)
		}
	}
}

// capabilities returns those that stand.
func (r registry) capabilities() (standing []Capability) {
	for _, o := range r {
		if !o.withdrawn {
			standing = append(standing, o.Capability)
		}
	}
	return standing
}

// inHandover returns the withdrawn capabilities that are still waited for, and when the first such wait ends.
func (r registry) inHandover(now time.Time) (capabilities []Capability, until time.Time) {
	for _, o := range r {
		if o.withdrawn && !now.After(o.until) {
			capabilities, until = append(capabilities, o.Capability), sooner(until, o.until)
		}
	}
	return capabilities, until
}

// firstPerSkill returns the first capability for each skill, sorted by skill.
func firstPerSkill(all []Capability) []Capability {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b Capability) int { return cmp.Compare(a.Skill, b.Skill) })
	return slices.CompactFunc(all, func(a, b Capability) bool { return a.Skill == b.Skill })
}

// ReadCapabilities returns what specialists have announced in [AgentsConv] and not withdrawn, the latest first.
func ReadCapabilities(ctx context.Context, bus Bus) ([]Capability, error) {
	var r registry
	for entry, err := range bus.Read(ctx, AgentsConv, 0) {
		if err != nil {
			return nil, err
		}
		r.note(entry.Message)
	}
	return r.capabilities(), nil
}

// announce tells everyone of own. Calling withdraw takes that back.
func (s *speaker) announce(ctx context.Context, own []Capability) (withdraw func(context.Context) error, err error) {
	list := ast.NewList()
	for _, capability := range firstPerSkill(own) {
		list.Items = append(list.Items, capability.Form())
	}
	c := s.conversation(AgentsConv)
	told, err := s.insist(ctx, c, func() *ast.Message { return ast.NewMessage(ast.Tell, "", s.name, ast.Everyone, list) })
	if err != nil {
		return nil, fmt.Errorf("cannot announce itself: %w", err)
	}
	return func(ctx context.Context) error {
		_, err := s.insist(ctx, c, func() *ast.Message { return retraction(told, ast.NewForm(headStopped)) })
		return err
	}, nil
}

// answerPattern answers an ask about capabilities, and reports whether any fits.
func answerPattern(pattern *ast.Form, capabilities []Capability) (answer ast.Term, found bool) {
	facts := make([]ast.Term, len(capabilities))
	for i, c := range capabilities {
		facts[i] = c.Form()
	}
	return answerRows(pattern, facts)
}

// answerRows returns what an ask for pattern is told: true or false if it has
// no variable, and else its distinct bindings, or (none).
func answerRows(pattern ast.Term, facts []ast.Term) (answer ast.Term, found bool) {
	var rows []ast.Term
	told := map[string]bool{}
	for _, fact := range facts {
		if row := ast.NewMap(); unify(pattern, fact, row) && !told[codec.Sprint(row)] {
			rows, told[codec.Sprint(row)] = append(rows, row), true
		}
	}
	hasVariable := false
	ast.Walk(pattern, func(t ast.Term) bool {
		_, isVariable := t.(*ast.Var)
		hasVariable = hasVariable || isVariable
		return true
	})
	switch {
	case !hasVariable:
		return &ast.Bool{Value: len(rows) > 0}, len(rows) > 0
	case len(rows) == 0:
		return ast.NewForm("none"), false
	case len(rows) == 1:
		return rows[0], true
	}
	return ast.NewList(rows...), true
}

// unify adds to row what makes pattern match fact. A form's keys that pattern
// does not name do not count, and one that fact lacks is null.
func unify(pattern, fact ast.Term, row *ast.Map) bool {
	each := func(p, f ast.Term) bool { return unify(p, f, row) }
	switch pattern := pattern.(type) {
	case *ast.Var:
		if bound := row.Get(pattern); bound != nil {
			return codec.Equal(bound, fact)
		}
		row.Entries = append(row.Entries, ast.Entry{Key: ast.Variable(pattern.Name), Value: fact})
		return true
	case *ast.List:
		list, ok := fact.(*ast.List)
		return ok && slices.EqualFunc(pattern.Items, list.Items, each)
	case *ast.Form:
		f := formWith(fact, pattern.Head)
		return f != nil && slices.EqualFunc(pattern.Args, f.Args, each) && !slices.ContainsFunc(pattern.Keys, func(key ast.Field) bool {
			return !each(key.Value, cmp.Or[ast.Term](f.Keys.Get(key.Key), &ast.Null{}))
		})
	}
	return codec.Equal(pattern, fact)
}
