//go:build unix

package procgroup

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

// A process makes folders as fast as it can, and is killed among them.
func TestAKillLeavesNoFolder(t *testing.T) {
	if os.Getenv("MAKE_FOLDERS") != "" {
		for range 64 {
			go func() {
				_, _, err := TempDir("task-")
				fmt.Println(err)
			}()
		}
		time.Sleep(time.Minute)
		return
	}
	scratch := t.TempDir()
	for range 5 {
		maker := exec.CommandContext(t.Context(), os.Args[0], "-test.run=TestAKillLeavesNoFolder")
		maker.Env = append(os.Environ(), "MAKE_FOLDERS=1", "TMPDIR="+scratch)
		out, err := maker.StdoutPipe()
		if err != nil || maker.Start() != nil {
			t.Fatal("cannot start the process", err)
		}
		line, _ := bufio.NewReader(out).ReadString('\n')
		if _, _ = maker.Process.Kill(), maker.Wait(); line != "<nil>\n" {
			t.Fatalf("the first folder: %q", line)
		}
	}
	for end := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if left, _ := os.ReadDir(scratch); len(left) == 0 {
			return
		} else if time.Now().After(end) {
			t.Fatalf("%d folders are left", len(left))
		}
	}
}

// As timeout(1) does, a program leads a group of its own and is deaf to the terminal's signal, which stops its child.
func TestTheTerminalIsNoticedInAProgramsOwnGroup(t *testing.T) {
	if os.Getenv("LEAD_GROUP") != "" {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGTTIN)
		if syscall.Setpgid(0, 0) == nil {
			_ = exec.CommandContext(t.Context(), "/bin/sh", "-c", "for try in 1 2 3 4 5; do kill -s TTIN 0; sleep 1; done").Run()
		}
		return
	}
	program := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	program.Env = append(os.Environ(), "LEAD_GROUP=1")
	if err := Run(program); !errors.Is(err, ErrTerminal) {
		t.Errorf("got %v", err)
	}
}
