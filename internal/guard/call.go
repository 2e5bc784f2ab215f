package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/mcpserver/toolresult"
)

const (
	// storeTime bounds each use of the store, and the time from a call's coming to its first judgement.
	storeTime = time.Minute
	// resultTime is how long a server's answer is held back for the store.
	resultTime = 10 * time.Second
	// mostStorings is how often an outcome is offered to a store that answers.
	mostStorings = 3
	// suspendTime is how long a call may rest between two requests of the client.
	suspendTime = time.Hour
)

// A call is a call of a tool, from its coming to its stored outcome.
type call struct {
	request *request
	came    time.Time
	wanted  context.Context // ends when it is to wait no longer
	giveUp  context.CancelFunc

	catalog *catalog // that it is judged by
	entry
	n      int // its do's position
	expiry *time.Timer
}

func (s *session) newCall(r *request) *call {
	c := &call{request: r, came: time.Now()}
	c.wanted, c.giveUp = context.WithCancel(s.present)
	return c
}

func (c *call) tool() string { return c.request.params.text("name") }

// storing returns a context for what must be stored even as the session ends.
func (s *session) storing() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(s.ctx), storeTime)
}

// judge brings a call as far as it can go at once, and leaves the rest to a goroutine.
func (s *session) judge(c *call) {
	ctx, cancel := context.WithDeadline(s.ctx, c.came.Add(storeTime))
	defer cancel()
	result, resumed, err := s.submit(ctx, c)
	if errors.Is(err, bus.ErrDeleted) { // the history begins anew
		s.forgetHistory()
		result, resumed, err = s.submit(ctx, c)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		s.turnAway(c, notMade(errors.New("the guard's store or the server is slow or down, or the history is still being read; try again in a minute")))
	case errors.Is(err, context.Canceled):
		s.turnAway(c, notMade(s.ending()))
	case err != nil:
		s.turnAway(c, notMade(err))
	case resumed:
		s.pass(c)
	case waits(result):
		s.work.Go(func() { s.act(c, s.await(c, result)) })
	default:
		s.act(c, result)
	}
}

func waits(r take.Result) bool { return r.State == take.AwaitsApproval || r.State == take.AwaitsFacts }

// submit stores the call's do, or finds the one that it belongs to, and judges that.
func (s *session) submit(ctx context.Context, c *call) (result take.Result, resumed bool, err error) {
	if err := ctx.Err(); err != nil { // the calls before it have used up its time
		return result, false, err
	}
	if c.catalog, err = s.current(c.tool()); err != nil {
		return result, false, err
	}
	record := c.catalog.record
	if c.entry, err = c.catalog.entryOf(ctx, c.request.params, s.redactor, cmp.Or(s.ClientBus, s.Bus)); err != nil {
		if _, unfit := errors.AsType[unfitCall](err); unfit {
			s.noteUnfit(ctx, c, err)
		}
		return result, false, err
	}
	s.mu.Lock()
	earlier := s.resume(resumption{call: c.identity, state: c.request.params.text("requestState")})
	if earlier != nil {
		s.open--
	}
	s.mu.Unlock()
	if earlier != nil {
		c.n = earlier.n
		return result, true, nil
	}
	if c.n, err = record.submit(ctx, c.entry); err == nil {
		result, err = record.Take(ctx, c.n, 0)
	} else if refusal, ok := errors.AsType[*bus.Refusal](err); ok { // by a relay's own vocabulary or keys
		err = fmt.Errorf("the guard's store refuses it: %s", summary(refusal.Findings))
		s.noteUnfit(ctx, c, err)
	}
	return result, false, err
}

// noteUnfit records a call that cannot be a do.
func (s *session) noteUnfit(ctx context.Context, c *call, why error) {
	if s.redactor.hides() { // the reason may quote an argument
		why = errors.New("it cannot be judged")
	}
	s.report(c.catalog.record.note(ctx, fmt.Sprintf("a call of %s was not passed on: %s", diag.Shorten(c.tool()), why)))
}

// await waits for facts and approval, and returns how far the call has then come.
func (s *session) await(c *call, sofar take.Result) take.Result {
	ctx, cancel := context.WithTimeout(c.wanted, s.Wait+storeTime)
	defer cancel()
	result, err := c.catalog.record.Take(ctx, c.n, s.Wait)
	if err != nil {
		if c.wanted.Err() == nil {
			s.report(err)
		}
		return sofar
	}
	return result
}

// act passes the call on if its ok is its own, and else tells the client why not.
func (s *session) act(c *call, result take.Result) {
	if result.Fresh {
		s.pass(c)
		return
	}
	ctx, cancel := s.storing()
	defer cancel()
	record := c.catalog.record
	switch {
	case result.State == take.Taken:
		s.turnAway(c, madeByAnother)
	case result.State == take.AwaitsApproval:
		s.turnAway(c, s.awaitsApproval(result.Wait, record.rulings(ctx, c.n)))
	case result.State == take.AwaitsFacts && record.isProposed(ctx, c.n):
		s.turnAway(c, notMade(errors.New("its facts are being asked for anew; make the same call again")))
	case result.State == take.AwaitsFacts || result.State == take.NeedsFacts:
		why := "the facts that its rules need did not come in time"
		if len(result.Needs) > 0 {
			why = fmt.Sprintf("only a tool's result can tell %s, and that fact has no :from", diag.Shorten(result.Needs[0].Form.String()))
		}
		_, err := record.Refuse(ctx, c.n, why)
		s.report(err)
		s.turnAway(c, notMade(errors.New(why)))
	default:
		s.turnAway(c, s.refused(c, result, record.rulings(ctx, c.n)))
	}
}

// pass gives the server a call whose ok is stored.
func (s *session) pass(c *call) {
	now, err := s.current(c.tool())
	if err == nil && now != c.catalog { // the tools changed while it was judged
		_, err = now.argumentsOf(c.request.params)
	}
	if err == nil {
		m := c.request.message
		m.headers = now.headersOf(m.params)
		s.mu.Lock()
		if err = errors.New("the client cancelled it"); !c.request.cancelled {
			err = s.send(m)
		}
		c.request.passed = err == nil
		s.mu.Unlock()
	}
	if err != nil {
		s.store(c, failed("it was not passed on: "+s.redactor.scrubText(err.Error(), c.secrets)))
		s.turnAway(c, notMade(err))
	}
}

// turnAway answers a call that the server has not seen.
func (s *session) turnAway(c *call, text string) {
	c.giveUp()
	s.mu.Lock()
	delete(s.requests, idOf(c.request.id))
	s.open--
	cancelled := c.request.cancelled
	s.signal()
	s.mu.Unlock()
	if !cancelled {
		s.toClient(errorResult(c.request.message, text))
	}
}

// conclude stores the server's answer to a call, unless that says that more is to come.
func (s *session) conclude(c *call, answer message) {
	raw := answer.envelope.get("result")
	if raw.Kind() != '{' { // an error of the protocol does not say whether the tool ran
		text := cmp.Or(objectOf(answer.envelope.get("error")).text("message"), "no result")
		s.finish(c, interrupted(errors.New("the server answered: "+s.redactor.scrubText(text, c.secrets))))
		return
	}
	result := objectOf(raw)
	if task := objectOf(result.get("task")).text("taskId"); task != "" && c.request.params.get("task") != nil {
		s.suspend(c, resumption{task: task})
	} else if result.text("resultType") == "input_required" {
		s.suspend(c, resumption{call: c.identity, state: result.text("requestState")})
	} else {
		s.finish(c, s.outcomeOf(s.redactor.scrub(raw, c.secrets)))
	}
}

func (s *session) outcomeOf(raw jsontext.Value) *ast.Message {
	ctx, cancel := s.storing()
	defer cancel()
	switch result, err := toolresult.Read(ctx, s.Bus, raw); {
	case err != nil:
		return (&ast.Message{Act: ast.Done}).With(take.KeyNote, take.English(err.Error()))
	case result.Failed:
		return failed(cmp.Or(result.Reason, "the tool gave no reason"))
	case result.Value == nil:
		return &ast.Message{Act: ast.Done}
	default:
		return &ast.Message{Act: ast.Done, Body: []ast.Term{result.Value}}
	}
}

// failed is the outcome of a call that had no effect.
func failed(why string) *ast.Message {
	return (&ast.Message{Act: ast.Fail}).With(ast.KeyCode, ast.Sym(string(ast.FailInternal))).With(ast.KeyWhy, take.English(why))
}

func interrupted(why error) *ast.Message { return take.Interrupted(why.Error()) }

// finish ends a call that the server was given.
func (s *session) finish(c *call, outcome *ast.Message) {
	s.store(c, outcome)
	c.giveUp()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
}

// store closes the call's do, now or once the store is back. Until then the do is taken on, and so counts as run.
func (s *session) store(c *call, outcome *ast.Message) {
	try := func() (stored bool) {
		ctx, cancel := s.storing()
		defer cancel()
		sent, err := c.catalog.record.Finish(ctx, c.n, outcome)
		s.report(err)
		return sent.N != 0
	}
	if try() {
		return
	}
	s.work.Go(func() {
		for range mostStorings - 1 {
			if !s.awaitStore() || try() {
				return
			}
		}
	})
}

// awaitStore reports whether the store has answered before the session ends.
func (s *session) awaitStore() bool {
	for tick := time.Tick(time.Second); s.ctx.Err() == nil; {
		if _, err := s.Bus.Stat(s.ctx, s.Conv); err == nil {
			return true
		}
		select {
		case <-tick:
		case <-s.ctx.Done():
		}
	}
	return false
}

// answerAfter sends the client an answer once record has stored it, for the
// next call may need it as a fact. A store that is down holds it up only so long.
func (s *session) answerAfter(record func(), answer []byte) {
	s.work.Go(func() {
		send := sync.OnceFunc(func() { s.toClient(answer) })
		defer time.AfterFunc(resultTime, send).Stop()
		record()
		send()
	})
}

func (s *session) report(err error) {
	if err != nil {
		s.Logger.Warn("the store failed", "error", err)
	}
}

// A resumption names the request that goes on with a call under its ok: one for
// the result of a task, or the same call again with the input that the server asked for.
type resumption struct{ task, call, state string }

func (s *session) suspend(c *call, until resumption) {
	c.giveUp()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suspended[until] = append(s.suspended[until], c)
	c.expiry = time.AfterFunc(suspendTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.closed && slices.Contains(s.suspended[until], c) {
			oldest := s.resume(until)
			s.work.Go(func() { s.finish(oldest, interrupted(errors.New("the client did not go on with the call"))) })
		}
	})
}

// resume takes out the oldest call that a request goes on with, or returns nil. The caller holds s.mu.
func (s *session) resume(by resumption) *call {
	calls := s.suspended[by]
	if len(calls) == 0 {
		return nil
	}
	if s.suspended[by] = calls[1:]; len(calls) == 1 {
		delete(s.suspended, by)
	}
	calls[0].expiry.Stop()
	return calls[0]
}
