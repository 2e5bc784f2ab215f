package people

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

// factTime is how long the answer to a task waits for the facts that its condition and its rules read.
const factTime = 20 * time.Second

// An Answer is what a person says to a request.
type Answer struct {
	Text string // yes, no, or anything else
	Why  string // a reason; with "no", it declines an open question
	// Digest, unless it is empty, is that of the request as it was shown. One that only has its id is not answered.
	Digest string
}

func (a Answer) is(word string) bool { return strings.EqualFold(strings.TrimSpace(a.Text), word) }

// The errors of [Conversation.Answer], beside those of the bus.
var (
	ErrUnfit = errors.New("that is no answer to it") // nothing was sent, and another answer may do
	ErrStale = errors.New("it does not wait for this answer")
)

// An explained is an error of a known kind, in words of its own.
type explained struct {
	kind error
	text string
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.kind }

func errorf(kind error, format string, args ...any) error {
	return explained{kind, diag.Printable(fmt.Sprintf(format, args...))}
}

// Answer sends what a means for the request with that id, and returns the text
// of each reply that it stored, also with an error. A task is first taken on
// as any performer would, so its condition and the client's rules may refuse it.
func (c *Conversation) Answer(ctx context.Context, id ast.ID, a Answer) (stored []string, err error) {
	switch {
	case !utf8.ValidString(a.Text + a.Why):
		return nil, errorf(ErrUnfit, "the answer is not UTF-8")
	case strings.TrimSpace(a.Text) == "":
		return nil, errorf(ErrUnfit, "the answer is empty")
	}
	var r *openRequest
	var says *ast.Message
	err = c.read(ctx, func(view *client.Conversation) (err error) {
		if r, err = c.find(id, a.Digest); err != nil {
			return err
		}
		if says, err = c.meaning(r.Message, a); err != nil || r.Message.Act == ast.Do {
			return err
		}
		sent, err := view.SendFunc(ctx, func() *ast.Message {
			if !c.owes(r.N) {
				return nil
			}
			return c.reply(r, says)
		})
		if err == nil && sent.N == 0 {
			return c.closed(r.N)
		} else if err == nil {
			stored = []string{sent.Text}
		}
		return err
	})
	if err != nil || r.Message.Act != ast.Do {
		return stored, err
	}
	return c.answerTask(ctx, r, says)
}

// find returns the request with that id, or says why none waits for the person.
func (c *Conversation) find(id ast.ID, digest string) (*openRequest, error) {
	var found *openRequest
	for n, r := range c.open {
		if r.Message.ID != id || !c.owes(n) {
			continue
		}
		if own, _ := sign.DigestOf(r.Message); digest != "" && digest != own.String() {
			continue
		} else if found != nil {
			return nil, errorf(ErrStale, "#%s names two requests, each in a :conv of its own; answer on the relay's page, or with `aicl send`", id)
		}
		found = r
	}
	switch entry, exists := c.log.Resolve(&ast.Message{}, id); {
	case found != nil:
		return found, nil
	case !exists:
		return nil, errorf(bus.ErrNotFound, "there is no message #%s in %q", id, c.name)
	case !entry.Act.IsRequest():
		return nil, errorf(ErrStale, "#%s is a %s, which takes no answer", id, entry.Act)
	case entry.From == c.client.Name, entry.To != c.client.Name && entry.To != ast.Everyone:
		return nil, errorf(ErrStale, "#%s is from @%s to %s, and not for @%s to answer", id, entry.From, english.Agent(entry.To), c.client.Name)
	case c.owes(entry.N):
		return nil, errorf(ErrStale, "#%s is not the request that was shown; look at it again", id)
	default:
		return nil, c.closed(entry.N)
	}
}

func (c *Conversation) closed(n int) error {
	outcome := c.log.OutcomeFor(n, c.client.Name)
	if by := c.at(cmp.Or(outcome.By, outcome.TakenBy)); by.N != 0 {
		return errorf(ErrStale, "#%s waits no longer: @%s has sent the %s #%s", c.at(n).ID, by.From, by.Act, by.ID)
	}
	return errorf(ErrStale, "#%s waits no longer", c.at(n).ID)
}

func (c *Conversation) reply(r *openRequest, says *ast.Message) *ast.Message {
	m := ast.NewMessage(says.Act, "", c.client.Name, r.Message.From, says.Body...)
	m.ReplyTo, m.Keys = r.Message.ID, says.Keys
	if conv, err := codec.ParseTerm(string(c.at(r.N).Conv)); err == nil {
		m = m.With(ast.KeyConv, conv)
	}
	return m
}

// meaning returns the act, the body and the keys that a stands for. For a task they are a done's or a no's.
func (c *Conversation) meaning(request *ast.Message, a Answer) (m *ast.Message, err error) {
	kind, why := kindOf(request), strings.TrimSpace(a.Why)
	switch {
	case kind == YesNo && (a.is("yes") || a.is("no")):
		m = &ast.Message{Act: ast.Tell, Body: []ast.Term{&ast.Bool{Value: a.is("yes")}}}
	case a.is("no") && (kind != OpenQuestion || why != ""):
		m, why = &ast.Message{Act: firstAnswer(request.Act, ast.Rej, ast.No, ast.Clar)}, cmp.Or(why, "no reason was given")
	case kind == Proposal && a.is("yes"):
		m = &ast.Message{Act: firstAnswer(request.Act, ast.Acc, ast.Ok)}
	case kind == Proposal, kind == YesNo:
		return nil, errorf(ErrUnfit, "#%s takes yes or no, not %q", request.ID, diag.Shorten(a.Text))
	case kind == Task:
		m, err = c.result(request, a)
	default:
		m, err = c.statement(request, a)
	}
	if err == nil && why != "" {
		m = m.With(ast.KeyWhy, ast.NL("und", why))
	}
	return m, err
}

func firstAnswer(request ast.Act, acts ...ast.Act) ast.Act {
	for _, act := range acts {
		if request.AnsweredBy(act) {
			return act
		}
	}
	return acts[0]
}

// wordOf returns the declaration of the one form of m, or nil.
func (c *Conversation) wordOf(m *ast.Message) *vocab.Word {
	if f := soleForm(m); f != nil {
		return c.client.Vocabulary.Word(f.Head)
	}
	return nil
}

func (c *Conversation) result(task *ast.Message, a Answer) (*ast.Message, error) {
	var value ast.Term = ast.Str(a.Text)
	var err error
	if word := c.wordOf(task); word != nil && word.Ret != nil {
		value, err = typed(a, word.Ret)
	} else if a.is("yes") {
		value = &ast.Bool{Value: true}
	}
	return &ast.Message{Act: ast.Done, Body: []ast.Term{value}}, err
}

// statement returns the tell that answers an open question.
func (c *Conversation) statement(question *ast.Message, a Answer) (*ast.Message, error) {
	tell := func(t ast.Term) *ast.Message { return &ast.Message{Act: ast.Tell, Body: []ast.Term{t}} }
	wanted := english.Variables(question.Body)
	switch {
	case question.Act == ast.Why:
		return tell(ast.NL("und", a.Text)).With(ast.KeySrc, &ast.Agent{Name: c.client.Name}), nil
	case len(wanted) == 0:
		return tell(ast.NL("und", a.Text)), nil
	case len(wanted) > 1:
		term, _ := codec.ParseTerm(a.Text, codec.From(codec.EncodingText))
		if bound, ok := term.(*ast.Map); ok {
			return tell(bound), nil
		}
		return nil, errorf(ErrUnfit, "#%s asks for several values; give them as {%s …}", question.ID, strings.Join(wanted, " … "))
	}
	var value ast.Term = ast.Str(a.Text)
	var err error
	if questionText(question) == nil {
		value, err = typed(a, c.wantedType(question))
	}
	return tell(&ast.Map{Entries: []ast.Entry{{Key: ast.Variable(wanted[0][1:]), Value: value}}}), err
}

// wantedType returns the type of a fact's value, if that is what is asked for, and else nil.
func (c *Conversation) wantedType(question *ast.Message) *vocab.Type {
	if word := c.wordOf(question); word != nil {
		_, value := word.Split(soleForm(question))
		if _, isWanted := value.(*ast.Var); isWanted {
			return word.Ret
		}
	}
	return nil
}

// typed reads an answer as a value of a type. Without one, what reads as a
// number, a quantity, a time or a truth is that, and all else is a string.
func typed(a Answer, want *vocab.Type) (ast.Term, error) {
	literal, _ := codec.ParseTerm(a.Text, codec.From(codec.EncodingText))
	if a.is("yes") || a.is("no") {
		literal = &ast.Bool{Value: a.is("yes")}
	}
	if want == nil {
		switch literal.(type) {
		case *ast.Number, *ast.Quantity, *ast.Instant, *ast.Date, *ast.Duration, *ast.Bool, *ast.String:
			return literal, nil
		}
		return ast.Str(a.Text), nil
	}
	for _, candidate := range []ast.Term{literal, ast.Str(a.Text)} {
		if candidate != nil && want.Admits(want.Read(candidate)) {
			return want.Read(candidate), nil
		}
	}
	return nil, errorf(ErrUnfit, "the answer must be of the type %s, and %q is not", want, diag.Shorten(a.Text))
}

func (c *Conversation) answerTask(ctx context.Context, r *openRequest, says *ast.Message) (stored []string, err error) {
	id := r.Message.ID
	var result take.Result
	if says.Act == ast.No {
		result, err = c.taker.Refuse(ctx, r.N, take.Reason(says))
	} else if result, err = c.taker.Take(ctx, r.N, 0); err == nil && result.State == take.AwaitsFacts {
		result, err = c.taker.Take(ctx, r.N, factTime)
	}
	if err != nil {
		return nil, err
	}
	switch result.State {
	case take.Taken:
		if result.Fresh {
			stored = append(stored, result.Answer.Text)
		}
		if says.Act == ast.No { // it is too late for a no
			says = (&ast.Message{Act: ast.Fail, Keys: says.Keys}).With(ast.KeyCode, ast.Sym(string(ast.FailDenied)))
		}
		sent, err := c.taker.Finish(ctx, r.N, says)
		if err != nil {
			return stored, err
		}
		if stored = append(stored, sent.Text); sent.Message.Act != says.Act {
			err = errorf(ErrStale, "#%s had ended, so the answer is only on record", id)
		}
		return stored, err
	case take.Refused:
		if result.Answer.Message != nil && result.Answer.Message.From == c.client.Name {
			if stored = append(stored, result.Answer.Text); says.Act == ast.No {
				return stored, nil
			}
		}
		return stored, errorf(ErrStale, "#%s is refused: %s", id, result.Reason)
	case take.Withdrawn:
		return nil, errorf(ErrStale, "#%s was withdrawn: %s", id, result.Reason)
	}
	return nil, errorf(ErrStale, "#%s cannot be taken on yet, as it waits for %s; answer again after that", id, awaited(result.Wait))
}

func awaited(wait take.Wait) string {
	var parts []string
	for _, name := range wait.Approvers {
		parts = append(parts, "the approval of "+english.Agent(name))
	}
	for _, fact := range wait.Needs {
		parts = append(parts, "your word on "+english.Phrase(fact.Form))
	}
	return cmp.Or(wording.Series(parts, "or"), "facts that others were asked for")
}

// LacksSignature reports whether err is the refusal of an answer that was not signed with the person's key.
func LacksSignature(err error) bool {
	refusal, ok := errors.AsType[*bus.Refusal](err)
	return ok && (refusal.Findings.Has(validate.SigMissing) || refusal.Findings.Has(validate.SigInvalid))
}
