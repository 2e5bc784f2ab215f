package snapshot

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// A program may be replaced while it runs, and must not then save in the new one's name.
func TestTheBuildIsTheOneThatStarted(t *testing.T) {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	started, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Chtimes(path, time.Time{}, started.ModTime().Add(time.Hour)); err != nil {
		t.Skip(err)
	}
	defer func() { _ = os.Chtimes(path, time.Time{}, started.ModTime()) }()
	if build, err := thisBuild(); err != nil || !strings.Contains(build, fmt.Sprint(started.ModTime().UnixNano())) {
		t.Errorf("got %.60q, %v", build, err)
	}
}
