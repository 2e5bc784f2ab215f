package coop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/ast/match"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// A Service is a word that a [Specialist] serves: a fact, for ask and sub, or an action, for do.
type Service struct {
	Word string
	// Declaration, if it is nil, is the one in the specialist's vocabulary.
	Declaration *vocab.Word
	Handle      Handler
}

// A Handler answers a fact or performs an action. It must return soon after ctx ends.
//
// A [*Failure] says that the action has had no effect, and [Question] asks back.
// After any other error nobody knows how far an action got, so it fails with the
// reason (coop:interrupted), and rules count it as run.
type Handler func(ctx context.Context, call *Call) (Result, error)

// A Call is one use of a served word.
type Call struct {
	Act  ast.Act // [ast.Do] for an action, and else [ast.Ask]
	Word *vocab.Word
	Form *ast.Form // without a fact's value

	In      *ast.Map   // the arguments and keys, under their declared names
	Want    []string   // the names of those that an ask leaves open; it is answered with rows
	Answers []ast.Term // to the handler's questions so far, in order

	Message *ast.Message // the request; for a fact that a rule reads, the do
	Conv    Conv
	Bus     Bus
}

// A Result is what a [Handler] gives. Its terms are read by the word's types as
// plain JSON is, so 240 stands for 240EUR where (qty EUR) is declared.
type Result struct {
	// Value is the fact's value or the action's result. Nil and null are none.
	// A fact without a :ret is true or false.
	Value ast.Term
	// Rows each hold the names of [Call.Want] and, under "value", the fact's value.
	Rows []*ast.Map
}

// Serve returns the service whose handler fills a struct from the arguments and
// keys, as [Typed] does from a task's inputs, and gives what [codec.Marshal] makes
// of the result. A slice of structs or maps is the rows that [Call.Want] calls for.
func Serve[In, Out any](word string, handle func(ctx context.Context, in In) (Out, error)) Service {
	return Service{Word: word, Handle: func(ctx context.Context, call *Call) (result Result, err error) {
		var in In
		if err := fill(call.In, &in); err != nil {
			return result, err
		}
		out, err := handle(ctx, in)
		if err != nil {
			return result, err
		}
		if result.Value, err = codec.Marshal(out); err != nil || len(call.Want) == 0 {
			return result, err
		}
		if _, isList := result.Value.(*ast.List); isList {
			err, result.Value = codec.Unmarshal(result.Value, &result.Rows), nil
		}
		return result, err
	}}
}

// A service is a [Service] with its declaration.
type service struct {
	*vocab.Word
	handle  Handler
	checker vocab.Checker
}

// services returns those of s by their words.
func (s *Specialist) services() (map[string]*service, error) {
	services := map[string]*service{}
	for _, served := range s.Serves {
		word := cmp.Or(served.Declaration, s.Options.Vocabulary.Word(served.Word))
		switch {
		case word == nil:
			var names []string
			for _, declared := range s.Options.Vocabulary.Words() {
				names = append(names, declared.Name)
			}
			return nil, fmt.Errorf("@%s serves %s, which no vocabulary declares; %s", s.Name, served.Word,
				cmp.Or(diag.DidYouMean(served.Word, names, ""), "declare it as a fact or an action"))
		case served.Handle == nil || word.Name != served.Word:
			return nil, fmt.Errorf("@%s serves %s, which needs a handler, and a declaration of that name", s.Name, served.Word)
		case services[word.Name] != nil:
			return nil, fmt.Errorf("@%s serves %s twice", s.Name, served.Word)
		case len(word.Sources) > 0 && !slices.Contains(word.Sources, s.Name):
			return nil, fmt.Errorf("@%s serves %s, but is not its :source, so nobody would believe it", s.Name, served.Word)
		}
		services[word.Name] = &service{word, served.Handle, vocab.Checker{Defined: func(head string) *vocab.Word {
			if head == word.Name {
				return word
			}
			return nil
		}}}
	}
	return services, nil
}

// A query is a request for a served word.
type query struct {
	*service
	form  *ast.Form // without the value
	value ast.Term  // a variable, or one to compare with; nil if the request has none
}

// queryOf returns what the body of m asks of one of the services, or nil.
func queryOf(m *ast.Message, services map[string]*service) *query {
	if len(m.Body) != 1 || (m.Act != ast.Do && m.Act != ast.Ask && m.Act != ast.Sub) {
		return nil
	}
	f, ok := m.Body[0].(*ast.Form)
	if !ok {
		return nil
	}
	if s := services[f.Head]; s != nil {
		form, value := s.Split(f)
		return &query{s, form, value}
	}
	for i := 0; i < 2 && f.Head == "=" && len(f.Args) == 2 && m.Act != ast.Do; i++ {
		if side, ok := f.Args[i].(*ast.Form); ok && services[side.Head] != nil {
			return &query{services[side.Head], side, f.Args[1-i]}
		}
	}
	return nil
}

// objection returns why the handler cannot be given q, which has this act, or nil.
func (q *query) objection(act ast.Act, v *vocab.Vocabulary) *Failure {
	if isAction := q.Kind == vocab.Action; isAction && act != ast.Do {
		return Refusef("%s is an action, so it takes a do; an %s never runs one", q.Name, ast.Ask)
	} else if !isAction && act == ast.Do {
		return Refusef("%s is a fact, so it takes an ask or a sub", q.Name)
	}
	if findings := q.checker.Form(q.form); len(findings) > 0 {
		return Refusef("%s", findingsInWords(findings))
	}
	in, want := q.Object(q.form)
	var open ast.Term
	if act == ast.Do && len(want) > 0 {
		open = want[0].Value
	}
	given := []ast.Term{in}
	if _, isVariable := q.value.(*ast.Var); q.value != nil && !isVariable {
		given = append(given, q.value)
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
		return Refusef("%s takes plain values, and %s is none", q.Name, diag.Shorten(open.String()))
	}
	return nil
}

// call runs the handler, with the rest of the call as it is given.
func (q *query) call(ctx context.Context, call Call) (Result, error) {
	var want ast.Fields
	call.Act, call.Word, call.Form = ast.Ask, q.Word, q.form
	if call.In, want = q.Object(q.form); q.Kind == vocab.Action {
		call.Act = ast.Do
	}
	for _, field := range want {
		call.Want = append(call.Want, field.Key)
	}
	result, err := q.handle(ctx, &call)
	if _, isNull := result.Value.(*ast.Null); isNull || ast.IsNil(result.Value) {
		result.Value = nil
	}
	return result, err
}

// factValue returns what a handler gave as the fact's value, read by its type.
func (q *query) factValue(plain ast.Term) (ast.Term, error) {
	if _, isTruth := plain.(*ast.Bool); q.Ret == nil && !isTruth {
		return nil, Failf(ast.FailInternal, "%s is true or false, not %s", q.Name, diag.Shorten(plain.String()))
	}
	value := q.Ret.Read(plain)
	if findings := q.checker.Result(q.Word, value); len(findings) > 0 {
		return nil, Failf(ast.FailInternal, "%s", findingsInWords(findings))
	}
	return value, nil
}

// answer returns the body of the tell that answers q.
func (q *query) answer(result Result) (ast.Term, error) {
	_, want := q.Object(q.form)
	switch {
	case len(want) > 0 && result.Value == nil:
		return q.rows(want, result.Rows)
	case len(want) > 0:
		return nil, Failf(ast.FailInternal, "%s was asked for with %s open, so it must give rows and not a value", q.Name, want[0].Key)
	case len(result.Rows) > 0:
		return nil, Failf(ast.FailInternal, "%s was asked for with nothing open, so it must give a value and not rows", q.Name)
	case result.Value == nil:
		return ast.NewForm("none"), nil
	}
	value, err := q.factValue(result.Value)
	_, isTruth := value.(*ast.Bool)
	switch variable, isVariable := q.value.(*ast.Var); {
	case err != nil:
		return nil, err
	case isVariable:
		return match.Bindings{variable.Name: value}.Map(), nil
	case q.value != nil:
		return &ast.Bool{Value: vocab.Equal(q.value, value)}, nil
	case isTruth:
		return value, nil
	}
	return ast.NewForm("=", q.form, value), nil
}

func (q *query) rows(want ast.Fields, rows []*ast.Map) (ast.Term, error) {
	answers := ast.NewList()
	for i, row := range rows {
		bound, fits, err := q.bind(want, row)
		if err != nil {
			return nil, Failf(ast.FailInternal, "row %d: %s", i+1, reasonInWords(failureFrom(err).Why))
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
func (q *query) bind(want ast.Fields, row *ast.Map) (bound match.Bindings, fits bool, err error) {
	if q.value != nil {
		want = append(slices.Clip(want), ast.Field{Key: "value", Value: q.value})
	}
	bound, fits = match.Bindings{}, true
	params := slices.Concat(q.Args, q.Keys)
	for i, field := range want {
		j := slices.IndexFunc(cmp.Or(row, &ast.Map{}).Entries, func(e ast.Entry) bool { name, _ := ast.AsText(e.Key); return name == field.Key })
		if j < 0 {
			return nil, false, Failf(ast.FailInternal, "%s lacks its %s", q.Name, field.Key)
		}
		value := row.Entries[j].Value
		if q.value != nil && i == len(want)-1 {
			if value, err = q.factValue(value); err != nil {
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
	if findings := q.checker.Answer(q.form, func(variable string) ast.Term { return bound[variable] }); len(findings) > 0 {
		return nil, false, Failf(ast.FailInternal, "%s", findingsInWords(findings))
	}
	return bound, fits, nil
}

// done returns the done of an action that has run, whatever is wrong with its result.
func (q *query) done(ctx context.Context, bus Bus, result Result) *ast.Message {
	done := &ast.Message{Act: ast.Done}
	if result.Value == nil && result.Rows != nil {
		rows := ast.NewList()
		for _, row := range result.Rows {
			rows.Items = append(rows.Items, row)
		}
		result.Value = rows
	}
	value := q.Ret.Read(cmp.Or[ast.Term](result.Value, &ast.Null{}))
	if findings := q.checker.Result(q.Word, value); len(findings) > 0 {
		done = done.With(keyNote, reasonText("the action ran, but "+findingsInWords(findings)))
	}
	if result.Value == nil {
		return done
	}
	if text := codec.Sprint(value); len(text) > mostResultBytes || !fitsInDone(value) {
		info, err := bus.PutBlob(ctx, strings.NewReader(text))
		if err != nil {
			return done.With(keyNote, reasonText(fmt.Sprintf("the action ran, but its result cannot be stored: %v", err)))
		}
		value = blobForm(info, "text/plain")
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
