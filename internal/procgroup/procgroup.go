// Package procgroup runs a program such that its children end with it, and all
// of them end with this process, even if that is killed. So do their temporary folders.
package procgroup

import (
	"crypto/rand"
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

// ErrTerminal is the error of a program that was killed because it waited for the terminal.
var ErrTerminal = errors.New("tried to use the terminal (/dev/tty), as a prompt for a password does")

// Run is cmd.Run for a command from [exec.CommandContext]. When the context
// ends, the program and its children are asked to stop, where the system has a
// way to ask, and are then killed. None is left when Run returns, but for those
// that moved to a process group of their own.
func Run(cmd *exec.Cmd) error {
	wait, err := Start(cmd)
	if err != nil {
		return err
	}
	return wait()
}

// Start is the first half of [Run]. The caller must call wait, which is the second.
func Start(cmd *exec.Cmd) (wait func() error, err error) {
	g, err := newGroup()
	if err != nil {
		return nil, err
	}
	cmd.WaitDelay = StopTime
	if err := g.start(cmd); err != nil {
		g.close()
		return nil, err
	}
	return func() error {
		err := cmd.Wait()
		if usedTerminal := g.close(); usedTerminal {
			return ErrTerminal
		} else if errors.Is(err, exec.ErrWaitDelay) {
			return nil // it succeeded, and left a child behind
		}
		return err
	}, nil
}

// TempDir makes a temporary folder whose name starts with prefix, and returns
// its absolute path. On Unix it is also removed if this process dies before it calls remove.
func TempDir(prefix string) (path string, remove func(), err error) {
	if path, err = filepath.Abs(filepath.Join(os.TempDir(), prefix+rand.Text())); err == nil {
		remove = remover(path) // first, so that the folder is never without it
		if err = os.Mkdir(path, 0o700); err == nil {
			return path, remove, nil
		}
		remove()
	}
	return "", nil, fmt.Errorf("cannot make a temporary folder: %w", err)
}
