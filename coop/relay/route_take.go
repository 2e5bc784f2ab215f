package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

type takeRequest struct {
	Facts  []givenFact `aicl:",optional"`
	Refuse string      `aicl:",optional"`
}

type givenFact struct {
	Fact  string
	Value ast.Term `aicl:",optional"`
}

type takeBody struct {
	State take.State `json:"state"`
	Fresh bool       `json:"fresh"`
	N     int        `json:"n,omitempty"`
	ID    ast.ID     `json:"id,omitempty"`
	Text  string     `json:"text,omitempty"`
	plainReason
	Approvers []ast.Name `json:"approvers,omitempty"`
	Proposals []ast.ID   `json:"proposals,omitempty"`
	Needs     []needBody `json:"needs,omitempty"`
}

type needBody struct {
	Fact string `json:"fact"`
	plainCall
}

func (s *server) postTake(w http.ResponseWriter, r *http.Request) error {
	var body takeRequest
	wait, err := waitOf(r)
	if err == nil {
		err = s.readJSON(r, &body)
	}
	if err != nil {
		return err
	}
	p, do, l, err := s.requestOf(r)
	if err != nil {
		return err
	}
	if m := do.Message; m.Act != ast.Do {
		return statusErrorf(http.StatusNotFound, "#%s is no do, so there is nothing to take on; answer this %s as it is", m.ID, m.Act)
	}
	if q := served.QueryOf(do.Message, l.word); q != nil && body.Refuse == "" {
		if objection := q.Objection(ast.Do, l.vocabulary); objection != nil {
			body.Refuse = objection.Error()
		}
	}
	ctx, cancel := s.waiting(r, wait+stallTimeout)
	defer cancel()
	result, err := p.take(ctx, l, do.N, body, wait)
	if err != nil && s.stopping.Err() != nil {
		return errStopping()
	}
	if err != nil {
		return err
	}
	answer := takeBody{State: result.State, Fresh: result.Fresh, Approvers: result.Approvers, Proposals: result.Proposals}
	if m := result.Answer.Message; m != nil {
		answer.N, answer.ID, answer.Text, answer.plainReason = result.Answer.N, m.ID, result.Answer.Text, reasonOf(m)
	}
	answer.Reason = result.Reason
	for _, fact := range result.Needs {
		answer.Needs = append(answer.Needs, needBody{fact.Form.String(), callOf(l.about(fact))})
	}
	return writeJSON(w, http.StatusOK, answer)
}

// requestOf finds the request that r's path names.
func (s *server) requestOf(r *http.Request) (p *party, request bus.Entry, l *lexicon, err error) {
	n, err := countIn(r, "n")
	if err == nil {
		p, err = s.partyOf(r, convOf(r))
	}
	if err == nil {
		request, err = p.request(r.Context(), ast.ID(r.PathValue("id")), n)
	}
	if err == nil {
		l, err = s.lexicon(r.Context())
	}
	return p, request, l, err
}

func (l *lexicon) about(fact validate.Fact) *served.Query {
	return &served.Query{Word: cmp.Or(fact.Word, l.word(fact.Form.Head), undeclared(fact.Form.Head, ast.Ask)), Bare: fact.Form}
}

// take tells those of the given facts that are needed now, and goes on from there.
func (p *party) take(ctx context.Context, l *lexicon, n int, given takeRequest, wait time.Duration) (take.Result, error) {
	if given.Refuse != "" {
		return p.Refuse(ctx, n, given.Refuse)
	}
	if len(given.Facts) == 0 {
		return p.Take(ctx, n, wait)
	}
	result, err := p.Take(ctx, n, 0)
	if err != nil || result.Fresh {
		return result, err
	}
	for _, fact := range result.Needs {
		i := slices.IndexFunc(given.Facts, func(g givenFact) bool { return g.Fact == fact.Form.String() })
		if i < 0 {
			continue
		}
		if isNone(given.Facts[i].Value) {
			return p.Unanswered(ctx, n, fact, fmt.Sprintf("@%s knows no value of %s", p.agent, diag.Shorten(fact.Form.String())))
		}
		value, err := l.about(fact).FactValue(given.Facts[i].Value)
		if _, isTruth := value.(*ast.Bool); err == nil && !isTruth && fact.Question() == fact.Form {
			err = errors.New("it must be true or false")
		}
		if err != nil {
			return take.Result{}, badMemberf(fmt.Sprintf("facts[%d].value", i), "%v", err)
		}
		if err := p.Tell(ctx, n, fact, value); err != nil {
			return take.Result{}, err
		}
	}
	return p.Take(ctx, n, wait)
}
