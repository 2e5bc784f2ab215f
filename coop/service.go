package coop

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/diag"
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
	handle Handler
}

// services returns those of s by their words.
func (s *Specialist) services() (map[string]*service, error) {
	services := map[string]*service{}
	for _, given := range s.Serves {
		word := cmp.Or(given.Declaration, s.Options.Vocabulary.Word(given.Word))
		switch {
		case word == nil:
			var names []string
			for _, declared := range s.Options.Vocabulary.Words() {
				names = append(names, declared.Name)
			}
			return nil, fmt.Errorf("@%s serves %s, which no vocabulary declares; %s", s.Name, given.Word,
				cmp.Or(diag.DidYouMean(given.Word, names, ""), "declare it as a fact or an action"))
		case given.Handle == nil || word.Name != given.Word:
			return nil, fmt.Errorf("@%s serves %s, which needs a handler, and a declaration of that name", s.Name, given.Word)
		case services[word.Name] != nil:
			return nil, fmt.Errorf("@%s serves %s twice", s.Name, given.Word)
		case len(word.Sources) > 0 && !slices.Contains(word.Sources, s.Name):
			return nil, fmt.Errorf("@%s serves %s, but is not its :source, so nobody would believe it", s.Name, given.Word)
		}
		services[word.Name] = &service{word, given.Handle}
	}
	return services, nil
}

// A query is a request for a served word. Its methods are those of [served.Query], with errors that say how to answer.
type query struct {
	*served.Query
	handle Handler
}

// queryOf returns what the body of m asks of one of the services, or nil.
func queryOf(m *ast.Message, services map[string]*service) *query {
	q := served.QueryOf(m, func(head string) *vocab.Word { return cmp.Or(services[head], &service{}).Word })
	if q == nil {
		return nil
	}
	return &query{q, services[q.Name].handle}
}

// about returns the query for the value of a fact.
func (s *service) about(fact *ast.Form) *query {
	return &query{&served.Query{Word: s.Word, Bare: fact}, s.handle}
}

func (q *query) objection(act ast.Act, v *vocab.Vocabulary) *Failure {
	if err := q.Objection(act, v); err != nil {
		return Refusef("%v", err)
	}
	return nil
}

// call runs the handler, with the rest of the call as it is given.
func (q *query) call(ctx context.Context, call Call) (Result, error) {
	var want ast.Fields
	call.Act, call.Word, call.Form = ast.Ask, q.Word, q.Bare
	if call.In, want = q.Arguments(); q.Kind == vocab.Action {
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

func (q *query) factValue(plain ast.Term) (ast.Term, error) { return orInternal(q.FactValue(plain)) }

func (q *query) answer(result Result) (ast.Term, error) {
	return orInternal(q.Answer(served.Result(result)))
}

func (q *query) done(ctx context.Context, bus Bus, result Result) *ast.Message {
	return q.Done(ctx, bus, served.Result(result))
}

func orInternal(t ast.Term, err error) (ast.Term, error) {
	if err != nil {
		return nil, Failf(ast.FailInternal, "%v", err)
	}
	return t, nil
}
