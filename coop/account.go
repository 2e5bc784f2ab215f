package coop

import (
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
)

// A GoalBudget bounds the model calls for each goal, or for each request that serves none.
// It is counted from the log, over all agents, so it outlasts a restart. A limit of 0 is none.
type GoalBudget struct {
	Calls  int
	Tokens int // in and out; the call that passes it is the last
}

// An Account pays for the model calls of one request. What it is charged is stored
// with the next message for that request. A nil one allows any number and records none.
type Account struct {
	goal     *spending
	unstated client.Usage // under goal.mu
}

// A spending is what a goal has cost, as far as one agent knows.
type spending struct {
	mu     sync.Mutex
	total  client.Usage
	budget GoalBudget
	own    bool // the agent's own calls are counted as they are made, and so not from the log
}

// Spend takes one call from the goal's budget. If that is spent, it returns
// a [*Failure] with the code limit, and the call must not be made.
func (a *Account) Spend() error {
	if a == nil {
		return nil
	}
	a.goal.mu.Lock()
	defer a.goal.mu.Unlock()
	switch total, budget := a.goal.total, a.goal.budget; {
	case budget.Calls > 0 && total.Calls >= int64(budget.Calls):
		return OverLimit("goal-calls", ast.Int(int64(budget.Calls)))
	case budget.Tokens > 0 && total.In+total.Out >= int64(budget.Tokens):
		return OverLimit("goal-tokens", ast.Int(int64(budget.Tokens)))
	}
	a.add(client.Usage{Calls: 1})
	return nil
}

// Charge adds the tokens of a call that was made.
func (a *Account) Charge(in, out int) {
	if a != nil {
		a.goal.mu.Lock()
		defer a.goal.mu.Unlock()
		a.add(client.Usage{In: int64(max(in, 0)), Out: int64(max(out, 0))})
	}
}

func (a *Account) add(u client.Usage) {
	a.goal.total, a.unstated = a.goal.total.Plus(u), a.unstated.Plus(u)
}

// state returns draft with the usage that no message has yet, and what to call once that is stored.
func (a *Account) state(draft *ast.Message) (_ *ast.Message, stored func()) {
	if a == nil || draft.Act == ast.Ok { // an ok that comes after the work is followed by its result
		return draft, func() {}
	}
	a.goal.mu.Lock()
	defer a.goal.mu.Unlock()
	u := a.unstated
	return u.On(draft), func() {
		a.goal.mu.Lock()
		defer a.goal.mu.Unlock()
		a.unstated = a.unstated.Plus(client.Usage{Calls: -u.Calls, In: -u.In, Out: -u.Out})
	}
}

// accountOf returns the account of a request to the agent.
func (c *Conversation) accountOf(request *message, budget GoalBudget) *Account {
	if request.account == nil {
		goal := c.spendingFor(request)
		goal.mu.Lock()
		defer goal.mu.Unlock()
		goal.budget, goal.own, request.account = budget, true, &Account{goal: goal}
	}
	return request.account
}

func (c *Conversation) spendingFor(m *message) *spending {
	origin, _ := c.originOf(m)
	if origin.spent == nil {
		origin.spent = new(spending)
	}
	return origin.spent
}

// noteUsage counts what m states towards its goal.
func (c *Conversation) noteUsage(m *message) {
	usage, about := client.UsageOf(m.Message), m
	if usage.Calls == 0 || m.forged {
		return
	}
	if m.parent != nil {
		about = m.parent
	}
	goal := c.spendingFor(about)
	goal.mu.Lock()
	defer goal.mu.Unlock()
	if m.From != c.self || !goal.own {
		goal.total = goal.total.Plus(usage)
	}
}

// originOf returns the goal or other first request for which m was sent, and through how many agents' own requests.
func (c *Conversation) originOf(m *message) (origin *message, removes int) {
	for {
		if goal := c.citedUnder(m, keyGoal); goal != nil && isGoal(goal) && goal.To == m.From {
			m = goal
		} else if cause := c.citedUnder(m, take.KeyFor); cause != nil && cause.To == m.From {
			m, removes = cause, removes+1
		} else {
			return m, removes
		}
	}
}
