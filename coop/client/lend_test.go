package client_test

import (
	"context"
	"errors"
	"iter"
	"testing"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/vocab"
)

// A countingStore counts the records that are read, and can answer a stored write with an error.
type countingStore struct {
	bus.Store
	read int
	lose error
}

func (s *countingStore) Read(ctx context.Context, conv bus.Conv, after int, last bus.Mark) iter.Seq2[bus.Record, error] {
	s.read += last.N - after
	return s.Store.Read(ctx, conv, after, last)
}

func (s *countingStore) Append(ctx context.Context, conv bus.Conv, last bus.Mark, data []byte) (bus.Mark, error) {
	mark, err := s.Store.Append(ctx, conv, last, data)
	if lose := s.lose; err == nil && lose != nil {
		s.lose = nil
		return bus.Mark{}, lose
	}
	return mark, err
}

func sealed(t *testing.T, text string) client.Sealed {
	return client.Sealed{Message: read(t, text)[0], Text: text}
}

// TestALentLogAdmitsWhatTheBusWould gives both kinds of view a vocabulary that the bus lacks.
func TestALentLogAdmitsWhatTheBusWould(t *testing.T) {
	terms := read(t, `(tell #v.1 @v>* (action t:pay :gloss (nl en "pay") :keys {amount number}) (rule small :on (t:pay :amount $n) :must (< $n 9)))`)[0].Body
	v, err := vocab.New(vocab.Source{Name: "v", Terms: terms})
	bustest.Check(t, err)
	const stored, refused, conflict = "stored", "refused", "conflict"
	for _, lends := range []bool{false, true} {
		store := &countingStore{Store: bus.NewMemoryStore()}
		other := bus.New(store.Store, bus.Options{})
		view := client.Client{Bus: bus.New(store, bus.Options{}), Name: "b", Vocabulary: v, LendsLog: lends}.Open("c", nil)
		for _, step := range []struct {
			before, text string // another bus stores the first
			next         bool
			lose         error
			want         string
			n            int
		}{
			{text: `(do #a.1 @a>@b (t:pay :amount "ill-typed"))`, next: true, want: stored, n: 1},
			{text: `(do #a.1 @a>@b (t:pay :amount "ill-typed"))`, want: stored, n: 1},
			{text: `(do #a.1 @a>@b (t:pay :amount 1))`, want: refused},
			{before: `(do #a.2 @a>@b (t:pay :amount 10))`, text: `(ok #b.1 @b>@a ^a.1)`, next: true, want: conflict},
			{text: `(ok #b.1 @b>@a ^a.2)`, next: true, lose: bus.ErrConflict, want: stored, n: 3},
			{before: `(tell #a.3 @a>* 1)`, text: `(tell #a.3 @a>* 2)`, want: refused},
			{before: `(do #a.4 @a>@b (t:pay :amount 1))`, text: `(ok #b.2 @b>@a ^a.4)`, want: stored, n: 6},
			{before: `(done #b.3 @b>@a ^a.4)`, text: `(done #b.4 @b>@a ^a.4)`, want: refused},
			{text: `(retract #a.5 @a>@b ^a.4)`, want: refused},
			{text: `(done #b.4 @b>@a ^a.9)`, want: refused},
			{before: `(done #b.4 @b>@a ^a.2)`, text: `(done #b.4 @b>@a ^a.2)`, next: true, want: stored, n: 8},
		} {
			bustest.Check(t, view.Read(t.Context()))
			if step.before != "" {
				bustest.Send(t, other, "c", step.before)
			}
			send := view.Store
			if store.lose = step.lose; step.next {
				send = view.StoreNext
			}
			sent, err := send(t.Context(), sealed(t, step.text))
			got := stored
			if _, ok := errors.AsType[*bus.Refusal](err); ok {
				got = refused
			} else if errors.Is(err, bus.ErrConflict) {
				got = conflict
			} else if err != nil {
				t.Fatal(err)
			}
			if got != step.want || sent.N != step.n {
				t.Errorf("lends %v: %s is %s at %d (%v), want %s at %d", lends, step.text, got, sent.N, err, step.want, step.n)
			}
		}
	}
}

func TestALentLogIsReadOnceAndEndsWithItsConversation(t *testing.T) {
	store := &countingStore{Store: bus.NewMemoryStore()}
	other := bus.New(store.Store, bus.Options{})
	bustest.Send(t, other, "c", "(tell #a.1 @a>* 1)")
	bustest.Send(t, other, "c", "(tell #a.2 @a>* 2)")
	view := client.Client{Bus: bus.New(store, bus.Options{}), Name: "b", LendsLog: true}.Open("c", nil)
	_, err := view.Store(t.Context(), sealed(t, "(tell #b.1 @b>* 3)"))
	if bustest.Check(t, err); store.read != 2 {
		t.Errorf("%d records were read, want 2", store.read)
	}
	bustest.Check(t, other.Delete(t.Context(), "c"))
	if _, err := view.StoreNext(t.Context(), sealed(t, "(tell #b.2 @b>* 4)")); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("StoreNext gave %v", err)
	}
	if _, err := view.Store(t.Context(), sealed(t, "(tell #b.2 @b>* 4)")); !errors.Is(err, bus.ErrDeleted) {
		t.Errorf("Store gave %v", err)
	}
	bustest.WantLog(t, other, "c")
}
