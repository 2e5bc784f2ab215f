package coop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
)

// AgentsConv is the conversation in which specialists announce their capabilities.
const AgentsConv Conv = "_agents"

// A registry is a fold over the tells in which agents announce themselves, the
// latest first. It is replaced and never edited, so a copy stays as it is.
type registry []offer

type offer struct {
	Capability
	told ast.ID
}

// note takes in what m announces or withdraws. A list is all that its sender
// can do; a capability on its own is one more. Nobody speaks for another.
func (r *registry) note(m *ast.Message) {
	drop := func(stale func(offer) bool) {
		*r = slices.DeleteFunc(slices.Clone(*r), func(o offer) bool { return o.Agent == m.From && stale(o) })
	}
	if m.Act == ast.Retract {
		drop(func(o offer) bool { return o.told == m.ReplyTo })
	}
	if m.Act != ast.Tell || m.ReplyTo != "" {
		return
	}
	var told registry
	for _, form := range formsIn(m.Body, headCapability) {
		if c, err := parseCapability(form); err == nil && c.Agent == m.From {
			told = append(told, offer{c, m.ID})
		}
	}
	if len(told) > 0 {
		_, whole := m.Body[0].(*ast.List)
		drop(func(o offer) bool {
			return whole || slices.ContainsFunc(told, func(t offer) bool { return t.Skill == o.Skill })
		})
		*r = append(told, *r...)
	}
}

func (r registry) capabilities() []Capability {
	all := make([]Capability, len(r))
	for i, o := range r {
		all[i] = o.Capability
	}
	return all
}

// firstPerSkill returns the first capability for each skill, sorted by skill.
func firstPerSkill(all []Capability) []Capability {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b Capability) int { return cmp.Compare(a.Skill, b.Skill) })
	return slices.CompactFunc(all, func(a, b Capability) bool { return a.Skill == b.Skill })
}

// ReadCapabilities returns what specialists have announced in [AgentsConv], the latest first.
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

// announce tells everyone of own, unless the registry already has it so and would choose it.
func (s *speaker) announce(ctx context.Context, own []Capability) error {
	listOf := func(capabilities []Capability) *ast.List {
		list := ast.NewList()
		for _, c := range firstPerSkill(capabilities) {
			if c.Agent == s.name {
				list.Items = append(list.Items, c.Form())
			}
		}
		return list
	}
	c := s.conversation(AgentsConv)
	_, err := s.insist(ctx, c, func() *ast.Message {
		told := c.offers.capabilities()
		mine := slices.DeleteFunc(slices.Clone(told), func(c Capability) bool { return c.Agent != s.name })
		if codec.Equal(listOf(mine), listOf(own)) && codec.Equal(listOf(told), listOf(own)) {
			return nil
		}
		return ast.NewMessage(ast.Tell, "", s.name, ast.Everyone, listOf(own))
	})
	if err != nil {
		return fmt.Errorf("cannot announce itself: %w", err)
	}
	return nil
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
