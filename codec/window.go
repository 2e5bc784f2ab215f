package codec

import (
	"errors"
	"io"
	"slices"

	"github.com/aicl-go/aicl/diag"
)

const (
	readSize   = 32 << 10
	lookBehind = 512 // bytes kept before the mark, so that an excerpt can show how its line starts
)

// A window holds the input from a mark on, and forgets what lies before.
type window struct {
	src  io.Reader // nil once it is used up
	err  error     // why, unless it simply ended
	buf  []byte
	mark int
	bare bool // excerpts are not wanted
}

func (w *window) mute() { w.bare = true }

// held returns the bytes from the mark on. They are valid until the next fill.
func (w *window) held() []byte { return w.buf[w.mark:] }

// fill reads more input and reports whether there was any. It waits for no more than one byte.
func (w *window) fill() bool {
	if w.src == nil {
		return false
	}
	if cap(w.buf)-len(w.buf) < readSize/2 {
		if drop := w.mark - lookBehind; drop > len(w.buf)/2 {
			w.buf = w.buf[:copy(w.buf, w.buf[drop:])]
			w.mark -= drop
		}
		if cap(w.buf)-len(w.buf) < readSize/2 {
			w.buf = slices.Grow(w.buf, max(readSize, len(w.buf)))
		}
	}
	for {
		n, err := w.src.Read(w.buf[len(w.buf):cap(w.buf)])
		w.buf = w.buf[:len(w.buf)+n]
		if err != nil {
			if w.src = nil; !errors.Is(err, io.EOF) {
				w.err = err
			}
		}
		if n > 0 || err != nil {
			return n > 0
		}
	}
}

// has reports whether n bytes are held or can be read.
func (w *window) has(n int) bool {
	for len(w.held()) < n {
		if !w.fill() {
			return false
		}
	}
	return true
}

// excerpt returns the source line around the byte that lies offset after the mark.
func (w *window) excerpt(offset int) diag.Excerpt {
	if w.bare {
		return diag.Excerpt{}
	}
	return diag.ExcerptAt(w.buf, w.mark+offset)
}
