package validate

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/vocab"
)

// A proposedForm is a form at the top of a prop's body that some rule wants approved.
type proposedForm struct {
	form  digest
	spent bool
}

// An approvalKey is a form with an agent that proposed or accepted it.
type approvalKey struct {
	form     digest
	approver nameIndex
}

// A consent is a proposed form with a valid acc.
type consent struct {
	*proposedForm
	acc serial
}

// proposedForms returns the forms of a prop that could serve as approvals.
func (r *review) proposedForms() (forms []proposedForm) {
	if r.log.vocabulary == nil || !r.signatureHolds() || r.forged || r.m.Keys.Get(ast.KeyIf) != nil {
		return nil
	}
	wantsApproval := func(rule *vocab.Rule) bool { return len(rule.Approvers) > 0 }
	for _, t := range r.m.Body {
		if f, ok := t.(*ast.Form); ok && slices.ContainsFunc(r.log.vocabulary.RulesOn(f.Head), wantsApproval) {
			forms = append(forms, proposedForm{form: r.log.digestOf(vocab.KeyOf(f))})
		}
	}
	return forms
}

// noteConsent files the forms of the prop that acc validly accepts, under both parties.
func (l *Log) noteConsent(acc serial) {
	prop := l.at(l.at(acc).target)
	forms := prop.request.offer.forms
	for i := range forms {
		for _, party := range [...]nameIndex{prop.from, l.at(acc).from} {
			key := approvalKey{forms[i].form, party}
			l.consents[key] = append(l.consents[key], consent{&forms[i], acc})
		}
	}
}

// serves reports whether c can still be used. Once it cannot, it never can again.
func (l *Log) serves(c consent) bool {
	return !c.spent && l.stands(c.acc) && l.stands(l.at(c.acc).target)
}

// approvalClaims are the approvals that the forms of one do would spend.
type approvalClaims struct {
	used   map[*proposedForm]bool
	passed map[approvalKey]int // how many at the front of each list are of no use to this do
}

// nextConsent returns the earliest consent under key that is still free.
func (h *ruleCheck) nextConsent(key approvalKey) (consent, bool) {
	l, list := h.log, h.log.consents[key]
	if len(list) == 0 {
		return consent{}, false
	}
	if h.approvals.passed == nil {
		h.approvals = approvalClaims{map[*proposedForm]bool{}, map[approvalKey]int{}}
	}
	for len(list) > 0 && !l.serves(list[0]) {
		list = list[1:]
		l.consents[key] = list
	}
	for i := h.approvals.passed[key]; i < len(list); i++ {
		if h.approvals.passed[key] = i; l.serves(list[i]) && !h.approvals.used[list[i].proposedForm] {
			return list[i], true
		}
	}
	return consent{}, false
}

// mayApprove returns the rule's approvers, less the sender of the do and its performer.
func (h *ruleCheck) mayApprove(rule *vocab.Rule) []ast.Name {
	requester := h.log.agents.names[h.log.at(h.do).from]
	return slices.DeleteFunc(slices.Clone(rule.Approvers), func(name ast.Name) bool { return name == requester || name == h.performer })
}

// approve finds the acc that serves f under each rule, where there is one. Each
// round claims the proposed form that serves the most rules, so that few are spent.
func (h *ruleCheck) approve(f *ast.Form, rules []*vocab.Rule) map[*vocab.Rule]serial {
	type service struct {
		rule *vocab.Rule
		acc  serial
	}
	form, accs := h.log.digestOf(vocab.KeyOf(f)), map[*vocab.Rule]serial{}
	for {
		var best *proposedForm
		offers := map[*proposedForm][]service{}
		for _, rule := range rules {
			if accs[rule] != 0 {
				continue
			}
			for _, approver := range h.mayApprove(rule) {
				c, ok := h.nextConsent(approvalKey{form, h.log.agents.index(approver)})
				if served := offers[c.proposedForm]; !ok || (len(served) > 0 && served[len(served)-1].rule == rule) {
					continue
				}
				if offers[c.proposedForm] = append(offers[c.proposedForm], service{rule, c.acc}); len(offers[c.proposedForm]) > len(offers[best]) {
					best = c.proposedForm
				}
			}
		}
		if best == nil {
			return accs
		}
		h.approvals.used[best] = true
		for _, s := range offers[best] {
			accs[s.rule] = s.acc
		}
	}
}

func (h *ruleCheck) approval(rule *vocab.Rule, acc serial) *Approval {
	a := &Approval{Approvers: h.mayApprove(rule)}
	a.Acc, a.Given = h.log.entry(acc)
	return a
}
