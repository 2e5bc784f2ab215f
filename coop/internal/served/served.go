// Package served reads a request for a declared word, and makes its answer from
// plain values. It does so alike for an agent's handlers and for the clients of a relay.
package served

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/ast/match"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// MostResultBytes bounds the body of a done, and leaves room for its header and keys.
const MostResultBytes = bus.MaxMessageBytes - 10_000

// A Query is a request for a word.
type Query struct {
	*vocab.Word
	Bare  *ast.Form // without the value
	Value ast.Term  // a variable, or one to compare with; nil if the request has none
}

// A Result is a value, which is nil for none, or rows by declared names.
type Result struct {
	Value ast.Term
	Rows  []*ast.Map
}

// QueryOf returns what the body of m asks of a word that lookup knows, or nil.
func QueryOf(m *ast.Message, lookup func(head string) *vocab.Word) *Query {
	if len(m.Body) != 1 || (m.Act != ast.Do && m.Act != ast.Ask && m.Act != ast.Sub) {
		return nil
	}
	f, ok := m.Body[0].(*ast.Form)
	if !ok {
		return nil
	}
	if word := lookup(f.Head); word != nil {
		form, value := word.Split(f)
		return &Query{word, form, value}
	}
	for i := 0; i < 2 && f.Head == "=" && len(f.Args) == 2 && m.Act != ast.Do; i++ {
		if side, ok := f.Args[i].(*ast.Form); ok && lookup(side.Head) != nil {
			return &Query{lookup(side.Head), side, f.Args[1-i]}
		}
	}
	return nil
}

func (q *Query) checker() vocab.Checker {
	return vocab.Checker{Defined: func(head string) *vocab.Word {
		if head == q.Name {
			return q.Word
		}
		return nil
	}}
}

// Arguments is [vocab.Word.Object] without an undeclared :at or :unit. Either
// may stand on any form, and makes no other fact of it, so it must not sway the answer.
func (q *Query) Arguments() (in *ast.Map, want ast.Fields) {
	in, want = q.Object(q.Bare)
	in.Entries = slices.DeleteFunc(in.Entries, func(e ast.Entry) bool { key, _ := ast.AsText(e.Key); return !q.takes(key) })
	return in, want
}

func (q *Query) takes(name string) bool {
	return q.AnyKeys || slices.ContainsFunc(slices.Concat(q.Args, q.Keys), func(p vocab.Param) bool { return p.Name == name })
}

// Objection returns why the handler cannot be given q, which has this act, or nil.
func (q *Query) Objection(act ast.Act, v *vocab.Vocabulary) error {
	if isAction := q.Kind == vocab.Action; isAction && act != ast.Do {
		return fmt.Errorf("%s is an action, so it takes a do; an %s never runs one", q.Name, ast.Ask)
	} else if !isAction && act == ast.Do {
		return fmt.Errorf("%s is a fact, so it takes an ask or a sub", q.Name)
	}
	if findings := q.checker().Form(q.Bare); len(findings) > 0 {
		return errors.New(InWords(findings))
	}
	for _, field := range q.Bare.Keys {
		if act == ast.Do && !q.takes(field.Key) { // to pass it on would get round the rules, and to drop it round the requester
			return fmt.Errorf("%s declares no key :%s, so it cannot heed one; leave it out", q.Name, field.Key)
		}
	}
	in, want := q.Arguments()
	var open ast.Term
	if act == ast.Do && len(want) > 0 {
		open = want[0].Value
	}
	given := []ast.Term{in}
	if _, isVariable := q.Value.(*ast.Var); q.Value != nil && !isVariable {
		given = append(given, q.Value)
	}
	ast.Walk(ast.NewList(given...), func(t ast.Term) bool {
		if _, isVariable := t.(*ast.Var); isVariable {
			open = t
		} else if f, ok := t.(*ast.Form); ok && (strings.HasPrefix(f.Head, "calc:") || (v.Word(f.Head) != nil && v.Word(f.Head).Kind == vocab.Fact)) {
			open = t
		}
		return open == nil
	})
	if open != nil {
		return fmt.Errorf("%s takes plain values, and %s is none", q.Name, diag.Shorten(open.String()))
	}
	return nil
}

// FactValue returns what a handler gave as the fact's value, read by its type.
func (q *Query) FactValue(plain ast.Term) (ast.Term, error) {
	if _, isTruth := plain.(*ast.Bool); q.Ret == nil && !isTruth {
		return nil, fmt.Errorf("%s is true or false, not %s", q.Name, diag.Shorten(plain.String()))
	}
	value := q.Ret.Read(plain)
	if findings := q.checker().Result(q.Word, value); len(findings) > 0 {
		return nil, errors.New(InWords(findings))
	}
	return value, nil
}

// Answer returns the body of the tell that answers q.
func (q *Query) Answer(result Result) (ast.Term, error) {
	_, want := q.Object(q.Bare)
	switch {
	case len(want) > 0 && result.Value == nil:
		return q.rows(want, result.Rows)
	case len(want) > 0:
		return nil, fmt.Errorf("%s was asked for with %s open, so it must give rows and not a value", q.Name, want[0].Key)
	case len(result.Rows) > 0:
		return nil, fmt.Errorf("%s was asked for with nothing open, so it must give a value and not rows", q.Name)
	case result.Value == nil:
		return ast.NewForm("none"), nil
	}
	value, err := q.FactValue(result.Value)
	_, isTruth := value.(*ast.Bool)
	switch variable, isVariable := q.Value.(*ast.Var); {
	case err != nil:
		return nil, err
	case isVariable:
		return match.Bindings{variable.Name: value}.Map(), nil
	case q.Value != nil:
		return &ast.Bool{Value: vocab.Equal(q.Value, value)}, nil
	case isTruth:
		return value, nil
	}
	return ast.NewForm("=", q.Bare, value), nil
}

func (q *Query) rows(want ast.Fields, rows []*ast.Map) (ast.Term, error) {
	answers := ast.NewList()
	for i, row := range rows {
		bound, fits, err := q.bind(want, row)
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		} else if fits {
			answers.Items = append(answers.Items, bound.Map())
		}
	}
	switch len(answers.Items) {
	case 0:
		return ast.NewForm("none"), nil
	case 1:
		return answers.Items[0], nil
	}
	return answers, nil
}

// bind returns the variables that a row binds, and whether it fits the rest of the ask.
func (q *Query) bind(want ast.Fields, row *ast.Map) (bound match.Bindings, fits bool, err error) {
	if q.Value != nil {
		want = append(slices.Clip(want), ast.Field{Key: "value", Value: q.Value})
	}
	bound, fits = match.Bindings{}, true
	params := slices.Concat(q.Args, q.Keys)
	for i, field := range want {
		j := slices.IndexFunc(cmp.Or(row, &ast.Map{}).Entries, func(e ast.Entry) bool { name, _ := ast.AsText(e.Key); return name == field.Key })
		if j < 0 {
			return nil, false, fmt.Errorf("%s lacks its %s", q.Name, field.Key)
		}
		value := row.Entries[j].Value
		if q.Value != nil && i == len(want)-1 {
			if value, err = q.FactValue(value); err != nil {
				return nil, false, err
			}
		} else if k := slices.IndexFunc(params, func(p vocab.Param) bool { return p.Name == field.Key }); k >= 0 {
			value = params[k].Type.Read(value)
		}
		if variable, ok := field.Value.(*ast.Var); !ok {
			fits = fits && vocab.Equal(field.Value, value)
		} else if bound[variable.Name] == nil {
			bound[variable.Name] = value
		} else {
			fits = fits && vocab.Equal(bound[variable.Name], value)
		}
	}
	if findings := q.checker().Answer(q.Bare, func(variable string) ast.Term { return bound[variable] }); len(findings) > 0 {
		return nil, false, errors.New(InWords(findings))
	}
	return bound, fits, nil
}

// Done returns the done of an action that has run, whatever is wrong with its result.
func (q *Query) Done(ctx context.Context, b bus.Bus, result Result) *ast.Message {
	done := &ast.Message{Act: ast.Done}
	if result.Value == nil && result.Rows != nil {
		rows := ast.NewList()
		for _, row := range result.Rows {
			rows.Items = append(rows.Items, row)
		}
		result.Value = rows
	}
	value := q.Ret.Read(cmp.Or[ast.Term](result.Value, &ast.Null{}))
	if findings := q.checker().Result(q.Word, value); len(findings) > 0 {
		done = done.With(take.KeyNote, take.English("the action ran, but "+InWords(findings)))
	}
	if result.Value == nil {
		return done
	}
	if text := codec.Sprint(value); len(text) > MostResultBytes || !fitsInDone(value) {
		info, err := b.PutBlob(ctx, strings.NewReader(text))
		if err != nil {
			return done.With(take.KeyNote, take.English(fmt.Sprintf("the action ran, but its result cannot be stored: %v", err)))
		}
		value = BlobForm(info, "text/plain")
	}
	done.Body = []ast.Term{value}
	return done
}

// fitsInDone reports whether a bus takes a done with this result.
func fitsInDone(result ast.Term) bool {
	done := ast.NewMessage(ast.Done, "a.1", "a", "b", result)
	done.ReplyTo = "b.1"
	return codec.Check(done.Form()) == nil && !slices.ContainsFunc(validate.New(validate.Options{}).Try(done).Findings, func(d diag.Diagnostic) bool {
		return d.Level == diag.Error && d.Code != validate.BadReply
	})
}

// BlobForm names a blob. The media type may be empty.
func BlobForm(info bus.BlobInfo, media string) *ast.Form {
	blob := ast.NewForm("blob", ast.Sym(string(info.Hash))).With("bytes", ast.Int(info.Size))
	if media != "" {
		blob = blob.With("media", ast.Str(media))
	}
	return blob
}

// InWords returns a list of findings on one line, without their places.
func InWords(err error) string {
	findings, ok := errors.AsType[diag.List](err)
	if !ok {
		return err.Error()
	}
	texts := make([]string, len(findings))
	for i, d := range findings {
		if texts[i] = d.Text; d.Help != "" {
			texts[i] += " (" + d.Help + ")"
		}
	}
	return strings.Join(texts, "; ")
}
