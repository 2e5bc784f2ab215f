//go:build unix

package procgroup

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"syscall"
)

// guardScript waits for the end of its input, which comes when this process
// dies, and then kills its own process group.
const guardScript = `trap '' HUP INT TERM; read -r _; kill -s KILL 0`

// A group is a process group that a guard leads. The guard also keeps the
// group's id from being used again until close.
type group struct {
	guard *exec.Cmd // nil on a system without a shell, where the program leads
	id    int
}

func newGroup() (*group, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	_, err := guard.StdinPipe() // guard keeps it open until Wait
	if err == nil {
		err = guard.Start()
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &group{}, nil
	case err != nil:
		return nil, fmt.Errorf("cannot make a process group: %w", err)
	}
	return &group{guard: guard, id: guard.Process.Pid}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	cmd.Cancel = func() error {
		if g.guard == nil {
			return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		}
		return syscall.Kill(-g.id, syscall.SIGTERM)
	}
	err := cmd.Start()
	if err == nil && g.guard == nil {
		g.id = cmd.Process.Pid
	}
	return err
}

func (g *group) close() {
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL) // the group may be empty
	}
	if g.guard != nil {
		_ = g.guard.Wait() // it was killed
	}
}
