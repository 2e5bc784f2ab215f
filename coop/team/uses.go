package team

import (
	"cmp"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// checkUses checks whom the models use, once all agents are known. One that the file lacks could be an outside worker.
func (p *parser) checkUses() {
	var names []string
	for _, agent := range p.agents {
		names = append(names, string(agent.Name))
	}
	for _, agent := range p.agents {
		for _, name := range agent.Uses {
			switch pos := agent.form.Keys.Get("uses").Position(); {
			case name == agent.Name:
				p.fault(pos, "drop it", "@%s cannot use itself", name)
			case name == coop.DefaultHub || name == coop.DefaultRequester:
				p.fault(pos, "drop it; a model may always ask whoever made the goal", "a model cannot use @%s", name)
			case !slices.Contains(names, string(name)):
				p.fault(pos, diag.Suggest(string(name), names, "", "agents"), "the team has no agent %s, so only an outside worker could answer", diag.Shorten(string(name)))
				p.faults[len(p.faults)-1].Level = diag.Warning
			}
		}
	}
}

// timeoutOf returns an agent's :timeout. A model that uses others and has none gets
// the default and, on top, the longest of those that it uses and of the approvers of their words.
func (f *file) timeoutOf(agent *agentForm) time.Duration {
	if agent.Timeout > 0 || len(agent.Uses) == 0 {
		return agent.Timeout
	}
	awaited := slices.Clone(agent.Uses)
	for _, rule := range f.words.Rules() {
		if slices.ContainsFunc(f.agents, func(other *agentForm) bool { return slices.Contains(agent.Uses, other.Name) && other.isUnder(rule) }) {
			awaited = append(awaited, rule.Approvers...)
		}
	}
	var longest time.Duration
	for _, name := range awaited {
		longest = max(longest, f.statedTimeout(name))
	}
	return coop.DefaultTimeout + longest
}

func (a *agentForm) isUnder(rule *vocab.Rule) bool {
	return slices.Contains(a.Serves, rule.On.Head) || len(a.Skills) > 0 && rule.On.Head == "coop:task"
}

func (f *file) statedTimeout(name ast.Name) time.Duration {
	i := slices.IndexFunc(f.agents, func(a *agentForm) bool { return a.Name == name })
	switch {
	case i < 0:
		return 0
	case f.agents[i].Human:
		return cmp.Or(f.agents[i].Timeout, take.DefaultApprovalTimeout)
	}
	return f.agents[i].Timeout
}
