package team

import (
	"maps"
	"slices"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

// Hub returns the team's hub, with its agents as the specialists. Each gets
// opts, with its own key and the team's Keys added. The meter, which may be nil,
// counts their model calls. If a model cannot be opened, as for want of a key, the error is a [diag.List].
func (t *Team) Hub(opts coop.AgentOptions, meter *llm.Meter) (*coop.Hub, error) {
	keys := sign.Keys{}
	maps.Copy(keys, t.Keys)
	maps.Copy(keys, opts.Keys)
	opts.Keys = keys
	var calls *coop.CallBudget
	if t.ModelCalls > 0 {
		calls = coop.NewCallBudget(t.ModelCalls)
	}
	var faults diag.List
	// Specialists know their codebooks' concepts, so the hub and the door must.
	opts.Known = slices.Concat(opts.Known, t.concepts())
	open := func(m *Model) llm.Voice {
		voice, err := m.voice(opts, calls, meter)
		if err != nil {
			faults = append(faults, diag.Diagnostic{Level: diag.Error, Code: CodeTeam, Text: err.Error(), Place: m.Place})
		}
		return voice
	}

	hub := &coop.Hub{Limits: t.Limits, Options: opts}
	hub.Options.Key = t.HubKey
	for _, agent := range t.Agents {
		s := &coop.Specialist{Name: agent.Name, Skills: agent.Skills, Work: program.Program{Args: agent.Run, Dir: t.Dir, Logger: opts.Logger}.Work}
		if agent.Model != nil {
			s = open(agent.Model).Specialist(agent.Name, agent.Skills...)
		}
		s.Timeout, s.Idempotent, s.Options = agent.Timeout, agent.Idempotent, opts
		s.Options.Key = agent.Key
		hub.Specialists = append(hub.Specialists, s)
	}
	recipes := coop.Recipes{List: t.Recipes}
	if t.Planner != nil {
		recipes.Otherwise = open(t.Planner).Planner()
	}
	hub.Planner = recipes
	if len(faults) > 0 {
		return nil, faults
	}
	return hub, nil
}
