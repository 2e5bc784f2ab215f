// Package ordered runs jobs on all cores and puts out what they write in the order of the jobs.
package ordered

import (
	"errors"
	"io"
	"runtime"
	"slices"
)

// backlog is how many writes a job may be ahead of its turn before it waits.
const backlog = 64

// A Job writes to the two streams that it is given.
type Job func(out, errOut io.Writer) error

type chunk struct {
	to   io.Writer
	data []byte
}

type running struct {
	chunks chan chunk
	err    error // set before chunks is closed
}

var errStopped = errors.New("the output has stopped")

type queueWriter struct {
	to      io.Writer
	chunks  chan<- chunk
	stopped <-chan struct{}
}

func (w queueWriter) Write(p []byte) (int, error) {
	select {
	case w.chunks <- chunk{w.to, slices.Clone(p)}:
		return len(p), nil
	case <-w.stopped:
		return 0, errStopped
	}
}

// Run runs the jobs and returns the first error, of a job or of a write, after
// which nothing more is put out. Memory is bounded by the number of cores.
func Run(out, errOut io.Writer, jobs []Job) error {
	if len(jobs) == 1 {
		return jobs[0](out, errOut)
	}
	stopped := make(chan struct{})
	defer close(stopped)
	started := make(chan *running, runtime.GOMAXPROCS(0)-1)
	go func() {
		defer close(started)
		for _, job := range jobs {
			r := &running{chunks: make(chan chunk, backlog)}
			select {
			case started <- r:
			case <-stopped:
				return
			}
			go func() {
				defer close(r.chunks)
				r.err = job(queueWriter{out, r.chunks, stopped}, queueWriter{errOut, r.chunks, stopped})
			}()
		}
	}()
	for r := range started {
		for c := range r.chunks {
			if _, err := c.to.Write(c.data); err != nil {
				return err
			}
		}
		if r.err != nil {
			return r.err
		}
	}
	return nil
}
