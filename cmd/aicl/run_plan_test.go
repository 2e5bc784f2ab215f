//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// noteTask writes its task's id to a ledger, and gives it as its value.
const noteTask = `IFS='"' read -r _ _ _ task _ && echo "$task" >> ledger && echo '{"value":"'"$task"'"}'`

func (f teamFolder) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.dir, name)) // a missing file is empty
	return string(data)
}

func TestKill9InAFanOutRepeatsNoFinishedTask(t *testing.T) {
	t.Parallel()
	const team = `(agent w :skills [work] :run ["sh" "work.sh"] :idempotent true :parallel 3)
		(recipe :plan (coop:plan [(coop:task t work :each [a b c d e f g h i] :in {x $item})]))`
	finished := regexp.MustCompile(`(?m)^\(done #w\..* :task (t\.\d)`)
	f, chance := newTeamFolder(t, team, noteTask), rand.New(rand.NewPCG(1, 15))
	told, startsWhenDone := "", map[string]int{}
	for kills, done := 0, false; !done; kills++ {
		cmd, stdout, stderr := f.start()
		var printed strings.Builder
		if kills < 6 {
			for range strings.Count(told, "\n") + 1 + chance.IntN(6) {
				line, _ := stdout.ReadString('\n')
				printed.WriteString(line)
			}
			_ = cmd.Process.Kill() // it may have ended
		}
		_, _ = io.Copy(&printed, stdout)
		if done = cmd.Wait() == nil; !done && cmd.ProcessState.Exited() {
			t.Fatal(stderr)
		}
		told = printed.String()
		for _, match := range finished.FindAllStringSubmatch(told, -1) {
			if startsWhenDone[match[1]] == 0 {
				startsWhenDone[match[1]] = strings.Count(f.read("ledger"), match[1])
			}
		}
	}
	f.checkStrictly(told)
	for i := 1; i <= 9; i++ {
		if id := fmt.Sprint("t.", i); startsWhenDone[id] == 0 || strings.Count(f.read("ledger"), id) != startsWhenDone[id] {
			t.Errorf("%s had started %d times when it was done:\n%s", id, startsWhenDone[id], f.read("ledger"))
		}
	}
	if got := f.read("out/t.json"); got != `["t.1","t.2","t.3","t.4","t.5","t.6","t.7","t.8","t.9"]`+"\n" {
		t.Errorf("the result is %s", got)
	}
}

// The first release wrote the folder, and was killed while the second of three tasks ran.
func TestAGoalOfTheFirstReleaseResumes(t *testing.T) {
	t.Parallel()
	f := newTeamFolder(t, `(agent w :skills [work] :run ["sh" "work.sh"] :idempotent true :timeout P36500D)`, noteTask)
	f.check(os.CopyFS(filepath.Join(f.dir, ".aicl"), os.DirFS("testdata/killed-goal")))
	cmd, stdout, stderr := f.start()
	transcript, _ := io.ReadAll(stdout)
	if err := cmd.Wait(); err != nil || f.read("ledger") != "b\nc\n" || f.read("out/a.txt")+f.read("out/b.txt")+f.read("out/c.txt") != "abc" {
		t.Fatalf("%v: %s\nran %q in:\n%s", err, stderr, f.read("ledger"), transcript)
	}
	f.checkStrictly(string(transcript))
}

func TestTheReviewExampleChecksARepositoryAndAsks(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || testing.Short() {
		t.Skip("it needs git, and compiles a program")
	}
	t.Parallel()
	f := teamFolder{t, t.TempDir()}
	f.check(os.CopyFS(f.dir, os.DirFS("../../examples/review")))
	repo := t.TempDir()
	write := func(name, text string) { f.check(os.WriteFile(filepath.Join(repo, name), []byte(text), 0o600)) }
	write("old.json", "{")
	for _, args := range []string{"init -q", "add .", "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm first"} {
		f.check(exec.Command("git", append([]string{"-C", repo}, strings.Fields(args)...)...).Run())
	}
	inputs := []string{"--in", "repo=" + repo, "--in", "since=HEAD"}
	write("a b.txt", "fine\n")
	cmd, stdout, stderr := f.start(inputs...)
	if transcript, _ := io.ReadAll(stdout); cmd.Wait() != nil || !bytes.Contains(transcript, []byte(":skipped [verdict]")) {
		t.Fatalf("nobody need be asked: %s\n%s", stderr, transcript)
	}

	write("new.json", "[1, \n")
	cmd, stdout, stderr = f.start(append(inputs, "--conv=d")...)
	var transcript strings.Builder
	for line, err := stdout.ReadString('\n'); err == nil; line, err = stdout.ReadString('\n') {
		transcript.WriteString(line)
		if asked := regexp.MustCompile(`^\(do #(\S+) @hub>@owner`).FindStringSubmatch(line); asked != nil {
			var said bytes.Buffer
			if run(t.Context(), []string{"answer", "--as=owner", "--dir", filepath.Join(f.dir, ".aicl"), "d", asked[1], "yes"}, nil, &said, &said) != statusOK {
				t.Fatal(&said)
			}
		}
	}
	const want = `{"files":2,"count":2,"first":["new.json: not valid JSON","new.json:1: space at the end of the line"]}`
	if err := cmd.Wait(); err != nil || strings.TrimSpace(f.read("out/report.json")) != want {
		t.Fatalf("%v: %s\nthe report is %s", err, stderr, f.read("out/report.json"))
	}
	f.checkStrictly(transcript.String())
}
