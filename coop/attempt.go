package coop

import (
	"cmp"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/wake"
)

// An attempt is a goal's progress as the log shows it. The hub decides by it,
// and the requester reports it.
type attempt struct {
	c       *goalLog
	goal    *goalState
	ok      *message // nil until the hub takes the goal on
	steps   []*step  // in the plan's order; nil until that is told
	left    int      // how many of them are neither done nor skipped
	byID    map[TaskID]*step
	running []*message // the goal's tasks that are open, in order

	orders, earlier map[TaskID][]*message   // the requests for each task, in this attempt and in those before it
	earlierItems    map[itemKey][]*ast.Form // the artifacts of the items that those before it finished
	troubled        map[*step]bool          // the steps with a setback
	fault           *Failure                // of the first step that has one
}

// A step is a task of the plan, or its run for one item of its :each.
type step struct {
	Task
	sources, dependents []*step // a source is nil if the plan lacks it
	unmet               int     // how many sources are not over

	items     []*step
	itemsLeft int
	firstLeft int       // the items before this one are done
	owner     *step     // of an item
	item      ast.Term  // and its value
	former    *ast.Form // and what an earlier attempt made of that, at whatever place in the list, or nil

	do        *message  // its request; nil until it is delegated, and between tries
	failed    int       // the tries before do
	notBefore time.Time // the end of the wait for the next
	artifact  *ast.Form // nil until it is done
	setback   *message  // the message that ended its last try without an artifact, or nil
	fault     *Failure  // why its :if or :each cannot be followed, or nil
	skipped   bool
	reused    bool // the artifact is from an earlier attempt
	over      bool // it is done or skipped, and its dependents know

	status *TaskStatus // nil until it is asked for
}

func (l *goalLog) readAttempt(goal *goalState) *attempt {
	a := &attempt{
		c: l, goal: goal, ok: l.okOf(goal.message, goal.To),
		byID: map[TaskID]*step{}, orders: map[TaskID][]*message{}, earlier: map[TaskID][]*message{}, troubled: map[*step]bool{},
		earlierItems: map[itemKey][]*ast.Form{},
	}
	for _, do := range goal.tasks {
		a.note(do)
	}
	for earlier := goal.earlier; earlier != nil; earlier = earlier.earlier {
		for _, do := range earlier.tasks {
			id := taskIDOf(do)
			a.earlier[id] = append(a.earlier[id], do)
			if owner := itemOwner(id); owner != "" && l.finishedAs(do) != nil {
				key := itemKey{owner, inputsOf(do)}
				a.earlierItems[key] = append(a.earlierItems[key], l.finishedAs(do))
			}
		}
	}
	if plan := l.planOf(goal); plan != nil {
		for _, task := range plan.Tasks {
			s := &step{Task: task}
			a.steps, a.byID[task.ID] = append(a.steps, s), s
		}
	}
	a.left = len(a.steps)
	var first []*step
	for _, s := range a.steps {
		for _, id := range s.after() {
			source := a.byID[id]
			if s.sources = append(s.sources, source); source != nil {
				source.dependents = append(source.dependents, s)
			}
		}
		if s.unmet = len(s.sources); s.unmet == 0 {
			first = append(first, s)
		}
	}
	for _, s := range first {
		a.open(s)
	}
	return a
}

// note takes in the state of one of the goal's requests. It returns false if that
// undoes what has followed from its step, so that the attempt must be read anew.
func (a *attempt) note(do *message) bool {
	i, listed := slices.BinarySearchFunc(a.running, do, byPosition)
	if open := a.c.isOpen(do); open && !listed {
		a.running = slices.Insert(a.running, i, do)
	} else if listed && !open {
		a.running = slices.Delete(a.running, i, i+1)
	}
	id := taskIDOf(do)
	if !slices.Contains(a.orders[id], do) {
		a.orders[id] = append(a.orders[id], do)
	}
	s := a.byID[id]
	if s == nil || !s.isDue() {
		return true
	}
	before := s.artifact
	a.follow(s)
	return before == nil || (s.artifact != nil && codec.Equal(before, s.artifact))
}

// open takes up a step whose sources are over.
func (a *attempt) open(s *step) {
	s.status, s.skipped = nil, slices.ContainsFunc(s.sources, func(source *step) bool { return source.skipped })
	if s.If != nil && !s.skipped {
		var holds bool
		holds, s.fault = s.holds(a.valueOf)
		s.skipped = !holds && s.fault == nil
	}
	var items []ast.Term
	if s.Each != nil && !s.skipped && s.fault == nil {
		items, s.fault = s.Task.items(a.valueOf)
	}
	switch {
	case s.fault != nil:
		a.fault = cmp.Or(a.fault, s.fault)
	case s.skipped:
		a.close(s)
	case s.Each != nil:
		a.fanOut(s, items)
	default:
		a.follow(s)
	}
}

// fanOut makes a step for each item of s.
func (a *attempt) fanOut(s *step, items []ast.Term) {
	_, written := s.Each.(*ast.List)
	for i, value := range items {
		item := &step{Task: s.Task, sources: s.sources, owner: s, item: value}
		if item.ID, item.Each = itemID(s.ID, i+1), nil; written {
			item.item = ast.Rewrite(value, a.inputFor)
		}
		if len(a.earlierItems) > 0 { // of equal items, each has one result
			key := itemKey{s.ID, inputsHash(a.order(item))}
			if made := a.earlierItems[key]; len(made) > 0 {
				item.former, a.earlierItems[key] = made[0].With("task", ast.Sym(string(item.ID))), made[1:]
			}
		}
		s.items, a.byID[item.ID] = append(s.items, item), item
	}
	if s.itemsLeft = len(items); s.itemsLeft == 0 {
		a.gather(s)
	}
	for _, item := range s.items {
		a.follow(item)
	}
}

// gather closes s, whose items are all done, with the list of their results.
func (a *attempt) gather(s *step) {
	results := ast.NewList()
	for _, item := range s.items {
		results.Items = append(results.Items, item.result())
	}
	s.artifact = valueArtifact(s.ID, results)
	s.reused = a.mayReuse(s) && !slices.ContainsFunc(s.items, func(item *step) bool { return !item.reused })
	a.close(s)
}

// follow reads how far a step that is due has come. Only the first request of
// each try counts, but for those that were taken back for another agent.
func (a *attempt) follow(s *step) {
	s.do, s.artifact, s.setback, s.failed, s.notBefore, s.status = nil, nil, nil, 0, time.Time{}, nil
	for _, do := range a.orders[s.ID] {
		if do.forged || a.c.wasReassigned(do) {
			continue
		}
		if s.do, s.artifact = do, a.c.artifactOf(do); s.artifact == nil {
			s.setback = a.c.setbackOf(do)
		}
		if s.setback == nil || !s.isTriedAgain() {
			break
		}
		s.notBefore = wake.Sooner(s.setback.sentAt(), s.setback.seen).Add(s.wait())
		s.do, s.setback, s.failed = nil, nil, s.failed+1
	}
	if s.do == nil && s.failed == 0 && a.mayReuse(s) {
		a.reuse(s)
	}
	if delete(a.troubled, s); s.setback != nil {
		a.troubled[s] = true
	}
	if s.owner != nil {
		s.owner.status = nil
	}
	if s.artifact != nil && !s.over {
		a.close(s)
	}
}

// close passes on that s is done or skipped.
func (a *attempt) close(s *step) {
	s.over = true
	if owner := s.owner; owner != nil {
		for owner.firstLeft < len(owner.items) && owner.items[owner.firstLeft].over {
			owner.firstLeft++
		}
		if owner.itemsLeft--; owner.itemsLeft == 0 {
			a.gather(owner)
		}
		return
	}
	a.left--
	for _, next := range s.dependents {
		if next.unmet--; next.unmet == 0 {
			a.open(next)
		}
	}
}

// mayReuse reports whether s belongs to a retry in which nothing before it has to run again.
func (a *attempt) mayReuse(s *step) bool {
	return a.goal.earlier != nil && !slices.ContainsFunc(s.sources, func(source *step) bool { return !source.reused })
}

// reuse gives s the artifact of an earlier request that asked for exactly the same.
func (a *attempt) reuse(s *step) {
	if s.owner != nil {
		s.artifact, s.reused = s.former, s.former != nil
		return
	}
	for _, do := range a.earlier[s.ID] {
		if artifact := a.c.finishedAs(do); artifact != nil && inputsOf(do) == inputsHash(a.order(s)) {
			s.artifact, s.reused = artifact, true
			return
		}
	}
}

// An itemKey is a task with :each, and the [inputsHash] of an item's task.
type itemKey struct {
	owner  TaskID
	inputs string
}

// finishedAs returns the artifact of a task that was done, in time or not, or nil.
func (l *goalLog) finishedAs(do *message) *ast.Form {
	return cmp.Or(l.artifactOf(do), l.lateArtifactOf(do))
}

// inputsOf returns the [inputsHash] of the task that a request of the hub's is for, or "".
func inputsOf(request *message) string {
	if hash, ok := ast.AsText(request.Keys.Get(keyInputs)); ok {
		return hash
	} else if f := soleForm(request.Message, headTask); f != nil {
		return hashBesideID(f)
	}
	return ""
}

func (a *attempt) isComplete() bool { return a.steps != nil && a.left == 0 }

// firstSetback returns the earliest setback of the steps that fit, or nil.
func (a *attempt) firstSetback(fits func(*step) bool) (first *message) {
	for s := range a.troubled {
		if fits(s) && (first == nil || s.setback.n < first.n) {
			first = s.setback
		}
	}
	return first
}

// isDue reports whether s is to be given to an agent, or has been.
func (s *step) isDue() bool { return s.unmet == 0 && s.Each == nil && !s.skipped && s.fault == nil }

// isReady reports whether s is due, and no request is out for it.
func (s *step) isReady() bool { return s.do == nil && s.artifact == nil && s.isDue() }

// parts returns the steps that do the work of s: its items, or itself.
func (s *step) parts() []*step {
	if s.Each != nil {
		return s.items
	}
	return []*step{s}
}

// unfinished returns the parts of s from the first that is not done.
func (s *step) unfinished() []*step { return s.parts()[s.firstLeft:] }

// value returns the value that a step gave, or nil.
func (s *step) value() ast.Term {
	if s == nil || s.artifact == nil {
		return nil
	}
	return s.artifact.Keys.Get("value")
}

// result returns what a step that is done hands to others: its value, or else its artifact.
func (s *step) result() ast.Term { return cmp.Or[ast.Term](s.value(), s.artifact) }

func (a *attempt) valueOf(id TaskID) ast.Term { return a.byID[id].value() }

// order returns a ready step's task as its agent gets it, with results and its item in their places.
func (a *attempt) order(s *step) Task {
	task := Task{ID: s.ID, Skill: s.Skill, In: s.In, Needs: s.Needs}
	return task.replacing(func(t ast.Term) ast.Term {
		if isItem(t) {
			return s.item
		}
		return a.inputFor(t)
	})
}

// doneStep returns the step that t names if it is (coop:from ID) and that step is done, and else nil.
func (a *attempt) doneStep(t ast.Term) *step {
	if id, ok := sourceTask(t); ok && a.byID[id] != nil && a.byID[id].artifact != nil {
		return a.byID[id]
	}
	return nil
}

// inputFor returns the result that t stands for, or nil.
func (a *attempt) inputFor(t ast.Term) ast.Term {
	if s := a.doneStep(t); s != nil {
		return s.result()
	}
	return nil
}

// artifactFor returns the artifact that t stands for in a goal's done, or nil. An artifact's own parts are data.
func (a *attempt) artifactFor(t ast.Term) ast.Term {
	if s := a.doneStep(t); s != nil {
		return s.artifact
	} else if formWith(t, headArtifact) != nil {
		return t
	}
	return nil
}
