package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/aicl-go/aicl/internal/testing/modeltest"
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

func TestAPlainServerIsSentNoGrammar(t *testing.T) {
	for kind, constrained := range map[string]bool{"plain": false, "llama-server": true} {
		dir, server := t.TempDir(), modeltest.Serve(t, modeltest.Says("")...)
		team := filepath.Join(dir, "team.aicl")
		text := fmt.Sprintf(`(agent a :skills [s] :model "openai:m" :url %q :server %s) (recipe :plan (coop:plan [(coop:task t1 s)]))`, server.URL, kind)
		if err := os.WriteFile(team, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{
			{"talk", team, team, "--names", "a,b", "--model", "openai:m", "--url", server.URL, "--server", kind},
			{"run", team, "--goal", "g", "--dir", filepath.Join(dir, "store"), "--out", dir},
		} {
			before := len(server.Calls())
			out, _ := exec.CommandContext(t.Context(), "aicl", args...).CombinedOutput() // the empty reply fails
			if calls := server.Calls(); len(calls) == before || (calls[before].Grammar != "") != constrained {
				t.Errorf("%s with %s: %d calls, and:\n%s", args[0], kind, len(calls)-before, out)
			}
		}
	}
}
