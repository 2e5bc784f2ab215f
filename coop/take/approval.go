package take

import (
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// mostProposals is how often one form is put to one approver, whose approvals others may spend first.
const mostProposals = 3

// proposals returns those that were made for the do, of the ruling's form and to its approvers.
func (d *decision) proposals(ruling validate.Ruling) (found []*child) {
	form := vocab.KeyOf(ruling.Form)
	for _, c := range d.made[d.do.N] {
		if c.act == ast.Prop && c.body == form && slices.Contains(ruling.Approval.Approvers, c.to) {
			found = append(found, c)
		}
	}
	return found
}

// isApproved reports whether the approval is given, and is not one that was
// sought for another request while this one has none to leave in its place.
func (d *decision) isApproved(ruling validate.Ruling) bool {
	if !ruling.Approval.Given {
		return false
	}
	prop := d.children[ruling.Approval.Acc.ReplyTo]
	return prop == nil || prop.cause == d.do.N || slices.ContainsFunc(d.proposals(ruling), d.isUnspent)
}

// heedApprovers returns the refusal if an approver has turned a proposal down.
func (d *decision) heedApprovers() *ast.Message {
	for _, ruling := range d.judgement.Rulings {
		if ruling.Approval == nil {
			continue
		}
		for _, c := range d.proposals(ruling) {
			switch outcome := d.log.Outcome(c.n); {
			case outcome.Answer == 0 || outcome.Result == validate.Withdrawn:
			case c.void:
				return d.unapproved(ruling, setback{c.answer, outcome.Answer})
			case outcome.Result != validate.Succeeded:
				return d.unapproved(ruling, setback{fmt.Sprintf("@%s declined: %s", c.to, c.answer), outcome.Answer})
			}
		}
	}
	return nil
}

func (d *decision) unapproved(ruling validate.Ruling, s setback) *ast.Message {
	text := fmt.Sprintf("the rule %s wants the approval of %s, and %s", ruling.Rule.Name, anyOf(ruling.Rule.Approvers), s.text)
	if ruling.Rule.Gloss != "" {
		text += fmt.Sprintf(" (%q)", ruling.Rule.Gloss)
	}
	return d.cite(ruleRefusal(ruling.Rule, text), d.do.N, s.by)
}

// seekApprovals puts each form that wants approval to each of its approvers, and sets the step's state if there is one.
func (d *decision) seekApprovals() *ast.Message {
	type petition struct {
		form     vocab.Key
		approver ast.Name
	}
	// A do may hold equal forms, and each takes a proposal of its own.
	forms := map[petition][]*ast.Form{}
	for _, ruling := range d.judgement.Rulings {
		if ruling.Approval == nil || d.isApproved(ruling) {
			continue
		}
		if len(ruling.Approval.Approvers) == 0 {
			return d.unapproved(ruling, setback{text: "nobody approves what they ask for or do themselves"})
		}
		d.step.State = AwaitsApproval
		proposals, hopeful := d.proposals(ruling), false
		for _, approver := range ruling.Approval.Approvers {
			key := petition{vocab.KeyOf(ruling.Form), approver}
			known := slices.Contains(forms[key], ruling.Form)
			if !known {
				forms[key] = append(forms[key], ruling.Form)
			}
			open, late, spent := d.await(proposals, approver)
			switch {
			case open >= len(forms[key]), known && late == 0 && spent < mostProposals:
			case late > 0 || spent >= mostProposals:
				continue
			default:
				prop := d.madeFor(d.do, ast.Prop, approver, ruling.Form).With(ast.KeyWhy, d.wantedBy(ruling.Form, approver))
				d.request(citing(prop, d.judgement.Evidence()), DefaultApprovalTimeout)
			}
			if hopeful = true; !slices.Contains(d.step.Approvers, approver) {
				d.step.Approvers = append(d.step.Approvers, approver)
			}
		}
		if !hopeful && slices.ContainsFunc(proposals, d.isOpen) {
			return d.unapproved(ruling, setback{text: "none came in time"})
		} else if !hopeful {
			return d.unapproved(ruling, setback{text: fmt.Sprintf("other requests spent it %d times", mostProposals)})
		}
	}
	return nil
}

// wantedBy names the rules that want a form approved, for an approver who has
// no vocabulary at hand: (coop:approval NAME [GLOSS]), or a list of several.
func (d *decision) wantedBy(form *ast.Form, approver ast.Name) ast.Term {
	rules := ast.NewList()
	for _, ruling := range d.judgement.Rulings {
		if ruling.Form == form && ruling.Approval != nil && slices.Contains(ruling.Approval.Approvers, approver) {
			rule := ast.NewForm("coop:approval", ast.Sym(ruling.Rule.Name))
			if ruling.Rule.Gloss != "" {
				rule.Args = append(rule.Args, English(ruling.Rule.Gloss))
			}
			rules.Items = append(rules.Items, rule)
		}
	}
	if len(rules.Items) == 1 {
		return rules.Items[0]
	}
	return rules
}

// await notes the proposals to an approver that are open in time, and counts them, those
// that are overdue, and those that came to nothing though they were accepted.
func (d *decision) await(proposals []*child, approver ast.Name) (open, late, spent int) {
	for _, c := range proposals {
		switch id := d.at(c.n).ID; {
		case c.to != approver:
		case d.isOpen(c) && d.isPast(c.by):
			late++
		case d.isOpen(c):
			if open++; !slices.Contains(d.step.Proposals, id) {
				d.step.Proposals = append(d.step.Proposals, id)
			}
			d.wakeAfter(c.by)
		case !d.serves(c):
			spent++
		}
	}
	return open, late, spent
}

// serves reports whether the acc of a proposal approves some form of the do.
func (d *decision) serves(c *child) bool {
	return slices.ContainsFunc(d.judgement.Rulings, func(r validate.Ruling) bool {
		return r.Approval != nil && r.Approval.Given && r.Approval.Acc.ReplyTo == c.n
	})
}
