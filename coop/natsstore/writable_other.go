//go:build !unix

package natsstore

import (
	"io/fs"
	"os"
)

// mayWrite returns why this process may not write to a file. Of a folder, the server will tell.
func mayWrite(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && info.Mode().Perm()&0o200 == 0 {
		err = &fs.PathError{Op: "write", Path: path, Err: fs.ErrPermission}
	}
	return err
}
