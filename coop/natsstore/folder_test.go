package natsstore_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/coop/natsstore"
)

func TestFolderOutlivesItsProcess(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a new", "folder")
	s := open(t, dir, natsstore.FolderOptions{})
	check(t, s.Delete(t.Context(), "gone", add(t, s, "gone", "old")))
	mark := add(t, s, "c", "one", "two")
	check(t, s.Close())
	if _, err := s.Append(t.Context(), "c", mark, []byte("lost")); err == nil {
		t.Error("a closed store acknowledged a write")
	}

	s = open(t, dir, natsstore.FolderOptions{})
	wantLog(t, s, "gone")
	wantLog(t, s, "c", "one", "two")
	if now := last(t, s, "c"); now != mark {
		t.Errorf("the mark was %v and is %v", mark, now)
	}
}

func TestFolderThatWasNotClosedOpensWithoutAWarning(t *testing.T) {
	dir, killed := t.TempDir(), t.TempDir()
	s := open(t, dir, natsstore.FolderOptions{})
	add(t, s, "c", "one")
	check(t, s.Close())
	add(t, open(t, dir, natsstore.FolderOptions{}), "c", "two")
	check(t, os.CopyFS(killed, os.DirFS(dir)))

	var warnings strings.Builder
	s = open(t, killed, natsstore.FolderOptions{Logger: slog.New(slog.NewTextHandler(&warnings, nil))})
	wantLog(t, s, "c", "one", "two")
	if check(t, s.Close()); warnings.Len() > 0 {
		t.Error(warnings.String())
	}
}

func TestFolderInUse(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir, natsstore.FolderOptions{Holder: "the first"})
	_, err := natsstore.Open(t.Context(), dir, natsstore.FolderOptions{Holder: "the second"})
	if inUse, ok := errors.AsType[*natsstore.InUseError](err); !ok || !strings.HasPrefix(inUse.Holder, "the first (pid ") {
		t.Fatalf("a second Open: %v", err)
	}
	add(t, first, "c", "unharmed")
	wantLog(t, first, "c", "unharmed")
}

func TestFolderOfAnotherFormat(t *testing.T) {
	for text, want := range map[string]string{"2\n": "it has format 2 and this program reads format 1", "A4\n": "no format of aicl's"} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "format"), []byte(text), 0o600))
		_, err := natsstore.Open(t.Context(), dir, natsstore.FolderOptions{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("format %q: %v", text, err)
		}
		if _, err := os.Stat(filepath.Join(dir, "jetstream")); err == nil {
			t.Errorf("format %q: the server was started on the folder", text)
		}
	}
}

func TestDamagedFolderIsNotMadeAnew(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, natsstore.FolderOptions{})
	add(t, s, "c", "one")
	check(t, s.Close())
	check(t, os.WriteFile(filepath.Join(dir, "jetstream", "$G", "streams", "AICL_LOG", "meta.inf"), []byte("garbage"), 0o600))
	if _, err := natsstore.Open(t.Context(), dir, natsstore.FolderOptions{}); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("Open: %v", err)
	}
}
