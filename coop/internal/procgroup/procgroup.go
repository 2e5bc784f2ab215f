// Package procgroup runs a program such that its children end with it, and all
// of them end with this process, even if that is killed. So do their temporary folders.
package procgroup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// StopTime is how long a program has to exit once it is asked to, and how long
// its children may keep its output open once it has.
const StopTime = 2 * time.Second

// Run is cmd.Run for a command from [exec.CommandContext]. When the context
// ends, the program and its children are asked to stop, where the system has a
// way to ask, and are then killed. None is left when Run returns, but for those
// that moved to a process group of their own.
func Run(cmd *exec.Cmd) error {
	g, err := newGroup()
	if err != nil {
		return err
	}
	defer g.close()
	cmd.WaitDelay = StopTime
	if err := g.start(cmd); err != nil {
		return err
	}
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil // it succeeded, and left a child behind
}

// TempDir makes a temporary folder whose name starts with prefix, and returns
// its absolute path. On Unix it is also removed if this process dies before it calls remove.
func TempDir(prefix string) (path string, remove func(), err error) {
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		path, err = os.MkdirTemp(parent, prefix)
	}
	if err != nil {
		return "", nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	return path, remover(path), nil
}
