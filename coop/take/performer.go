// Package take decides whether an agent takes a do on. It asks for the facts
// that the do's :if and the vocabulary's rules read, seeks the approvals that
// they want, and answers with an ok that cites both, or with a no that says why.
//
// All that it knows is in the conversation, so a restart is a replay. An ok is
// stored only if the conversation has not grown since it was judged, so of
// requests that race for one budget or one approval, exactly one is taken on.
//
// A [Ledger] makes the decisions and sends nothing; the agents of package coop
// carry them out in their loop. A [Taker] carries them out for a program that
// has no such loop and holds no name.
package take

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/vocab"
)

// How long an agent that states no timeout is waited for.
const (
	defaultAnswerTimeout   = 10 * time.Minute
	DefaultApprovalTimeout = 24 * time.Hour
)

// A Performer is an agent that is asked to act.
type Performer struct {
	// Client has its name, its vocabulary and its bus.
	Client client.Client
	// OnlyIn, unless it is empty, is the one conversation in which it takes a do on.
	OnlyIn bus.Conv
	// Directory says whom to ask. If it is nil, nobody serves any fact.
	Directory Directory
	// NoncePrefix begins the :nonce of each ok, to tell which of the performer's processes sent it.
	NoncePrefix string
}

// A Directory knows the other agents.
type Directory interface {
	// Servers returns those who answer an ask of a word, the preferred first.
	// Unless sources is empty, they are among those. With an error they are
	// those that were last known, and there may be others.
	Servers(word string, sources []ast.Name) ([]ast.Name, error)
	// Timeout returns how long an agent may take to answer, or 0 if it has not said.
	Timeout(agent ast.Name) time.Duration
}

func (p Performer) servers(word string, sources []ast.Name) ([]ast.Name, error) {
	if p.Directory == nil {
		return nil, nil
	}
	return p.Directory.Servers(word, sources)
}

func (p Performer) timeout(agent ast.Name, otherwise time.Duration) time.Duration {
	if p.Directory == nil {
		return otherwise
	}
	return cmp.Or(p.Directory.Timeout(agent), otherwise)
}

// ApprovalTime returns how long the performer may wait for the approvals that
// the rules could want of a request for body. It is 0 if they want none.
func (p Performer) ApprovalTime(body ast.Term) (longest time.Duration) {
	ast.Walk(body, func(t ast.Term) bool {
		f, ok := t.(*ast.Form)
		if !ok {
			return true
		}
		for _, rule := range p.Client.Vocabulary.RulesOn(f.Head) {
			if _, matches := rule.Match(f); matches && covers(rule, p.Client.Name) {
				for _, approver := range rule.Approvers {
					longest = max(longest, p.timeout(approver, DefaultApprovalTimeout))
				}
			}
		}
		return true
	})
	return longest
}

func covers(rule *vocab.Rule, performer ast.Name) bool { return rule.To == "" || rule.To == performer }

// Warnings names the rules that a requester could get round by naming a new
// conversation, given forms like those that the performer is asked to do. What
// such a form lacks matches any pattern, so a head alone stands for a word.
func (p Performer) Warnings(forms ...*ast.Form) (warnings []string) {
	if p.OnlyIn != "" {
		return nil
	}
	for _, rule := range p.Client.Vocabulary.Rules() {
		counted := countedBy(rule)
		if covers(rule, p.Client.Name) && slices.ContainsFunc(forms, func(f *ast.Form) bool {
			_, matches := rule.Match(f)
			return (matches && len(counted) > 0) || (f.Head != rule.On.Head && slices.Contains(counted, f.Head))
		}) {
			warnings = append(warnings, fmt.Sprintf(
				"the rule %s counts what @%s has done in one conversation, and a requester can name a new one; give the agent :only-in CONV", rule.Name, p.Client.Name))
		}
	}
	return warnings
}

// countedBy returns the heads of the earlier forms on which a rule depends.
func countedBy(rule *vocab.Rule) (heads []string) {
	if rule.HasOnce {
		heads = append(heads, rule.On.Head)
	}
	ast.Walk(rule.Form, func(t ast.Term) bool {
		if pattern := earlierPattern(t); pattern != nil {
			heads = append(heads, pattern.Head)
		}
		return true
	})
	return heads
}

// VocabularyWarnings names the facts that any agent's done can give a value.
func VocabularyWarnings(v *vocab.Vocabulary) (warnings []string) {
	for _, word := range v.Words() {
		if len(word.From) > 0 && len(word.Sources) == 0 {
			warnings = append(warnings, fmt.Sprintf(
				"the fact %s has :from and no :source, so the done of any agent gives it a value; name the agent with :source", word.Name))
		}
	}
	return warnings
}
