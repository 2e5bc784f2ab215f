package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/aicl-go/aicl/internal/atomicfile"
)

func TestAFailureLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	path, failure := filepath.Join(dir, "a"), errors.New("halfway")
	if err := atomicfile.WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := atomicfile.Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return failure
	})
	content, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); !errors.Is(err, failure) || string(content) != "old" || len(files) != 1 {
		t.Errorf("got %v, %q and %v", err, content, files)
	}
}

func TestALinkAndAModeAreKept(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link)); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	before, _ := os.Stat(target)
	err := atomicfile.WriteBytes(link, []byte("new"))
	content, _ := os.ReadFile(target)
	if after, _ := os.Stat(target); err != nil || string(content) != "new" || after.Mode() != before.Mode() {
		t.Errorf("got %v, %q and mode %v", err, content, after.Mode())
	}
}
