package llm

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

const (
	planExample = `(T ^%s (coop:plan [(coop:task t1 SKILL :in {prompt "…"}) (coop:task t2 SKILL :in {text (coop:from t1)})]))`
	plannerDuty = `You are given a goal and the skills of a team. Answer with the shortest plan that reaches it:
%s
Use only the skills that are listed. A task sees nothing but its :in. (coop:from t1) there is the result of task t1, and $goal is the goal's text.
` + otherAnswers
)

// Planner returns the planner whose plans v's model makes. A plan that does not
// pass [coop.Plan.Check] gets the one correction. Its usage counts under the hub's name.
func (v Voice) Planner() coop.Planner { return coop.PlannerFunc(v.plan) }

func (v Voice) plan(ctx context.Context, request coop.PlanRequest) (coop.Plan, error) {
	if len(request.Capabilities) == 0 {
		return coop.Plan{}, coop.Refusef("no specialist has announced a skill")
	}
	if request.Goal.In != nil {
		return coop.Plan{}, coop.Refusef("no recipe matches the goal, and only a recipe takes inputs")
	}
	goal := request.Message
	if goal == nil { // it is called without a hub
		goal = ast.NewMessage(ast.Do, "user.1", coop.DefaultRequester, coop.DefaultHub, request.Goal.Form())
	}
	example := fmt.Sprintf(planExample, goal.ID)
	text, err := v.show(goal)
	if err != nil {
		return coop.Plan{}, err
	}
	var plan coop.Plan
	t := v.answering(goal, fmt.Sprintf(plannerDuty, example), text+listSkills(request.Capabilities))
	t.account = request.Account
	t.acts = []ast.Act{ast.Ok, ast.Tell, ast.No, ast.Fail, ast.Clar}
	t.offer = grammar.Turn{Acts: t.acts[1:], Heads: []string{"coop:from"}, Skills: request.Skills()}
	t.parse = func(text string, options ...codec.Option) ([]*ast.Message, error) {
		drafts, err := planDrafts(text, options)
		for _, d := range drafts {
			if d.Act == ast.Tell {
				completePlan(d, goal.ID, request.Goal.Text)
			}
		}
		return drafts, err
	}
	t.judge = func(said []*ast.Message, _ *validate.Log) diag.List {
		answer, findings := t.soleAnswer(said, example)
		switch {
		case answer == nil || answer.Act != ast.Tell:
			return findings
		case len(answer.Body) != 1:
			return offTask(answer.Pos, "write "+example, "the tell holds one plan, and this one has %d terms", len(answer.Body))
		}
		var err error
		if plan, err = coop.ParsePlan(answer.Body[0]); err != nil {
			findings = findingsIn(err)
		}
		if len(findings) == 0 || len(plan.Tasks) > 0 {
			findings = append(findings, plan.Check(request.Skills(), v.known()...)...)
		}
		return findings
	}
	said, err := t.take(ctx)
	return plan, cmp.Or(err, refusalIn(said))
}

func listSkills(capabilities []coop.Capability) string {
	var text strings.Builder
	text.WriteString("\n; the skills:")
	for _, c := range capabilities {
		c.Timeout, c.Parallel = 0, 0
		text.WriteString("\n" + codec.Sprint(c.Form()))
	}
	return text.String()
}

// planDrafts takes a bare plan for its tell, as the meaning is beyond doubt.
func planDrafts(text string, options []codec.Option) ([]*ast.Message, error) {
	if !strings.HasPrefix(strings.TrimSpace(text), "(coop:plan") {
		return codec.ParseDrafts(text, options...)
	}
	plan, err := codec.ParseTerm(text, options...)
	if err != nil {
		return nil, err
	}
	return []*ast.Message{{Act: ast.Tell, Body: []ast.Term{plan}, Pos: plan.Position()}}, nil
}

// completePlan makes tell answer the goal, and puts the goal's text in the place of $goal.
func completePlan(tell *ast.Message, goal ast.ID, text string) {
	if tell.ReplyTo == "" {
		tell.ReplyTo = goal
	}
	for i, term := range tell.Body {
		if plan, err := coop.ParsePlan(term); err == nil {
			tell.Body[i] = coop.Recipe{Plan: plan}.For(text).Form()
		}
	}
}
