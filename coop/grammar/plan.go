package grammar

import (
	"strconv"

	"github.com/aicl-go/aicl/ast"
)

const mostTasks = 32

// plans returns what follows the act of a tell that answers a goal with its plan.
func (b *builder) plans() alt {
	var moves alt
	for _, goal := range b.turn.Log.Answerable(b.turn.Speaker, ast.Fail) {
		if goal.Act == ast.Do && b.turn.canName(goal.Entry) {
			moves = append(moves, seq{lit(" ^" + goal.ID + " (coop:plan ["), b.tasks(1, nil), lit("]))")})
		}
	}
	return moves
}

// tasks is a plan from its nth task on, given the ids of the earlier ones. They are numbered, so that none is repeated or needs a later one.
func (b *builder) tasks(n int, earlier expr) expr {
	id := "t" + strconv.Itoa(n)
	return b.rule("plan-from-"+id, func() expr {
		var skills alt
		for _, skill := range b.turn.Skills {
			skills = append(skills, lit(skill))
		}
		skill := b.rule("skill", is(skills))
		task := seq{lit("(coop:task " + id + " "), skill, opt(field("in", b.mapping(patternSlot())))}
		ids := alt{lit(id)}
		if earlier != nil {
			task, ids = append(task, opt(field("needs", listOf(earlier)))), append(ids, earlier)
		}
		if task = append(task, lit(")")); n < mostTasks {
			task = append(task, opt(spaced(b.tasks(n+1, shared(ids)))))
		}
		return task
	})
}
