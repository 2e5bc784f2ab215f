package client_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

const stamp = " :at 2027-01-05T09:00Z)"

// A hookedBus lets a test act around each send.
type hookedBus struct {
	bus.Bus
	before func()
	lose   error // in place of a good answer
}

func (b *hookedBus) Send(ctx context.Context, conv bus.Conv, m *ast.Message) (bus.Receipt, error) {
	if before := b.before; before != nil {
		b.before = nil
		before()
	}
	receipt, err := b.Bus.Send(ctx, conv, m)
	if err == nil && b.lose != nil {
		return bus.Receipt{}, b.lose
	}
	return receipt, err
}

func open() (*client.Conversation, *hookedBus) {
	hooked := &hookedBus{Bus: bus.New(bus.NewMemoryStore(), bus.Options{})}
	now := func() time.Time { return time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC) }
	return client.Client{Bus: hooked, Name: "b", Now: now}.Open("c", nil), hooked
}

func read(t *testing.T, text string) []*ast.Message {
	t.Helper()
	messages, err := codec.ParseDrafts(text)
	bustest.Check(t, err)
	return messages
}

func TestADraftWhoseIDIsTakenGetsTheNext(t *testing.T) {
	conv, hooked := open()
	hooked.before = func() { bustest.Send(t, hooked.Bus, "c", "(tell #b.1 @b>* 1)") }
	_, err := conv.Send(t.Context(), read(t, "(T >* 2)")[0])
	bustest.Check(t, err)
	bustest.WantLog(t, hooked, "c", "(tell #b.1 @b>* 1)", "(tell #b.2 @b>* 2"+stamp)
}

func TestADraftThatLosesARaceAnswersNothingElse(t *testing.T) {
	conv, hooked := open()
	bustest.Send(t, hooked, "c", "(ask #a.1 @a>@b (x:up))")
	hooked.before = func() { bustest.Send(t, hooked.Bus, "c", "(tell #b.1 @b>@a ^a.1 true)", "(ask #a.2 @a>@b (x:down))") }
	_, err := conv.Send(t.Context(), read(t, "(T true)")[0])
	if refusal, ok := errors.AsType[*bus.Refusal](err); !ok || !refusal.Findings.Has(validate.AnsweredTwice) {
		t.Errorf("the error is %v", err)
	}
}

func TestALostAnswerLeavesTheTextToSendAgain(t *testing.T) {
	conv, hooked := open()
	hooked.lose = errors.New("cut off")
	sent, err := conv.Send(t.Context(), read(t, "(T >* 1)")[0])
	if !errors.Is(err, hooked.lose) {
		t.Fatalf("the error is %v", err)
	}
	hooked.lose = nil
	_, err = conv.Send(t.Context(), read(t, sent.Text)[0])
	bustest.Check(t, err)
	bustest.WantLog(t, hooked, "c", "(tell #b.1 @b>* 1"+stamp)
}

func TestRepliesLastUntilEveryRequestIsClosed(t *testing.T) {
	conv, hooked := open()
	var all []int
	for _, m := range read(t, `(A >a (x:rows $r)) (P >a (x:price 9USD)) (E >* up :gloss "runs")`) {
		sent, err := conv.Send(t.Context(), m)
		bustest.Check(t, err)
		all = append(all, sent.N)
	}
	replies := []string{"(tell #a.1 @a>@b ^b.1 {$r [1]} :part [1 2])", "(rej #a.2 @a>@b ^b.2 :why (x:dear))", "(tell #a.3 @a>@b ^b.1 {$r [2]} :part [2 2])"}
	bustest.Send(t, hooked, "c", replies...)
	var got []string
	for reply, err := range conv.Replies(t.Context(), all...) {
		bustest.Check(t, err)
		got = append(got, reply.Text)
	}
	if !slices.Equal(got, replies) || conv.Log().Outcome(1).Result != validate.Succeeded || !conv.Log().Outcome(2).Failed() {
		t.Errorf("the replies are %q and the outcomes %v, %v", got, conv.Log().Outcome(1), conv.Log().Outcome(2))
	}
}

func TestAskSaysHowARequestEnded(t *testing.T) {
	const do = "(do #b.1 @b>@a (x:go))"
	for _, c := range []struct {
		replies []string
		failed  bool
	}{
		{[]string{"(ok #a.1 @a>@b ^b.1)", "(clar #a.2 @a>@b ^b.1 (unk z))", "(done #a.3 @a>@b ^b.1)"}, false},
		{[]string{"(ok #a.1 @a>@b ^b.1)", "(fail #a.2 @a>@b ^b.1 :code internal :why (x:no))"}, true},
		{[]string{"(retract #b.2 @b>@a ^b.1 :why (x:no))"}, true},
	} {
		conv, hooked := open()
		bustest.Send(t, hooked, "c", slices.Concat([]string{do}, c.replies, []string{"(tell #a.9 @a>@b true)"})...)
		for range 2 { // first with nothing read, then with all
			answer, err := conv.Ask(t.Context(), bustest.Message(t, do))
			_, failed := errors.AsType[*client.Failure](err)
			if failed != c.failed || (err != nil) != failed || len(answer.Replies) != len(c.replies) || answer.Message != answer.Replies[len(c.replies)-1] {
				t.Errorf("%q gave %v, %v", c.replies, answer, err)
			}
			bustest.Check(t, conv.Read(t.Context()))
		}
	}
}

func TestAskTakesNoForgedAnswer(t *testing.T) {
	_, hooked := open()
	const ask = "(ask #b.1 @b>@a (x:up))"
	bustest.Send(t, hooked, "c", ask, "(tell #a.1 @a>@b ^b.1 true)")
	wary := client.Client{Bus: hooked, Keys: sign.Keys{"a": sign.GenerateKey().Public()}}
	if answer, err := wary.Ask(t.Context(), "c", bustest.Message(t, ask)); err == nil || answer.Message != nil {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestStoreNextLosesToAnyOtherMessage(t *testing.T) {
	b := bus.New(bus.NewMemoryStore(), bus.Options{})
	bustest.Send(t, b, "c", "(tell #a.1 @a>* 0)")
	bustest.Check(t, b.Delete(t.Context(), "c"))
	next := func(conv *client.Conversation) error {
		sealed, err := client.Seal(conv.Log(), ast.NewMessage(ast.Tell, "", "b", "a", ast.Int(1)), time.Time{}, sign.PrivateKey{})
		bustest.Check(t, err)
		_, err = conv.StoreNext(t.Context(), sealed)
		return err
	}
	conv := client.Client{Bus: b}.Open("c", nil)
	bustest.Check(t, next(conv))
	bustest.Send(t, b, "c", "(tell #a.1 @a>* 2)")
	if err := next(conv); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("after another's message: %v", err)
	}
	bustest.Check(t, conv.Read(t.Context()))
	bustest.Check(t, next(conv))
	if err := next(client.Client{Bus: &hookedBus{Bus: b}}.Open("c", nil)); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("on a bus without conditions: %v", err)
	}
	bustest.WantLog(t, b, "c", "(tell #b.1 @b>@a 1)", "(tell #a.1 @a>* 2)", "(tell #b.2 @b>@a 1)")
}
