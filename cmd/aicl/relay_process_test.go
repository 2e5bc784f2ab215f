package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"
)

// A relayProcess is a real `aicl relay` on a free loopback port.
type relayProcess struct {
	url     string
	process *os.Process
	stderr  bytes.Buffer // complete once wait has returned
	wait    func() error
}

func relayCall(flags ...string) []string { return append([]string{"relay", "--port=0"}, flags...) }

// startRelayProcess starts cmd and returns once it has printed its address.
func startRelayProcess(cmd *exec.Cmd) (*relayProcess, error) {
	r := &relayProcess{wait: sync.OnceValue(cmd.Wait)}
	cmd.Stderr = &r.stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	r.process = cmd.Process
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	var ready bool
	if r.url, ready = strings.CutPrefix(strings.TrimSpace(line), "AICL relay listening on "); !ready {
		r.kill()
		return nil, fmt.Errorf("the relay did not start: %s%s", line, &r.stderr)
	}
	return r, nil
}

func (r *relayProcess) kill() {
	_ = r.process.Kill() // it may have ended
	_ = r.wait()
}

// request makes one request, and never a second.
func request(ctx context.Context, method, url, body string) (status int, answer []byte, _ error) {
	r, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	r.Close = true // a reused connection may be tried again
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, nil, err
	}
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, errors.Join(err, response.Body.Close())
}

var scriptRelays sync.Map // the running *relayProcess of each script

// scriptRelay is "relay start FLAG…", which sets $URL, and "relay stop", which
// sends SIGTERM and wants status 0 and nothing on stderr.
func scriptRelay(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "stop" {
		running, _ := scriptRelays.Load(ts)
		r := running.(*relayProcess)
		ts.Check(r.process.Signal(syscall.SIGTERM))
		if err := r.wait(); err != nil || r.stderr.Len() > 0 {
			ts.Fatalf("the relay ended with %v and said: %s", err, &r.stderr)
		}
		return
	}
	cmd := exec.CommandContext(context.Background(), "aicl", relayCall(args[1:]...)...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), append(os.Environ(), tokenVariable+"=", "GORACE=atexit_sleep_ms=0")
	r, err := startRelayProcess(cmd)
	ts.Check(err)
	ts.Defer(r.kill)
	scriptRelays.Store(ts, r)
	ts.Setenv("URL", r.url)
}

// scriptHTTP is "http METHOD PATH [FILE]" at $URL. Its stdout is the status, a space and the body.
func scriptHTTP(ts *testscript.TestScript, _ bool, args []string) {
	var body string
	if len(args) > 2 {
		body = ts.ReadFile(args[2])
	}
	status, answer, err := request(context.Background(), args[0], ts.Getenv("URL")+args[1], body)
	ts.Check(err)
	_, err = fmt.Fprintf(ts.Stdout(), "%d %s", status, answer)
	ts.Check(err)
}
