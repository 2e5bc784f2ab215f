//go:build !unix

package main

import (
	"errors"
	"os"
	"time"
)

func peakMemory(*os.ProcessState) (int64, error) {
	return 0, errors.New("peak memory is measured on Unix only; run the parts startup, speed and scaling")
}

var started = time.Now()

// processorTime falls back on the clock.
func processorTime() time.Duration { return time.Since(started) }
