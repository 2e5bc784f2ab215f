//go:build unix

package main

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// peakMemory returns the most bytes that a finished process had resident.
func peakMemory(state *os.ProcessState) (int64, error) {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	switch {
	case !ok:
		return 0, errors.ErrUnsupported
	case runtime.GOOS == "darwin":
		return usage.Maxrss, nil
	}
	return usage.Maxrss * 1024, nil
}

// processorTime returns what this process and its finished children have used,
// which other work on the machine changes less than it does the clock.
func processorTime() (used time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage) // it fails only for another who
		used += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return used
}
