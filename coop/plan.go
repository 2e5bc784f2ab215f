package coop

import (
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
)

// A TaskID names a task within its plan. It is written as a symbol.
type TaskID string

// A Task is a piece of work: (coop:task ID SKILL [:in {key value …}] [:needs [ID …]]).
// In a plan it may also have :each, :if, :tries and :backoff, which the hub
// follows, and its skill may be a served word, which takes In by its declared names.
type Task struct {
	ID    TaskID
	Skill Skill
	In    Inputs
	Needs []TaskID // tasks that must be done first, besides those that In names with [From]
	Pos   ast.Pos  // where it was read, if it was

	// Each, unless it is nil, gives a list. The task runs for each of its items,
	// which is $item in In, and its value is the list of their values.
	Each ast.Term
	// If, unless it is nil, is a condition. If it is false, the task and those
	// that need it are skipped; if it is unknown, the goal fails.
	If ast.Term
	// Tries is how often the task is ordered in all, while it fails; 0 is once.
	// One that timed out or was interrupted is ordered again only if its agent is idempotent.
	Tries int
	// Backoff is the wait before the second try. It doubles with each, up to a day.
	Backoff time.Duration
}

// The variables that a plan has without being given them.
const (
	variableGoal = "goal"
	variableItem = "item"
)

// From returns (coop:from ID), which stands for that task's value or, among inputs and without one, its artifact.
func From(id TaskID) *ast.Form { return ast.NewForm(headFrom, ast.Sym(string(id))) }

// Form returns t as a term.
func (t Task) Form() *ast.Form {
	f := ast.NewForm(headTask, ast.Sym(string(t.ID)), ast.Sym(string(t.Skill)))
	if len(t.In) > 0 {
		f = f.With("in", t.In.term())
	}
	if len(t.Needs) > 0 {
		needs := ast.NewList()
		for _, id := range t.Needs {
			needs.Items = append(needs.Items, ast.Sym(string(id)))
		}
		f = f.With("needs", needs)
	}
	if t.Each != nil {
		f = f.With("each", t.Each)
	}
	if t.If != nil {
		f = f.With(ast.KeyIf, t.If)
	}
	if t.Tries != 0 {
		f = f.With("tries", ast.Int(int64(t.Tries)))
	}
	if t.Backoff != 0 {
		f = f.With("backoff", ast.Span(t.Backoff))
	}
	return f
}

// A taskForm is a task as it is read.
type taskForm struct {
	_     struct{} `aicl:"coop:task,head"`
	ID    TaskID   `aicl:",arg,symbol"`
	Skill Skill    `aicl:",arg,symbol"`
	In    Inputs   `aicl:",optional"`
	Needs []TaskID `aicl:",optional,symbol"`
	Pos   ast.Pos

	Each, If ast.Term      `aicl:",optional"`
	Tries    int           `aicl:",optional,positive"`
	Backoff  time.Duration `aicl:",optional"`
}

func (f taskForm) task() Task {
	needs := slices.DeleteFunc(f.Needs, func(id TaskID) bool { return id == "" }) // those were faulty
	return Task{ID: f.ID, Skill: f.Skill, In: f.In, Needs: needs, Pos: f.Pos, Each: f.Each, If: f.If, Tries: f.Tries, Backoff: f.Backoff}
}

// parseTask reads a coop:task form as a specialist gets it. Its error is a [diag.List] of all faults.
func parseTask(t ast.Term) (Task, error) {
	var form taskForm
	err := strictly.Unmarshal(t, &form)
	if err == nil && (form.Each != nil || form.If != nil || form.Tries != 0 || form.Backoff != 0) {
		err = shapeFault(t, "only a hub follows :each, :if, :tries and :backoff", "send the task in the :plan of a goal")
	}
	return form.task(), err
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
// those whose results it reads.
func (t Task) after() []TaskID {
	ids := slices.Clone(t.Needs)
	for _, value := range t.In {
		ids = appendSources(ids, value)
	}
	ids = appendSources(appendSources(ids, t.Each), t.If)
	slices.Sort(ids)
	return slices.Compact(ids)
}

// appendSources adds the task of each (coop:from ID) in t, which may be nil.
func appendSources(ids []TaskID, t ast.Term) []TaskID {
	ast.Walk(t, func(part ast.Term) bool {
		if id, ok := sourceTask(part); ok {
			ids = append(ids, id)
		}
		return true
	})
	return ids
}

// replacing returns t with each part of its inputs, :each and :if for which replace gives a term replaced by that.
func (t Task) replacing(replace func(ast.Term) ast.Term) Task {
	in := make(Inputs, len(t.In))
	for key, value := range t.In {
		in[key] = ast.Rewrite(value, replace)
	}
	t.In, t.Each, t.If = in, ast.Rewrite(t.Each, replace), ast.Rewrite(t.If, replace)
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
	var form struct {
		_     struct{}   `aicl:"coop:plan,head"`
		Tasks []taskForm `aicl:",arg" help:"write (coop:plan [(coop:task t1 SKILL) …])"`
		Pos   ast.Pos
	}
	err := strictly.Unmarshal(t, &form)
	plan := Plan{Pos: form.Pos}
	for _, task := range form.Tasks {
		if task.ID != "" && task.Skill != "" {
			plan.Tasks = append(plan.Tasks, task.task())
		}
	}
	return plan, err
}
