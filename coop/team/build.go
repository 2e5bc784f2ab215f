package team

import (
	"cmp"
	"context"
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
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

func (f *file) build(options Options) (*Team, error) {
	opts := options.Agent
	// Specialists know their codebooks' concepts, so the hub and the bus must.
	opts.Keys, opts.Known = sign.Keys{}, slices.Concat(opts.Known, f.concepts)
	opts.Vocabulary = f.words
	opts.GoalBudget.Calls = cmp.Or(int(f.limits.GoalCalls), opts.GoalBudget.Calls)
	opts.GoalBudget.Tokens = cmp.Or(int(f.limits.GoalTokens), opts.GoalBudget.Tokens)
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

	hub := &coop.Hub{Limits: coop.Limits{Messages: int(f.limits.Messages), Time: f.limits.Time}, OnlyIn: f.onlyIn, Options: opts}
	hub.Options.Key = f.hubKey
	t := &Team{Hub: hub, Warnings: f.warnings, file: f}
	for _, agent := range f.agents {
		s := &coop.Specialist{Name: agent.Name, Skills: agent.Skills}
		switch {
		case agent.Human:
			hub.People = append(hub.People, coop.Person{Name: agent.Name, Skills: agent.Skills, Timeout: agent.Timeout})
			continue
		case agent.Model != "":
			s = open(&agent.modelKeys).Specialist(agent.Name, agent.Skills...)
			s.Uses, s.Steps = agent.Uses, cmp.Or(int(agent.Steps), s.Steps)
		case agent.server != nil:
			s.Serves = agent.server.Serve(agent.Serves...)
		default:
			p := program.Program{Args: agent.Run, Dir: f.dir, Logger: opts.Logger}
			s.Work, s.Serves = p.Work, p.Serve(agent.Serves...)
		}
		s.Timeout, s.Every, s.OnlyIn, s.Idempotent, s.Options = f.timeoutOf(agent), agent.Every, agent.OnlyIn, agent.Idempotent, opts
		s.Options.Key, s.Parallel = agent.key, cmp.Or(int(agent.Parallel), s.Parallel)
		if agent.server != nil && len(s.Serves) == 0 {
			t.absent = append(t.absent, absentAgent(s, agent.down))
			continue
		}
		hub.Specialists = append(hub.Specialists, s)
	}
	recipes := coop.Recipes{List: f.recipes}
	if f.planner != nil {
		recipes.Otherwise = open(f.planner).Planner()
	}
	if len(f.recipes) > 0 || f.planner != nil {
		hub.Planner = recipes
	}
	if faults.HasErrors() {
		return nil, faults
	}
	for _, text := range hub.Warnings() {
		t.Warnings = append(t.Warnings, diag.Diagnostic{Level: diag.Warning, Code: CodeTeam, Text: text})
	}

	err := t.trustOwn(coop.DefaultHub, f.hubKey, "(hub …)")
	for i := 0; i < len(f.agents) && err == nil; i++ {
		if agent := f.agents[i]; !agent.Human { // a person keeps their own key
			err = t.trustOwn(agent.Name, agent.key, "its (agent …)")
		}
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// absentAgent stands in for an MCP server of which no tool is known, so that requests to it are not left open.
func absentAgent(s *coop.Specialist, cause error) *coop.Agent {
	why := take.English(fmt.Sprintf("@%s has had no tools since the team started: %v", s.Name, cause))
	return &coop.Agent{Name: s.Name, Options: s.Options, Rule: func(_ context.Context, c *coop.Conversation) (answers []*ast.Message) {
		for _, request := range c.Awaiting() {
			if request.To == s.Name && (request.Act == ast.Do || request.Act == ast.Ask || request.Act == ast.Sub) {
				answers = append(answers, request.Reply(ast.Fail, "").With(ast.KeyCode, ast.Sym(string(ast.FailInternal))).With(ast.KeyWhy, why))
			}
		}
		return answers
	}}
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
