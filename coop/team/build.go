package team

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

func (f *file) build(options Options) (*Team, error) {
	opts := options.Agent
	// Specialists know their codebooks' concepts, so the hub and the bus must.
	opts.Keys, opts.Known = sign.Keys{}, slices.Concat(opts.Known, f.concepts)
	maps.Copy(opts.Keys, f.keys)
	maps.Copy(opts.Keys, options.Agent.Keys)
	shared := llm.Voice{Known: opts.Known, Vocabulary: opts.Vocabulary, Now: opts.Now, Logger: opts.Logger, Meter: options.Meter}
	if f.limits.ModelCalls > 0 {
		shared.Budget = coop.NewCallBudget(int(f.limits.ModelCalls))
	}
	faults := f.warnings
	open := func(m *modelKeys) llm.Voice {
		voice, err := m.open(shared)
		if err != nil {
			faults = append(faults, diag.Diagnostic{Level: diag.Error, Code: CodeTeam, Text: err.Error(), Place: m.place})
		}
		return voice
	}

	hub := &coop.Hub{Limits: coop.Limits{Messages: int(f.limits.Messages), Time: f.limits.Time}, Options: opts}
	hub.Options.Key = f.hubKey
	for _, agent := range f.agents {
		s := &coop.Specialist{Name: agent.Name, Skills: agent.Skills, Work: program.Program{Args: agent.Run, Dir: f.dir, Logger: opts.Logger}.Work}
		if agent.Model != "" {
			s = open(&agent.modelKeys).Specialist(agent.Name, agent.Skills...)
		}
		s.Timeout, s.Idempotent, s.Options = agent.Timeout, agent.Idempotent, opts
		s.Options.Key = agent.key
		hub.Specialists = append(hub.Specialists, s)
	}
	recipes := coop.Recipes{List: f.recipes}
	if f.planner != nil {
		recipes.Otherwise = open(f.planner).Planner()
	}
	if hub.Planner = recipes; faults.HasErrors() {
		return nil, faults
	}

	t := &Team{hub, f.warnings}
	err := t.trustOwn(coop.DefaultHub, f.hubKey, "(hub …)")
	for i := 0; i < len(f.agents) && err == nil; i++ {
		err = t.trustOwn(f.agents[i].Name, f.agents[i].key, "its (agent …)")
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Team) trustOwn(name ast.Name, key sign.PrivateKey, form string) error {
	err := t.Trust(name, key)
	if err != nil && key.IsZero() {
		return fmt.Errorf("%w; give it :key in %s", err, form)
	}
	return err
}

// open completes v with the model, under the key that the environment has for it. It sends nothing.
func (m *modelKeys) open(v llm.Voice) (_ llm.Voice, err error) {
	v.Role, v.Readable, v.Codebook, v.MaxTokens = m.Role, m.Encoding == "readable", m.book, int(m.MaxTokens)
	v.Model, err = model.Open(m.Model, model.Options{URL: m.URL, Server: m.Server, Getenv: os.Getenv, Logger: v.Logger})
	if err == nil && m.book != nil {
		v.Tokenizer, err = tokenizer.Open(tokenizer.Default)
	}
	return v, err
}
