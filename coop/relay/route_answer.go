package relay

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// An answerRequest is what has come of a request, as a program would print it.
type answerRequest struct {
	Value                 ast.Term   `aicl:",optional"`
	Rows                  []*ast.Map `aicl:",optional"`
	Fail, No, Interrupted *string    `aicl:",optional"`
	Why                   string     `aicl:",optional"`
}

type storedBody struct {
	Stored bool   `json:"stored"`
	N      int    `json:"n,omitempty"`
	ID     ast.ID `json:"id,omitempty"`
	Act    string `json:"act,omitempty"`
	Text   string `json:"text,omitempty"`
}

func writeStored(w http.ResponseWriter, sent client.Sent, err error) error {
	if err != nil {
		return err
	}
	if sent.N == 0 {
		return writeJSON(w, http.StatusOK, storedBody{})
	}
	return writeJSON(w, http.StatusOK, storedBody{true, sent.N, sent.Message.ID, sent.Message.Act.String(), sent.Text})
}

func failure(code ast.FailCode, why string) *ast.Message {
	return (&ast.Message{Act: ast.Fail}).With(ast.KeyCode, ast.Sym(string(code))).With(ast.KeyWhy, take.English(why))
}

// setback returns the fail or the no that a says, or nil if it is a result.
func (a answerRequest) setback() (*ast.Message, error) {
	given := []bool{!isNone(a.Value), a.Rows != nil, a.Fail != nil, a.No != nil, a.Interrupted != nil}
	var codes []string
	for _, code := range ast.FailCodes() {
		codes = append(codes, string(code))
	}
	switch {
	case len(slices.DeleteFunc(given, func(is bool) bool { return !is })) > 1:
		return nil, statusErrorf(http.StatusBadRequest, `give one of "value", "rows", "fail", "no" and "interrupted"`)
	case a.Fail == nil && a.Why != "":
		return nil, badMemberf("why", `it goes with "fail"`)
	case a.Fail != nil && !slices.Contains(codes, *a.Fail):
		return nil, badMemberf("fail", "%.40q is no code; %s", *a.Fail, diag.Suggest(*a.Fail, codes, "", "codes"))
	case a.Fail != nil:
		return failure(ast.FailCode(*a.Fail), cmp.Or(a.Why, *a.Fail)), nil
	case a.No != nil:
		return (&ast.Message{Act: ast.No}).With(ast.KeyWhy, take.English(*a.No)), nil
	case a.Interrupted != nil:
		return take.Interrupted(*a.Interrupted), nil
	}
	return nil, nil
}

func (s *server) postAnswer(w http.ResponseWriter, r *http.Request) error {
	var body answerRequest
	if err := s.readJSON(r, &body); err != nil {
		return err
	}
	says, err := body.setback()
	if err != nil {
		return err
	}
	p, request, l, err := s.requestOf(r)
	if err != nil {
		return err
	}
	// An outcome that has come this far is stored, even if its client hangs up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), stallTimeout)
	defer cancel()
	if says == nil {
		result := served.Result{Rows: body.Rows}
		if !isNone(body.Value) {
			result.Value = body.Value
		}
		if says, err = l.answer(ctx, p.bus, request.Message, result); err != nil {
			return err
		}
	}
	p.answering.Lock()
	defer p.answering.Unlock()
	var sent client.Sent
	switch request.Message.Act {
	case ast.Do:
		sent, err = p.finish(ctx, request, says, s.opts.Now())
	case ast.Sub:
		sent, err = p.publish(ctx, request, says, s.opts.Now())
	default:
		sent, err = p.send(ctx, func() *ast.Message { return p.replyIfOpen(request, says) })
	}
	return writeStored(w, sent, err)
}

// answer returns the act, the body and the keys that give a result.
func (l *lexicon) answer(ctx context.Context, b bus.Bus, request *ast.Message, result served.Result) (*ast.Message, error) {
	q := l.pattern(request)
	switch request.Act {
	case ast.Do:
		return q.Done(ctx, b, result), nil
	case ast.Unsub, ast.Def:
		return &ast.Message{Act: ast.Ok}, nil
	case ast.Prop:
		return nil, statusErrorf(http.StatusBadRequest, `a proposal takes no value; send the draft {"act":"acc","reply":%q}, or a rej`, request.ID)
	}
	if _, want := q.Object(q.Bare); l.query(request) == nil && q.Value == nil && len(want) == 0 && result.Value != nil {
		return &ast.Message{Act: ast.Tell, Body: []ast.Term{result.Value}}, nil
	}
	said, err := q.Answer(result)
	if err != nil {
		return failure(ast.FailInternal, err.Error()), nil //nolint:nilerr // the asker is told, as by any agent
	}
	return &ast.Message{Act: ast.Tell, Body: []ast.Term{said}}, nil
}

func (p *party) outcome(request bus.Entry) validate.Outcome {
	return p.view.Log().OutcomeFor(request.N, p.agent)
}

// reply puts what says has in answer to request, as nearly as the request's act and its ok allow.
func (p *party) reply(request bus.Entry, says *ast.Message) *ast.Message {
	m := *says
	m.To, m.ReplyTo = request.Message.From, request.Message.ID
	switch act := request.Message.Act; {
	case act == ast.Unsub:
		m.Act, m.Keys = ast.Ok, nil
	case act == ast.Prop:
		m.Act, m.Keys = ast.Rej, m.Keys.Without(ast.KeyCode)
	case m.Act == ast.No && p.outcome(request).TakenBy != 0:
		m.Act = ast.Fail
		m = *m.With(ast.KeyCode, ast.Sym(string(ast.FailDenied)))
	}
	if conv := request.Message.Keys.Get(ast.KeyConv); conv != nil {
		return m.With(ast.KeyConv, conv)
	}
	return &m
}

func (p *party) replyIfOpen(request bus.Entry, says *ast.Message) *ast.Message {
	if p.outcome(request).Result != validate.Pending || p.at(request.N).Closed {
		return nil
	}
	return p.reply(request, says)
}

// finish closes a do. What an action has brought is kept once, even if the do is closed.
func (p *party) finish(ctx context.Context, do bus.Entry, says *ast.Message, now time.Time) (client.Sent, error) {
	var untaken, late bool
	by, limited := do.Message.Deadline()
	sent, err := p.send(ctx, func() *ast.Message {
		o, isDone := p.outcome(do), says.Act == ast.Done
		untaken, late = false, false
		switch {
		case o.TakenBy == 0 && isDone:
			untaken = o.Result == validate.Pending
		case o.Result == validate.Pending && isDone && limited && now.After(by):
			late = true
		case o.Result == validate.Pending, o.TakenBy == 0:
			return p.replyIfOpen(do, says)
		default:
			late = !p.reported[do.N] && (o.Answer == 0 || (isDone && p.at(o.Answer).Act != ast.Done))
			says = p.reply(do, says)
		}
		return nil
	})
	refusal, refused := errors.AsType[*bus.Refusal](err)
	switch {
	case late, refused && refusal.Findings.Has(validate.LateDone):
		return p.Finish(ctx, do.N, says)
	case untaken:
		return sent, statusErrorf(http.StatusConflict, "#%s has no ok of @%s, so it can have no result; take it first", do.Message.ID, p.agent)
	case err == nil:
		_ = p.Sweep(ctx) // the answer is stored, and the next take retracts what is left
	}
	return sent, err
}

// publish tells an event of a sub that stands, after the ok if that is due, or ends the sub.
func (p *party) publish(ctx context.Context, sub bus.Entry, says *ast.Message, now time.Time) (client.Sent, error) {
	stands := func() bool {
		by, limited := sub.Message.Deadline()
		entry, o := p.at(sub.N), p.outcome(sub)
		isOver := p.cancelled[sub.N] || (limited && now.After(by)) || p.view.Log().Ended(entry.Conv, entry.From, p.agent)
		return o.Result == validate.Pending || (o.Result == validate.Succeeded && !isOver)
	}
	if says.Act == ast.Tell {
		if _, err := p.send(ctx, func() *ast.Message { return p.replyIfOpen(sub, &ast.Message{Act: ast.Ok}) }); err != nil {
			return client.Sent{}, err
		}
	}
	return p.send(ctx, func() *ast.Message {
		if last, told := p.events[sub.N]; !stands() || (says.Act == ast.Tell && told && last == vocab.KeyOf(says.Body...)) {
			return nil
		}
		return p.reply(sub, says)
	})
}
