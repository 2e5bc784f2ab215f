package coop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/wake"
	"github.com/aicl-go/aicl/vocab"
)

// A hubState is all that a hub's decision depends on: its settings, a
// conversation with its time, and who can do what. Deciding waits for nothing
// and follows from the log, so recovery after a crash is an ordinary decision.
type hubState struct {
	*Hub
	c           *goalLog
	tasks       []*message // those of the hub's that are open
	phase       phase
	conditional bool // the bus can store a message only if the log has not grown
	directory   *Directory
	mayWait     map[*message]bool // the tasks that may want approval, which take no slot before their ok

	own             []Capability
	ownWords        registry
	told, announced registry     // in this conversation, and in [AgentsConv]
	known           []Capability // all that stand, the preferred first
	awaited         []Capability // withdrawn so lately that they may come back
	awaitedUntil    time.Time    // when the first of those is given up

	// assign picks one of these for a task, unless all are busy.
	assign func(among []Capability) (Capability, bool)
}

func (h hubState) decide() (d decision) {
	h.retractOrphans(&d)
	for _, request := range h.c.awaiting() {
		if request.To == h.c.self && isGoal(request) {
			h.pursue(&d, h.c.attempt(h.c.goal(request)))
		} else {
			d.answerOther(h.c.Conversation, request, h.known, true)
		}
	}
	return d
}

// retractOrphans withdraws the open tasks of goals that are closed.
func (h hubState) retractOrphans(d *decision) {
	for _, do := range h.tasks {
		var why ast.Term = ast.NewForm(headCancelled)
		if goal := h.c.servedBy[do]; goal != nil && h.c.isOpen(goal.message) {
			continue
		} else if goal != nil {
			if closer := h.c.at(h.c.log.Outcome(goal.n).By); closer != nil {
				why = ast.RefTo(closer.ID)
			}
		}
		d.say(do, retraction(do.Message, why))
	}
}

func (h hubState) pursue(d *decision, a *attempt) {
	goal, err := parseGoal(a.goal.Body[0])
	objection := h.c.screenStrictly(a.goal.message)
	if objection == nil && err != nil {
		objection = Refusef("%s", findingsInWords(err))
	}
	if objection == nil && a.ok == nil {
		objection = h.c.screenRetry(a.goal)
	}
	if objection == nil && a.ok == nil && !h.c.isPlain(a.goal.message) {
		h.judge(d, a, goal)
		return
	}
	clock := h.clockOf(a, goal)
	if objection == nil {
		objection = h.verdict(a, clock)
	}
	switch {
	case objection != nil:
		h.abandon(d, a, objection)
		return
	case a.steps == nil:
		if _, free := h.c.freeSince(a.goal); free {
			h.plan(d, a, goal)
		}
	case a.isComplete():
		d.finish(a)
	default:
		if f := h.delegate(d, a, clock); f != nil {
			h.abandon(d, a, f)
			return
		}
	}
	h.c.wakeAfter(wake.Sooner(clock.end(), h.awaitedUntil))
	for _, do := range a.running {
		by, _ := do.Deadline()
		h.c.wakeAfter(by)
	}
}

// judge brings a goal with a condition or a rule to its ok. It is planned after that.
func (h hubState) judge(d *decision, a *attempt, goal Goal) {
	if !goal.Deadline.IsZero() && h.c.now.After(goal.Deadline) {
		d.answer(a.goal.message, overdue("goal"))
	} else if _, free := h.c.freeSince(a.goal); free && h.phase == serving {
		d.follow(h.c.Conversation, a.goal.message, h.c.decideAlone(a.goal.message))
	}
	h.c.wakeAfter(goal.Deadline)
}

// A goalClock holds the times by which a goal must end. A zero one does not apply.
type goalClock struct {
	by       time.Time // the do's :by, after which a done is refused
	deadline time.Time // the goal's :deadline
	limit    time.Time // the end of the hub's budget
	planned  time.Time // the end of the planner's time, while there is no plan
}

func (h hubState) clockOf(a *attempt, goal Goal) goalClock {
	clock := goalClock{deadline: goal.Deadline}
	clock.by, _ = a.goal.Deadline()
	since, free := h.c.freeSince(a.goal)
	started := since
	if a.ok != nil {
		if started = a.ok.sentAt(); !h.c.isPlain(a.goal.message) && a.ok.seen.After(since) {
			since = a.ok.seen
		}
	}
	if h.Limits.Time > 0 && (free || a.ok != nil) {
		clock.limit = started.Add(h.Limits.Time).Truncate(time.Microsecond) // as in a :by
	}
	if a.steps == nil && free && !h.c.jobs[jobKey{request: a.goal.message}].isDone() {
		clock.planned = since.Add(DefaultTimeout)
	}
	return clock
}

func (g goalClock) end() time.Time {
	return wake.Sooner(wake.Sooner(g.by, g.deadline), wake.Sooner(g.limit, g.planned))
}

// verdict returns why the goal must fail now, or nil.
func (h hubState) verdict(a *attempt, clock goalClock) *Failure {
	if first := a.firstSetback(func(*step) bool { return true }); first != nil {
		return failureAfter(first)
	} else if a.fault != nil {
		return a.fault
	}
	due, late := clock.end(), TaskID("goal")
	if a.isComplete() {
		due = clock.by // the work was done in time
	}
	for _, do := range a.running {
		if by, ok := do.Deadline(); ok && wake.Sooner(by, due).Equal(by) && !a.outlivesTimeout(do) {
			due, late = by, taskIDOf(do)
		}
	}
	switch expired := !due.IsZero() && h.c.now.After(due); {
	case expired && due.Equal(clock.limit):
		return OverLimit("time", ast.Span(h.Limits.Time))
	case expired:
		return overdue(late)
	case h.messagesLeft(a) <= 0 && !a.isComplete():
		return OverLimit("messages", ast.Int(int64(cmp.Or(h.Limits.Messages, DefaultMaxMessages))))
	}
	return nil
}

func (h hubState) messagesLeft(a *attempt) int {
	return cmp.Or(h.Limits.Messages, DefaultMaxMessages) - a.goal.size
}

// abandon retracts the running tasks and then closes the goal, so that a closed
// goal leaves nothing open. Each retract carries the failure, for a hub that
// takes over half-way. The earliest deadline goes first: if that task turns out
// to be done after all, nothing has been given up. An action that is under way
// has until its deadline to finish, or a retry could not know whether to repeat it.
func (h hubState) abandon(d *decision, a *attempt, f *Failure) {
	running := slices.Clone(a.running)
	slices.SortStableFunc(running, func(x, y *message) int {
		byX, _ := x.Deadline()
		byY, _ := y.Deadline()
		return byX.Compare(byY)
	})
	waits := false
	for _, do := range running {
		if by, _ := do.Deadline(); h.c.isUnderWay(do) && !h.c.now.After(by) {
			h.c.wakeAfter(by)
			waits = true
		} else {
			*d = append(*d, move{draft: withdrawal(do, f), serves: a.goal.message, next: h.conditional && isAction(do)})
		}
	}
	if !waits {
		d.refuse(h.c.Conversation, a.goal.message, f)
	}
}

// plan has the goal planned before it is taken on, so that it can still be refused.
func (h hubState) plan(d *decision, a *attempt, goal Goal) {
	key := jobKey{request: a.goal.message}
	switch plan, done, err := jobResult[Plan](h.c.Conversation, key); {
	case !done && h.phase == serving:
		served, words := h.servedWords()
		request := PlanRequest{Goal: goal, Capabilities: firstPerSkill(slices.Concat(h.known, served, h.awaited)), Conv: h.c.name, Message: a.goal.Message, Known: h.knownHeads()}
		for earlier := a.goal.earlier; earlier != nil && request.Earlier == nil; earlier = earlier.earlier {
			if plan := h.c.planOf(earlier); plan != nil {
				request.Earlier = new(Recipe{Plan: *plan}.For("")) // a copy
			}
		}
		request.Account = h.c.accountOf(a.goal.message, h.Options.GoalBudget)
		runJob(h.c.Conversation, key, func(ctx context.Context) (Plan, error) { return h.makePlan(ctx, request, words) })
	case !done:
	case err != nil:
		d.refuse(h.c.Conversation, a.goal.message, failureFrom(err))
	case a.ok == nil:
		d.say(a.goal.message, a.goal.Reply(ast.Ok, ""))
	default:
		d.say(a.goal.message, a.goal.Reply(ast.Tell, "", plan.Form()))
	}
}

// knownHeads returns the heads that a plan's inputs may have without a def.
func (h *Hub) knownHeads() []string {
	known := slices.Clone(h.Options.Known)
	for _, word := range h.Options.Vocabulary.Words() {
		known = append(known, word.Name)
	}
	return known
}

func (h *Hub) makePlan(ctx context.Context, request PlanRequest, words map[Skill]*vocab.Word) (Plan, error) {
	skills, planner := request.Skills(), h.Planner
	if own := request.Goal.Plan; own != nil {
		planner = Recipes{List: []Recipe{{Plan: *own}}}
	} else if planner == nil {
		planner = Recipes{}
	}
	plan, err := planner.Plan(ctx, request)
	if err != nil {
		return plan, err
	}
	findings := append(plan.Check(skills, request.Known...), plan.checkWords(words)...)
	if len(findings) == 0 {
		return plan, nil
	}
	for _, task := range plan.Tasks {
		if codec.ValidSymbol(string(task.Skill)) && !slices.Contains(skills, task.Skill) {
			return plan, &Failure{Act: ast.No, Why: unknownWord(string(task.Skill))}
		}
	}
	if request.Goal.Plan != nil || request.Goal.In != nil { // the requester can mend it
		return plan, Refusef("the plan cannot run: %s", findingsInWords(findings))
	}
	return plan, Failf(ast.FailInternal, "the plan cannot run: %s", findingsInWords(findings))
}
