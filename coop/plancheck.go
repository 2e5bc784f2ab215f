package coop

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
)

// MaxPlanTasks is the most tasks that a plan may have.
const MaxPlanTasks = 1000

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
	check := planCheck{byID: map[TaskID]Task{}}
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
	asSent := task.replacing(func(t ast.Term) ast.Term {
		switch t := t.(type) {
		case *ast.Var:
			c.report(CodeShape, t.Pos, "write its value; a recipe may use $goal, and no other variable", "task %s has the variable %s among its inputs", task.ID, t)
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
