package coop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/coop/take"
)

// The heads of the runtime's own reasons.
const (
	headInterrupted = "coop:interrupted"
	headRule        = "coop:rule"
	headOverdue     = "coop:overdue"
	headLimit       = "coop:limit"
	headStopped     = "coop:stopped"
	headCancelled   = "coop:cancelled"
	headReassigned  = "coop:reassigned"
	headOutcome     = "coop:outcome"
)

// A Failure is an error that says how to answer the request that caused it. A
// specialist or planner that returns any other error fails with the code internal.
type Failure struct {
	Act  ast.Act      // [ast.Fail], [ast.No] or [ast.Clar]; in a [Status] also [ast.Retract]
	Code ast.FailCode // of a fail
	Why  ast.Term     // the reason, or a clar's body
	Note string       // in words, what Why does not say; may be empty

	crash bool // the work did not return it
}

// Failf returns the failure `fail :code CODE :why (nl en "…")`.
func Failf(code ast.FailCode, format string, args ...any) *Failure {
	return &Failure{Act: ast.Fail, Code: code, Why: reasonText(fmt.Sprintf(format, args...))}
}

// Refusef returns the failure `no :why (nl en "…")`. Once the request is taken
// on it is too late for a no, and it becomes a fail with the code denied.
func Refusef(format string, args ...any) *Failure {
	return &Failure{Act: ast.No, Why: reasonText(fmt.Sprintf(format, args...))}
}

// AskBack returns the failure `clar QUESTION`, where question is (unk t),
// (amb t […]) or (parse "…"). Once the request is taken on it becomes a fail.
func AskBack(question ast.Term) *Failure { return &Failure{Act: ast.Clar, Why: question} }

func reasonText(text string) *ast.Form { return take.English(text) }

func unknownWord(word string) *ast.Form { return ast.NewForm("unk", ast.Sym(word)) }

// OverLimit returns the failure `fail :code limit :why (coop:limit NAME LIMIT)`.
func OverLimit(name string, limit ast.Term) *Failure {
	return &Failure{Act: ast.Fail, Code: ast.FailLimit, Why: ast.NewForm(headLimit, ast.Sym(name), limit)}
}

// Error returns the reason in words, after the code if there is one.
func (f *Failure) Error() string {
	reason := cmp.Or(f.Note, reasonInWords(f.Why))
	if f.Note != "" && formWith(f.Why, headInterrupted) != nil {
		reason = "it may have run: " + reason
	}
	if f.Code != "" {
		return string(f.Code) + ": " + reason
	}
	return reason
}

func reasonInWords(why ast.Term) string {
	if _, text, ok := ast.AsNL(why); ok {
		return text
	}
	f, ok := why.(*ast.Form)
	switch {
	case why == nil:
		return "no reason was given"
	case !ok:
		return plainText(why)
	case f.Head == headInterrupted:
		return "it was interrupted, and its agent is not idempotent"
	case f.Head == headRule && len(f.Args) == 2:
		return reasonInWords(f.Args[1])
	case f.Head == headReassigned:
		return "its agent took it on just as it was taken back for another"
	case f.Head == headCancelled:
		return "its requester gave it up"
	case f.Head == headOverdue && len(f.Args) == 1:
		return plainText(f.Args[0]) + " was not finished in time"
	case f.Head == headLimit && len(f.Args) == 2:
		return fmt.Sprintf("the limit on %s, %s, was reached", plainText(f.Args[0]), plainText(f.Args[1]))
	case f.Head == "unk" && len(f.Args) == 1:
		return plainText(f.Args[0]) + " is unknown"
	}
	return codec.Sprint(why)
}

// failureFrom returns the answer that err calls for.
func failureFrom(err error) *Failure {
	f, ok := errors.AsType[*Failure](err)
	switch {
	case ok && f != nil && f.Why != nil && (f.Act == ast.No || f.Act == ast.Clar):
		return f
	case ok && f != nil && f.Why != nil && slices.Contains(ast.FailCodes(), f.Code):
		return &Failure{Act: ast.Fail, Code: f.Code, Why: f.Why, Note: f.Note}
	case errors.Is(err, context.DeadlineExceeded):
		return Failf(ast.FailTimeout, "%v", err)
	case errors.Is(err, ErrTooLarge):
		return Failf(ast.FailLimit, "%v", err)
	case errors.Is(err, ErrNotFound):
		return Failf(ast.FailNotFound, "%v", err)
	}
	return Failf(ast.FailInternal, "%v", err)
}

// failureIn returns what a fail, no, clar or retract says.
func failureIn(m *ast.Message) *Failure {
	f := &Failure{Act: m.Act, Why: m.Keys.Get(ast.KeyWhy)}
	_, f.Note, _ = ast.AsNL(m.Keys.Get(keyNote))
	if code, ok := m.Keys.Get(ast.KeyCode).(*ast.Symbol); ok {
		f.Code = ast.FailCode(code.Name)
	}
	if m.Act == ast.Clar && len(m.Body) > 0 {
		f.Why = m.Body[0]
	}
	return f
}

// asFail returns f as it is said of a request that was taken on.
func (f *Failure) asFail() *Failure {
	failed := Failure{Act: ast.Fail, Code: f.Code, Why: f.Why, Note: f.Note}
	switch {
	case f.Act == ast.No:
		failed.Code = ast.FailDenied
	case f.Act == ast.Clar && formWith(f.Why, "unk") != nil:
		failed.Code = ast.FailUnknownTerm
	case f.Act == ast.Clar:
		failed.Code = ast.FailParse
	case f.Code == "":
		failed.Code = ast.FailInternal
	}
	return &failed
}

// answering returns the reply to request that says f, as nearly as the request's act allows.
func (f *Failure) answering(request *ast.Message) *ast.Message {
	if f.Note != "" {
		return (&Failure{Act: f.Act, Code: f.Code, Why: f.Why}).answering(request).With(keyNote, reasonText(f.Note))
	}
	switch {
	case f.Act == ast.Clar:
		return request.Reply(ast.Clar, "", f.Why)
	case request.Act == ast.Prop:
		return request.Reply(ast.Rej, "").With(ast.KeyWhy, f.Why)
	case request.Act == ast.Unsub:
		return request.Reply(ast.Ok, "")
	case f.Act == ast.No:
		return request.Reply(ast.No, "").With(ast.KeyWhy, f.Why)
	}
	return request.Reply(ast.Fail, "").With(ast.KeyCode, ast.Sym(string(f.Code))).With(ast.KeyWhy, f.Why)
}

// A CallBudget counts the model calls of a process. Share one among all that
// call models. A nil one allows any number.
type CallBudget struct {
	limit int64
	spent atomic.Int64
}

// NewCallBudget returns a budget of so many calls.
func NewCallBudget(calls int) *CallBudget { return &CallBudget{limit: int64(calls)} }

// Spend takes one call from the budget. If none is left, it returns a
// [*Failure] with the code limit, and the call must not be made.
func (b *CallBudget) Spend() error {
	if b != nil && b.spent.Add(1) > b.limit {
		return OverLimit("model-calls", ast.Int(b.limit))
	}
	return nil
}

func findingsInWords(err error) string { return served.InWords(err) }
