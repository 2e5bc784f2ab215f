//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner reports whether file has, or could be given, the owner and group of old.
func copyOwner(file *os.File, old fs.FileInfo) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	has, want := info.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
	return has.Uid == want.Uid && has.Gid == want.Gid || file.Chown(int(want.Uid), int(want.Gid)) == nil
}
