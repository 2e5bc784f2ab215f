// Package spool holds a stream's bytes so that they can be read again once
// their hash is known.
package spool

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
)

// memoryBytes is the size from which the bytes go to a temporary file.
const memoryBytes = 1 << 20

// ErrTooLong is the error for a stream that passes the limit.
var ErrTooLong = errors.New("the stream is too long")

// A Spool is the bytes of a stream.
type Spool struct {
	Hash string // "sha256:" and hex digits
	Size int64

	data io.ReaderAt
	file *os.File
}

// New reads r to its end, which must come within limit bytes.
func New(r io.Reader, limit int64) (*Spool, error) {
	sum := sha256.New()
	r = io.TeeReader(io.LimitReader(r, limit+1), sum)
	start, err := io.ReadAll(io.LimitReader(r, memoryBytes))
	s := &Spool{Size: int64(len(start)), data: bytes.NewReader(start)}
	if err == nil && len(start) == memoryBytes {
		err = s.spill(io.MultiReader(bytes.NewReader(start), r))
	}
	if err == nil && s.Size > limit {
		err = ErrTooLong
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.Hash = "sha256:" + hex.EncodeToString(sum.Sum(nil))
	return s, nil
}

func (s *Spool) spill(r io.Reader) (err error) {
	if s.file, err = os.CreateTemp("", "aicl-blob-"); err != nil {
		return err
	}
	// Where an open file can lose its name, even a killed process leaves nothing.
	_ = os.Remove(s.file.Name())
	s.data = s.file
	s.Size, err = io.Copy(s.file, r)
	return err
}

// Reader returns a new reader of all the bytes.
func (s *Spool) Reader() *io.SectionReader { return io.NewSectionReader(s.data, 0, s.Size) }

// Close frees the bytes.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
