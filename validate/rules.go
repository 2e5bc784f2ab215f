package validate

import (
	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// eachRequestedForm visits the forms that a do asks for. The steps of a plan are each sent as a do of their own.
func eachRequestedForm(body []ast.Term, visit func(*ast.Form)) {
	for _, t := range body {
		ast.Walk(t, func(t ast.Term) bool {
			f, ok := t.(*ast.Form)
			if ok {
				visit(f)
			}
			return !ok || f.Head != "coop:plan"
		})
	}
}

// A onceKey is the values that a rule allows once.
type onceKey struct {
	rule   *vocab.Rule
	values digest
}

// A tally counts the standing forms that a :once has applied to.
type tally struct {
	count int32
	ok    serial // that took one of them on, or 0 if that one no longer counts
}

// A taking is what one ok added to the history.
type taking struct {
	ok       serial
	counted  bool
	from, to int32 // in the log's vocab.History
	once     []onceKey
	previous *taking // of the same agent and do, whose ok was retracted
}

// A ruleCheck applies the rules to the forms of one do. It leaves the log as it was.
type ruleCheck struct {
	log       *Log
	do        serial
	performer ast.Name
	facts     presentFacts
	detail    detail

	forms     []*ast.Form
	once      []onceKey
	onceHere  map[onceKey]bool
	approvals approvalClaims
	rulings   []Ruling
}

// A detail says which rulings a ruleCheck makes.
type detail uint8

const (
	noRulings detail = iota // only what taking the do on would spend
	breaches
	allRulings
)

func (l *Log) applyRules(do serial, performer ast.Name, now *ast.Instant, d detail) *ruleCheck {
	h := &ruleCheck{log: l, do: do, performer: performer, facts: presentFacts{log: l, now: now, forRules: true}, detail: d}
	body, _ := l.requestOf(do)
	eachRequestedForm(body, func(f *ast.Form) { h.forms = append(h.forms, f) })
	before, added := l.history.Len(), 0
	for i, f := range h.forms {
		rules := l.vocabulary.RulesOn(f.Head)
		if len(rules) == 0 {
			continue
		}
		for ; added < i; added++ {
			l.history.Add(h.forms[added], performer)
		}
		h.judgeForm(f, rules)
	}
	if added > 0 {
		l.history.Truncate(before)
	}
	return h
}

func (h *ruleCheck) judgeForm(f *ast.Form, rules []*vocab.Rule) {
	first := len(h.rulings)
	var wanting []*vocab.Rule
	for _, rule := range rules {
		if rule.To != "" && rule.To != h.performer {
			continue
		}
		if h.detail == noRulings && !rule.HasOnce && len(rule.Approvers) == 0 {
			continue
		}
		if vars, ok := rule.Match(f); ok && h.apply(rule, f, vars) && len(rule.Approvers) > 0 {
			wanting = append(wanting, rule)
		}
	}
	if len(wanting) == 0 {
		return
	}
	accs := h.approve(f, wanting)
	for i := range h.rulings[first:] {
		if ruling := &h.rulings[first+i]; !ruling.Skipped && len(ruling.Rule.Approvers) > 0 {
			ruling.Approval = h.approval(ruling.Rule, accs[ruling.Rule])
		}
	}
}

// apply judges all of a rule but its approval, and reports whether it applies.
func (h *ruleCheck) apply(rule *vocab.Rule, f *ast.Form, vars vocab.Bindings) bool {
	scope := vocab.Scope{Facts: &h.facts, Now: h.facts.now, Vars: vars, History: h.log.history}
	ruling := Ruling{Rule: rule, Form: f, Must: vocab.True, Once: vocab.True}
	ruling.Skipped = rule.When != nil && rule.Eval(rule.When, scope).Truth() == vocab.False
	if !ruling.Skipped && rule.HasOnce {
		h.checkOnce(&ruling, vars)
	}
	if !ruling.Skipped && rule.Must != nil && h.detail != noRulings {
		ruling.Must = rule.Eval(rule.Must, scope).Truth()
	}
	mayBreach := !ruling.Skipped && (ruling.Must != vocab.True || ruling.Once != vocab.True || len(rule.Approvers) > 0)
	if h.detail == allRulings || (h.detail == breaches && mayBreach) {
		if h.detail == allRulings || ruling.Must != vocab.True {
			h.explain(&ruling, scope)
		}
		h.rulings = append(h.rulings, ruling)
	}
	return !ruling.Skipped
}

// explain evaluates a rule again, to say which facts it read and why it failed.
func (h *ruleCheck) explain(ruling *Ruling, scope vocab.Scope) {
	rule := ruling.Rule
	scope.Trace = &vocab.Trace{}
	if rule.When != nil {
		rule.Eval(rule.When, scope)
	}
	if scope.Trace.Reasons = nil; rule.Must != nil && !ruling.Skipped {
		rule.Eval(rule.Must, scope)
	}
	if ruling.Must != vocab.True {
		ruling.Reasons = reasonsIn(scope.Trace)
	}
	ruling.Facts = h.facts.describe(scope.Trace)
}

func (h *ruleCheck) checkOnce(ruling *Ruling, vars vocab.Bindings) {
	values, known := vars.Key(ruling.Rule.Once)
	if !known {
		ruling.Once = vocab.Unknown
		return
	}
	key := onceKey{ruling.Rule, h.log.digestOf(values)}
	if t := h.log.once[key]; t.count > 0 {
		if ruling.Once = vocab.False; t.ok != 0 {
			ruling.Earlier = int(h.log.at(t.ok).target)
		}
	} else if h.onceHere[key] {
		ruling.Once, ruling.Earlier = vocab.False, int(h.do)
	}
	if h.once = append(h.once, key); len(h.forms) > 1 {
		if h.onceHere == nil {
			h.onceHere = map[onceKey]bool{}
		}
		h.onceHere[key] = true
	}
}

// take enters into the history what an ok takes on, and spends its approvals.
func (l *Log) take(h *ruleCheck, ok serial, previous *taking) *taking {
	t := taking{ok: ok, counted: true, from: int32(l.history.Len()), once: h.once, previous: previous}
	for _, f := range h.forms {
		l.history.Add(f, h.performer)
	}
	for form := range h.approvals.used {
		form.spent = true
	}
	if t.to = int32(l.history.Len()); t.from == t.to && len(h.once) == 0 {
		return previous
	}
	l.countOnce(&t)
	return new(t)
}

// countOnce adds a taking to its tallies, or takes it out of them.
func (l *Log) countOnce(by *taking) {
	for _, key := range by.once {
		t := l.once[key]
		if by.counted {
			t.count, t.ok = t.count+1, by.ok
		} else if t.count--; t.ok == by.ok {
			t.ok = 0
		}
		l.once[key] = t
	}
}

// recount takes a do out of the history, or puts it back, as the answer now demands.
func (l *Log) recount(a answer) {
	counted := a.closedBy == 0 || !l.at(a.closedBy).undoes
	for t := a.taking; t != nil; t = t.previous {
		if t.counted == counted {
			continue
		}
		t.counted = counted
		l.history.SetCounted(int(t.from), int(t.to), counted)
		l.countOnce(t)
	}
}

// undoes reports whether m says that what was taken on has not happened.
func undoes(m *ast.Message) bool {
	if m.Act != ast.Fail {
		return m.Act == ast.No
	}
	code, _ := ast.AsText(m.Keys.Get(ast.KeyCode))
	_, interrupted := ast.AsForm(m.Keys.Get(ast.KeyWhy), "coop:interrupted")
	return ast.FailCode(code) != ast.FailTimeout && !interrupted
}

// checkRules judges the do that an ok takes on.
func (r *review) checkRules() {
	if r.quiet {
		r.rules = r.log.applyRules(r.target, r.m.From, nowOf(r.m), noRulings)
		return
	}
	r.rules = r.log.applyRules(r.target, r.m.From, nowOf(r.m), breaches)
	for _, ruling := range r.rules.rulings {
		r.reportRuling(ruling)
	}
}
