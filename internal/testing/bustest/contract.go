package bustest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/validate"
)

// Contract tests the promises of [bus.Bus]. For each case start returns two
// buses on one empty store, as two processes would have.
func Contract(t *testing.T, start func(*testing.T) (a, b bus.Bus)) {
	for name, run := range map[string]func(t *testing.T, a, b bus.Bus){
		"resend": resend, "refusal leaves no trace": noTrace, "size": size, "names": names,
		"racing closers": RacingClosers, "one answer, one request": oneAnswer, "follow": follow,
		"inbox": inbox, "delete": deleteAndReuse, "blobs": blobs, "hold": hold,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, b := start(t)
			run(t, a, b)
		})
	}
}

const (
	do  = "(do #a.1 @a>@b (x:go))"
	ok  = "(ok #b.1 @b>@a ^a.1)"
	ask = "(ask #a.1 @a>@b (up))"
)

func resend(t *testing.T, a, b bus.Bus) {
	first := Send(t, a, "c", ask)
	Send(t, a, "c", "(tell #b.1 @b>@a ^a.1 true)")
	again := Send(t, a, "c", "(A a.1>b (up))")
	if again.N != 1 || !first.Warnings.Has(validate.UnresolvedTerm) || again.Warnings.Error() != first.Warnings.Error() {
		t.Errorf("first %v, then %v", first, again)
	}
	if r := Send(t, b, "c", "(tell #b.1 @b>@a ^a.1 true)"); r.N != 2 {
		t.Errorf("a resent answer, which would be a second one, got %d", r.N)
	}
	WantRefused(t, b, "c", Message(t, "(ask #a.1 @a>@b (down))"), validate.DupID)
	WantLog(t, b, "c", ask, "(tell #b.1 @b>@a ^a.1 true)")
}

func noTrace(t *testing.T, a, _ bus.Bus) {
	WantRefused(t, a, "c", Message(t, "(do #a.1 @a>@b)"), validate.BodyRequired)
	WantRefused(t, a, "c", ast.NewMessage(ast.Do, "a.1", "a", "b", ast.Sym("no symbol")), codec.CodeUnwritable)
	if infos, err := a.List(t.Context()); err != nil || len(infos) > 0 {
		t.Errorf("List gives %v, %v", infos, err)
	}
	Send(t, a, "c", do) // the id is still free
	WantRefused(t, a, "c", Message(t, "(no #b.1 @b>@a ^a.1)"), validate.WhyRequired)
	Send(t, a, "c", ok) // and the do still open
	WantLog(t, a, "c", do, ok)
}

func size(t *testing.T, a, b bus.Bus) {
	sized := func(id, size int) string {
		start := fmt.Sprintf(`(tell #a.%d @a>@b "`, id)
		return start + strings.Repeat("x", size-len(start)-2) + `")`
	}
	var largest []string
	for id := range 4 { // more than a page
		largest = append(largest, sized(id, bus.MaxMessageBytes))
	}
	Send(t, a, "c", largest...)
	tooLarge := Message(t, sized(9, bus.MaxMessageBytes+1))
	WantRefused(t, a, "c", tooLarge, bus.CodeTooLarge)
	if _, err := a.Send(t.Context(), "c", tooLarge); !errors.Is(err, bus.ErrTooLarge) {
		t.Errorf("%v is not ErrTooLarge", err)
	}
	WantLog(t, b, "c", largest...)
}

func names(t *testing.T, a, b bus.Bus) {
	good := []bus.Conv{"%2F", "../a", "/a/", "A b?c#d", "a", "a/transcript", "会議"}
	var want []bus.ConvInfo
	for _, conv := range good {
		Send(t, a, conv, do)
		WantLog(t, b, conv, do)
		want = append(want, bus.ConvInfo{Conv: conv, Len: 1})
	}
	if infos, err := b.List(t.Context()); err != nil || !slices.Equal(infos, want) {
		t.Errorf("List gives %v, %v", infos, err)
	}
	for _, conv := range []bus.Conv{"", "..", "/", "a\nb", "\xff", bus.Conv(strings.Repeat("x", bus.MaxNameBytes+1))} {
		if _, err := a.Send(t.Context(), conv, Message(t, do)); !errors.Is(err, bus.ErrBadName) {
			t.Errorf("Send to %q: %v", conv, err)
		}
	}
}

// RacingClosers checks that of a done through one bus and a retract through the
// other exactly one is stored, round after round.
func RacingClosers(t *testing.T, a, b bus.Bus) {
	closers := []*ast.Message{Message(t, "(done #b.2 @b>@a ^a.1)"), Message(t, "(retract #a.2 @a>@b ^a.1 :why (x:late))")}
	for round := range 20 {
		conv := bus.Conv(fmt.Sprint("race-", round))
		Send(t, a, conv, do)
		Send(t, b, conv, ok)
		errs := make([]error, len(closers))
		var racers sync.WaitGroup
		for i, target := range []bus.Bus{a, b} {
			racers.Go(func() { _, errs[i] = target.Send(t.Context(), conv, closers[i]) })
		}
		racers.Wait()
		winner := slices.Index(errs, nil)
		if winner < 0 || !errors.As(errs[1-winner], new(*bus.Refusal)) {
			t.Fatalf("round %d: one should win and one be refused: %v", round, errs)
		}
		WantLog(t, a, conv, do, ok, codec.Sprint(closers[winner].Form()))
	}
}

func oneAnswer(t *testing.T, a, b bus.Bus) {
	Send(t, a, "c", ask, "(ask #a.2 @a>@b (up))")
	Send(t, a, "other", ask)
	Send(t, b, "c", "(tell #b.1 @b>@a ^a.1 true)")
	WantRefused(t, a, "c", Message(t, "(tell #b.1 @b>@a ^a.2 true)"), validate.DupID)
	WantRefused(t, a, "c", Message(t, "(tell #b.2 @b>@a ^a.1 true)"), validate.AnsweredTwice)
	// The like question and the like id elsewhere are both still open.
	Send(t, a, "c", "(tell #b.2 @b>@a ^a.2 true)")
	Send(t, a, "other", "(tell #b.1 @b>@a ^a.1 false)")
}

func follow(t *testing.T, a, b bus.Bus) {
	Send(t, a, "c", do, ok)
	next, stop := iter.Pull2(b.Follow(t.Context(), "c", 1))
	defer stop()
	for i, want := range []string{ok, "(done #b.2 @b>@a ^a.1)"} {
		Send(t, a, "c", want)
		if entry, err, _ := next(); err != nil || entry.N != i+2 || entry.Text != want || entry.Message.From != "b" {
			t.Fatalf("Follow gives %v, %v, want %s", entry, err, want)
		}
	}
	Check(t, a.Delete(t.Context(), "c"))
	Send(t, a, "c", do, ok, "(tell #a.2 @a>@b 1)", "(tell #a.3 @a>@b 2)")
	if entry, err, _ := next(); !errors.Is(err, bus.ErrDeleted) {
		t.Errorf("after a deletion Follow gives %v, %v", entry, err)
	}
	short, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	for entry, err := range b.Follow(short, "quiet", 0) {
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Follow of a quiet conversation gives %v, %v", entry, err)
		}
	}
}

func inbox(t *testing.T, a, b bus.Bus) {
	Send(t, a, "one", do, `(tell #a.2 @a>@bb "@b")`)
	Send(t, a, "two", "(tell #c.1 @c>* true)")
	Send(t, a, "one", ok)
	next, stop := iter.Pull2(b.Inbox(t.Context(), "b", 0))
	defer stop()
	want := func(kind bus.EventKind, conv bus.Conv, n int) uint64 {
		t.Helper()
		event, err, _ := next()
		if err != nil || event.Kind != kind || event.Conv != conv || event.N != n {
			t.Fatalf("Inbox gives %v, %v; want kind %d for %q at %d", event, err, kind, conv, n)
		}
		return event.Seq
	}
	want(bus.Stored, "one", 1)
	middle := want(bus.Stored, "two", 1)
	want(bus.Stored, "one", 3)
	want(bus.CaughtUp, "", 0)
	Send(t, a, "three", do)
	want(bus.Stored, "three", 1)
	Check(t, a.Delete(t.Context(), "two"))
	want(bus.Deleted, "two", 0)

	next, stop = iter.Pull2(b.Inbox(t.Context(), "", middle))
	defer stop()
	want(bus.Stored, "one", 3)
	next, stop = iter.Pull2(b.Inbox(t.Context(), "", 1000))
	defer stop()
	if event, err, _ := next(); !errors.Is(err, bus.ErrNotFound) {
		t.Errorf("an inbox past the store's end gives %v, %v", event, err)
	}
}

func deleteAndReuse(t *testing.T, a, b bus.Bus) {
	if err := a.Delete(t.Context(), "c"); !errors.Is(err, bus.ErrNotFound) {
		t.Errorf("Delete of no conversation: %v", err)
	}
	Send(t, a, "c", do, ok)
	Check(t, b.Delete(t.Context(), "c"))
	// What a remembers of the old conversation must neither pass for a resend nor bar an id.
	WantRefused(t, a, "c", Message(t, ok), validate.BadReply)
	Send(t, a, "c", ask)
	Check(t, b.Delete(t.Context(), "c"))
	Send(t, b, "c", do)
	Send(t, a, "c", ok)
	WantLog(t, b, "c", do, ok)
	if info, err := a.Stat(t.Context(), "c"); err != nil || info.Len != 2 || info.Epoch == 0 {
		t.Errorf("Stat gives %v, %v", info, err)
	}
}

func blobs(t *testing.T, a, b bus.Bus) {
	contents := [][]byte{{}, bytes.Repeat([]byte("large "), 300_000), []byte("shared")}
	hashes := make([]bus.BlobHash, len(contents))
	for i, content := range contents {
		info, err := a.PutBlob(t.Context(), bytes.NewReader(content))
		Check(t, err)
		if got, err := Blob(t, b, info.Hash); err != nil || !bytes.Equal(got, content) || info.Size != int64(len(content)) {
			t.Fatalf("a blob of %d bytes is %v and came back with %d, %v", len(content), info, len(got), err)
		}
		hashes[i] = info.Hash
	}
	Send(t, a, "gone", fmt.Sprintf("(tell #a.1 @a>@b [(blob %s) (blob %s)])", hashes[1], hashes[2]))
	Send(t, a, "kept", fmt.Sprintf("(tell #a.1 @a>@b (blob %s))", hashes[2]))
	Check(t, b.Delete(t.Context(), "gone"))
	for i, want := range []error{nil, bus.ErrNotFound, nil} {
		if _, err := Blob(t, a, hashes[i]); !errors.Is(err, want) {
			t.Errorf("blob %d after the deletion: %v, want %v", i, err, want)
		}
	}
	if _, err := a.GetBlob(t.Context(), "sha256:../x"); !errors.Is(err, bus.ErrBadName) {
		t.Errorf("GetBlob of no hash: %v", err)
	}
}

func hold(t *testing.T, a, b bus.Bus) {
	working, stopWork := context.WithCancel(t.Context())
	held, release, err := a.Hold(working, "team/img")
	Check(t, err)
	stopWork()
	<-held.Done()
	short, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, _, err := b.Hold(short, "team/img"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Hold of a name that is not released: %v", err)
	}
	go release()
	held, releaseNext, err := b.Hold(t.Context(), "team/img")
	Check(t, err)
	Check(t, held.Err())
	releaseNext()
	if cause := context.Cause(held); !errors.Is(cause, context.Canceled) {
		t.Errorf("after release the cause is %v", cause)
	}
}
