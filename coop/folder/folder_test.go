package folder_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/folder"
	"github.com/aicl-go/aicl/coop/natsstore"
)

const holderVariable = "AICL_TEST_HOLDS"

var unsynced = natsstore.FolderOptions{SyncInterval: time.Hour}

// TestMain is also the other process: it opens a folder, holds the name "child",
// says so, and ends with its input.
func TestMain(m *testing.M) {
	dir := os.Getenv(holderVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := folder.Open(context.Background(), dir, unsynced)
	if err == nil {
		_, _, err = s.Hold(context.Background(), "child")
	}
	fmt.Println(err)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// startHolder returns what kills the process that has dir open.
func startHolder(t *testing.T, dir string) (kill func()) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), holderVariable+"="+dir)
	_, err := child.StdinPipe()
	check(t, err)
	out, err := child.StdoutPipe()
	check(t, errors.Join(err, child.Start()))
	kill = sync.OnceFunc(func() { _, _ = child.Process.Kill(), child.Wait() })
	t.Cleanup(kill)
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the other process: %q", line)
	}
	return kill
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *folder.Store {
	t.Helper()
	s, err := folder.Open(t.Context(), dir, unsynced)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func tell(sender string, n int) *ast.Message {
	return ast.NewMessage(ast.Tell, ast.ID(fmt.Sprint(sender, ".", n)), ast.Name(sender), "x", ast.NewForm("x:v", ast.Str(strings.Repeat("p", 2000))))
}

func TestAllGoesOnWhenTheHolderIsKilled(t *testing.T) {
	const senders, each = 4, 40
	for _, killAt := range []int{1, 30, 100} {
		dir := t.TempDir()
		kill := startHolder(t, dir)
		buses := []bus.Bus{bus.New(open(t, dir), bus.Options{}), bus.New(open(t, dir), bus.Options{})}
		var all sync.WaitGroup
		ctx, cancel := context.WithCancel(t.Context())
		fail := func(format string, args ...any) {
			t.Errorf(format, args...)
			cancel()
		}
		for i := range senders {
			all.Go(func() {
				for n := range each {
					if _, err := buses[i%2].Send(ctx, "c", tell(fmt.Sprint("s", i), n+1)); err != nil {
						fail("send: %v", err)
						return
					}
				}
			})
		}
		all.Go(func() {
			seen := map[ast.ID]bool{}
			for entry, err := range buses[0].Follow(ctx, "c", 0) {
				if err != nil || entry.N != len(seen)+1 || seen[entry.Message.ID] {
					fail("followed %d after %d: %v", entry.N, len(seen), err)
					return
				}
				if seen[entry.Message.ID] = true; entry.N == killAt {
					kill()
				}
				if entry.N == senders*each {
					return
				}
			}
		})
		all.Go(func() {
			seen := 0
			for event, err := range buses[1].Inbox(ctx, "x", 0) {
				if event.Kind == bus.Stored {
					seen++
				}
				if err != nil || event.Kind == bus.Stored && event.N != seen {
					fail("the inbox gave %d as its %dth: %v", event.N, seen, err)
					return
				}
				if seen == senders*each {
					return
				}
			}
		})
		all.Wait()
		cancel()
		if info, err := buses[1].Stat(t.Context(), "c"); err != nil || info.Len != senders*each {
			t.Errorf("killed at %d: %v, %v", killAt, info, err)
		}
	}
}

func TestReadsResumeWithTheNextHolder(t *testing.T) {
	dir := t.TempDir()
	kill := startHolder(t, dir)
	s := open(t, dir)
	b := bus.New(s, bus.Options{})
	content := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	info, err := b.PutBlob(t.Context(), bytes.NewReader(content))
	check(t, err)
	var last bus.Mark
	for range 5 {
		last, err = s.Append(t.Context(), "c", last, content[:400_000])
		check(t, err)
	}
	blob, err := b.GetBlob(t.Context(), info.Hash) // which checks the hash at its end
	check(t, err)
	defer blob.Close()
	_, err = io.CopyN(io.Discard, blob, 100_000)
	check(t, err)
	read := 0
	for record, err := range s.Read(t.Context(), "c", 0, last) {
		if kill(); err != nil || record.N != read+1 {
			t.Fatalf("read %d after %d: %v", record.N, read, err)
		}
		read++
	}
	if rest, err := io.ReadAll(blob); err != nil || !bytes.Equal(rest, content[100_000:]) || read != last.N {
		t.Errorf("%d records, and %d more bytes: %v", read, len(rest), err)
	}
}

func TestNamesOutlastTheHolderAndEndWithTheirProcess(t *testing.T) {
	dir := t.TempDir()
	kill := startHolder(t, dir)
	a, b := open(t, dir), open(t, dir)
	wantHeld := func(name ast.Name, want bool) {
		t.Helper()
		if got, err := b.Held(t.Context(), name); err != nil || got != want {
			t.Errorf("Held(%s) = %v, %v", name, got, err)
		}
	}
	held, release, err := a.Hold(t.Context(), "mine")
	check(t, err)
	wantHeld("child", true)
	kill()
	_, err = b.List(t.Context())
	check(t, errors.Join(err, held.Err()))
	wantHeld("child", false)
	wantHeld("mine", true)
	short, cancel := context.WithTimeout(t.Context(), 60*time.Millisecond)
	defer cancel()
	if _, _, err := b.Hold(short, "mine"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second Hold: %v", err)
	}
	release()
	wantHeld("mine", false)
}

func TestOneHoldsANameAtATime(t *testing.T) {
	dir := t.TempDir()
	var inside sync.Mutex
	var all sync.WaitGroup
	for range 4 {
		s := open(t, dir)
		all.Go(func() {
			for range 200 {
				_, release, err := s.Hold(t.Context(), "n")
				if err != nil || !inside.TryLock() {
					t.Errorf("two hold the name, or %v", err)
					return
				}
				runtime.Gosched()
				inside.Unlock()
				release()
			}
		})
	}
	all.Wait()
}

func TestShortCommandsPassTheFolderOn(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("deep", 30)) // too long for a socket's address
	const commands = 12
	var all sync.WaitGroup
	for i := range commands {
		all.Go(func() {
			s, err := folder.Open(t.Context(), dir, unsynced)
			if err == nil {
				_, err = bus.New(s, bus.Options{}).Send(t.Context(), "c", tell(fmt.Sprint("s", i), 1))
				err = errors.Join(err, s.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	open(t, dir)
	if last, err := open(t, dir).Last(t.Context(), "c"); err != nil || last.N != commands {
		t.Errorf("%v, %v", last, err)
	}
}

func TestEachProcessHasItsOwnChecksAndTheStoresErrors(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	holder, guest := bus.New(open(t, dir), bus.Options{}), bus.New(open(t, dir), bus.Options{Skew: time.Minute})
	old := tell("a", 1).With("at", ast.Time(time.Unix(0, 0)))
	if _, err := guest.Send(ctx, "c", old); !errors.As(err, new(*bus.Refusal)) {
		t.Errorf("the guest's check: %v", err)
	}
	_, err := holder.Send(ctx, "c", old)
	check(t, err)
	if _, err := guest.(bus.ConditionalSender).SendAfter(ctx, bus.ConvInfo{Conv: "c"}, tell("b", 1)); !errors.Is(err, bus.ErrConflict) {
		t.Errorf("SendAfter: %v", err)
	}
	if _, err := guest.GetBlob(ctx, bus.BlobHash("sha256:"+strings.Repeat("0", 64))); !errors.Is(err, bus.ErrNotFound) {
		t.Errorf("GetBlob: %v", err)
	}
	for _, err = range guest.Follow(ctx, "c", 0) {
		if err == nil {
			check(t, guest.Delete(ctx, "c"))
		}
	}
	if !errors.Is(err, bus.ErrDeleted) {
		t.Errorf("Follow: %v", err)
	}
}

func TestTheFolderIsItsOwnersAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("modes mean little here")
	}
	dir := t.TempDir()
	check(t, os.Chmod(dir, 0o755))
	open(t, dir)
	for _, path := range []string{dir, filepath.Join(dir, "shared")} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestAHolderThatDoesNotShareIsNamed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	alone, err := natsstore.Open(t.Context(), dir, natsstore.FolderOptions{Holder: "the first"})
	check(t, err)
	defer alone.Close()
	if _, err := folder.Open(t.Context(), dir, unsynced); !errors.As(err, new(*natsstore.InUseError)) {
		t.Errorf("Open: %v", err)
	}
}
