package coop

import (
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/served"
)

// mostResultBytes bounds the artifacts in one done, and leaves room for its header and keys.
const mostResultBytes = served.MostResultBytes

// finish closes a complete goal with its artifacts, in slices if one message
// cannot hold them. The slices follow from the log alone, so a hub that takes
// over sends just those that are missing.
func (d *decision) finish(a *attempt) {
	parts, size := []*ast.List{ast.NewList()}, 0
	skipped := ast.NewList()
	var results []*step
	for _, s := range a.steps {
		switch {
		case s.skipped:
			skipped.Items = append(skipped.Items, ast.Sym(string(s.ID)))
		case slices.ContainsFunc(s.items, func(item *step) bool { return item.value() == nil }):
			results = append(results, s.items...) // files, which are wanted one by one
		default:
			results = append(results, s)
		}
	}
	room := mostResultBytes - len(codec.Sprint(skipped))
	for _, s := range results {
		item, length := s.artifact, len(codec.Sprint(s.artifact))+1
		if length > room { // it fills the task's own done
			item = From(s.ID)
			length = len(codec.Sprint(item)) + 1
		}
		if size += length; size > room {
			parts, size = append(parts, ast.NewList()), length
		}
		last := parts[len(parts)-1]
		last.Items = append(last.Items, item)
	}
	for i, part := range parts {
		done := a.goal.Reply(ast.Done, "", part)
		if len(skipped.Items) > 0 {
			done = done.With(keySkipped, skipped)
		}
		if len(parts) > 1 {
			label := ast.NewList(ast.Int(int64(i+1)), ast.Int(int64(len(parts))))
			if slices.ContainsFunc(a.goal.replies, func(r *message) bool {
				return r.Act == ast.Done && r.Keys.Get(ast.KeyPart) != nil && codec.Equal(r.Keys.Get(ast.KeyPart), label) && !a.c.isRetracted(r)
			}) {
				continue
			}
			done = done.With(ast.KeyPart, label)
		}
		d.say(a.goal.message, done)
	}
}
