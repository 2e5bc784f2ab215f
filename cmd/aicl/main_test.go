package main

import (
	"bytes"
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/aicl-go/aicl/internal/testing/mcptest"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	testscript.Main(m, map[string]func(){"aicl": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "relay": scriptRelay, "http": scriptHTTP},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

// expectStatus is "status N PROGRAM ARG…": like exec, but the exit status must be N.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	for _, command := range commands() {
		var out bytes.Buffer
		status := run(t.Context(), []string{command.Name, "--help"}, nil, &out, &out)
		_, example, _ := strings.Cut(out.String(), "Example:")
		if status != statusOK || !strings.Contains(example, "aicl "+command.Name) {
			t.Errorf("%s --help: status %d, and no example in:\n%s", command.Name, status, &out)
		}
	}
}

func TestHelpListsEveryCommandOnce(t *testing.T) {
	var out bytes.Buffer
	run(t.Context(), []string{"help"}, nil, &out, &out)
	for _, command := range commands() {
		if n := strings.Count(out.String(), "\n   "+command.Name+" "); n != 1 {
			t.Errorf("%s is listed %d times; give it a place in helpGroups", command.Name, n)
		}
	}
}
