//go:build unix

package natsstore

import (
	"io/fs"
	"syscall"
)

// mayWrite returns why this process may not write to a file or folder.
func mayWrite(path string) error {
	const write = 2 // W_OK
	if err := syscall.Access(path, write); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}
