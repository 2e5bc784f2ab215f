package coop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// A Recipe is a plan for the goals that hold one of some words.
type Recipe struct {
	// Match holds text to look for anywhere in the goal, in any case. With none, every goal matches.
	Match []string
	// Plan may hold the variable $goal, for the goal's text. Any other variable takes its value from the goal's In.
	Plan Plan
}

// For returns the recipe's plan with that text for $goal.
func (r Recipe) For(goal string) Plan { return r.with(Inputs{variableGoal: ast.Str(goal)}) }

// Check is [Plan.Check] for whatever values a goal may give the recipe's variables.
func (r Recipe) Check(skills []Skill, known ...string) diag.List {
	findings := r.Plan.check(skills, known, func(v *ast.Var) bool { return v.Name != variableItem })
	for _, task := range r.Plan.Tasks {
		builtIn := []string{variableGoal}
		if task.Each != nil {
			builtIn = append(builtIn, variableItem)
		}
		for _, v := range task.variables() {
			if meant, near := diag.Nearest(v.Name, builtIn); near && v.Name != meant {
				findings = append(findings, diag.Diagnostic{
					Level: diag.Warning, Code: CodeShape, Place: diag.Place{Pos: v.Pos},
					Text: fmt.Sprintf("task %s has the variable %s, which each goal must then give", task.ID, v), Help: "did you mean $" + meant + "?",
				})
			}
		}
	}
	return findings
}

func (r Recipe) with(values Inputs) Plan {
	plan := Plan{Pos: r.Plan.Pos, Tasks: make([]Task, len(r.Plan.Tasks))}
	for i, task := range r.Plan.Tasks {
		free := task.variables()
		plan.Tasks[i] = task.replacing(func(t ast.Term) ast.Term {
			v, ok := t.(*ast.Var)
			if !ok || !slices.Contains(free, v) {
				return nil
			} else if text, ok := values[v.Name].(*ast.String); ok {
				return &ast.String{Pos: v.Pos, Value: text.Value}
			}
			return values[v.Name]
		})
	}
	return plan
}

// planFor returns the recipe's plan for goal, or a refusal unless the goal gives just the values that it takes.
func (r Recipe) planFor(goal Goal) (Plan, error) {
	given := Inputs{}
	if goal.In != nil {
		if err := strictly.Unmarshal(goal.In, &given); err != nil {
			return Plan{}, Refusef("%s", findingsInWords(err))
		}
	}
	var takes, faults []string
	for _, task := range r.Plan.Tasks {
		for _, v := range task.variables() {
			if v.Name != variableGoal && v.Name != variableItem && !slices.Contains(takes, v.Name) {
				takes = append(takes, v.Name)
			}
		}
	}
	unused := slices.DeleteFunc(slices.Sorted(maps.Keys(given)), func(name string) bool { return slices.Contains(takes, name) })
	for _, name := range takes {
		if given[name] == nil {
			help := cmp.Or(diag.DidYouMean(name, []string{variableGoal, variableItem}, "$"), "give it as an input")
			faults = append(faults, fmt.Sprintf("the plan takes $%s, which the goal does not give (%s)", diag.Shorten(name), help))
		} else if part := r.followedIn(name, given[name]); part != nil {
			faults = append(faults, fmt.Sprintf("the input %s holds %s, which would be read as a part of the plan (give a value, or quote it)",
				diag.Shorten(name), diag.Shorten(part.String())))
		}
	}
	for _, name := range unused {
		help := cmp.Or(diag.Suggest(name, takes, "", "inputs"), "leave it out")
		faults = append(faults, fmt.Sprintf("the goal gives %s, which the plan does not take (%s)", diag.Shorten(name), help))
	}
	if len(faults) > 0 {
		const mostShown = 20
		return Plan{}, Refusef("%s", strings.Join(faults[:min(len(faults), mostShown)], "; "))
	}
	given[variableGoal] = ast.Str(goal.Text)
	return r.with(given), nil
}

// followedIn returns a part of an input that a hub would follow once it stood in the plan, or nil.
func (r Recipe) followedIn(name string, input ast.Term) (part ast.Term) {
	if free := validate.FreeVariables(input); len(free) > 0 {
		return free[0]
	}
	isEvaluated := slices.ContainsFunc(r.Plan.Tasks, func(t Task) bool {
		return slices.ContainsFunc(append(validate.FreeVariables(t.Each), validate.FreeVariables(t.If)...), func(v *ast.Var) bool { return v.Name == name })
	})
	ast.Walk(input, func(t ast.Term) bool {
		if f, ok := t.(*ast.Form); ok && (f.Head == headFrom || isEvaluated && vocab.IsOperator(f.Head)) {
			part = f
		}
		return part == nil
	})
	return part
}

func (r Recipe) matches(goal string) bool {
	fold := func(s string) string { return cases.Fold().String(norm.NFKC.String(s)) }
	goal = fold(goal)
	for _, word := range r.Match {
		if strings.Contains(goal, fold(word)) {
			return true
		}
	}
	return len(r.Match) == 0
}
