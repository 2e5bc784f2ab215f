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
)

// aicl runs a command on the folder's store, and returns both of its outputs.
func (f teamFolder) aicl(args ...string) (output string, ok bool) {
	cmd := exec.CommandContext(f.Context(), "aicl", args...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	printed, err := cmd.CombinedOutput()
	return string(printed), err == nil
}

// startRun starts a real aicl run, whose outputs come as one.
func (f teamFolder) startRun(withStderr bool, args ...string) (*exec.Cmd, *bufio.Reader) {
	cmd := exec.CommandContext(f.Context(), "aicl", append([]string{"run"}, args...)...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	pipe, err := cmd.StdoutPipe()
	if f.check(err); withStderr {
		cmd.Stderr = cmd.Stdout
	}
	f.check(cmd.Start())
	return cmd, bufio.NewReader(pipe)
}

// readUntil returns what was read up to the first line that holds text, or all.
func readUntil(r *bufio.Reader, text string) string {
	var read strings.Builder
	for {
		line, err := r.ReadString('\n')
		if read.WriteString(line); err != nil || strings.Contains(line, text) {
			return read.String()
		}
	}
}

func (f teamFolder) checkAgainst(vocabulary, transcript string) {
	f.Helper()
	var report bytes.Buffer
	if run(f.Context(), []string{"check", "--strict", "--vocab", vocabulary}, strings.NewReader(transcript), &report, &report) != statusOK {
		f.Errorf("%s\nin:\n%s", &report, transcript)
	}
}

const exampleWords = root + "/examples/refunds/shop.aicl"

// newQuickShop has the example's rules, and programs that start at once. Each refund puts its request's id in a ledger.
func newQuickShop(t *testing.T) teamFolder {
	words, err := filepath.Abs(exampleWords)
	f := newTeamFolder(t, fmt.Sprintf(`(use %q) (agent manager :human true)
		(agent orders :serves [shop:paid] :run ["sh" "-c" "echo '{\"value\":500}'"])
		(agent billing :serves [shop:refund] :run ["sh" "work.sh"] :only-in c)`, words),
		`read -r line && id=${line##*\"id\":\"} && echo "${id%%\"*}" >> ledger && echo '{"value":{"receipt":"r"}}'`)
	f.check(err)
	return f
}

func TestRequestsSurviveKill9AtAnyPoint(t *testing.T) {
	t.Parallel()
	const requests = `(do (shop:refund A :amount 24EUR :reason late)) (do (shop:refund A :amount 24EUR :reason late))
		(do (shop:refund B :amount 501EUR :reason late)) (do (shop:refund B :amount 240EUR :reason late))`
	seeds := uint64(2)
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			f, chance := newQuickShop(t), rand.New(rand.NewPCG(seed, 13))
			var stored, ledger string
			has := func(pattern string) bool { return regexp.MustCompile(`(?m)^\(` + pattern).MatchString(stored) }
			waited := 0
			for kills, ended := 0, false; !ended; kills++ {
				if kills > 60 {
					t.Fatalf("it gets no further than:\n%s", stored)
				}
				cmd, stdout := f.startRun(false, "team.aicl", "--transcript", "--send", requests)
				for range strings.Count(stored, "\n") + 1 + chance.IntN(2) {
					if line, _ := stdout.ReadString('\n'); strings.HasPrefix(line, "(prop ") && !has("acc ") {
						break
					}
				}
				time.Sleep(time.Duration(chance.IntN(2)) * time.Duration(chance.ExpFloat64()*float64(10*time.Millisecond)))
				_ = cmd.Process.Kill() // it may have ended
				_, _ = io.Copy(io.Discard, stdout)
				_ = cmd.Wait()

				data, _ := os.ReadFile(filepath.Join(f.dir, "ledger")) // there is none at first
				now, _ := f.aicl("log", "c")
				if !strings.HasPrefix(now, stored) {
					t.Fatalf("what was stored has changed from\n%s\nto\n%s", stored, now)
				}
				stored, ledger, ended = now, string(data), cmd.ProcessState.Exited()
				for id := range strings.FieldsSeq(ledger) {
					if !has(`ok \S+ @billing>@user \^`+id+" ") || strings.Count(ledger, id) > 1 {
						t.Fatalf("%s ran twice or without an ok:\n%s\n%s", id, ledger, stored)
					}
				}
				if prop := regexp.MustCompile(`\(prop #(\S+)`).FindStringSubmatch(stored); prop != nil && !has("acc ") {
					if waited++; waited > 2 { // it has outlasted two restarts
						if said, ok := f.aicl("answer", "--as", "manager", "c", prop[1], "yes"); !ok {
							t.Fatal(said)
						}
						stored, _ = f.aicl("log", "c")
					}
				}
			}
			f.checkAgainst(exampleWords, stored)
			if strings.Count(stored, "(do #") != 4 || strings.Count(stored, "(prop #") != 1 || strings.Count(stored, "(ok #") != 3 || !has(`no .*\^user.3 `) {
				t.Errorf("want four requests, one proposal, three taken on and one refused:\n%s", stored)
			}
			for _, id := range []string{"user.1", "user.2", "user.4"} {
				if isDone := has(`done .*\^` + id + " "); (isDone && !strings.Contains(ledger, id)) || (!isDone && !has(`fail .*\^`+id+` .*coop:interrupted`)) {
					t.Errorf("%s is neither done nor interrupted:\n%s\n%s", id, ledger, stored)
				}
			}
		})
	}
}

func TestCtrlCWithdrawsARequestThatWaits(t *testing.T) {
	t.Parallel()
	f, call := newQuickShop(t), []string{"team.aicl", "--send", "(do #user.big (shop:refund B :amount 240EUR :reason late))"}
	cmd, output := f.startRun(true, call...)
	readUntil(output, "To answer:")
	f.check(cmd.Process.Signal(syscall.SIGINT))
	if rest := readUntil(output, "1 retracted"); cmd.Wait() == nil || !strings.Contains(rest, "1 retracted") {
		t.Errorf("it ended with %v, and said:\n%s", cmd.ProcessState, rest)
	}
	cmd, output = f.startRun(true, append(call, "--retry")...)
	readUntil(output, "To answer:")
	if said, ok := f.aicl("answer", "--as", "manager", "c", "billing.5", "yes"); !ok {
		t.Fatal(said)
	}
	readUntil(output, "\x00")
	f.check(cmd.Wait())
	said, _ := f.aicl(append([]string{"run", "--retry"}, call...)...)
	if ledger := readText(t, filepath.Join(f.dir, "ledger")); strings.Count(ledger, "\n") != 1 || !strings.Contains(said, "1 done") {
		t.Errorf("once retried, it must stay done:\n%s%s", ledger, said)
	}
	stored, _ := f.aicl("log", "c")
	f.checkAgainst(exampleWords, stored)
}

// The team is copied out of the module, as it is in a release.
func TestTheRefundsExample(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles two programs")
	}
	t.Parallel()
	f := teamFolder{t, t.TempDir()}
	f.check(os.CopyFS(f.dir, os.DirFS(root+"/examples/refunds")))
	f.check(os.RemoveAll(filepath.Join(f.dir, "out")))
	cmd, stdout := f.startRun(false, "team.aicl", "--send", "requests.aicl")
	shown := readUntil(stdout, "waiting")
	if said, ok := f.aicl("answer", "--as", "manager", "refunds", "billing.7", "yes"); !ok {
		t.Fatal(said)
	}
	shown += readUntil(stdout, "\x00")
	f.check(cmd.Wait())
	receipts := regexp.MustCompile(`R-\w{6}`)
	if page := readText(t, root+"/docs/teams.md"); !strings.Contains(receipts.ReplaceAllString(page, "R"), receipts.ReplaceAllString(shown, "R")) {
		t.Errorf("docs/teams.md does not show:\n%s", shown)
	}
	if excerpt := fence.FindStringSubmatch(readText(t, root+"/README.md"))[2]; !strings.Contains(shown, excerpt) {
		t.Errorf("the README's first block is no part of:\n%s", shown)
	}

	for _, c := range []struct{ why, conv, send, want string }{
		{"the same requests again", "refunds", "requests.aicl", "2 done, 1 refused"},
		{"a fact of one's own", "refunds", `(tell >billing (shop:paid A-1041 999EUR)) (do (shop:refund A-1041 :amount 50EUR :reason late))`, "50EUR <= 12EUR is false"},
		{"a new conversation", "afresh", `(do (shop:refund A-1042 :amount 70EUR :reason late))`, `acts only in the conversation "refunds"`},
		{"a new :conv within it", "refunds", `(do (shop:refund "A-1042" :amount 71EUR :reason late) :conv afresh)`, "95EUR <= 89.9EUR is false"},
		{"a negative refund", "refunds", `(do (shop:refund A-1042 :amount -24EUR :reason late))`, "-24EUR > 0EUR is false"},
	} {
		if said, ok := f.aicl("run", "team.aicl", "--conv", c.conv, "--send", c.send); !ok || !strings.Contains(said, c.want) {
			t.Errorf("%s: got\n%s", c.why, said)
		}
	}
	stored, _ := f.aicl("log", "refunds")
	f.checkAgainst(exampleWords, stored)

	// Neither a friend's word nor the manager's for a smaller sum is an approval.
	const form = "(shop:refund A-1047 :amount 240EUR :reason late)"
	if said, ok := f.aicl("send", "refunds", "(prop #user.p @user>@friend "+form+") (acc #friend.1 @friend>@user ^user.p)",
		"(prop #user.q @user>@manager "+strings.Replace(form, "240", "24", 1)+") (acc #manager.q @manager>@user ^user.q)"); !ok {
		t.Fatal(said)
	}
	cmd, stdout = f.startRun(false, "team.aicl", "--send", "(do "+form+" :src [(ref #friend.1) (ref #manager.q)])")
	said := readUntil(stdout, "waiting")
	prop := regexp.MustCompile(`approve it in #(\S+)`).FindStringSubmatch(said)
	if prop == nil {
		t.Fatalf("the manager was not asked:\n%s", said)
	}
	f.aicl("answer", "--as", "manager", "refunds", prop[1], "no", "--why", "Not this one.")
	if said = readUntil(stdout, "\x00"); cmd.Wait() != nil || !strings.Contains(said, "@manager declined: Not this one.") {
		t.Errorf("after the manager's no:\n%s", said)
	}
	if ledger := readText(t, filepath.Join(f.dir, "out", "refunds.csv")); receipts.ReplaceAllString(ledger, "R") != "R,user.1,A-1042,24EUR,damaged\nR,user.3,A-1045,240EUR,returned\n" {
		t.Errorf("it has paid:\n%s", ledger)
	}
}
