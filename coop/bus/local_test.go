package bus_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

func TestLocalBusContract(t *testing.T) {
	bustest.Contract(t, func(*testing.T) (a, b bus.Bus) {
		store := bus.NewMemoryStore()
		return bus.New(store, bus.Options{}), bus.New(store, bus.Options{})
	})
}

func TestRefusals(t *testing.T) {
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
		bus.CodeRetractClosed:  {do, ok, "(done #b.2 @b>@a ^a.1)", "(retract #a.2 @a>@b ^a.1 :why (x:no))"},
	} {
		t.Run(string(code), func(t *testing.T) {
			local, before := bus.New(bus.NewMemoryStore(), bus.Options{}), texts[:len(texts)-1]
			bustest.Send(t, local, "c", before...)
			bustest.WantRefused(t, local, "c", bustest.Message(t, texts[len(before)]), code)
			bustest.WantLog(t, local, "c", before...)
		})
	}
}

func TestBusKnowsWords(t *testing.T) {
	local := bus.New(bus.NewMemoryStore(), bus.Options{Known: []string{"temp"}})
	if r := bustest.Send(t, local, "c", "(ask #a.1 @a>@b (temp $t))"); len(r.Warnings) > 0 {
		t.Errorf("a known word: %v", r.Warnings)
	}
	if r := bustest.Send(t, local, "c", "(ask #a.2 @a>@b (rain $t))"); !r.Warnings.Has(validate.UnresolvedTerm) {
		t.Errorf("an unknown word: %v", r.Warnings)
	}
}

func TestBusChecksSignaturesOfNewMessagesOnly(t *testing.T) {
	store, key := bus.NewMemoryStore(), sign.GenerateKey()
	const unsigned = "(do #a.1 @a>@b (x:go))"
	bustest.Send(t, bus.New(store, bus.Options{}), "c", unsigned)

	local := bus.New(store, bus.Options{Keys: sign.Keys{"a": key.Public()}})
	if r := bustest.Send(t, local, "c", unsigned); r.N != 1 {
		t.Errorf("the resend got %d", r.N)
	}
	if r := bustest.Send(t, local, "c", "(ok #b.1 @b>@a ^a.1)"); len(r.Warnings) != 1 || !r.Warnings.Has(validate.SigNoKey) {
		t.Errorf("a sender without a key: %v", r.Warnings)
	}
	m := bustest.Message(t, "(tell #a.2 @a>@b true)")
	bustest.WantRefused(t, local, "c", m, validate.SigMissing)
	forged, err := sign.GenerateKey().Sign(m)
	bustest.Check(t, err)
	bustest.WantRefused(t, local, "c", forged, validate.SigInvalid)
	signed, err := key.Sign(m)
	bustest.Check(t, err)
	_, err = local.Send(t.Context(), "c", signed)
	bustest.Check(t, err)
}

func TestSkewSparesAResend(t *testing.T) {
	now := time.Date(2026, 1, 1, 10, 5, 0, 0, time.UTC)
	store, opts := bus.NewMemoryStore(), bus.Options{Skew: 5 * time.Minute, Now: func() time.Time { return now }}
	local := bus.New(store, opts)
	const first = "(tell #a.1 @a>@b true :at 2026-01-01T10:00Z)"
	bustest.Send(t, local, "c", first, "(tell #a.2 @a>@b true)")
	for _, at := range []string{"2026-01-01T09:59:59Z", "2026-01-01T10:10:01Z", "0001-01-01T00:01Z", "9999-01-01T00:00Z"} {
		refusal := bustest.WantRefused(t, local, "c", bustest.Message(t, "(tell #a.3 @a>@b true :at "+at+")"), bus.CodeAtSkew)
		if !strings.Contains(refusal, "the time is 2026-01-01T10:05Z") {
			t.Errorf("the right time is not in %q", refusal)
		}
	}
	now = now.Add(time.Hour)
	for _, local := range []bus.Bus{local, bus.New(store, opts)} {
		if r := bustest.Send(t, local, "c", first); r.N != 1 {
			t.Errorf("the resend got %d", r.N)
		}
	}
}

// hookedStore lets a test stand between a bus and its appends.
type hookedStore struct {
	bus.Store
	hook func(conv bus.Conv, write func() (bus.Mark, error)) (bus.Mark, error)
}

func (s *hookedStore) Append(ctx context.Context, conv bus.Conv, last bus.Mark, data []byte) (bus.Mark, error) {
	return s.hook(conv, func() (bus.Mark, error) { return s.Store.Append(ctx, conv, last, data) })
}

func TestFailingStoreIsNeverAnAcknowledgement(t *testing.T) {
	errDisk := errors.New("no space left")
	for _, storedAnyway := range []bool{false, true} {
		failing := true
		local := bus.New(&hookedStore{bus.NewMemoryStore(), func(_ bus.Conv, write func() (bus.Mark, error)) (bus.Mark, error) {
			if !failing {
				return write()
			}
			if storedAnyway {
				_, _ = write()
			}
			return bus.Mark{}, errDisk
		}}, bus.Options{})
		const text = "(do #a.1 @a>@b (x:go))"
		if r, err := local.Send(t.Context(), "c", bustest.Message(t, text)); !errors.Is(err, errDisk) || r.N != 0 {
			t.Errorf("Send gave %v, %v", r, err)
		}
		failing = false
		if r := bustest.Send(t, local, "c", text); r.N != 1 {
			t.Errorf("the resend got %d", r.N)
		}
		bustest.WantLog(t, local, "c", text)
	}
}

func TestSlowConversationHoldsUpNoOther(t *testing.T) {
	entered, proceed := make(chan struct{}), make(chan struct{})
	local := bus.New(&hookedStore{bus.NewMemoryStore(), func(conv bus.Conv, write func() (bus.Mark, error)) (bus.Mark, error) {
		if conv == "slow" {
			close(entered)
			<-proceed
		}
		return write()
	}}, bus.Options{})
	m := bustest.Message(t, "(tell #a.1 @a>@b true)")
	slow := make(chan error)
	go func() {
		_, err := local.Send(t.Context(), "slow", m)
		slow <- err
	}()
	<-entered
	bustest.Send(t, local, "quick", "(tell #a.1 @a>@b true)")
	impatient, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := local.Send(impatient, "slow", m); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a send that waits for its turn: %v", err)
	}
	close(proceed)
	bustest.Check(t, <-slow)
}

func TestEvictedConversationIsReplayed(t *testing.T) {
	local := bus.New(bus.NewMemoryStore(), bus.Options{})
	const ask = "(ask #a.1 @a>@b (x:up))"
	bustest.Send(t, local, "first", ask, "(tell #b.1 @b>@a ^a.1 true)")
	var senders sync.WaitGroup
	for worker := range 4 {
		senders.Go(func() {
			for i := range 1500 {
				if _, err := local.Send(t.Context(), bus.Conv(fmt.Sprint(worker, "-", i)), ast.NewMessage(ast.End, "a.1", "a", "b")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	senders.Wait()
	bustest.WantRefused(t, local, "first", bustest.Message(t, "(tell #b.2 @b>@a ^a.1 true)"), validate.AnsweredTwice)
	if r := bustest.Send(t, local, "first", ask); r.N != 1 {
		t.Errorf("the resend got %d", r.N)
	}
}

func TestDamagedBlobIsNotHandedOut(t *testing.T) {
	store := bus.NewMemoryStore()
	local := bus.New(store, bus.Options{})
	info, err := local.PutBlob(t.Context(), strings.NewReader("right"))
	bustest.Check(t, err)
	bustest.Check(t, store.PutBlob(t.Context(), info.Hash, strings.NewReader("wrong")))
	if _, err := bustest.Blob(t, local, info.Hash); !errors.Is(err, bus.ErrCorrupt) {
		t.Errorf("reading it: %v", err)
	}
}

func TestDamagedConversationIsNamedAndCanBeDeleted(t *testing.T) {
	store := bus.NewMemoryStore()
	_, err := store.Append(t.Context(), "c", bus.Mark{}, []byte("(tell #a.1"))
	bustest.Check(t, err)
	local := bus.New(store, bus.Options{})
	_, err = local.Send(t.Context(), "c", ast.NewMessage(ast.End, "a.2", "a", "b"))
	if err == nil || !strings.Contains(err.Error(), `stored message 1 of "c" is damaged`) {
		t.Errorf("Send: %v", err)
	}
	bustest.Check(t, local.Delete(t.Context(), "c"))
	bustest.Send(t, local, "c", "(end #a.1 @a>@b)")
}

func TestSendAfterStoresOnlyOnWhatWasSeen(t *testing.T) {
	store := bus.NewMemoryStore()
	local, other := bus.New(store, bus.Options{}), bus.New(store, bus.Options{})
	send := func(seen bus.ConvInfo, text string) (bus.Receipt, error) {
		return local.(bus.ConditionalSender).SendAfter(t.Context(), seen, bustest.Message(t, text))
	}
	const first, second, third = "(tell #a.1 @a>@b true)", "(tell #b.1 @b>@a true)", "(tell #a.2 @a>@b true)"
	_, err := send(bus.ConvInfo{Conv: "c"}, first)
	bustest.Check(t, err)
	bustest.Send(t, other, "c", second)
	for _, length := range []int{0, 1, 3} {
		if _, err := send(bus.ConvInfo{Conv: "c", Len: length}, third); !errors.Is(err, bus.ErrConflict) {
			t.Errorf("after %d of 2 messages: %v", length, err)
		}
	}
	if r, err := send(bus.ConvInfo{Conv: "c"}, first); err != nil || r.N != 1 {
		t.Errorf("the resend gave %v, %v", r, err)
	}
	_, err = send(bus.ConvInfo{Conv: "c", Len: 2}, third)
	bustest.Check(t, err)
	bustest.WantLog(t, local, "c", first, second, third)

	bustest.Check(t, other.Delete(t.Context(), "c"))
	bustest.Send(t, other, "c", second)
	if _, err := send(bus.ConvInfo{Conv: "c", Len: 1}, first); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("after a deletion: %v", err)
	}
}
