package coop_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

func TestLocalBusContract(t *testing.T) {
	bustest.Contract(t, func(*testing.T) (a, b coop.Bus) {
		store := coop.NewMemoryStore()
		return coop.NewBus(store, coop.BusOptions{}), coop.NewBus(store, coop.BusOptions{})
	})
}

func TestDoorTurnsAway(t *testing.T) {
	const (
		do  = "(do #a.1 @a>@b (x:go) :by 2026-01-01T10:00Z)"
		ok  = "(ok #b.1 @b>@a ^a.1)"
		ask = "(ask #a.1 @a>@b (x:up))"
	)
	for code, texts := range map[diag.Code][]string{
		validate.BodyRequired:  {"(tell #a.1 @a>@b)"},
		validate.DupID:         {ask, "(ask #a.1 @a>@b (x:down))"},
		validate.BadReply:      {ok},
		validate.AnsweredTwice: {ask, "(tell #b.1 @b>@a ^a.1 true)", "(tell #b.2 @b>@a ^a.1 false)"},
		validate.StaleReply:    {do, ok, "(retract #a.2 @a>@b ^a.1 :why (x:no))", "(done #b.2 @b>@a ^a.1)"},
		validate.LateDone:      {do, ok, "(done #b.2 @b>@a ^a.1 :at 2026-01-01T10:01Z)"},
		coop.CodeRetractClosed: {do, ok, "(done #b.2 @b>@a ^a.1)", "(retract #a.2 @a>@b ^a.1 :why (x:no))"},
	} {
		t.Run(string(code), func(t *testing.T) {
			bus, before := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{}), texts[:len(texts)-1]
			bustest.Send(t, bus, "c", before...)
			bustest.WantRefused(t, bus, "c", bustest.Message(t, texts[len(before)]), code)
			bustest.WantLog(t, bus, "c", before...)
		})
	}
}

func TestDoorKnowsWords(t *testing.T) {
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{Known: []string{"temp"}})
	if r := bustest.Send(t, bus, "c", "(ask #a.1 @a>@b (temp $t))"); len(r.Warnings) > 0 {
		t.Errorf("a known word: %v", r.Warnings)
	}
	if r := bustest.Send(t, bus, "c", "(ask #a.2 @a>@b (rain $t))"); !r.Warnings.Has(validate.UnresolvedTerm) {
		t.Errorf("an unknown word: %v", r.Warnings)
	}
}

func TestDoorChecksSignaturesOfNewMessagesOnly(t *testing.T) {
	store, key := coop.NewMemoryStore(), sign.GenerateKey()
	const unsigned = "(do #a.1 @a>@b (x:go))"
	bustest.Send(t, coop.NewBus(store, coop.BusOptions{}), "c", unsigned)

	bus := coop.NewBus(store, coop.BusOptions{Keys: sign.Keys{"a": key.Public()}})
	if r := bustest.Send(t, bus, "c", unsigned); r.N != 1 {
		t.Errorf("the resend got %d", r.N)
	}
	if r := bustest.Send(t, bus, "c", "(ok #b.1 @b>@a ^a.1)"); len(r.Warnings) != 1 || !r.Warnings.Has(validate.SigNoKey) {
		t.Errorf("a sender without a key: %v", r.Warnings)
	}
	m := bustest.Message(t, "(tell #a.2 @a>@b true)")
	bustest.WantRefused(t, bus, "c", m, validate.SigMissing)
	forged, err := sign.GenerateKey().Sign(m)
	bustest.Check(t, err)
	bustest.WantRefused(t, bus, "c", forged, validate.SigInvalid)
	signed, err := key.Sign(m)
	bustest.Check(t, err)
	_, err = bus.Send(t.Context(), "c", signed)
	bustest.Check(t, err)
}

func TestSkewSparesAResend(t *testing.T) {
	now := time.Date(2026, 1, 1, 10, 5, 0, 0, time.UTC)
	store, opts := coop.NewMemoryStore(), coop.BusOptions{Skew: 5 * time.Minute, Now: func() time.Time { return now }}
	bus := coop.NewBus(store, opts)
	const first = "(tell #a.1 @a>@b true :at 2026-01-01T10:00Z)"
	bustest.Send(t, bus, "c", first, "(tell #a.2 @a>@b true)")
	for _, at := range []string{"2026-01-01T09:59:59Z", "2026-01-01T10:10:01Z", "0001-01-01T00:01Z", "9999-01-01T00:00Z"} {
		refusal := bustest.WantRefused(t, bus, "c", bustest.Message(t, "(tell #a.3 @a>@b true :at "+at+")"), coop.CodeAtSkew)
		if !strings.Contains(refusal, "the time is 2026-01-01T10:05Z") {
			t.Errorf("the right time is not in %q", refusal)
		}
	}
	now = now.Add(time.Hour)
	for _, bus := range []coop.Bus{bus, coop.NewBus(store, opts)} {
		if r := bustest.Send(t, bus, "c", first); r.N != 1 {
			t.Errorf("the resend got %d", r.N)
		}
	}
}

// hookedStore lets a test stand between a bus and its appends.
type hookedStore struct {
	coop.Store
	hook func(conv coop.Conv, write func() (coop.Mark, error)) (coop.Mark, error)
}

func (s *hookedStore) Append(ctx context.Context, conv coop.Conv, last coop.Mark, data []byte) (coop.Mark, error) {
	return s.hook(conv, func() (coop.Mark, error) { return s.Store.Append(ctx, conv, last, data) })
}

func TestFailingStoreIsNeverAnAcknowledgement(t *testing.T) {
	errDisk := errors.New("no space left")
	for _, storedAnyway := range []bool{false, true} {
		failing := true
		bus := coop.NewBus(&hookedStore{coop.NewMemoryStore(), func(_ coop.Conv, write func() (coop.Mark, error)) (coop.Mark, error) {
			if !failing {
				return write()
			}
			if storedAnyway {
				_, _ = write()
			}
			return coop.Mark{}, errDisk
		}}, coop.BusOptions{})
		const text = "(do #a.1 @a>@b (x:go))"
		if r, err := bus.Send(t.Context(), "c", bustest.Message(t, text)); !errors.Is(err, errDisk) || r.N != 0 {
			t.Errorf("Send gave %v, %v", r, err)
		}
		failing = false
		if r := bustest.Send(t, bus, "c", text); r.N != 1 {
			t.Errorf("the resend got %d", r.N)
		}
		bustest.WantLog(t, bus, "c", text)
	}
}

func TestSlowConversationHoldsUpNoOther(t *testing.T) {
	entered, proceed := make(chan struct{}), make(chan struct{})
	bus := coop.NewBus(&hookedStore{coop.NewMemoryStore(), func(conv coop.Conv, write func() (coop.Mark, error)) (coop.Mark, error) {
		if conv == "slow" {
			close(entered)
			<-proceed
		}
		return write()
	}}, coop.BusOptions{})
	m := bustest.Message(t, "(tell #a.1 @a>@b true)")
	slow := make(chan error)
	go func() {
		_, err := bus.Send(t.Context(), "slow", m)
		slow <- err
	}()
	<-entered
	bustest.Send(t, bus, "quick", "(tell #a.1 @a>@b true)")
	impatient, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := bus.Send(impatient, "slow", m); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a send that waits for its turn: %v", err)
	}
	close(proceed)
	bustest.Check(t, <-slow)
}

func TestEvictedConversationIsReplayed(t *testing.T) {
	bus := coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	const ask = "(ask #a.1 @a>@b (x:up))"
	bustest.Send(t, bus, "first", ask, "(tell #b.1 @b>@a ^a.1 true)")
	var senders sync.WaitGroup
	for worker := range 4 {
		senders.Go(func() {
			for i := range 1500 {
				if _, err := bus.Send(t.Context(), coop.Conv(fmt.Sprint(worker, "-", i)), ast.NewMessage(ast.End, "a.1", "a", "b")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()
	bustest.WantRefused(t, bus, "first", bustest.Message(t, "(tell #b.2 @b>@a ^a.1 true)"), validate.AnsweredTwice)
	if r := bustest.Send(t, bus, "first", ask); r.N != 1 {
		t.Errorf("the resend got %d", r.N)
	}
}

func TestDamagedBlobIsNotHandedOut(t *testing.T) {
	store := coop.NewMemoryStore()
	bus := coop.NewBus(store, coop.BusOptions{})
	info, err := bus.PutBlob(t.Context(), strings.NewReader("right"))
	bustest.Check(t, err)
	bustest.Check(t, store.PutBlob(t.Context(), info.Hash, strings.NewReader("wrong")))
	if _, err := bustest.Blob(t, bus, info.Hash); !errors.Is(err, coop.ErrCorrupt) {
		t.Errorf("reading it: %v", err)
	}
}

func TestDamagedConversationIsNamedAndCanBeDeleted(t *testing.T) {
	store := coop.NewMemoryStore()
	_, err := store.Append(t.Context(), "c", coop.Mark{}, []byte("(tell #a.1"))
	bustest.Check(t, err)
	bus := coop.NewBus(store, coop.BusOptions{})
	_, err = bus.Send(t.Context(), "c", ast.NewMessage(ast.End, "a.2", "a", "b"))
	if err == nil || !strings.Contains(err.Error(), `stored message 1 of "c" is damaged`) {
		t.Errorf("Send: %v", err)
	}
	bustest.Check(t, bus.Delete(t.Context(), "c"))
	bustest.Send(t, bus, "c", "(end #a.1 @a>@b)")
}
