// Package procgroup runs a program such that its children end with it, and all
// of them end with this process, even if that is killed.
package procgroup

import (
	"errors"
	"os/exec"
	"time"
)

// StopTime is how long a program has to exit once it is asked to, and how long
// its children may keep its output open once it has.
const StopTime = 2 * time.Second

// Run is cmd.Run for a command from [exec.CommandContext]. When the context
// ends, the program and its children are asked to stop, where the system has a
// way to ask, and are then killed. None is left when Run returns, but for those
// that made themselves daemons.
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
