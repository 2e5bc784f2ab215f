package coop

import (
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// The heads of the forms in which agents cooperate.
const (
	headCapability = "coop:capability"
	headGoal       = "coop:goal"
	headPlan       = "coop:plan"
	headTask       = "coop:task"
	headFrom       = "coop:from"
	headArtifact   = "coop:artifact"
	headServes     = "coop:serves"
	headPerson     = "coop:person"
	headQuestion   = "coop:question"
	headResumed    = "coop:resumed"
)

// CodeShape is the code of a coop: form that is not as the vocabulary has it.
const CodeShape diag.Code = "coop-shape"

// A Skill names a kind of work. It is written as a symbol.
type Skill string

// A Goal is what a requester wants of a hub:
// (coop:goal (nl LANG "…") [:deadline INSTANT] [:budget Q] [:in {name value …}] [:plan PLAN]).
type Goal struct {
	Text     string
	Lang     string // if empty, "und": undetermined
	Deadline time.Time
	Budget   *ast.Quantity // the built-in hub cannot enforce one, and refuses the goal

	// In, unless it is nil, gives a value to each variable of the recipe, by its name.
	In *ast.Map
	// Plan, unless it is nil, is the requester's own. It is used as a recipe is.
	Plan *Plan
}

// Form returns g as a term.
func (g Goal) Form() *ast.Form {
	lang := g.Lang
	if lang == "" {
		lang = "und"
	}
	f := ast.NewForm(headGoal, ast.NL(lang, g.Text))
	if !g.Deadline.IsZero() {
		f = f.With("deadline", ast.Time(g.Deadline))
	}
	if g.Budget != nil {
		f = f.With("budget", g.Budget)
	}
	if g.In != nil && len(g.In.Entries) > 0 {
		f = f.With("in", g.In)
	}
	if g.Plan != nil {
		f = f.With("plan", g.Plan.Form())
	}
	return f
}

// parseGoal reads a coop:goal form. Its error is a [diag.List] of all faults.
func parseGoal(t ast.Term) (Goal, error) {
	var form struct {
		_        struct{}      `aicl:"coop:goal,head"`
		Text     ast.Term      `aicl:",arg" help:"write (coop:goal (nl en \"…\"))"`
		Deadline time.Time     `aicl:",optional"`
		Budget   *ast.Quantity `aicl:",optional"`
		In       Inputs        `aicl:",optional"`
		Plan     ast.Term      `aicl:",optional"`
	}
	if err := strictly.Unmarshal(t, &form); err != nil {
		return Goal{}, err
	}
	lang, text, ok := ast.AsNL(form.Text)
	if !ok {
		return Goal{}, shapeFault(form.Text, "a goal is free text", `write (nl en "…")`)
	}
	goal := Goal{Text: text, Lang: lang, Deadline: form.Deadline, Budget: form.Budget}
	if len(form.In) > 0 {
		goal.In = form.In.term()
	}
	if form.Plan == nil {
		return goal, nil
	}
	plan, err := ParsePlan(form.Plan)
	goal.Plan = &plan
	return goal, err
}

// A Capability says that an agent has a skill:
// (coop:capability SKILL :agent @id [:input […]] [:output […]] [:eta D] [:cost Q] [:timeout D] [:parallel N] [:idempotent true]).
type Capability struct {
	Skill         Skill
	Agent         ast.Name
	Input, Output []ast.Term // what it takes and gives, for planners to read
	ETA           time.Duration
	Cost          *ast.Quantity
	Timeout       time.Duration // for one task; if 0, [DefaultTimeout]
	Parallel      int           // how many tasks it runs at once; if 0, [DefaultParallel]
	Idempotent    bool          // a task whose outcome is unknown may run again
}

// Form returns c as a term.
func (c Capability) Form() *ast.Form {
	f := ast.NewForm(headCapability, ast.Sym(string(c.Skill))).With("agent", &ast.Agent{Name: c.Agent})
	if len(c.Input) > 0 {
		f = f.With("input", ast.NewList(c.Input...))
	}
	if len(c.Output) > 0 {
		f = f.With("output", ast.NewList(c.Output...))
	}
	if c.ETA > 0 {
		f = f.With(ast.KeyEta, ast.Span(c.ETA))
	}
	if c.Cost != nil {
		f = f.With("cost", c.Cost)
	}
	return c.withLimits(f)
}

// withLimits returns f with what a hub must know to give c's agent work.
func (c Capability) withLimits(f *ast.Form) *ast.Form {
	if c.Idempotent {
		f = f.With(keyIdempotent, &ast.Bool{Value: true})
	}
	if c.Timeout > 0 {
		f = f.With("timeout", ast.Span(c.Timeout))
	}
	if c.Parallel > 0 && c.Parallel != DefaultParallel {
		f = f.With("parallel", ast.Int(int64(c.Parallel)))
	}
	return f
}

// parseCapability reads a coop:capability form, and ignores keys that it does
// not know. Its error is a [diag.List] of all faults.
func parseCapability(t ast.Term) (Capability, error) {
	var form struct {
		_             struct{} `aicl:"coop:capability,head"`
		Skill         Skill    `aicl:",arg,symbol"`
		Agent         ast.Agent
		Input, Output []ast.Term    `aicl:",optional"`
		ETA, Timeout  time.Duration `aicl:",optional"`
		Cost          *ast.Quantity `aicl:",optional"`
		Parallel      int           `aicl:",optional,positive"`
		Idempotent    bool          `aicl:",optional"`
	}
	err := tolerantly.Unmarshal(t, &form)
	return Capability{
		Skill: form.Skill, Agent: form.Agent.Name, Input: form.Input, Output: form.Output,
		ETA: form.ETA, Cost: form.Cost, Timeout: form.Timeout, Parallel: form.Parallel, Idempotent: form.Idempotent,
	}, err
}

// formWith returns t if it is a form with that head, and else nil.
func formWith(t ast.Term, head string) *ast.Form {
	f, _ := ast.AsForm(t, head)
	return f
}

// formsIn returns the forms with that head among terms and in the lists among them.
func formsIn(terms []ast.Term, head string) []*ast.Form {
	var forms []*ast.Form
	for _, t := range terms {
		if list, ok := t.(*ast.List); ok {
			forms = append(forms, formsIn(list.Items, head)...)
		} else if f := formWith(t, head); f != nil {
			forms = append(forms, f)
		}
	}
	return forms
}

// soleForm returns the body of m if that is one form with that head, and else nil.
func soleForm(m *ast.Message, head string) *ast.Form {
	if len(m.Body) != 1 {
		return nil
	}
	return formWith(m.Body[0], head)
}

// plainText returns a string's value, and any other term's canonical text.
func plainText(t ast.Term) string {
	if s, ok := t.(*ast.String); ok {
		return s.Value
	}
	return codec.Sprint(t)
}

// The ways to read a coop: form. What an agent says of itself or its work may hold keys that are new to us.
var (
	strictly   = codec.UnmarshalOptions{Code: CodeShape}
	tolerantly = codec.UnmarshalOptions{Code: CodeShape, AllowUnknown: true}
)

func shapeFault(t ast.Term, text, help string) diag.List {
	return diag.List{{Level: diag.Error, Code: CodeShape, Text: text, Help: help, Place: diag.Place{Pos: t.Position()}}}
}
