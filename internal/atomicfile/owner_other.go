//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// copyOwner leaves file the rights that it inherits from its folder.
func copyOwner(*os.File, fs.FileInfo) bool { return true }
