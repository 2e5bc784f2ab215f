package outbox_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/outbox"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/validate"
)

const stamp = " :at 2027-01-05T09:00Z)"

// A hookedBus lets a test act around each send.
type hookedBus struct {
	coop.Bus
	before func()
	lose   error // in place of a good answer
}

func (b *hookedBus) Send(ctx context.Context, conv coop.Conv, m *ast.Message) (coop.Receipt, error) {
	if before := b.before; before != nil {
		b.before = nil
		before()
	}
	receipt, err := b.Bus.Send(ctx, conv, m)
	if err == nil && b.lose != nil {
		return coop.Receipt{}, b.lose
	}
	return receipt, err
}

func newBox() (*outbox.Outbox, *hookedBus) {
	bus := &hookedBus{Bus: coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})}
	return &outbox.Outbox{Bus: bus, Conv: "c", From: "b", Now: func() time.Time { return time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC) }}, bus
}

func read(t *testing.T, text string) []*ast.Message {
	t.Helper()
	messages, err := outbox.Read("input", strings.NewReader(text), func(d diag.Diagnostic) { t.Error(d) })
	bustest.Check(t, err)
	return messages
}

func TestADraftWhoseIDIsTakenGetsTheNext(t *testing.T) {
	box, bus := newBox()
	bus.before = func() { bustest.Send(t, bus.Bus, "c", "(tell #b.1 @b>* 1)") }
	_, err := box.Send(t.Context(), read(t, "(T >* 2)")[0])
	bustest.Check(t, err)
	bustest.WantLog(t, bus, "c", "(tell #b.1 @b>* 1)", "(tell #b.2 @b>* 2"+stamp)
}

func TestADraftThatLosesARaceAnswersNothingElse(t *testing.T) {
	box, bus := newBox()
	bustest.Send(t, bus, "c", "(ask #a.1 @a>@b (x:up))")
	bus.before = func() { bustest.Send(t, bus.Bus, "c", "(tell #b.1 @b>@a ^a.1 true)", "(ask #a.2 @a>@b (x:down))") }
	_, err := box.Send(t.Context(), read(t, "(T true)")[0])
	if refusal, ok := errors.AsType[*coop.Refusal](err); !ok || !refusal.Findings.Has(validate.AnsweredTwice) {
		t.Errorf("the error is %v", err)
	}
}

func TestALostAnswerLeavesTheTextToSendAgain(t *testing.T) {
	box, bus := newBox()
	bus.lose = errors.New("cut off")
	sent, err := box.Send(t.Context(), read(t, "(T >* 1)")[0])
	if !errors.Is(err, bus.lose) {
		t.Fatalf("the error is %v", err)
	}
	bus.lose = nil
	_, err = box.Send(t.Context(), read(t, sent.Text)[0])
	bustest.Check(t, err)
	bustest.WantLog(t, bus, "c", "(tell #b.1 @b>* 1"+stamp)
}

func TestAwaitLastsUntilEveryRequestIsClosed(t *testing.T) {
	box, bus := newBox()
	var all []outbox.Sent
	for _, m := range read(t, `(A >a (x:rows $r)) (P >a (x:price 9USD)) (E >* up :gloss "runs")`) {
		sent, err := box.Send(t.Context(), m)
		bustest.Check(t, err)
		all = append(all, sent)
	}
	replies := []string{"(tell #a.1 @a>@b ^b.1 {$r [1]} :part [1 2])", "(rej #a.2 @a>@b ^b.2 :why (x:dear))", "(tell #a.3 @a>@b ^b.1 {$r [2]} :part [2 2])"}
	bustest.Send(t, bus, "c", replies...)
	var got []string
	outcome, err := box.Await(t.Context(), all, func(e coop.Entry) error {
		got = append(got, e.Text)
		return nil
	})
	bustest.Check(t, err)
	if strings.Join(got, "") != strings.Join(replies, "") || len(outcome.Open) > 0 || len(outcome.TurnedDown) != 1 || outcome.TurnedDown[0].ID != "a.2" {
		t.Errorf("the replies are %q and the outcome is %+v", got, outcome)
	}
}

func TestDraftsAreReadAsPeopleSaveThem(t *testing.T) {
	const text = "\ufeff```aicl\r\n(K)\r\n(done #b.2 @b>@a ^a.1)\r\n```\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{text, string(wide)} {
		if messages := read(t, saved); len(messages) != 2 || messages[0].Act != ast.Ok || messages[1].ID != "b.2" {
			t.Errorf("%q gave %v", saved, messages)
		}
	}
}
