// Package tail reads input that is still being written.
package tail

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"
)

const (
	pollInterval    = 100 * time.Millisecond
	rememberedBytes = 256 // of what was read last, to notice that a file was rewritten
)

// ErrRestarted ends the reading of a file that was truncated, rewritten or replaced.
var ErrRestarted = errors.New("the file was truncated or replaced")

// Open returns a reader of the file at path that waits for more at its end. It
// ends with [ErrRestarted] or ctx's error, and never with io.EOF.
func Open(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &follower{ctx: ctx, file: file}, nil
}

type follower struct {
	ctx    context.Context
	file   *os.File
	offset int64
	recent []byte // what stood just before offset
}

func (f *follower) Close() error { return f.file.Close() }

func (f *follower) Read(p []byte) (int, error) {
	for len(p) > 0 {
		if err := f.ctx.Err(); err != nil {
			return 0, err
		}
		// Asked first, so that the old file's last lines are read before it is given up.
		replaced := f.replaced()
		n, err := f.file.ReadAt(p, f.offset)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return 0, err
		case f.rewritten(), n == 0 && replaced:
			return 0, ErrRestarted
		case n > 0:
			f.advance(p[:n])
			return n, nil
		}
		select {
		case <-f.ctx.Done():
		case <-time.After(pollInterval):
		}
	}
	return 0, nil
}

func (f *follower) advance(read []byte) {
	f.offset += int64(len(read))
	f.recent = append(f.recent, read[max(0, len(read)-rememberedBytes):]...)
	f.recent = f.recent[max(0, len(f.recent)-rememberedBytes):]
}

func (f *follower) rewritten() bool {
	now := make([]byte, len(f.recent))
	n, _ := f.file.ReadAt(now, f.offset-int64(len(now)))
	return !bytes.Equal(now[:n], f.recent)
}

// replaced reports whether the path names another file. One that is only missing may yet come back.
func (f *follower) replaced() bool {
	opened, openedErr := f.file.Stat()
	named, namedErr := os.Stat(f.file.Name())
	return openedErr == nil && namedErr == nil && !os.SameFile(opened, named)
}

// Stream returns a reader of r that ends with ctx's error even while r blocks.
// That read of r is then abandoned.
func Stream(ctx context.Context, r io.Reader) io.ReadCloser {
	out, in := io.Pipe()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	return out
}
