package coop

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// variables returns each use of a variable that t does not bind itself.
func (t Task) variables() (free []*ast.Var) {
	for _, name := range slices.Sorted(maps.Keys(t.In)) {
		free = append(free, validate.FreeVariables(t.In[name])...)
	}
	if t.Each != nil {
		free = slices.DeleteFunc(free, func(v *ast.Var) bool { return v.Name == variableItem })
	}
	return slices.Concat(free, validate.FreeVariables(t.Each), validate.FreeVariables(t.If))
}

// evaluate returns the value of a task's :each or :if, in which (coop:from ID) has the value that values gives.
func evaluate(expr ast.Term, values func(TaskID) ast.Term) (value vocab.Value, why string) {
	var words *vocab.Vocabulary
	facts, trace := vocab.FactMap{}, new(vocab.Trace)
	for _, id := range appendSources(nil, expr) {
		if value := values(id); value != nil {
			facts[words.FactKey(From(id))] = value
		} else {
			why = "task " + string(id) + " gave no value"
		}
	}
	if value = words.Eval(expr, vocab.Scope{Facts: facts, Trace: trace}); !value.Known() {
		// A goal's input is a value even if it spells a symbol, as it would be in a rule.
		value = new(vocab.Rule).Eval(expr, vocab.Scope{Facts: facts})
	}
	if why == "" && len(trace.Reasons) > 0 {
		why = trace.Reasons[0]
	}
	if why == "" {
		why = "it comes to " + value.String()
	}
	return value, diag.Shorten(why)
}

// holds evaluates t's :if. It fails unless that is true or false.
func (t Task) holds(values func(TaskID) ast.Term) (bool, *Failure) {
	value, why := evaluate(t.If, values)
	if value.Truth() == vocab.Unknown {
		return false, Failf(ast.FailUnsupported, "the :if of task %s is neither true nor false: %s", t.ID, why)
	}
	return value.Truth() == vocab.True, nil
}

// items evaluates t's :each. A list that is written out is taken as it is, for it may hold artifacts.
func (t Task) items(values func(TaskID) ast.Term) ([]ast.Term, *Failure) {
	list, ok := t.Each.(*ast.List)
	if !ok {
		value, why := evaluate(t.Each, values)
		if list, ok = value.Term().(*ast.List); !ok {
			return nil, Failf(ast.FailUnsupported, "the :each of task %s is no list: %s", t.ID, why)
		}
	}
	if len(list.Items) > MaxEachItems {
		return nil, Failf(ast.FailLimit, "the :each of task %s has %d items, and the limit is %d", t.ID, len(list.Items), MaxEachItems)
	}
	return list.Items, nil
}

func isItem(t ast.Term) bool {
	v, ok := t.(*ast.Var)
	return ok && v.Name == variableItem
}

// itemID returns the id under which a task runs for its nth item, from 1.
func itemID(task TaskID, n int) TaskID { return task + "." + TaskID(strconv.Itoa(n)) }

// itemOwner returns the task of whose items id could name one, or "".
func itemOwner(id TaskID) TaskID {
	dot := strings.LastIndexByte(string(id), '.')
	if n, err := strconv.Atoi(string(id[dot+1:])); dot < 0 || err != nil || n < 1 {
		return ""
	}
	return id[:dot]
}
