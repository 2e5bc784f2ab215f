// Package atomicfile replaces files so that a reader, or a crash, finds the old
// content or the new and never a part of either.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"
)

const tempPrefix, tempSuffix = ".aicl-", ".tmp"

// Write replaces the file at path with what fill writes. If fill fails, its
// error is returned and the old file stays. An existing file keeps its mode,
// owner and group, and a symbolic link is followed. A device or a pipe is written
// in place, and so, once fill has ended, is a file whose owner we cannot give to another.
func Write(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case err != nil:
	case old.IsDir():
		return fmt.Errorf("cannot write %s: it is a folder; name a file", path)
	case !old.Mode().IsRegular():
		return writeInPlace(path, fill)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(target), tempPrefix+rand.Text()+tempSuffix), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { _, _ = temp.Close(), os.Remove(temp.Name()) }() // both fail after a success
	replaceable := old == nil || copyOwner(temp, old)
	if old != nil {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return cannotWrite(path, err)
		}
	}
	buffered := bufio.NewWriter(temp)
	if err := fill(buffered); err != nil {
		return err
	}
	steps := []func() error{buffered.Flush, temp.Sync, temp.Close, func() error { return os.Rename(temp.Name(), target) }}
	if !replaceable {
		steps = []func() error{buffered.Flush, func() error { return overwrite(target, temp) }}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return cannotWrite(path, err)
		}
	}
	return nil
}

// WriteBytes is [Write] for content that is at hand.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// RemoveAbandoned removes what killed writers have left in dir, where no write takes longer than age.
func RemoveAbandoned(dir string, age time.Duration) {
	temps, _ := fs.Glob(os.DirFS(dir), tempPrefix+"*"+tempSuffix)
	for _, name := range temps {
		if file, err := os.Stat(filepath.Join(dir, name)); err == nil && time.Since(file.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, name)) // another may have come first
		}
	}
}

// overwrite cuts the file only once it has all of content.
func overwrite(path string, content io.ReaderAt) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := io.Copy(file, io.NewSectionReader(content, 0, math.MaxInt64))
	if err == nil {
		err = errors.Join(file.Truncate(size), file.Sync())
	}
	return errors.Join(err, file.Close())
}

func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(fill(file), file.Close())
}

// cannotWrite names the user's file, not the temporary one.
func cannotWrite(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
