package coop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/vocab"
)

// gatherTime is for how long after a specialist's start its work waits for the agents that it uses to announce themselves.
const gatherTime = 10 * time.Second

// A Colleague is an agent that a specialist uses, with what it has announced.
type Colleague struct {
	Name   ast.Name
	Person bool
	Words  []*vocab.Word // that it serves, or of which a person is a source
	Skills []Capability
}

func (c Colleague) isSilent() bool { return !c.Person && len(c.Words)+len(c.Skills) == 0 }

// gather returns the agents that the worker uses.
func (w *worker) gather(ctx context.Context) []Colleague {
	const pause = 50 * time.Millisecond
	for {
		used := w.directory.colleagues(w.Uses, w.Options.Vocabulary)
		if !slices.ContainsFunc(used, Colleague.isSilent) || time.Since(w.since) > gatherTime || wake.Sleep(ctx, pause) != nil {
			return used
		}
	}
}

// colleagues prefers the declarations of v to those that were announced.
func (d *Directory) colleagues(names []ast.Name, v *vocab.Vocabulary) (used []Colleague) {
	if len(names) == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refresh(0)
	now, announced := d.roster.hub.now(), d.roster.offers()
	own := slices.Clone(d.own.words)
	for _, skill := range d.own.skills {
		own = append(own, offer{Capability: skill})
	}
	for _, name := range names {
		c, offers := Colleague{Name: name}, announced
		if slices.ContainsFunc(own, func(o offer) bool { return o.Agent == name }) {
			offers = own
		}
		for _, o := range offers {
			if o.Agent != name || o.withdrawn && now.After(o.until) {
				continue
			} else if o.word == "" {
				c.Skills = append(c.Skills, o.Capability)
			} else if word := cmp.Or(v.Word(o.word), o.declared()); word != nil {
				c.Words = append(c.Words, word)
			}
		}
		_, c.Person = d.people[name]
		c.Person = c.Person || slices.ContainsFunc(d.own.people, func(p Person) bool { return p.Name == name })
		for _, word := range v.Words() {
			if c.Person && word.Kind == vocab.Fact && slices.Contains(word.Sources, name) {
				c.Words = append(c.Words, word)
			}
		}
		used = append(used, c)
	}
	return used
}
