package view_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/internal/view"
	"github.com/aicl-go/aicl/validate"
)

// sent is what these tests read of an update.
type sent struct {
	First    int
	Messages []struct{ ID, English, Dense string }
	Findings []struct{ N int }
	Standing struct{ Open []struct{ N int } }
}

func decode(t testing.TB, line []byte) (u sent) {
	t.Helper()
	if err := json.Unmarshal(line, &u); err != nil {
		t.Fatal(err)
	}
	return u
}

// A watchedBus counts the messages that are read, and its store can be swapped.
type watchedBus struct {
	bus.Bus
	reads atomic.Int64
}

func (b *watchedBus) Read(ctx context.Context, conv bus.Conv, after int) iter.Seq2[bus.Entry, error] {
	return func(yield func(bus.Entry, error) bool) {
		for entry, err := range b.Bus.Read(ctx, conv, after) {
			if b.reads.Add(1); !yield(entry, err) {
				return
			}
		}
	}
}

func filled(t testing.TB, agent string, messages, size int) bus.Bus {
	t.Helper()
	store := newBus()
	for n := range messages {
		m := must(codec.ParseMessage(fmt.Sprintf("(ask #%s.%d @%[1]s>@b (note %[3]q))", agent, n, strings.Repeat("x", size))))
		must(store.Send(t.Context(), conv, m))
	}
	return store
}

// readAll follows updates to the end, and passes each to use.
func readAll(t testing.TB, live *view.Live, from view.Position, use func(view.Update)) view.Position {
	t.Helper()
	for more := true; more; {
		u := must(live.Next(t.Context(), conv, from))
		use(u)
		from, more = u.Next, u.More
	}
	return from
}

func TestViewersGetEachMessageOnceInBoundedUpdates(t *testing.T) {
	const messages, viewers = 50, 8
	store := &watchedBus{Bus: filled(t, "a", messages, 20_000)}
	live := view.NewLive(store, validate.Options{}, clock)
	var ends [viewers]view.Position
	var group sync.WaitGroup
	for i := range ends {
		group.Go(func() {
			got, findings, open := 0, 0, 0
			ends[i] = readAll(t, live, view.Position{}, func(u view.Update) {
				page := decode(t, u.JSON)
				if page.First != got || page.Messages[0].ID != fmt.Sprint("a.", got) || page.Findings[0].N != got || len(u.JSON) > 200_000 {
					t.Errorf("after %d messages come %d bytes from %d", got, len(u.JSON), page.First)
				}
				got, findings, open = got+len(page.Messages), findings+len(page.Findings), open+len(page.Standing.Open)
			})
			if got != messages || findings != messages || open != messages {
				t.Errorf("%d messages, %d findings, %d open", got, findings, open)
			}
		})
	}
	group.Wait()

	send(t, store, "(tell #b.1 @b>@a ^a.0 true)")
	store.reads.Store(0)
	for _, end := range ends {
		end = readAll(t, live, end, func(view.Update) {})
		if end.After != messages+1 {
			t.Errorf("a viewer has %d messages", end.After)
		}
	}
	if reads := store.reads.Load(); reads != 1 {
		t.Errorf("one new message was read %d times", reads)
	}
}

func TestViewerOfAnotherStoreStartsAgain(t *testing.T) {
	for _, length := range []int{0, 2, 3, 5} {
		store := &watchedBus{Bus: filled(t, "a", 3, 1)}
		live := view.NewLive(store, validate.Options{}, clock)
		end := readAll(t, live, view.Position{}, func(view.Update) {})
		store.Bus = filled(t, "c", length, 1)
		views := []*view.Live{view.NewLive(store, validate.Options{}, clock)}
		if length < 3 { // a store that shrinks under a running relay
			views = append(views, live)
		}
		for _, live := range views {
			if u := decode(t, must(live.Next(t.Context(), conv, end)).JSON); u.First != 0 || len(u.Messages) != length || len(u.Standing.Open) != length {
				t.Errorf("%d other messages: %+v", length, u)
			}
		}
	}
}

func TestStreamHasWholeMessagesAfterThoseOfTheViewer(t *testing.T) {
	live := view.NewLive(filled(t, "a", 3, 1000), validate.Options{}, clock)
	enough := errors.New("enough")
	err := live.Stream(t.Context(), conv, view.Position{After: 2}, func(line []byte) error {
		u := decode(t, line)
		if u.First != 2 || len(u.Messages) != 1 || len(u.Findings) != 1 || len(u.Messages[0].Dense) < 1000 || len(u.Messages[0].English) < 1000 {
			t.Errorf("%+v", u)
		}
		return enough
	})
	if !errors.Is(err, enough) {
		t.Error(err)
	}
}

// BenchmarkViewers has 20 viewers each stop at another place in a conversation
// of 10 MB. It reports what is then held, as a share of the conversation.
func BenchmarkViewers(b *testing.B) {
	const total, viewers = 10_000_000, 20
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, size := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(size, "-bytes-each"), func(b *testing.B) {
			store := filled(b, "a", total/size, size)
			for b.Loop() {
				before, live := heap(), view.NewLive(store, validate.Options{}, clock)
				readAll(b, live, view.Position{}, func(view.Update) {})
				shared := heap()
				var held [viewers]view.Update
				for i := range held {
					held[i] = must(live.Next(b.Context(), conv, view.Position{After: i * total / size / viewers}))
				}
				b.ReportMetric((shared-before)/total, "model/conv")
				b.ReportMetric((heap()-shared)/viewers/total, "viewer/conv")
				runtime.KeepAlive(held)
				runtime.KeepAlive(live)
			}
		})
	}
}
