package coop

import (
	"context"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// A Planner turns a goal into a plan. The hub checks what it returns with
// [Plan.Check]. To refuse or fail in a way of its choice, it returns a [*Failure].
// It may be called for several goals at once, and again for the same goal
// after a crash; ctx ends when the goal does.
type Planner interface {
	Plan(ctx context.Context, request PlanRequest) (Plan, error)
}

// A PlanRequest is what a planner is given.
type PlanRequest struct {
	Goal         Goal
	Capabilities []Capability // one for each skill and each served word, sorted
	Conv         Conv
	Message      *ast.Message // the do that carries the goal
	Earlier      *Plan        // if the goal is a retry, the latest plan that it had
	Known        []string     // the heads that need no def, for [Plan.Check]
	Account      *Account     // pays for model calls
}

// Skills returns the skills that a plan can use.
func (r PlanRequest) Skills() []Skill {
	skills := make([]Skill, len(r.Capabilities))
	for i, c := range r.Capabilities {
		skills[i] = c.Skill
	}
	return skills
}

// A PlannerFunc is a function as a [Planner].
type PlannerFunc func(ctx context.Context, request PlanRequest) (Plan, error)

// Plan calls f.
func (f PlannerFunc) Plan(ctx context.Context, request PlanRequest) (Plan, error) {
	return f(ctx, request)
}

// Recipes is the [Planner] that takes the first recipe that matches.
type Recipes struct {
	List []Recipe
	// Otherwise plans the other goals; if nil, they are refused. It is not
	// asked again for a retry that has a plan, so that finished work is kept.
	Otherwise Planner
}

// Plan implements [Planner].
func (r Recipes) Plan(ctx context.Context, request PlanRequest) (Plan, error) {
	var words []string
	for _, recipe := range r.List {
		if recipe.matches(request.Goal.Text) {
			return recipe.planFor(request.Goal)
		}
		words = append(words, recipe.Match...)
	}
	switch {
	case r.Otherwise == nil && len(words) == 0:
		return Plan{}, Refusef("the hub has no recipe and no planner")
	case r.Otherwise == nil:
		return Plan{}, Refusef("no recipe matches the goal; the recipes' words are: %s", strings.Join(words, ", "))
	case request.Earlier != nil && len(request.Earlier.Check(request.Skills(), request.Known...)) == 0:
		return *request.Earlier, nil
	}
	return r.Otherwise.Plan(ctx, request)
}
