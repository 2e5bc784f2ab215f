package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

const (
	progressDelay    = time.Second // quick work shows none
	progressInterval = 200 * time.Millisecond
	progressMinBytes = 1 << 20 // nor does a slow trickle
	eraseLine        = "\r\x1b[K"
)

// progress shows on a terminal how much of the input has been read. A nil one shows nothing.
type progress struct {
	terminal io.Writer
	total    int64 // 0 if it is not known

	mu      sync.Mutex
	read    int64
	due     time.Time
	showing bool
}

func newProgress(stderr io.Writer, paths []string) *progress {
	if !isTerminal(stderr) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	p := &progress{terminal: stderr, due: time.Now().Add(progressDelay)}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			p.total += info.Size()
		}
	}
	return p
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// counting returns r with its bytes counted as progress.
func (p *progress) counting(r io.Reader) io.Reader {
	if p == nil {
		return r
	}
	return readerFunc(func(buf []byte) (int, error) {
		n, err := r.Read(buf)
		p.advance(n, time.Now())
		return n, err
	})
}

func (p *progress) advance(n int, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.read += int64(n); p.read < progressMinBytes || now.Before(p.due) {
		return
	}
	line := fmt.Sprintf("read %d MB", p.read/1e6)
	if p.read <= p.total {
		line += fmt.Sprintf(" of %d (%d%%)", p.total/1e6, 100*p.read/p.total)
	}
	_, _ = io.WriteString(p.terminal, eraseLine+line)
	p.due, p.showing = now.Add(progressInterval), true
}

// beside returns w such that, on a terminal, its output takes the place of the progress line.
func (p *progress) beside(w io.Writer) io.Writer {
	if p == nil || !isTerminal(w) {
		return w
	}
	return writerFunc(func(data []byte) (int, error) {
		p.finish()
		return w.Write(data)
	})
}

// finish erases the line, and holds the next one back for a while.
func (p *progress) finish() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.showing {
		_, _ = io.WriteString(p.terminal, eraseLine)
	}
	p.due, p.showing = time.Now().Add(progressDelay), false
}
