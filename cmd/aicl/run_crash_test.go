//go:build unix

package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A teamFolder holds a team file, its store and what its programs write.
type teamFolder struct {
	*testing.T
	dir string
}

func newTeamFolder(t *testing.T, team, script string) teamFolder {
	f := teamFolder{t, t.TempDir()}
	f.check(os.WriteFile(filepath.Join(f.dir, "team.aicl"), []byte(team), 0o600))
	f.check(os.WriteFile(filepath.Join(f.dir, "work.sh"), []byte(script), 0o600))
	return f
}

func (f teamFolder) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// start starts a real aicl run, always of the same goal.
func (f teamFolder) start(flags ...string) (cmd *exec.Cmd, stdout *bufio.Reader, stderr *bytes.Buffer) {
	cmd, stderr = exec.CommandContext(f.Context(), "aicl", append([]string{"run", "team.aicl", "--goal=go", "--conv=c"}, flags...)...), new(bytes.Buffer)
	cmd.Dir, cmd.Stderr, cmd.Env = f.dir, stderr, append(os.Environ(), "TMPDIR="+f.dir, "GORACE=atexit_sleep_ms=0")
	pipe, err := cmd.StdoutPipe()
	f.check(err)
	f.check(cmd.Start())
	return cmd, bufio.NewReader(pipe), stderr
}

func (f teamFolder) checkStrictly(transcript string) {
	f.Helper()
	var report bytes.Buffer
	if run(f.Context(), []string{"check", "--strict"}, strings.NewReader(transcript), &report, &report) != statusOK {
		f.Errorf("%s\nin:\n%s", &report, transcript)
	}
}

// Each program notes its task in a ledger. Tasks of @again may run again after a crash; those of @once only after --retry.
func TestRunSurvivesKill9AtAnyPoint(t *testing.T) {
	t.Parallel()
	const team = `(agent once :skills [once] :run ["sh" "work.sh"]) (agent again :skills [again] :run ["sh" "work.sh"] :idempotent true)
		(recipe :plan (coop:plan [(coop:task a once) (coop:task b again) (coop:task c once) (coop:task d again :in {x (coop:from a)})
		  (coop:task e once :needs [b c]) (coop:task f again :needs [d]) (coop:task g once :needs [e f]) (coop:task h again :needs [g])]))`
	const script = `IFS='"' read -r _ _ _ task _ && echo "$task" >> ledger && echo '{"type":"text","content":"'"$task"'"}'`
	seeds := uint64(4)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			f, chance := newTeamFolder(t, team, script), rand.New(rand.NewPCG(seed, 9))
			starts := func(task string) int {
				ledger, _ := os.ReadFile(filepath.Join(f.dir, "ledger")) // there is none at first
				return strings.Count(string(ledger), task)
			}
			finished := regexp.MustCompile(`(?m)^\(done #(?:once|again).* :task (\w)`)
			told, startsWhenDone := "", map[string]int{}
			for kills, done := 0, false; !done; kills++ {
				cmd, stdout, stderr := f.start("--retry")
				var printed strings.Builder
				if kills < 8 {
					for range chance.IntN(2) * (strings.Count(told, "\n") + 1 + chance.IntN(6)) { // or while it starts
						line, _ := stdout.ReadString('\n')
						printed.WriteString(line)
					}
					time.Sleep(time.Duration(chance.ExpFloat64() * float64(5*time.Millisecond)))
					_ = cmd.Process.Kill() // it may have ended
				}
				_, _ = io.Copy(&printed, stdout)
				done = cmd.Wait() == nil
				if cmd.ProcessState.Exited() && !done && (kills > 8 || !strings.Contains(stderr.String(), "it was interrupted")) {
					t.Fatalf("the run failed: %s", stderr)
				}
				if now := printed.String(); strings.HasPrefix(now, told) {
					told = now[:strings.LastIndex(now, "\n")+1]
				} else if done || !strings.HasPrefix(told, now) {
					t.Fatalf("what was acknowledged has changed from\n%s\nto\n%s", told, now)
				}
				for _, match := range finished.FindAllStringSubmatch(told, -1) {
					if startsWhenDone[match[1]] == 0 {
						startsWhenDone[match[1]] = starts(match[1])
					}
				}
			}
			f.checkStrictly(told)
			for task := range strings.SplitSeq("abcdefgh", "") {
				content, err := os.ReadFile(filepath.Join(f.dir, "out", task+".txt"))
				dones, orders := 0, strings.Count(told, "@hub>@once (coop:task "+task)
				for _, match := range finished.FindAllStringSubmatch(told, -1) {
					dones += strings.Count(match[1], task)
				}
				if string(content) != task || dones != 1 || starts(task) != startsWhenDone[task] || (orders > 0 && starts(task) > orders) {
					t.Errorf("%s: %q, %v; done %d times; %d starts, %d when it was done, for %d orders:\n%s", task, content, err, dones, starts(task), startsWhenDone[task], orders, told)
				}
			}
		})
	}
}

// The program and its child, which ignores SIGTERM, hold a pipe open, so the pipe ends only when both have.
func TestNothingOutlivesARun(t *testing.T) {
	t.Parallel()
	for name, program := range map[string]string{"sh": `"sh"`, "timeout": `"timeout" "3600" "sh"`} { // the latter leaves its process group
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		for signal, want := range map[syscall.Signal]string{syscall.SIGINT: "the goal was retracted", syscall.SIGKILL: "it was interrupted"} {
			t.Run(fmt.Sprint(name, "/", signal), func(t *testing.T) {
				f := newTeamFolder(t, `(agent a :skills [s] :run [`+program+` "work.sh"]) (recipe :plan (coop:plan [(coop:task t1 s)]))`,
					`cat > /dev/null; exec > alive 2>&1; (trap '' TERM; echo up; exec sleep 3600) & wait`)
				f.signalMidTask(signal)
				cmd, stdout, stderr := f.start()
				transcript, _ := io.ReadAll(stdout)
				if cmd.Wait() == nil || !strings.Contains(stderr.String(), want) {
					t.Errorf("the next run said: %s", stderr)
				}
				f.checkStrictly(string(transcript))
			})
		}
	}
}

// signalMidTask returns once the run, its programs and its temporary folders are gone.
func (f teamFolder) signalMidTask(signal syscall.Signal) {
	f.check(unix.Mkfifo(filepath.Join(f.dir, "alive"), 0o600))
	cmd, _, _ := f.start()
	alive, err := os.Open(filepath.Join(f.dir, "alive"))
	f.check(err)
	defer alive.Close()
	_, err = alive.Read(make([]byte, 3))
	f.check(err)
	f.check(cmd.Process.Signal(signal))
	_, err = io.ReadAll(alive)
	f.check(err)
	if _ = cmd.Wait(); signal == syscall.SIGINT && cmd.ProcessState.ExitCode() != statusFailed {
		f.Errorf("after Ctrl-C: %v", cmd.ProcessState)
	}
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		left, _ := filepath.Glob(filepath.Join(f.dir, "aicl-task-*"))
		if len(left) == 0 {
			return
		} else if time.Since(began) > time.Minute {
			f.Fatalf("%v is left", left)
		}
	}
}

func TestRunFinishesWhenNobodyReadsItsOutput(t *testing.T) {
	t.Parallel()
	f := newTeamFolder(t, `(agent a :skills [s] :run ["sh" "work.sh"]) (recipe :plan (coop:plan [(coop:task t1 s)]))`, `echo '{"type":"text","content":"x"}'`)
	r, w, err := os.Pipe()
	f.check(err)
	f.check(r.Close())
	defer w.Close()
	cmd := exec.CommandContext(t.Context(), "aicl", "run", "team.aicl", "--goal=go")
	cmd.Dir, cmd.Stdout = f.dir, w
	f.check(cmd.Run())
	_, err = os.Stat(filepath.Join(f.dir, "out", "t1.txt"))
	f.check(err)
}
