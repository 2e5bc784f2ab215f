package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const peopleTeam = `
(rule checked :on (coop:task $t publish) :approval @ann :gloss "Ann approves what goes out")
(agent ann :human true :skills [review] :timeout PT5M)
(agent w :skills [publish] :run ["sh" "-c" "grep -q answers && echo '{\"value\":1}' || echo '{\"ask\":\"Which branch?\"}'"])
(recipe :plan (coop:plan [(coop:task t1 review :in {text $goal}) (coop:task t2 publish :needs [t1])]))`

// openTerminal returns the two ends of a pseudo-terminal.
func openTerminal(t *testing.T) (person, program *os.File) {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skip("there are no pseudo-terminals: ", err)
	}
	person = os.NewFile(uintptr(fd), "ptmx")
	n, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		program, err = os.OpenFile(fmt.Sprint("/dev/pts/", n), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = person.Close(), program.Close() })
	return person, program
}

// startPeopleTeam starts a run that writes its progress to stderr. Its result waits for the end, and returns the transcript.
func startPeopleTeam(t *testing.T, stdin io.Reader, stderr io.Writer) (finish func() string) {
	t.Helper()
	dir := t.TempDir()
	file := filepath.Join(dir, "team.aicl")
	if err := os.WriteFile(file, []byte(peopleTeam), 0o600); err != nil {
		t.Fatal(err)
	}
	var transcript bytes.Buffer
	status := make(chan int, 1)
	go func() {
		status <- run(t.Context(), []string{"run", file, "--goal", "Tea\u202e", "--conv", "c", "--dir", filepath.Join(dir, "store"), "--out", dir}, stdin, &transcript, stderr)
	}()
	return func() string {
		if got := <-status; got != statusOK {
			t.Errorf("status %d after:\n%s", got, &transcript)
		}
		return transcript.String()
	}
}

// readScreen returns what screen shows, up to the end of the first match.
func readScreen(t *testing.T, screen *os.File, pattern string) string {
	t.Helper()
	var shown []byte
	_ = screen.SetReadDeadline(time.Now().Add(time.Minute))
	for end, next := regexp.MustCompile(pattern), make([]byte, 1); !end.Match(shown); shown = append(shown, next...) {
		if _, err := screen.Read(next); err != nil {
			t.Fatalf("no %s: %v, after:\n%s", pattern, err, shown)
		}
	}
	return string(shown)
}

func TestARunAsksOnItsTerminal(t *testing.T) {
	t.Parallel()
	screen, terminal := openTerminal(t)
	finish := startPeopleTeam(t, terminal, terminal)
	for _, turn := range [][2]string{
		{`(?s)For @ann, .*task t1 of skill review.*"Tea\\u202e".*Done\? .*\] `, "Reads well"},
		{`(?s)For @ann, .*rule +checked: Ann approves what goes out.*Approve\? .*\] `, "perhaps"},
		{`(?s)takes yes or no.*Approve\? .*\] `, "y"},
		{`(?s)For @user, .*"Which branch\?".*Your answer: `, "main"},
	} {
		_, asked, _ := strings.Cut(readScreen(t, screen, turn[0]), "For @")
		if strings.ContainsAny(asked, "\x1b\u202e") {
			t.Errorf("the request was drawn over: %q", asked)
		}
		_, _ = fmt.Fprintln(screen, turn[1])
	}
	go func() { _, _ = io.Copy(io.Discard, screen) }()
	if got := finish(); !regexp.MustCompile(`(?s)\(done #ann.2 [^\n]*"Reads well".*\(acc #ann.3 .*\{\$answer "main"\}`).MatchString(got) {
		t.Errorf("an answer is missing:\n%s", got)
	}
}

func TestARunWithoutATerminalSaysHowToAnswerAndWaits(t *testing.T) {
	t.Parallel()
	screen, stderr, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = screen.Close(), stderr.Close() }()
	finish := startPeopleTeam(t, strings.NewReader("no\n"), stderr)
	for _, answer := range []string{"yes", "yes", "main"} {
		_, line, _ := strings.Cut(readScreen(t, screen, `To answer: .*\nThe run waits for \d.* at most`), "To answer: aicl ")
		line, _, _ = strings.Cut(line, "\n")
		args := strings.Fields(line)
		args[len(args)-1] = answer
		var out bytes.Buffer
		if run(t.Context(), args, nil, &out, &out) != statusOK {
			t.Fatalf("aicl %s: %s", line, &out)
		}
	}
	finish()
}
