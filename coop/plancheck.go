package coop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// The limits of a plan.
const (
	MaxPlanTasks = 1000 // its tasks
	MaxEachItems = 1000 // the items of one task's :each
	MaxTries     = 100  // a task's :tries
)

// The codes of a plan's findings. Those of its inputs are the validator's.
const (
	CodePlanSize     diag.Code = "plan-size"     // no task, or more than [MaxPlanTasks]
	CodeRepeatedTask diag.Code = "repeated-task" // two tasks have one id
	CodeUnknownTask  diag.Code = "unknown-task"  // a task needs one that is not in the plan
	CodeUnknownSkill diag.Code = "unknown-skill" // no agent has a task's skill
	CodePlanCycle    diag.Code = "plan-cycle"    // tasks need each other
)

// Check returns all that keeps p from running on agents with these skills, who
// know these heads. Every finding is an error.
func (p Plan) Check(skills []Skill, known ...string) diag.List {
	return p.check(skills, known, func(*ast.Var) bool { return false })
}

func (p Plan) check(skills []Skill, known []string, given func(*ast.Var) bool) diag.List {
	check := planCheck{byID: map[TaskID]Task{}, given: given}
	if len(p.Tasks) == 0 || len(p.Tasks) > MaxPlanTasks {
		check.report(CodePlanSize, p.Pos, "", "a plan has 1 to %d tasks, not %d", MaxPlanTasks, len(p.Tasks))
		return check.findings
	}
	for _, task := range p.Tasks {
		if _, repeated := check.byID[task.ID]; repeated {
			check.report(CodeRepeatedTask, task.Pos, "give each task an id of its own", "two tasks are called %s", task.ID)
			continue
		}
		check.byID[task.ID], check.ids = task, append(check.ids, task.ID)
	}
	for _, task := range p.Tasks {
		if !slices.Contains(skills, task.Skill) {
			check.report(CodeUnknownSkill, task.Pos, diag.Suggest(task.Skill, skills, "", "skills"), "no agent has the skill %s of task %s", task.Skill, task.ID)
		}
		check.inputs(task, known)
		check.control(task)
	}
	finished := map[TaskID]bool{}
	for _, id := range check.ids {
		check.cycles([]TaskID{id}, finished)
	}
	return check.findings
}

type planCheck struct {
	ids      []TaskID
	byID     map[TaskID]Task
	given    func(*ast.Var) bool // the variable will have a value
	findings diag.List
}

func (c *planCheck) report(code diag.Code, pos ast.Pos, help, format string, args ...any) {
	c.findings = append(c.findings, diag.Diagnostic{
		Level: diag.Error, Code: code, Text: fmt.Sprintf(format, args...), Help: help, Place: diag.Place{Pos: pos},
	})
}

func (c *planCheck) inputs(task Task, known []string) {
	if err := codec.Check(task.Form()); err != nil {
		c.report(CodeShape, task.Pos, "", "task %q cannot be written: %v", task.ID, err)
		return
	}
	for _, id := range task.after() {
		if _, ok := c.byID[id]; !ok {
			c.report(CodeUnknownTask, task.Pos, diag.Suggest(id, c.ids, "", "tasks"), "task %s needs %s, which is not in the plan", task.ID, id)
		}
	}
	for _, v := range slices.DeleteFunc(task.variables(), c.given) {
		help := "write its value, or give it under the goal's :in"
		if v.Name == variableItem {
			help = "$item stands only in the :in of a task with :each"
		}
		c.report(CodeShape, v.Pos, help, "task %s has the variable %s, which has no value", task.ID, v)
	}
	ast.Walk(task.In.term(), func(t ast.Term) bool {
		f, ok := t.(*ast.Form)
		if !ok || !strings.HasPrefix(f.Head, "calc:") || (len(appendSources(nil, f)) == 0 && !slices.ContainsFunc(validate.FreeVariables(f), func(v *ast.Var) bool { return isItem(v) })) {
			return true
		}
		c.report(CodeShape, f.Pos, "give the agent the whole value; only :if and :each are computed", "task %s would get %s as it is written", task.ID, diag.Shorten(f.String()))
		return false
	})
	asSent := task.replacing(func(t ast.Term) ast.Term {
		switch t := t.(type) {
		case *ast.Var:
			return &ast.Null{}
		case *ast.Number:
			number := *t
			number.Literal = ""
			return &number
		}
		if _, ok := sourceTask(t); !ok && formWith(t, headFrom) != nil {
			c.report(CodeShape, t.Position(), "write (coop:from t1)", "%s does not name one task", diag.Shorten(t.String()))
		}
		return nil
	})
	asSent.Each, asSent.If = nil, nil
	log, do := validate.New(validate.Options{Known: known}), ast.NewMessage(ast.Do, "hub.1", "hub", "specialist", asSent.Form())
	for _, head := range log.Unresolved(do) {
		help := "use a list, a map or a string, or a head with a prefix, such as app:" + diag.Shorten(head)
		if "coop:"+head == headFrom {
			help = "did you mean " + headFrom + "?"
		}
		c.report(validate.UnresolvedTerm, task.Pos, help, "task %s has the head %s among its inputs, which no agent knows", task.ID, diag.Shorten(head))
	}
	for _, d := range log.Try(do).Findings {
		if d.Code == validate.UnresolvedTerm {
			continue
		}
		d.Level, d.ID, d.Related = diag.Error, "", nil
		c.findings = append(c.findings, d)
	}
}

// control checks what the hub follows itself, as far as that is known before any task has run.
func (c *planCheck) control(task Task) {
	switch {
	case task.Tries < 0 || task.Tries > MaxTries:
		c.report(CodeShape, task.Pos, "", "the :tries of task %s is from 1 to %d, not %d", task.ID, MaxTries, task.Tries)
	case task.Backoff < 0 || (task.Backoff > 0 && task.Tries < 2):
		c.report(CodeShape, task.Pos, "write :tries 3 :backoff PT1S", "the :backoff of task %s is a wait between tries, and needs at least two", task.ID)
	}
	if owner, ok := c.byID[itemOwner(task.ID)]; ok && owner.Each != nil {
		c.report(CodeRepeatedTask, task.Pos, "give it another id", "%s is the id of an item of task %s", task.ID, owner.ID)
	}
	isKnown := func(expr ast.Term) bool {
		return expr != nil && len(appendSources(nil, expr)) == 0 && len(validate.FreeVariables(expr)) == 0
	}
	before := len(c.findings)
	if _, isList := task.Each.(*ast.List); !isList {
		c.expression(task, task.Each)
	}
	if c.expression(task, task.If); len(c.findings) > before {
		return
	}
	if isKnown(task.Each) {
		if _, f := task.items(nil); f != nil {
			c.report(CodeShape, task.Each.Position(), "write a list, or (coop:from TASK) for a task whose value is one", "%s", reasonInWords(f.Why))
		}
	}
	if isKnown(task.If) {
		if _, f := task.holds(nil); f != nil {
			c.report(CodeShape, task.If.Position(), "", "%s", reasonInWords(f.Why))
		}
	}
}

// expression reports each form in expr, which may be nil, that the hub cannot evaluate.
func (c *planCheck) expression(task Task, expr ast.Term) {
	ast.Rewrite(expr, func(t ast.Term) ast.Term {
		f, ok := t.(*ast.Form)
		switch {
		case !ok || f.Head == headFrom:
		case f.Head == headArtifact:
			return f // a value, whatever is in it
		case vocab.ShapeFault(f) != "":
			c.report(CodeShape, f.Pos, "", "in task %s, %s", task.ID, vocab.ShapeFault(f))
		case !vocab.IsOperator(f.Head):
			c.report(CodeShape, f.Pos, cmp.Or(diag.DidYouMean(f.Head, []string{headFrom}, ""), "make it a task of its own, and write (coop:from TASK) here"),
				"task %s reads %s, but a plan knows only the values of its tasks", task.ID, diag.Shorten(f.Head))
		}
		return nil
	})
}

// cycles reports each way back into path from its last task.
func (c *planCheck) cycles(path []TaskID, finished map[TaskID]bool) {
	task, ok := c.byID[path[len(path)-1]]
	if !ok || finished[task.ID] {
		return
	}
	reported := false
	for _, next := range task.after() {
		if start := slices.Index(path, next); start < 0 {
			c.cycles(append(path, next), finished)
		} else if !reported {
			reported = true
			c.report(CodePlanCycle, task.Pos, "drop one of these needs", "the tasks wait for each other: %s needs %s", diag.Shorten(wording.Join(path[start:], "%s", " needs ")), next)
		}
	}
	finished[task.ID] = true
}
