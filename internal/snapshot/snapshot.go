// Package snapshot saves what was learned from a log, so that a later run of
// the same program need not read the log again. One function names the parts
// of a state, and serves both to write and to read them.
//
// A snapshot is a run of chunks, each with its length and a checksum of all so
// far. A chunk is verified before any of it is used.
package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"sync"
)

const (
	version   = "aicl snapshot 1"
	chunkSize = 64 << 10 // a chunk ends with the value that passes this
	mostChunk = 64 << 20
	wordSize  = 4 // of a length and of a checksum
)

var errDamaged = errors.New("the snapshot is damaged or cut short")

// A Coder writes values, or reads them into place. After its first error it reads zeros.
type Coder struct {
	w     io.Writer // nil when reading
	r     io.Reader
	chunk []byte // what is not written yet, or not read yet
	space []byte // that chunks are read into
	sum   uint32
	err   error
}

// Save writes what code names to w.
func Save(w io.Writer, code func(*Coder)) error {
	c := &Coder{w: w}
	c.run(code)
	c.flush()
	return c.err
}

// Restore reads what [Save] wrote with the same code, and nothing that follows it in r.
func Restore(r io.Reader, code func(*Coder)) error {
	c := &Coder{r: r}
	if c.run(code); len(c.chunk) > 0 {
		c.Fail(errDamaged)
	}
	return c.err
}

func (c *Coder) run(code func(*Coder)) {
	build, err := thisBuild()
	c.Fail(err)
	c.Expect("format", version)
	if c.Expect("build of the program", build); c.err == nil {
		code(c)
	}
}

// The program's file is looked at as it starts, since another may take its place while it runs.
var program, errProgram = statProgram()

func statProgram() (os.FileInfo, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// thisBuild tells the running program from any other, which may judge a log otherwise.
var thisBuild = sync.OnceValues(func() (string, error) {
	if errProgram != nil {
		return "", errProgram
	}
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprint(program.Size(), program.ModTime().UnixNano(), info), nil
})

// Reading reports whether values are read, and not written.
func (c *Coder) Reading() bool { return c.w == nil }

// Fail ends the work with err, unless that is nil or there is an error already.
func (c *Coder) Fail(err error) {
	if c.err == nil && err != nil {
		c.err, c.chunk = err, nil
	}
}

// Err returns the first error.
func (c *Coder) Err() error { return c.err }

// Expect writes a setting that the state depends on, or fails unless it reads the same.
func (c *Coder) Expect(what, setting string) {
	saved := setting
	if Text(c, &saved); saved != setting {
		c.Fail(fmt.Errorf("the snapshot was made with another %s", what))
	}
}

func (c *Coder) flush() {
	if len(c.chunk) > mostChunk {
		c.Fail(fmt.Errorf("a value has more than the %d bytes that a snapshot can hold", mostChunk))
	}
	if c.err == nil && len(c.chunk) > 0 {
		c.sum = crc32.Update(c.sum, crc32.IEEETable, c.chunk)
		head := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(c.chunk))), c.sum)
		_, err := c.w.Write(head)
		if err == nil {
			_, err = c.w.Write(c.chunk)
		}
		c.Fail(err)
	}
	c.chunk = c.chunk[:0]
}

func (c *Coder) load() {
	if c.err != nil {
		return
	}
	var head [2 * wordSize]byte
	_, err := io.ReadFull(c.r, head[:])
	size, sum := int(min(binary.BigEndian.Uint32(head[:]), mostChunk)), binary.BigEndian.Uint32(head[wordSize:])
	if err == nil {
		c.space = slices.Grow(c.space[:0], size)[:size]
		_, err = io.ReadFull(c.r, c.space)
	}
	if c.chunk, c.sum = c.space, crc32.Update(c.sum, crc32.IEEETable, c.space); err != nil || c.sum != sum {
		c.Fail(errors.Join(errDamaged, err))
	}
}
