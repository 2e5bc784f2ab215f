package coop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/ast/match"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/seq"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/vocab"
)

// AgentsConv is the conversation in which specialists announce their capabilities.
const AgentsConv Conv = "_agents"

// The flags of an announcement.
const (
	keyLease    = "lease"    // its sender is dead once nobody holds its name
	keyDraining = "draining" // its sender finishes what it has begun, and takes on nothing new
)

// handoverTime is how long a hub waits for a withdrawn capability to come back,
// as it does when a standby or a restart takes its agent's place.
const handoverTime = 5 * time.Second

// A registry is a fold over the tells in which agents announce themselves, the
// latest first. It is replaced and never edited, so a copy stays as it is.
type registry []offer

type offer struct {
	Capability        // of a word, its skill is the word
	word, declaration string
	own               *vocab.Word // in place of declaration, if its agent runs in this process
	told              ast.ID
	leased            bool // its agent says that it holds its name for as long as it lives
	held              bool // a [roster] has found that it does
	draining          bool
	withdrawn         bool
	until             time.Time // the end of a withdrawn one's handover
}

func (o offer) isBy(c Capability) bool { return c.Agent == o.Agent }

// note takes in what m announces or withdraws. A list is all that its sender
// can do; a capability on its own is one more. Nobody speaks for another.
// It reports whether m announces anything.
func (r *registry) note(m *ast.Message) bool {
	if m.Act == ast.Retract {
		r.withdraw(m)
	}
	if m.Act != ast.Tell || m.ReplyTo != "" {
		return false
	}
	says := func(key string) bool {
		flag, ok := m.Keys.Get(key).(*ast.Bool)
		return ok && flag.Value
	}
	var told registry
	add := func(o offer, err error) {
		if o.told, o.leased, o.draining = m.ID, says(keyLease), says(keyDraining); err == nil && o.Agent == m.From {
			told = append(told, o)
		}
	}
	for _, form := range formsIn(m.Body, headCapability) {
		c, err := parseCapability(form)
		add(offer{Capability: c}, err)
	}
	for _, form := range formsIn(m.Body, headServes) {
		add(parseServed(form))
	}
	if len(told) > 0 {
		_, whole := m.Body[0].(*ast.List)
		*r = slices.Concat(told, slices.DeleteFunc(slices.Clone(*r), func(o offer) bool {
			return o.Agent == m.From && (whole || slices.ContainsFunc(told, func(t offer) bool { return t.Skill == o.Skill && t.word == o.word }))
		}))
	}
	return len(told) > 0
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
		if !o.withdrawn && o.word == "" {
			standing = append(standing, o.Capability)
		}
	}
	return standing
}

// inHandover returns the withdrawn capabilities that are still waited for, and when the first such wait ends.
func (r registry) inHandover(now time.Time) (capabilities []Capability, until time.Time) {
	for _, o := range r {
		if o.withdrawn && !now.After(o.until) {
			capabilities, until = append(capabilities, o.Capability), wake.Sooner(until, o.until)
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
	r, err := readRegistry(ctx, bus)
	return r.capabilities(), err
}

func readRegistry(ctx context.Context, bus Bus) (r registry, err error) {
	for entry, err := range readAnnouncements(ctx, bus, 0) {
		if err != nil {
			return nil, err
		}
		r.note(entry.Message)
	}
	return r, nil
}

// readAnnouncements reads [AgentsConv] past any damaged message, which announces nothing.
func readAnnouncements(ctx context.Context, b Bus, after int) iter.Seq2[Entry, error] {
	return seq.From(func(emit func(Entry) error) error {
		for after, again := after, true; again; {
			again = false
			for entry, err := range b.Read(ctx, AgentsConv, after) {
				if damage, ok := errors.AsType[*bus.DamageError](err); ok && damage.Mark.N > after {
					after, again = damage.Mark.N, true
					break
				} else if err == nil {
					err = emit(entry)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// An announcement is what an agent tells of itself in [AgentsConv].
type announcement struct {
	agents *client.Conversation
	own    []ast.Term
	told   *ast.Message // nil until it is sent
}

// send tells it, with each of flags true, in place of what was told before.
func (a *announcement) send(ctx context.Context, flags ...string) error {
	m := ast.NewMessage(ast.Tell, "", "", ast.Everyone, ast.NewList(a.own...))
	for _, flag := range flags {
		m = m.With(flag, &ast.Bool{Value: true})
	}
	sent, err := a.agents.SendFunc(ctx, func() *ast.Message { return m })
	if err != nil {
		return fmt.Errorf("cannot announce itself: %w", err)
	}
	a.told = sent.Message
	return nil
}

func (a *announcement) withdraw(ctx context.Context) error {
	_, err := a.agents.SendFunc(ctx, func() *ast.Message { return retraction(a.told, ast.NewForm(headStopped)) })
	return err
}

// answerPattern answers an ask about capabilities, and reports whether any fits.
func answerPattern(pattern *ast.Form, capabilities []Capability) (answer ast.Term, found bool) {
	facts := make([]ast.Term, len(capabilities))
	for i, c := range capabilities {
		facts[i] = c.Form()
	}
	return match.Answer(pattern, facts)
}
