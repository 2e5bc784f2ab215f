package coop

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
)

// Inputs are a task's :in, by name.
type Inputs map[string]ast.Term

// Typed returns the [Work] that fills a struct from the task's inputs and calls work with it.
//
// An exported field takes the input of its name in lower case, or the one that
// its tag names: `aicl:"max-size"`, `aicl:"size,optional"`. A field may be a
// string (from a string, a symbol or free text), a bool, an integer, a float, a
// [time.Time], a [time.Duration], an [Artifact], an [ast.Term] or one of its
// classes, or a slice of these. A task that lacks an input, or gives it in
// another type, fails with the code unsupported.
func Typed[In any](work func(ctx context.Context, job *Job, in In) (Artifact, error)) Work {
	return func(ctx context.Context, job *Job) (Artifact, error) {
		var in In
		if err := job.Task.In.fill(reflect.ValueOf(&in).Elem()); err != nil {
			return Artifact{}, err
		}
		return work(ctx, job, in)
	}
}

func (in Inputs) fill(target reflect.Value) error {
	if target.Kind() != reflect.Struct {
		return fmt.Errorf("a specialist's inputs are a struct, not %s", target.Type())
	}
	var faults []string
	for field, value := range target.Fields() {
		if !field.IsExported() {
			continue
		}
		name, option, _ := strings.Cut(field.Tag.Get("aicl"), ",")
		if name == "" {
			name = strings.ToLower(field.Name)
		}
		switch term := in[name]; {
		case term == nil && option != "optional":
			faults = append(faults, "the input "+name+" is missing")
		case term != nil && !assignTerm(value, term):
			faults = append(faults, fmt.Sprintf("the input %s must fit %s, and %s does not", name, field.Type, brief(term)))
		}
	}
	if len(faults) > 0 {
		return Failf(ast.FailUnsupported, "%s", strings.Join(faults, "; "))
	}
	return nil
}

func assignTerm(target reflect.Value, t ast.Term) bool {
	if value := reflect.ValueOf(t); value.Type().AssignableTo(target.Type()) {
		target.Set(value)
		return true
	}
	switch pointer := target.Addr().Interface().(type) {
	case *Artifact:
		var err error
		*pointer, err = ParseArtifact(t)
		return err == nil
	case *time.Time:
		instant, ok := t.(*ast.Instant)
		if ok {
			*pointer = instant.Time
		}
		return ok
	case *time.Duration:
		duration, ok := t.(*ast.Duration)
		if ok {
			*pointer, ok = duration.Length()
		}
		return ok
	}
	return assignByKind(target, t)
}

func assignByKind(target reflect.Value, t ast.Term) bool {
	switch t := t.(type) {
	case *ast.String, *ast.Symbol:
		return assignText(target, plainText(t))
	case *ast.Form:
		_, text, ok := ast.AsNL(t)
		return ok && assignText(target, text)
	case *ast.Number:
		return assignNumber(target, t)
	case *ast.Bool:
		if target.Kind() == reflect.Bool {
			target.SetBool(t.Value)
			return true
		}
	case *ast.List:
		if target.Kind() != reflect.Slice {
			return false
		}
		target.Set(reflect.MakeSlice(target.Type(), len(t.Items), len(t.Items)))
		for i, item := range t.Items {
			if !assignTerm(target.Index(i), item) {
				return false
			}
		}
		return true
	}
	return false
}

func assignText(target reflect.Value, text string) bool {
	if target.Kind() != reflect.String {
		return false
	}
	target.SetString(text)
	return true
}

func assignNumber(target reflect.Value, number *ast.Number) bool {
	whole := number.BigInt()
	switch {
	case target.CanFloat() && !target.OverflowFloat(number.Float64()):
		target.SetFloat(number.Float64())
	case whole != nil && target.CanInt() && whole.IsInt64() && !target.OverflowInt(whole.Int64()):
		target.SetInt(whole.Int64())
	case whole != nil && target.CanUint() && whole.IsUint64() && !target.OverflowUint(whole.Uint64()):
		target.SetUint(whole.Uint64())
	default:
		return false
	}
	return true
}
