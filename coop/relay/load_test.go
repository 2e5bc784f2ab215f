package relay_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/bustest"
)

func TestConditionalSendsAndHoldsPassThroughARelay(t *testing.T) {
	address, _ := serve(t, memoryBus(), relay.Options{})
	client := dial(t, address, relay.ClientOptions{})
	for i, c := range []struct {
		seen bus.ConvInfo
		text string
		want error
	}{
		{bus.ConvInfo{}, do, nil}, {bus.ConvInfo{}, do, nil}, {bus.ConvInfo{}, ok, bus.ErrConflict},
		{bus.ConvInfo{Len: 1, Epoch: 9}, ok, bus.ErrConflict}, {bus.ConvInfo{Len: 1}, ok, nil},
	} {
		c.seen.Conv = "a/b"
		if _, err := client.SendAfter(t.Context(), c.seen, bustest.Message(t, c.text)); !errors.Is(err, c.want) {
			t.Errorf("send %d: %v", i, err)
		}
	}
	bustest.WantLog(t, client, "a/b", do, ok)
	_, release, err := client.Hold(t.Context(), "w")
	bustest.Check(t, err)
	for _, want := range []bool{true, false} {
		if held, err := client.Held(t.Context(), "w"); held != want || err != nil {
			t.Errorf("held: %v, %v", held, err)
		}
		release()
	}

	address, _ = serve(t, struct{ bus.Bus }{memoryBus()}, relay.Options{})
	client = dial(t, address, relay.ClientOptions{})
	_, sendErr := client.SendAfter(t.Context(), bus.ConvInfo{Conv: "c"}, bustest.Message(t, do))
	if _, err := client.Held(t.Context(), "w"); !errors.Is(err, errors.ErrUnsupported) || !errors.Is(sendErr, errors.ErrUnsupported) {
		t.Errorf("a bus that has neither gave %v and %v", err, sendErr)
	}
	bustest.WantLog(t, client, "c")
}

func TestALongMessageIsWrittenInPiecesThatJoinUp(t *testing.T) {
	text := `(tell #a.1 @a>@b "` + strings.Repeat(`頁\"🗼<`, 20_000) + `")`
	client := relayed(t, bus.NewMemoryStore())
	bustest.Send(t, client, "c", text)
	bustest.WantLog(t, client, "c", text)
	for event, err := range client.Inbox(t.Context(), "b", 0) {
		if err != nil || event.Text != text {
			t.Errorf("the inbox gave %d bytes, %v", len(event.Text), err)
		}
		break
	}
}

func TestAMessageThatCannotBeReadEndsAClientsLoopWithTheCause(t *testing.T) {
	store := bus.NewMemoryStore()
	mark, err := store.Append(t.Context(), "c", bus.Mark{}, []byte(do))
	bustest.Check(t, err)
	_, err = store.Append(t.Context(), "c", mark, []byte("(tell #a.2 @a>@b (x"))
	bustest.Check(t, err)
	client := relayed(t, store)
	var got []string
	for entry, err := range client.Follow(t.Context(), "c", 0) {
		got = append(got, fmt.Sprint(entry.N, err))
	}
	for event, err := range client.Inbox(t.Context(), "b", 0) {
		got = append(got, fmt.Sprint(event.N, err))
	}
	if len(got) != 4 || got[0] != "1 <nil>" || got[2] != got[0] || !strings.Contains(got[1], "damaged") || got[3] != got[1] {
		t.Errorf("got %q", got)
	}
}

func folderRelay(b *testing.B) (address string) {
	store, err := natsstore.Open(b.Context(), b.TempDir(), natsstore.FolderOptions{SyncInterval: time.Minute})
	bustest.Check(b, err)
	b.Cleanup(func() { _ = store.Close() })
	address, _ = serve(b, bus.New(store, bus.Options{}), relay.Options{})
	return address
}

// crowd has 500 clients get a path, in which N stands for their number, and returns once they have had time to ask.
func crowd(ctx context.Context, b *testing.B, url string, least int64) (wait func()) {
	var clients sync.WaitGroup
	for n := range 500 {
		clients.Go(func() {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, strings.ReplaceAll(url, "N", fmt.Sprint(n)), nil)
			answer, err := http.DefaultClient.Do(request)
			var size int64
			if err == nil {
				size, err = io.Copy(io.Discard, answer.Body)
				_ = answer.Body.Close()
			}
			if ctx.Err() == nil && (err != nil || size < least) {
				b.Errorf("client %d got %d bytes, %v", n, size, err)
			}
		})
	}
	time.Sleep(2 * time.Second)
	return clients.Wait
}

// The ratio is the time of a send beside 500 idle polls to that of one alone.
func BenchmarkIdlePolls(b *testing.B) {
	for name, path := range map[string]string{"inbox": "/inbox?for=pN&wait=60", "conversation": "/c/c?for=pN&wait=60"} {
		b.Run(name, func(b *testing.B) {
			relays := [2]string{folderRelay(b), folderRelay(b)}
			clients := [2]bus.Bus{dial(b, relays[0], relay.ClientOptions{}), dial(b, relays[1], relay.ClientOptions{})}
			ctx, leave := context.WithCancel(b.Context())
			defer crowd(ctx, b, relays[1]+path, 0)()
			defer leave()
			var spent [2]time.Duration
			for n := 0; b.Loop(); {
				for i, client := range clients {
					start := time.Now()
					for range 100 {
						n++
						bustest.Send(b, client, "c", fmt.Sprintf("(tell #s.%d @s>@x true)", n))
					}
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "crowded/alone")
		})
	}
}

// The figure is all that the process has taken from the system, for clients and store too.
func BenchmarkCrowdAtALargeMessage(b *testing.B) {
	const size = 999_000
	for b.Loop() {
		address := folderRelay(b)
		waits := []func(){crowd(b.Context(), b, address+"/c/c?for=pN&wait=60", size), crowd(b.Context(), b, address+"/inbox?for=pN&wait=60", size)}
		bustest.Send(b, dial(b, address, relay.ClientOptions{}), "c", `(tell #s.1 @s>* "`+strings.Repeat("p", size)+`")`)
		for _, wait := range waits {
			wait()
		}
		crowd(b.Context(), b, address+"/c/c/transcript", size)()
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
