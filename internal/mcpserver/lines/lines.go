// Package lines reads the lines in which MCP's messages travel.
package lines

import (
	"bufio"
	"errors"
)

// Read returns the next line, with its end. Of one that is longer than limit,
// it returns a first part and skips the rest. A last line may come with an error.
func Read(r *bufio.Reader, limit int) (line []byte, tooLong bool, err error) {
	for {
		piece, err := r.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(piece) > limit; !tooLong {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}
