package grammar

import "github.com/aicl-go/aicl/ast"

// plans returns what follows the act of a tell that answers a goal with its plan.
func (b *builder) plans() alt {
	var moves alt
	for _, goal := range b.turn.Log.Answerable(b.turn.Speaker, ast.Fail) {
		if goal.Act == ast.Do && b.turn.canName(goal.Entry) {
			moves = append(moves, seq{lit(" ^" + goal.ID), b.plan(), lit(")")})
		}
	}
	return moves
}

func (b *builder) plan() expr {
	return b.rule("plan", func() expr {
		task := b.rule("plan-task", is(seq{
			lit("(coop:task "), b.name(), spaced(lits(b.turn.Skills...)),
			opt(field("in", b.mapping(slot{tier: 1, variables: true}))), opt(field("needs", bracketed("[", b.name(), "]"))), lit(")"),
		}))
		return seq{lit(" (coop:plan ["), task, star(spaced(task)), lit("])")}
	})
}
