package natsstore_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/folder"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

// TestContract holds every store to the same promises. Each case gets two
// handles, which on the cluster are two connections.
func TestContract(t *testing.T) {
	stores := map[string]func(*testing.T) (a, b bus.Store){
		"memory": func(*testing.T) (a, b bus.Store) {
			s := bus.NewMemoryStore()
			return s, s
		},
		"embedded": func(t *testing.T) (a, b bus.Store) {
			s := open(t, t.TempDir(), natsstore.FolderOptions{SyncInterval: time.Second})
			return s, s
		},
		"shared folder": func(t *testing.T) (a, b bus.Store) {
			dir := t.TempDir()
			join := func() bus.Store {
				s, err := folder.Open(t.Context(), dir, natsstore.FolderOptions{SyncInterval: time.Second})
				check(t, err)
				t.Cleanup(func() { check(t, s.Close()) })
				return s
			}
			join() // the holder
			return join(), join()
		},
		"cluster": func(t *testing.T) (a, b bus.Store) {
			url := natstest.NewCluster(t).URL()
			return connect(t, url, natsstore.ClusterOptions{}), connect(t, url, natsstore.ClusterOptions{})
		},
	}
	cases := []struct {
		name string
		run  func(t *testing.T, a, b bus.Store)
	}{
		{"empty", testEmpty}, {"conflict", testConflict}, {"racing appends", testRacingAppends},
		{"read after any position", testReadAfter}, {"names", testNames}, {"largest record", testLargestRecord},
		{"wait", testWait}, {"delete", testDelete}, {"blobs", testBlobs}, {"hold", testHold},
	}
	for name, start := range stores {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := start(t)
			for _, c := range cases {
				t.Run(c.name, func(t *testing.T) { c.run(t, a, b) })
			}
		})
	}
}

func open(t testing.TB, dir string, opts natsstore.FolderOptions) *natsstore.Store {
	t.Helper()
	s, err := natsstore.Open(t.Context(), dir, opts)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func connect(t testing.TB, url string, opts natsstore.ClusterOptions) *natsstore.Store {
	t.Helper()
	s, err := natsstore.Connect(t.Context(), url, opts)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func last(t *testing.T, s bus.Store, conv bus.Conv) bus.Mark {
	t.Helper()
	mark, err := s.Last(t.Context(), conv)
	check(t, err)
	return mark
}

func add(t *testing.T, s bus.Store, conv bus.Conv, texts ...string) bus.Mark {
	t.Helper()
	mark := last(t, s, conv)
	for _, text := range texts {
		var err error
		mark, err = s.Append(t.Context(), conv, mark, []byte(text))
		check(t, err)
	}
	return mark
}

func texts(t *testing.T, records iter.Seq2[bus.Record, error]) []string {
	t.Helper()
	var all []string
	for record, err := range records {
		check(t, err)
		all = append(all, string(record.Data))
	}
	return all
}

func wantLog(t *testing.T, s bus.Store, conv bus.Conv, want ...string) {
	t.Helper()
	if got := texts(t, s.Read(t.Context(), conv, 0, last(t, s, conv))); !slices.Equal(got, want) {
		t.Errorf("%q holds %.40q, want %.40q", conv, got, want)
	}
}

func listed(t *testing.T, s bus.Store, conv bus.Conv) int {
	t.Helper()
	infos, err := s.List(t.Context())
	check(t, err)
	if i := slices.IndexFunc(infos, func(c bus.ConvInfo) bool { return c.Conv == conv }); i >= 0 {
		return infos[i].Len
	}
	return -1
}

func testEmpty(t *testing.T, a, _ bus.Store) {
	head, err := a.Head(t.Context(), 0)
	check(t, err)
	if mark := last(t, a, "none"); head != 0 || mark != (bus.Mark{}) || listed(t, a, "none") != -1 {
		t.Errorf("a new store has the head %d and the mark %v", head, mark)
	}
	wantLog(t, a, "none")
}

func testConflict(t *testing.T, a, b bus.Store) {
	first := add(t, a, "conflict", "one")
	add(t, a, "conflict", "two")
	for _, stale := range []bus.Mark{{}, first} {
		if _, err := b.Append(t.Context(), "conflict", stale, []byte("late")); !errors.Is(err, bus.ErrConflict) {
			t.Errorf("Append at %v: %v", stale, err)
		}
	}
	if err := b.Delete(t.Context(), "conflict", first); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("Delete at an old mark: %v", err)
	}
	wantLog(t, b, "conflict", "one", "two")
}

func testRacingAppends(t *testing.T, a, b bus.Store) {
	for round := range 10 {
		mark := last(t, a, "race")
		var winners atomic.Int32
		var racers sync.WaitGroup
		for _, s := range []bus.Store{a, b, a, b} {
			racers.Go(func() {
				if _, err := s.Append(t.Context(), "race", mark, []byte("x")); err == nil {
					winners.Add(1)
				} else if !errors.Is(err, bus.ErrConflict) {
					t.Error(err)
				}
			})
		}
		racers.Wait()
		if n := last(t, b, "race").N; winners.Load() > 1 || n != round+1 {
			t.Fatalf("round %d had %d winners and left %d records", round, winners.Load(), n)
		}
	}
}

func testReadAfter(t *testing.T, a, b bus.Store) {
	random := rand.New(rand.NewPCG(1, 2))
	var want []string
	for i := range 150 {
		want = append(want, fmt.Sprint(i))
		add(t, a, "long", want[i])
		add(t, a, "between", slices.Repeat([]string{"noise"}, random.IntN(3))...)
	}
	mark := last(t, b, "long")
	add(t, a, "long", "past the mark")
	for after := range len(want) + 2 {
		if got := texts(t, b.Read(t.Context(), "long", after, mark)); !slices.Equal(got, want[min(after, len(want)):]) {
			t.Fatalf("after %d: %q", after, got)
		}
	}
}

func testNames(t *testing.T, a, b bus.Store) {
	names := []bus.Conv{"a.b", "a", "a.*", "*", ">", "a b", "a/b", "a=2Eb", "a%2Eb", "A", "会議", bus.Conv(strings.Repeat(".", bus.MaxNameBytes))}
	for _, name := range names {
		add(t, a, name, string(name))
	}
	for _, name := range names {
		wantLog(t, b, name, string(name))
		if n := listed(t, b, name); n != 1 {
			t.Errorf("%q is listed with length %d", name, n)
		}
	}
}

func testLargestRecord(t *testing.T, a, b bus.Store) {
	large := strings.Repeat("x", bus.MaxMessageBytes)
	add(t, a, "large", large, large, large)
	wantLog(t, b, "large", large, large, large)
}

func testWait(t *testing.T, a, b bus.Store) {
	before := add(t, a, "wait", "one")
	var woken bus.Mark
	var head uint64
	var waitErr, headErr error
	var waiters sync.WaitGroup
	waiters.Go(func() { woken, waitErr = b.Wait(t.Context(), "wait", before) })
	waiters.Go(func() { head, headErr = b.Head(t.Context(), before.Seq+1) })
	after := add(t, a, "wait", "two")
	waiters.Wait()
	check(t, errors.Join(waitErr, headErr))
	if woken != after || head != after.Seq {
		t.Errorf("woke at %v and head %d, want %v", woken, head, after)
	}
	short, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if _, err := b.Wait(short, "wait", after); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Wait without a change: %v", err)
	}
}

func testDelete(t *testing.T, a, b bus.Store) {
	start := add(t, a, "kept", "before")
	old := add(t, a, "gone", "old 1", "old 2")
	add(t, a, "kept", "after")
	check(t, b.Delete(t.Context(), "gone", old))
	wantLog(t, a, "gone")
	if n := listed(t, a, "gone"); n != -1 {
		t.Errorf("listed with length %d after its deletion", n)
	}
	reused := add(t, b, "gone", "new 1", "new 2")
	wantLog(t, a, "gone", "new 1", "new 2")
	if reused.N != old.N || reused.Epoch == old.Epoch {
		t.Errorf("the reused name has the mark %v, the old one had %v", reused, old)
	}
	if _, err := a.Append(t.Context(), "gone", old, []byte("stale")); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("Append at the same length of the old conversation: %v", err)
	}
	// A replica that lags may still have the old records, but never gives the new for them.
	for record, err := range a.Read(t.Context(), "gone", 0, old) {
		if err != nil && !errors.Is(err, bus.ErrDeleted) || bytes.HasPrefix(record.Data, []byte("new")) {
			t.Errorf("reading the old conversation: %q, %v", record.Data, err)
		}
	}
	want := []string{"after", "", "new 1"}
	for {
		got := texts(t, a.Changes(t.Context(), start.Seq, reused.Seq-1))
		if slices.Equal(got, want) {
			break
		}
		if !slices.Contains(got, "old 2") {
			t.Fatalf("the changes are %q, want %q", got, want)
		}
	}
}

func testBlobs(t *testing.T, a, b bus.Store) {
	for i, size := range []int{0, 1, 512 << 10, 1<<20 + 1} {
		hash := bus.BlobHash(fmt.Sprintf("sha256:%064x", i))
		want := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(want)
		cutShort := io.MultiReader(bytes.NewReader(want), iotest.ErrReader(io.ErrUnexpectedEOF))
		if err := a.PutBlob(t.Context(), hash, cutShort); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("PutBlob from a failing reader: %v", err)
		}
		if _, err := b.GetBlob(t.Context(), hash); !errors.Is(err, bus.ErrNotFound) {
			t.Errorf("GetBlob after a failed put: %v", err)
		}
		check(t, a.PutBlob(t.Context(), hash, bytes.NewReader(want)))
		blob, err := b.GetBlob(t.Context(), hash)
		check(t, err)
		check(t, a.PutBlob(t.Context(), hash, bytes.NewReader(want))) // under the open reader
		got, err := io.ReadAll(blob)
		check(t, errors.Join(err, blob.Close()))
		if !bytes.Equal(got, want) {
			t.Errorf("a blob of %d bytes came back changed, with %d", size, len(got))
		}
		check(t, errors.Join(a.DeleteBlob(t.Context(), hash), a.DeleteBlob(t.Context(), hash)))
		if _, err := b.GetBlob(t.Context(), hash); !errors.Is(err, bus.ErrNotFound) {
			t.Errorf("GetBlob after DeleteBlob: %v", err)
		}
	}
}

func testHold(t *testing.T, a, b bus.Store) {
	working, stopWork := context.WithCancel(t.Context())
	held, release, err := a.Hold(working, "img.1")
	check(t, err)
	_, releaseOther, err := b.Hold(t.Context(), "img.2")
	check(t, err)
	releaseOther()

	for name, want := range map[ast.Name]bool{"img.1": true, "img.2": false, "img.3": false} {
		if got, err := b.(bus.HoldReporter).Held(t.Context(), name); err != nil || got != want {
			t.Errorf("Held(%s) = %v, %v", name, got, err)
		}
	}

	stopWork()
	<-held.Done()
	short, cancel := context.WithTimeout(t.Context(), 400*time.Millisecond)
	defer cancel()
	if _, _, err := b.Hold(short, "img.1"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Hold of a name that is not released yet: %v", err)
	}
	go release()
	next, releaseNext, err := b.Hold(t.Context(), "img.1")
	check(t, err)
	release() // a second call must not free the next holder's name
	check(t, next.Err())
	releaseNext()
	if cause := context.Cause(next); !errors.Is(cause, context.Canceled) {
		t.Errorf("after release the cause is %v", cause)
	}
}
