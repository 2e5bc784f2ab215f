package coop

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// Inputs are a task's :in, by name.
type Inputs map[string]ast.Term

// Typed returns the [Work] that fills a struct from the task's inputs and calls work with it.
//
// The struct is read as by [codec.Unmarshal]: an exported field takes the input
// of its name in lower case, or the one that its tag names: `aicl:"max-size"`,
// `aicl:"size,optional"`. A field may also be an [Artifact]. A task that lacks
// an input, or gives it in another type, fails with the code unsupported.
func Typed[In any](work func(ctx context.Context, job *Job, in In) (Artifact, error)) Work {
	return func(ctx context.Context, job *Job) (Artifact, error) {
		var in In
		if err := fill(job.Task.In.term(), &in); err != nil {
			return Artifact{}, err
		}
		return work(ctx, job, in)
	}
}

func (in Inputs) term() *ast.Map {
	m := ast.NewMap()
	for _, key := range slices.Sorted(maps.Keys(in)) {
		m.Entries = append(m.Entries, ast.Entry{Key: codec.Word(key), Value: in[key]})
	}
	return m
}

func fill(inputs *ast.Map, target any) error {
	err := tolerantly.Unmarshal(inputs, target)
	faults, ok := errors.AsType[diag.List](err)
	if !ok {
		return err
	}
	for i, fault := range faults {
		if name, missing := strings.CutPrefix(fault.Text, "the map needs "); missing {
			faults[i].Text = "the input " + name + " is missing"
		}
	}
	return Failf(ast.FailUnsupported, "%s", findingsInWords(faults))
}
