package bus_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/internal/testing/bustest"
	"github.com/aicl-go/aicl/validate"
)

func tell(from, to string, n, size int) string {
	return fmt.Sprintf(`(tell #%s.%d @%[1]s>%[3]s "%s")`, from, n, to, strings.Repeat("p", size))
}

// slowStore counts the records that it hands out, and takes a millisecond of synctest's clock for each call.
type slowStore struct {
	bus.Store
	bus.HoldReporter
	records atomic.Int64
}

func newSlowStore() *slowStore {
	store := bus.NewMemoryStore()
	return &slowStore{Store: store, HoldReporter: store.(bus.HoldReporter)}
}

func (s *slowStore) counted(records iter.Seq2[bus.Record, error]) iter.Seq2[bus.Record, error] {
	return func(yield func(bus.Record, error) bool) {
		time.Sleep(time.Millisecond)
		for record, err := range records {
			if s.records.Add(1); !yield(record, err) {
				return
			}
		}
	}
}

func (s *slowStore) Read(ctx context.Context, conv bus.Conv, after int, last bus.Mark) iter.Seq2[bus.Record, error] {
	return s.counted(s.Store.Read(ctx, conv, after, last))
}

func (s *slowStore) Changes(ctx context.Context, after, upTo uint64) iter.Seq2[bus.Record, error] {
	return s.counted(s.Store.Changes(ctx, after, upTo))
}

func (s *slowStore) Append(ctx context.Context, conv bus.Conv, last bus.Mark, data []byte) (bus.Mark, error) {
	time.Sleep(time.Millisecond)
	return s.Store.Append(ctx, conv, last, data)
}

func TestThoseWhoWaitForOneMessageShareOneRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newSlowStore()
		local := bus.New(store, bus.Options{})
		var copies sync.Map
		var readers sync.WaitGroup
		got := func(entry bus.Entry, err error) {
			if copies.Store(unsafe.StringData(entry.Text), true); err != nil || entry.Message.To != ast.Everyone {
				t.Errorf("got %.40s, %v", entry.Text, err)
			}
			entry.Message.To = "mine"
		}
		for i := range 100 {
			readers.Go(func() {
				for entry, err := range local.Follow(t.Context(), "c", 0) {
					got(entry, err)
					time.Sleep(time.Second)
					break
				}
			})
			readers.Go(func() {
				for event, err := range local.Inbox(t.Context(), ast.Name(fmt.Sprint("p", i)), 0) {
					if event.Kind != bus.CaughtUp {
						got(event.Entry, err)
						break
					}
				}
			})
		}
		synctest.Wait()
		bustest.Send(t, local, "c", tell("s", "*", 1, 100_000))
		readers.Wait()
		n := 0
		for range copies.Range {
			n++
		}
		if read := store.records.Load(); read != 2 || n != 1 {
			t.Errorf("the message was read %d times, and kept in %d copies", read, n)
		}
	})
}

func TestACrowdOfReadersAtAnyPaceEachGetsAllInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const length = 40
		local, random := bus.New(newSlowStore(), bus.Options{}), rand.New(rand.NewPCG(1, 2))
		for n := 1; n <= length; n++ {
			bustest.Send(t, local, "c", tell("s", "@x", n, random.IntN(70_000)))
		}
		var readers sync.WaitGroup
		for range 100 {
			next, pace, patience := 1+random.IntN(length), random.IntN(3), random.IntN(60)
			readers.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(patience)*time.Millisecond)
				defer cancel()
				for entry, err := range local.Read(ctx, "c", next-1) {
					if err != nil && errors.Is(err, ctx.Err()) {
						return
					}
					if err != nil || entry.N != next {
						t.Errorf("got %d, %v for %d", entry.N, err, next)
					}
					next++
					time.Sleep(time.Duration(pace) * time.Millisecond)
				}
				if next != length+1 {
					t.Errorf("a reader ended before %d", next)
				}
			})
		}
		readers.Wait()
	})
}

func TestIdleInboxesReadNothingOfWhatPassesThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newSlowStore()
		local := bus.New(store, bus.Options{})
		var polls sync.WaitGroup
		for i := range 100 {
			polls.Go(func() {
				for range 2 { // the second starts where the first did, as a long poll does
					ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
					for event, err := range local.Inbox(ctx, ast.Name(fmt.Sprint("p", i)), 0) {
						if event.Kind == bus.Stored || err != nil && ctx.Err() == nil {
							t.Errorf("p%d got %s, %v", i, event.Text, err)
						}
					}
					cancel()
				}
			})
		}
		synctest.Wait()
		for n := 1; n <= 50; n++ {
			bustest.Send(t, local, "c", fmt.Sprintf("(tell #s.%d @s>@p (x:about @p%[1]d))", n))
		}
		if polls.Wait(); store.records.Load() != 50 {
			t.Errorf("%d records were read for 50 messages", store.records.Load())
		}
	})
}

func TestAnInboxThatFallsFarBehindLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const length = 3000
		local, next := bus.New(bus.NewMemoryStore(), bus.Options{}), 1
		for event, err := range local.Inbox(t.Context(), "x", 0) {
			if bustest.Check(t, err); event.Kind == bus.CaughtUp {
				time.AfterFunc(time.Second, func() {
					for n := 1; n <= length; n++ {
						bustest.Send(t, local, "c", tell("s", "@x", n, 0))
					}
				})
				continue
			}
			if time.Sleep(time.Second); event.N != next {
				t.Fatalf("got %d for %d", event.N, next)
			}
			if next++; next > length {
				break
			}
		}
	})
}

func TestASecondBusGetsItsTurnInABusyConversation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newSlowStore()
		busy, second := bus.New(store, bus.Options{}), bus.New(store, bus.Options{})
		ctx, stop := context.WithCancel(t.Context())
		var senders sync.WaitGroup
		defer senders.Wait()
		defer stop()
		for _, name := range []string{"a", "b"} {
			senders.Go(func() {
				for n := 1; ctx.Err() == nil; n++ {
					_, _ = busy.Send(ctx, "c", bustest.Message(t, tell(name, "@x", n, 0)))
				}
			})
		}
		for n := 1; n <= 5; n++ {
			time.Sleep(100 * time.Millisecond)
			start := time.Now()
			if n < 5 {
				bustest.Send(t, second, "c", tell("s", "@x", n, 0))
				bustest.WantRefused(t, second, "c", bustest.Message(t, tell("s", "@y", n, 0)), validate.DupID)
			} else {
				bustest.Check(t, second.Delete(ctx, "c"))
			}
			if took := time.Since(start); took > 200*time.Millisecond {
				t.Errorf("write %d took %v", n, took)
			}
		}
	})
}

func TestASendThatNeverWinsGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		local := bus.New(&hookedStore{bus.NewMemoryStore(), func(bus.Conv, func() (bus.Mark, error)) (bus.Mark, error) {
			time.Sleep(100 * time.Millisecond)
			return bus.Mark{}, bus.ErrConflict
		}}, bus.Options{})
		if _, err := local.Send(t.Context(), "c", bustest.Message(t, tell("s", "@x", 1, 0))); err == nil || !strings.Contains(err.Error(), "try again") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnAnswerWithoutATimeIsJudgedByTheClock(t *testing.T) {
	for code, texts := range map[string][]string{
		string(validate.LateDone):    {"(do #a.1 @a>@b (x:y) :by 2026-01-01T10:00Z)", "(ok #b.1 @b>@a ^a.1)", "(done #b.2 @b>@a ^a.1)"},
		string(validate.PropExpired): {"(prop #a.1 @a>@b (x:y) :by 2026-01-01T10:00Z)", "(acc #b.1 @b>@a ^a.1)"},
	} {
		now := time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)
		store, before, answer := bus.NewMemoryStore(), texts[:len(texts)-1], texts[len(texts)-1]
		local := bus.New(store, bus.Options{Skew: time.Minute, Now: func() time.Time { return now }})
		bustest.Send(t, local, "in time", texts...)
		bustest.Send(t, local, "late", before...)
		now = now.Add(time.Second)
		if _, err := local.Send(t.Context(), "late", bustest.Message(t, answer)); err == nil || !strings.Contains(err.Error(), code) {
			t.Errorf("%s: got %v", answer, err)
		}
		bustest.Send(t, local, "in time", answer)                      // a resend
		bustest.Send(t, bus.New(store, bus.Options{}), "late", answer) // no clock is trusted
	}
}

func TestANewInboxWorksOnAStoreThatWasReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newSlowStore()
		local := bus.New(store, bus.Options{})
		next := func(name ast.Name) (text string) {
			for event, err := range local.Inbox(t.Context(), name, 0) {
				if err != nil || event.Kind != bus.CaughtUp {
					return event.Text
				}
			}
			return ""
		}
		go next("idle")
		bustest.Send(t, local, "c", tell("s", "@y", 1, 0), tell("s", "@y", 2, 0))
		time.Sleep(time.Second)
		synctest.Wait()
		store.Store = bus.NewMemoryStore()
		time.AfterFunc(time.Second, func() { bustest.Send(t, local, "d", tell("s", "@x", 1, 0)) })
		if got := next("x"); got != tell("s", "@x", 1, 0) {
			t.Errorf("got %q", got)
		}
	})
}
