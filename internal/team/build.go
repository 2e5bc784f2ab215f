package team

import (
	"errors"
	"maps"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/program"
	"github.com/aicl-go/aicl/sign"
)

// Models makes the parts of a team that models back. All of them take their calls from one budget.
type Models interface {
	// Equip sets the Work of an agent that has a Model.
	Equip(specialist *coop.Specialist, m *Model, calls *coop.CallBudget) error
	Planner(m *Model, calls *coop.CallBudget) (coop.Planner, error)
}

var errNoModels = errors.New("this command cannot call models")

// Hub returns the team's hub, with its agents as the specialists. Each gets
// opts, with its own key and the team's Keys added. Models may be nil for a team
// of programs. If a model cannot be opened, the error is a [diag.List].
func (t *Team) Hub(opts coop.AgentOptions, models Models) (*coop.Hub, error) {
	keys := sign.Keys{}
	maps.Copy(keys, t.Keys)
	maps.Copy(keys, opts.Keys)
	opts.Keys = keys
	var calls *coop.CallBudget
	if t.ModelCalls > 0 {
		calls = coop.NewCallBudget(t.ModelCalls)
	}
	var faults diag.List
	open := func(m *Model, do func() error) {
		err := errNoModels
		if models != nil {
			err = do()
		}
		if err != nil {
			faults = append(faults, diag.Diagnostic{Level: diag.Error, Code: CodeTeam, Text: err.Error(), Place: m.Place})
		}
	}

	hub := &coop.Hub{Limits: t.Limits, Options: opts}
	hub.Options.Key = t.HubKey
	for _, agent := range t.Agents {
		s := &coop.Specialist{Name: agent.Name, Skills: agent.Skills, Timeout: agent.Timeout, Idempotent: agent.Idempotent, Options: opts}
		s.Options.Key = agent.Key
		if agent.Model == nil {
			s.Work = program.Program{Args: agent.Run, Dir: t.Dir}.Work
		} else {
			open(agent.Model, func() error { return models.Equip(s, agent.Model, calls) })
		}
		hub.Specialists = append(hub.Specialists, s)
	}
	recipes := coop.Recipes{List: t.Recipes}
	if t.Planner != nil {
		open(t.Planner, func() (err error) {
			recipes.Otherwise, err = models.Planner(t.Planner, calls)
			return err
		})
	}
	hub.Planner = recipes
	if len(faults) > 0 {
		return nil, faults
	}
	return hub, nil
}
