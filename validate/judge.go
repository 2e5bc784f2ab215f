package validate

import (
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// A Judgement is what stands for and against taking a do on.
type Judgement struct {
	Condition *Condition // nil if the do has no :if
	Rulings   []Ruling   // for each form of the do, each rule that it matches
}

// A Condition is the verdict on a do's :if.
type Condition struct {
	Expr    ast.Term
	Verdict vocab.Truth
	Reasons []string // unless it is true: the parts that decided it, with their values
	Facts   []Fact   // those that were read
}

// A Ruling is the verdict of one rule on one form of a do.
type Ruling struct {
	Rule    *vocab.Rule
	Form    *ast.Form // what a prop must hold to approve it
	Skipped bool      // its :when is false

	Must, Once vocab.Truth // true if the rule has none, or is skipped
	Reasons    []string    // unless Must is true: the parts that decided it, with their values
	Earlier    int         // if Once is false: the position of a do that had these values, or 0
	Approval   *Approval   // nil if none is due
	Facts      []Fact      // those that :when and :must read
}

// An Approval is one that a rule wants.
type Approval struct {
	Approvers []ast.Name // any will do; empty if the rule names only the requester and the performer
	Given     bool
	Acc       Entry // the one that would be spent, if it is given
}

// A Fact is a form that an expression read.
type Fact struct {
	Form  *ast.Form   // with its arguments evaluated
	Word  *vocab.Word // its declaration, which names its sources; nil if it has none
	Value ast.Term    // nil if it is missing

	// By is the message that last spoke of the form, and At is its :at. They are
	// zero if there is none. Unusable says why a value that it gave does not count.
	By       Entry
	At       time.Time
	Unusable string

	yesOrNo bool // an undeclared form that stands where a truth is due
}

// Judge says what the :if and the rules would make of an ok that performer sent
// to the do at position n, with the :at now unless that is zero. It changes
// nothing, and reports false if n is no do. A fact that depends on a missing one,
// or that a value now makes needless, shows only in a later judgement.
func (l *Log) Judge(n int, performer ast.Name, now time.Time) (Judgement, bool) {
	if rec := l.requestAt(n); rec == nil || rec.act != ast.Do {
		return Judgement{}, false
	}
	var j Judgement
	var at *ast.Instant
	if !now.IsZero() {
		at = ast.Time(now)
	}
	if _, condition := l.requestOf(serial(n)); condition != nil {
		j.Condition = l.judgeCondition(condition, at)
	}
	if l.vocabulary != nil {
		j.Rulings = l.applyRules(serial(n), performer, at, allRulings).rulings
	}
	return j, true
}

func (l *Log) judgeCondition(expr ast.Term, now *ast.Instant) *Condition {
	facts, trace := &presentFacts{log: l, now: now}, &vocab.Trace{}
	c := &Condition{Expr: expr, Verdict: l.vocabulary.Eval(expr, vocab.Scope{Facts: facts, Now: now, Trace: trace}).Truth()}
	if c.Verdict != vocab.True {
		c.Reasons = reasonsIn(trace)
	}
	c.Facts = facts.describe(trace)
	predicates := map[string]bool{}
	notePredicates(expr, predicates)
	for i := range c.Facts {
		c.Facts[i].yesOrNo = predicates[c.Facts[i].Form.Head]
	}
	return c
}

// notePredicates collects the heads that stand in t where a truth is due.
func notePredicates(t ast.Term, heads map[string]bool) {
	f, ok := t.(*ast.Form)
	if !ok {
		return
	}
	switch heads[f.Head] = true; f.Head {
	case "and", "or", "not", "if", "all", "some":
		for _, arg := range f.Args {
			notePredicates(arg, heads)
		}
	}
}

// describe returns the facts that an evaluation read.
func (p *presentFacts) describe(trace *vocab.Trace) (facts []Fact) {
	for _, read := range trace.Facts {
		if !read.Value.Known() && vocab.IsOperator(read.Form.Head) {
			continue // it is unknown for want of its parts
		}
		fact := Fact{Form: read.Form, Word: p.log.fact(read.Form), Value: read.Value.Term()}
		if t := p.log.facts.get(p.log.digestOf(read.Key)); t != nil {
			fact.By, _ = p.log.entry(t.by)
			if fact.Unusable = p.distrust(t); t.at != noTime {
				fact.At = time.UnixMicro(t.at).UTC()
			}
		}
		facts = append(facts, fact)
	}
	return facts
}

// Question returns the body of an ask whose answer gives the fact a value.
func (f Fact) Question() *ast.Form {
	if f.Word == nil && f.yesOrNo || f.Word != nil && f.Word.Ret == nil {
		return f.Form
	}
	value := ast.Variable("value")
	if f.Word != nil && len(f.Form.Args) < len(f.Word.Args) {
		return ast.NewForm("=", f.Form, value) // one more argument would be an optional one
	}
	return &ast.Form{Head: f.Form.Head, Args: append(slices.Clip(f.Form.Args), value), Keys: f.Form.Keys}
}

// Calls returns the fact's :from patterns with its arguments and keys put in.
// The result of any of them gives the fact a value.
func (f Fact) Calls() (calls []*ast.Form) {
	if f.Word == nil {
		return nil
	}
	argument := func(t ast.Term) ast.Term {
		v, ok := t.(*ast.Var)
		if !ok {
			return nil
		}
		if i := slices.IndexFunc(f.Word.Args, func(p vocab.Param) bool { return p.Name == v.Name }); i >= 0 && i < len(f.Form.Args) {
			return f.Form.Args[i]
		}
		return f.Form.Keys.Get(v.Name)
	}
	for _, pattern := range f.Word.From {
		if call, ok := ast.Rewrite(pattern, argument).(*ast.Form); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// Verdict is that of the rule's :must and :once together. It leaves the approval out.
func (r Ruling) Verdict() vocab.Truth { return both(r.Must, r.Once) }

// WantsApproval reports whether an approval is due and not given.
func (r Ruling) WantsApproval() bool { return r.Approval != nil && !r.Approval.Given }

func both(a, b vocab.Truth) vocab.Truth {
	if a == vocab.False || b == vocab.True {
		return a
	}
	return b
}

// Verdict is that of the condition and all rules together. It leaves approvals out.
func (j Judgement) Verdict() vocab.Truth {
	verdict := vocab.True
	if j.Condition != nil {
		verdict = j.Condition.Verdict
	}
	for _, ruling := range j.Rulings {
		verdict = both(verdict, ruling.Verdict())
	}
	return verdict
}

// Allows reports whether the condition and every rule hold, and every approval is given.
func (j Judgement) Allows() bool {
	return j.Verdict() == vocab.True && !slices.ContainsFunc(j.Rulings, Ruling.WantsApproval)
}

// Facts returns each fact that the condition or a rule read, once. One that is missing to any is missing here.
func (j Judgement) Facts() (facts []Fact) {
	index := map[vocab.Key]int{}
	add := func(read []Fact) {
		for _, fact := range read {
			key := vocab.KeyOf(fact.Form)
			if i, ok := index[key]; !ok {
				index[key], facts = len(facts), append(facts, fact)
			} else if fact.Value == nil {
				facts[i] = fact
			}
		}
	}
	if j.Condition != nil {
		add(j.Condition.Facts)
	}
	for _, ruling := range j.Rulings {
		add(ruling.Facts)
	}
	return facts
}

// Missing returns those of [Judgement.Facts] that have no value.
func (j Judgement) Missing() []Fact {
	return slices.DeleteFunc(j.Facts(), func(f Fact) bool { return f.Value != nil })
}

// Evidence returns the messages that gave the facts their values, and the accs
// that would be spent, each once and in the order of the log.
func (j Judgement) Evidence() (messages []Entry) {
	for _, fact := range j.Facts() {
		if fact.Value != nil {
			messages = append(messages, fact.By)
		}
	}
	for _, ruling := range j.Rulings {
		if ruling.Approval != nil && ruling.Approval.Given {
			messages = append(messages, ruling.Approval.Acc)
		}
	}
	slices.SortFunc(messages, func(a, b Entry) int { return a.N - b.N })
	return slices.Compact(messages)
}
