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
	"time"

	"golang.org/x/sys/unix"
)

// Each script prints a line once its traps are set. It then waits for the end
// of its input, which comes when this process dies.
const (
	// guardScript then kills its own process group, and the one that its first line names. A
	// background group that uses the terminal gets a signal to stop; the guard prints a line and kills it.
	guardScript = `trap '' HUP INT TERM PIPE; trap 'echo; kill -s KILL 0' TTIN TTOU; echo
read -r id && { read -r _; kill -s KILL -- "-$id"; }; kill -s KILL 0`
	// sweepScript then removes the folder $1, and again once its programs have stopped writing. After a line, once is enough.
	sweepScript = `trap '' HUP INT TERM PIPE; sweep() { chmod -R u+rwx "$1"; rm -rf "$1"; }; echo
read -r _ || { sweep "$1"; sleep 1; }; sweep "$1"`
)

// followTime is how often a program is looked at, to see whether it has left its group.
const followTime = 200 * time.Millisecond

// A script is a shell in a process group other than this process's.
type script struct {
	*exec.Cmd
	in  io.WriteCloser
	out io.Reader
}

// startScript returns once the script is ready. It joins a process group or, for 0, leads its own.
func startScript(pgid int, source string, args ...string) (s script, err error) {
	s.Cmd = exec.Command("/bin/sh", append([]string{"-c", source, "aicl"}, args...)...)
	s.Env, s.SysProcAttr = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setpgid: true, Pgid: pgid}
	if s.in, err = s.StdinPipe(); err == nil { // both stay open until Wait
		s.out, err = s.StdoutPipe()
	}
	if err == nil {
		err = s.Start()
	}
	if err == nil && !s.printed() {
		err = fmt.Errorf("/bin/sh ended early: %w", s.Wait())
	}
	return s, err
}

// printed waits for a line or the script's end, and reports whether it was a line.
func (s script) printed() bool {
	n, _ := s.out.Read(make([]byte, 1))
	return n > 0
}

// A group is a process group that a guard leads. The guard also keeps the
// group's id from being used again until close. A program such as timeout(1)
// leaves it to lead its own, so that one is signalled and guarded too.
type group struct {
	guard   script // zero on a system without a shell, where the program leads
	program *exec.Cmd

	unfollow func() script // returns the guard of the program's own group, if it has one
}

func newGroup() (*group, error) {
	guard, err := startScript(0, guardScript)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &group{}, nil
	case err != nil:
		return nil, fmt.Errorf("cannot make a process group: %w", err)
	}
	return &group{guard: guard}, nil
}

func (g *group) start(cmd *exec.Cmd) error {
	g.program, cmd.SysProcAttr = cmd, &syscall.SysProcAttr{Setpgid: true}
	if g.guard.Cmd != nil {
		cmd.SysProcAttr.Pgid = g.guard.Process.Pid
	}
	cmd.Cancel = func() error {
		g.signal(syscall.SIGTERM)
		return nil
	}
	// The program gets nothing to work on until the guard knows of it. A file, such as the pipe of a lasting session, is the caller's to fill.
	if _, isFile := cmd.Stdin.(*os.File); cmd.Stdin != nil && !isFile {
		held, release := io.Pipe()
		defer func() { _ = release.Close() }()
		cmd.Stdin = io.MultiReader(held, cmd.Stdin)
	}
	err := cmd.Start()
	if err == nil && g.guard.Cmd != nil {
		_, _ = fmt.Fprintln(g.guard.in, cmd.Process.Pid) // the program may have killed it
		stop, second := make(chan struct{}), make(chan script, 1)
		go func() { second <- follow(cmd.Process.Pid, stop) }()
		g.unfollow = func() script { close(stop); return <-second }
	}
	return err
}

// follow waits for a program to lead a group of its own, and returns the guard that it has put there.
func follow(pid int, stop <-chan struct{}) script {
	for tick := time.Tick(followTime); ; {
		select {
		case <-stop:
			return script{}
		case <-tick:
		}
		if pgid, _ := unix.Getpgid(pid); pgid == pid {
			guard, err := startScript(pid, guardScript)
			if err != nil {
				return script{} // it leads a session too, and so has no terminal
			}
			_ = syscall.Kill(-pid, syscall.SIGCONT) // what the terminal has stopped tries again
			return guard
		}
	}
}

func (g *group) signal(signal syscall.Signal) {
	for _, leader := range []*exec.Cmd{g.program, g.guard.Cmd} {
		if leader != nil && leader.Process != nil {
			_ = syscall.Kill(-leader.Process.Pid, signal) // there may be no such group
		}
	}
}

func (g *group) close() (usedTerminal bool) {
	guards := []script{g.guard}
	if g.unfollow != nil {
		guards = append(guards, g.unfollow())
	}
	g.signal(syscall.SIGKILL)
	for _, guard := range guards {
		if guard.Cmd != nil {
			usedTerminal = guard.printed() || usedTerminal
			_ = guard.Wait() // it was killed
		}
	}
	return usedTerminal
}

func remover(folder string) func() {
	sweeper, err := startScript(0, sweepScript, folder)
	if err != nil {
		return func() { _ = os.RemoveAll(folder) } // what is write-protected stays among the temporary files
	}
	return func() {
		if os.RemoveAll(folder) == nil {
			_ = sweeper.Process.Kill()
		}
		_, _ = fmt.Fprintln(sweeper.in) // else it deals with what is write-protected
		_ = sweeper.Wait()
	}
}
