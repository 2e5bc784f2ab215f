//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTheOwnerAndTheGroupAreKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chown(path, 1234, 4321)); err != nil {
		t.Skip("no right to give a file away:", err)
	}
	err := WriteBytes(path, []byte("new"))
	info, _ := os.Stat(path)
	if owner := info.Sys().(*syscall.Stat_t); err != nil || owner.Uid != 1234 || owner.Gid != 4321 || info.Size() != 3 {
		t.Errorf("got %v, and %d bytes of %d:%d", err, info.Size(), owner.Uid, owner.Gid)
	}
}

func TestOverwritingLeavesNothingOfALongerFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	err := errors.Join(os.WriteFile(path, []byte("old and long"), 0o600), overwrite(path, strings.NewReader("new")))
	if content, _ := os.ReadFile(path); err != nil || string(content) != "new" {
		t.Errorf("got %v and %q", err, content)
	}
}
