package main

import (
	"path/filepath"
	"testing"
	"time"
)

// awaitSnapshot returns the path of the snapshot of the guard @t, once there is one.
func awaitSnapshot(tb testing.TB, store string) string {
	for range 6000 {
		if paths, _ := filepath.Glob(filepath.Join(store, "snapshots", "*", "t")); len(paths) == 1 {
			return paths[0]
		}
		time.Sleep(10 * time.Millisecond)
	}
	tb.Fatal("no snapshot was written")
	return ""
}
