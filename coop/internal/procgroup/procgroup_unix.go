//go:build unix

package procgroup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// Each script waits for the end of its input, which comes when this process dies.
const (
	// guardScript then kills its own process group, and the one that its first line names.
	guardScript = `trap '' HUP INT TERM; read -r id && { read -r _; kill -s KILL -- "-$id"; }; kill -s KILL 0`
	// sweepScript then removes the folder $1; if need be again, once its programs have stopped writing.
	sweepScript = `trap '' HUP INT TERM; read -r _; chmod -R u+rwx "$1"; rm -rf "$1" || { sleep 1; rm -rf "$1"; }`
)

// startScript runs a shell script in a process group of its own.
func startScript(script string, args ...string) (shell *exec.Cmd, input io.WriteCloser, err error) {
	shell = exec.Command("/bin/sh", append([]string{"-c", script, "aicl"}, args...)...)
	shell.Env, shell.SysProcAttr = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setpgid: true}
	if input, err = shell.StdinPipe(); err == nil { // shell keeps it open until Wait
		err = shell.Start()
	}
	return shell, input, err
}

// A group is a process group that a guard leads. The guard also keeps the
// group's id from being used again until close. A program such as timeout(1)
// leaves it to lead its own, so that one is signalled too.
type group struct {
	guard   *exec.Cmd // nil on a system without a shell, where the program leads
	toGuard io.Writer
	program *exec.Cmd
}

func newGroup() (*group, error) {
	guard, input, err := startScript(guardScript)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &group{}, nil
	case err != nil:
		return nil, fmt.Errorf("cannot make a process group: %w", err)
	}
	return &group{guard: guard, toGuard: input}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	g.program, cmd.SysProcAttr = cmd, &syscall.SysProcAttr{Setpgid: true}
	if g.guard != nil {
		cmd.SysProcAttr.Pgid = g.guard.Process.Pid
	}
	cmd.Cancel = func() error {
		g.signal(syscall.SIGTERM)
		return nil
	}
	if cmd.Stdin != nil { // the program gets nothing to work on until the guard knows of it
		held, release := io.Pipe()
		defer func() { _ = release.Close() }()
		cmd.Stdin = io.MultiReader(held, cmd.Stdin)
	}
	err := cmd.Start()
	if err == nil && g.guard != nil {
		_, _ = fmt.Fprintln(g.toGuard, cmd.Process.Pid) // the program may have killed it
	}
	return err
}

func (g *group) signal(signal syscall.Signal) {
	for _, leader := range []*exec.Cmd{g.program, g.guard} {
		if leader != nil && leader.Process != nil {
			_ = syscall.Kill(-leader.Process.Pid, signal) // there may be no such group
		}
	}
}

func (g *group) close() {
	g.signal(syscall.SIGKILL)
	if g.guard != nil {
		_ = g.guard.Wait() // it was killed
	}
}

func remover(folder string) func() {
	sweeper, input, err := startScript(sweepScript, folder)
	if err != nil {
		return func() { _ = os.RemoveAll(folder) } // what is write-protected stays among the temporary files
	}
	return func() {
		if os.RemoveAll(folder) == nil {
			_ = sweeper.Process.Kill()
		}
		_ = input.Close() // else it deals with what is write-protected
		_ = sweeper.Wait()
	}
}
