package coop

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// A TaskID names a task within its plan. It is written as a symbol.
type TaskID string

// A Task is a piece of work: (coop:task ID SKILL [:in {key value …}] [:needs [ID …]]).
type Task struct {
	ID    TaskID
	Skill Skill
	In    Inputs
	Needs []TaskID // tasks that must be done first, besides those that In names with [From]
	Pos   ast.Pos  // where it was read, if it was
}

// From returns (coop:from ID): the input that the hub replaces by that task's artifact.
func From(id TaskID) *ast.Form { return ast.NewForm(headFrom, ast.Sym(string(id))) }

// Form returns t as a term.
func (t Task) Form() *ast.Form {
	f := ast.NewForm(headTask, ast.Sym(string(t.ID)), ast.Sym(string(t.Skill)))
	if len(t.In) > 0 {
		in := ast.NewMap()
		for _, key := range slices.Sorted(maps.Keys(t.In)) {
			in.Entries = append(in.Entries, ast.Entry{Key: codec.Word(key), Value: t.In[key]})
		}
		f = f.With("in", in)
	}
	if len(t.Needs) > 0 {
		needs := ast.NewList()
		for _, id := range t.Needs {
			needs.Items = append(needs.Items, ast.Sym(string(id)))
		}
		f = f.With("needs", needs)
	}
	return f
}

// parseTask reads a coop:task form. Its error is a [diag.List] of all faults.
func parseTask(t ast.Term) (Task, error) {
	task, r := readTask(t)
	return task, r.err()
}

func readTask(t ast.Term) (Task, *formReader) {
	r := readForm(t, headTask, 2, "(coop:task t1 SKILL :in {key value})")
	r.onlyKeys("in", "needs")
	task := Task{ID: TaskID(r.symbol(r.arg(0), "a task's id")), Skill: Skill(r.symbol(r.arg(1), "a skill")), Pos: r.form.Pos}
	for _, need := range r.list("needs") {
		if id := r.symbol(need, "a task's id"); id != "" {
			task.Needs = append(task.Needs, TaskID(id))
		}
	}
	in := keyAs[*ast.Map](r, "in", "a map in { }")
	if in == nil {
		return task, r
	}
	task.In = Inputs{}
	for _, entry := range in.Entries {
		key, ok := inputName(entry.Key)
		switch {
		case !ok:
			r.fault(entry.Key.Position(), "an input's name is a symbol, not "+brief(entry.Key), `write {prompt "…"}`)
		case task.In[key] != nil:
			r.fault(entry.Key.Position(), "the input "+diag.Shorten(key)+" is given twice", "")
		default:
			task.In[key] = entry.Value
		}
	}
	return task, r
}

func inputName(t ast.Term) (string, bool) {
	switch t := t.(type) {
	case *ast.Symbol:
		return t.Name, true
	case *ast.Keyword:
		return t.Name, true
	case *ast.String:
		return t.Value, true
	}
	return "", false
}

// sourceTask returns the id in (coop:from ID).
func sourceTask(t ast.Term) (TaskID, bool) {
	if f := formWith(t, headFrom); f != nil && len(f.Args) == 1 && len(f.Keys) == 0 {
		if id, ok := f.Args[0].(*ast.Symbol); ok {
			return TaskID(id.Name), true
		}
	}
	return "", false
}

// after returns, sorted, the tasks that must be done before t: its Needs and
// those whose artifacts it takes.
func (t Task) after() []TaskID {
	ids := slices.Clone(t.Needs)
	for _, value := range t.In {
		ast.Walk(value, func(part ast.Term) bool {
			if id, ok := sourceTask(part); ok {
				ids = append(ids, id)
			}
			return true
		})
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// replacing returns t with each part of its inputs for which replace gives a term replaced by that.
func (t Task) replacing(replace func(ast.Term) ast.Term) Task {
	in := make(Inputs, len(t.In))
	for key, value := range t.In {
		in[key] = ast.Rewrite(value, replace)
	}
	t.In = in
	return t
}

// A Plan is the tasks that reach a goal: (coop:plan [(coop:task …) …]).
type Plan struct {
	Tasks []Task
	Pos   ast.Pos // where it was read, if it was
}

// Form returns p as a term.
func (p Plan) Form() *ast.Form {
	tasks := ast.NewList()
	for _, task := range p.Tasks {
		tasks.Items = append(tasks.Items, task.Form())
	}
	return ast.NewForm(headPlan, tasks)
}

// ParsePlan reads a coop:plan form. Its error is a [diag.List] of all faults,
// and comes with the tasks that could be read. [Plan.Check] tells whether it can run.
func ParsePlan(t ast.Term) (Plan, error) {
	r := readForm(t, headPlan, 1, "(coop:plan [(coop:task t1 SKILL) …])")
	r.onlyKeys()
	plan := Plan{Pos: r.form.Pos}
	list, ok := r.arg(0).(*ast.List)
	if !ok {
		if len(r.faults) == 0 {
			r.fault(r.arg(0).Position(), fmt.Sprintf("a plan holds a list of tasks, not %s", brief(r.arg(0))), "put the tasks in [ ]")
		}
		return plan, r.err()
	}
	for _, item := range list.Items {
		task, read := readTask(item)
		r.faults = append(r.faults, read.faults...)
		if task.ID != "" && task.Skill != "" {
			plan.Tasks = append(plan.Tasks, task)
		}
	}
	return plan, r.err()
}
