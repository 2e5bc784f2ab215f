package relay_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/bustest"
)

const (
	do = "(do #a.1 @a>@b (x:go))"
	ok = "(ok #b.1 @b>@a ^a.1)"
)

func memoryBus() coop.Bus { return coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{}) }

// serve runs a relay until stop is called or the test ends.
func serve(t testing.TB, bus coop.Bus, opts relay.Options) (address string, stop func()) {
	t.Helper()
	return serveAt(t, "127.0.0.1:0", bus, opts)
}

func serveAt(t testing.TB, at string, bus coop.Bus, opts relay.Options) (address string, stop func()) {
	t.Helper()
	listener, err := net.Listen("tcp", at)
	bustest.Check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- relay.Serve(ctx, listener, bus, opts) }()
	stop = sync.OnceFunc(func() {
		cancel()
		bustest.Check(t, <-served)
	})
	t.Cleanup(stop)
	return "http://" + listener.Addr().String(), stop
}

func dial(t testing.TB, address string, opts relay.ClientOptions) *relay.Client {
	t.Helper()
	client, err := relay.Dial(t.Context(), address, opts)
	bustest.Check(t, err)
	t.Cleanup(client.Close)
	return client
}

func relayed(t *testing.T, store coop.Store) coop.Bus {
	address, _ := serve(t, coop.NewBus(store, coop.BusOptions{}), relay.Options{Token: "secret"})
	return dial(t, address, relay.ClientOptions{Token: "secret"})
}

func TestClientKeepsTheBusContract(t *testing.T) {
	t.Parallel()
	bustest.Contract(t, func(t *testing.T) (a, b coop.Bus) {
		store := coop.NewMemoryStore()
		return relayed(t, store), relayed(t, store)
	})
}

func TestSendWhoseAnswerIsLostIsStoredOnce(t *testing.T) {
	bus := memoryBus()
	address, _ := serve(t, bus, relay.Options{})
	target, err := url.Parse(address)
	bustest.Check(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	var posts atomic.Int32
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && posts.Add(1)%3 != 0 {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, r)
	}))
	defer lossy.Close()
	if r := bustest.Send(t, dial(t, lossy.URL, relay.ClientOptions{}), "c", do, ok); r.N != 2 || posts.Load() != 6 {
		t.Errorf("the second message got %d after %d posts", r.N, posts.Load())
	}
	bustest.WantLog(t, bus, "c", do, ok)
}

func TestDisconnectedClientStillGetsItsResult(t *testing.T) {
	bus := memoryBus()
	address, _ := serve(t, bus, relay.Options{})
	first := dial(t, address, relay.ClientOptions{})
	sent := bustest.Send(t, first, "c", do)
	leaving, leave := context.WithCancel(t.Context())
	defer leave()
	for _, err := range first.Follow(leaving, "c", 0) {
		if err == nil {
			time.AfterFunc(20*time.Millisecond, leave)
		}
	}
	bustest.Send(t, bus, "c", ok, "(done #b.2 @b>@a ^a.1 42)")
	var last coop.Entry
	for entry, err := range dial(t, address, relay.ClientOptions{}).Read(t.Context(), "c", sent.N) {
		bustest.Check(t, err)
		last = entry
	}
	if last.Text != "(done #b.2 @b>@a ^a.1 42)" {
		t.Errorf("the last message is %q", last.Text)
	}
}

func TestFollowOutlivesARestartAndAHoldDoesNot(t *testing.T) {
	bus := memoryBus()
	address, stop := serve(t, bus, relay.Options{})
	client := dial(t, address, relay.ClientOptions{})
	held, release, err := client.Hold(t.Context(), "b")
	bustest.Check(t, err)
	defer release()
	bustest.Send(t, bus, "c", do)
	for entry, err := range client.Follow(t.Context(), "c", 0) {
		bustest.Check(t, err)
		if entry.N == 2 {
			break
		}
		stop()
		bustest.Send(t, bus, "c", ok)
		serveAt(t, strings.TrimPrefix(address, "http://"), bus, relay.Options{})
	}
	<-held.Done()
	if cause := context.Cause(held); !errors.Is(cause, coop.ErrLeaseLost) {
		t.Errorf("the hold ended with %v", cause)
	}
	_, releaseAgain, err := client.Hold(t.Context(), "b")
	bustest.Check(t, err)
	releaseAgain()
}

func TestNameOfAVanishedClientIsFreed(t *testing.T) {
	bus := memoryBus()
	address, _ := serve(t, bus, relay.Options{})
	conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
	bustest.Check(t, err)
	_, err = io.WriteString(conn, "POST /names/b HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n")
	bustest.Check(t, err)
	_, err = conn.Read(make([]byte, 1)) // the answer begins when the name is held
	bustest.Check(t, errors.Join(err, conn.Close()))
	_, release, err := bus.Hold(t.Context(), "b")
	bustest.Check(t, err)
	release()
}

// announcingBus says when a request starts to wait.
type announcingBus struct {
	coop.Bus
	waiting chan struct{}
}

func (b announcingBus) Follow(ctx context.Context, conv coop.Conv, after int) iter.Seq2[coop.Entry, error] {
	b.waiting <- struct{}{}
	return b.Bus.Follow(ctx, conv, after)
}

func TestWaitEndsOnItsMessageOrOnShutdown(t *testing.T) {
	bus := announcingBus{memoryBus(), make(chan struct{})}
	address, stop := serve(t, bus, relay.Options{})
	for _, c := range []struct {
		query, want string
		event       func()
	}{
		{"for=a&wait=60", `{"messages":[{"n":2,"text":"` + ok + `"}],"next":2,`, func() { bustest.Send(t, bus, "c", do, ok) }},
		{"after=2&wait=1e9", `{"messages":[],"next":2,`, stop},
	} {
		answer := make(chan string)
		go func() {
			_, body := call(t, "GET", address+"/c/c?"+c.query, "")
			answer <- body
		}()
		<-bus.waiting
		c.event()
		if got := <-answer; !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: %s", c.query, got)
		}
	}
}

type brokenStore struct {
	coop.Store
	broken atomic.Bool
}

func (s *brokenStore) Last(ctx context.Context, conv coop.Conv) (coop.Mark, error) {
	if s.broken.Load() {
		return coop.Mark{}, errors.New("the store is gone")
	}
	return s.Store.Last(ctx, conv)
}

func (*brokenStore) Append(context.Context, coop.Conv, coop.Mark, []byte) (coop.Mark, error) {
	return coop.Mark{}, errors.New("no space left on device")
}

func TestFailingStoreReachesTheSender(t *testing.T) {
	store := &brokenStore{Store: coop.NewMemoryStore()}
	address, _ := serve(t, coop.NewBus(store, coop.BusOptions{}), relay.Options{})
	_, err := dial(t, address, relay.ClientOptions{}).Send(t.Context(), "c", ast.NewMessage(ast.End, "a.1", "a", "b"))
	if err == nil || errors.As(err, new(*coop.Refusal)) || !strings.Contains(err.Error(), "no space left") {
		t.Errorf("Send: %v", err)
	}
	store.broken.Store(true)
	for path, want := range map[string]int{"/health": 503, "/c/c": 500, "/c/c/transcript": 500, "/c/c/check": 500} {
		if status, body := call(t, "GET", address+path, ""); status != want {
			t.Errorf("%s: %d %s", path, status, body)
		}
	}
}

func TestDialErrors(t *testing.T) {
	address, _ := serve(t, memoryBus(), relay.Options{Token: "secret"})
	if _, err := relay.Dial(t.Context(), address, relay.ClientOptions{Token: "wrong"}); !errors.Is(err, relay.ErrUnauthorized) {
		t.Errorf("a wrong token: %v", err)
	}
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }))
	defer other.Close()
	for address, want := range map[string]string{other.URL: "not what a relay says", "nats://": "looks like http://"} {
		if _, err := relay.Dial(t.Context(), address, relay.ClientOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", address, err)
		}
	}
}
