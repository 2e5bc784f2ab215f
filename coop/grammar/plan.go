package grammar

import (
	"slices"
	"strconv"

	"github.com/aicl-go/aicl/ast"
)

const mostTasks = 32

// plans returns what follows the act of a tell that answers a goal with its plan.
func (b *builder) plans() alt {
	var moves alt
	for _, goal := range b.turn.Log.Answerable(b.turn.Speaker, ast.Fail) {
		if goal.Act == ast.Do && b.turn.canName(goal.Entry) {
			moves = append(moves, seq{lit(" ^" + goal.ID + " (coop:plan ["), b.tasks(nil), lit("]))")})
		}
	}
	return moves
}

// tasks is the rest of a plan after the earlier tasks. They are numbered, so that none is repeated or needs a later one.
func (b *builder) tasks(earlier []string) expr {
	id := "t" + strconv.Itoa(len(earlier)+1)
	return b.rule("plan-from-"+id, func() expr {
		var skills alt
		for _, skill := range b.turn.Skills {
			skills = append(skills, lit(skill))
		}
		skill := b.rule("skill", is(skills))
		task := seq{lit("(coop:task " + id + " "), skill, opt(field("in", b.mapping(slot{tier: 1, variables: true})))}
		if len(earlier) > 0 {
			task = append(task, opt(field("needs", listOf(b.rule("before-"+id, is(lits(earlier...)))))))
		}
		if task = append(task, lit(")")); len(earlier)+1 < mostTasks {
			task = append(task, opt(spaced(b.tasks(append(slices.Clip(earlier), id)))))
		}
		return task
	})
}
