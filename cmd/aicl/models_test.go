package main

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/aicl-go/aicl/internal/modeltest"
)

// TestModelScripts runs the scripts that have the command "model VARIABLE FILE". It serves the
// replies in FILE, which stand between lines of "===", and sets VARIABLE to the address.
// A reply "HTTP STATUS" is an error, with a Retry-After of 0.
func TestModelScripts(t *testing.T) {
	model := func(ts *testscript.TestScript, _ bool, args []string) {
		replies := modeltest.Says(strings.Split(ts.ReadFile(args[1]), "===\n")...)
		for i, reply := range replies {
			if status, ok := strings.CutPrefix(strings.TrimSpace(reply.Text), "HTTP "); ok {
				replies[i].Status, _ = strconv.Atoi(status)
				replies[i].Header = http.Header{"Retry-After": {"0"}}
			}
		}
		ts.Setenv(args[0], modeltest.Serve(t, replies...).URL)
	}
	// "expand FILE" prints FILE with ${MODEL} filled in.
	expand := func(ts *testscript.TestScript, _ bool, args []string) {
		_, err := ts.Stdout().Write([]byte(strings.ReplaceAll(ts.ReadFile(args[0]), "${MODEL}", ts.Getenv("MODEL"))))
		ts.Check(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/models",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "model": model, "expand": expand},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}
