//go:build unix

package procgroup

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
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
