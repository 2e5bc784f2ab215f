//go:build unix

package main

import (
	"errors"
	"os"
	"runtime"
	"syscall"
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
