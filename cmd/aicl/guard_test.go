package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/internal/testing/mcptest"
)

const guardRulesText = `
(rule positive :on (t:pay :amount $n) :must (> $n 0))
(rule large :on (t:pay :amount $n) :when (> $n 100) :approval @manager)`

// A guardFolder holds a store, rules, and the journal of the servers behind its guards.
type guardFolder struct {
	testing.TB
	store, rules, journal string
}

func newGuardFolder(tb testing.TB) guardFolder {
	dir := tb.TempDir()
	f := guardFolder{tb, filepath.Join(dir, "store"), filepath.Join(dir, "rules.aicl"), filepath.Join(dir, "journal")}
	if err := os.WriteFile(f.rules, []byte(guardRulesText), 0o600); err != nil {
		tb.Fatal(err)
	}
	return f
}

// A peerProcess is a server or a guard, with its session begun.
type peerProcess struct {
	*mcptest.Peer
	pid  int
	kill func()
}

func startPeer(tb testing.TB, command ...string) peerProcess {
	cmd := exec.Command(command[0], command[1:]...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	kill := sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	tb.Cleanup(kill)
	return peerProcess{mcptest.NewPeer(tb, in, out).Initialize(), cmd.Process.Pid, kill}
}

func (f guardFolder) guard(wait string) peerProcess {
	flags := []string{"aicl", "guard", "--as", "t", "--dir", f.store, "--vocab", f.rules, "--wait", wait, "--"}
	return startPeer(f, slices.Concat(flags, mcptest.Command("-journal", f.journal))...)
}

func (f guardFolder) aicl(input string, args ...string) string {
	f.Helper()
	var out, problems bytes.Buffer
	if status := run(f.Context(), args, strings.NewReader(input), &out, &problems); status != statusOK {
		f.Fatalf("aicl %s: status %d\n%s%s", args, status, &out, &problems)
	}
	return out.String()
}

func (f guardFolder) transcript() string { return f.aicl("", "log", "--dir", f.store, "guard-t") }

func (f guardFolder) served() string {
	text, _ := os.ReadFile(f.journal)
	return string(text)
}

var proposalID = regexp.MustCompile(`guard-t (t\.\d+) yes`)

// propose makes a call that needs approval, and returns the id that the model is told.
func (f guardFolder) propose(g peerProcess, arguments string) string {
	told := g.Call("pay", arguments)
	id := proposalID.FindStringSubmatch(told.Text())
	if id == nil {
		f.Fatalf("no approval is asked for: %s", told.Raw)
	}
	return id[1]
}

func (f guardFolder) approve(id string) {
	f.aicl("", "answer", "--as", "manager", "--dir", f.store, "guard-t", id, "yes")
}

func requirePaid(tb testing.TB, answer mcptest.Line) {
	tb.Helper()
	if answer.Text() != "paid" {
		tb.Fatalf("the call gave %s", answer.Raw)
	}
}

func TestAKilledGuardPassesNothingUnstored(t *testing.T) {
	t.Parallel()
	const large, calls = `{"to":"waiting","amount":240}`, 12
	f, random, rounds := newGuardFolder(t), rand.New(rand.NewPCG(13, 1)), 8
	if testing.Short() {
		rounds = 2
	}
	proposals := map[string]bool{}
	for round := range rounds {
		g := f.guard("0")
		proposals[f.propose(g, large)] = true
		ids := make([]string, calls)
		for i := range ids {
			ids[i] = g.Start("pay", fmt.Sprintf(`{"to":"p-%d-%d","amount":1}`, round, i))
		}
		requirePaid(t, g.Await(ids[random.IntN(calls/2)]))
		time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond) // to fall between the steps of later calls
		g.kill()
	}
	if len(proposals) != 1 {
		t.Errorf("one request was proposed as %v", proposals)
	}
	g := f.guard("0")
	f.approve(f.propose(g, large))
	requirePaid(t, g.Call("pay", large))

	transcript, seen := f.transcript(), map[string]bool{}
	for _, payee := range regexp.MustCompile(`"to":("[^"]+")`).FindAllStringSubmatch(f.served(), -1) {
		do := regexp.MustCompile(`\(do #(\S+) .*:to `+payee[1]).FindAllStringSubmatch(transcript, -1)
		if seen[payee[1]] || len(do) != 1 || len(regexp.MustCompile(`\(ok .*\^`+do[0][1]+` `).FindAllString(transcript, -1)) != 1 {
			t.Errorf("%s was paid twice, or without one do and one ok:\n%s", payee[1], transcript)
		}
		seen[payee[1]] = true
	}
	if len(seen) <= rounds {
		t.Errorf("only %d calls were served", len(seen))
	}
	// The last guard closes what the kills left open, beside its calls.
	closing, stuck := regexp.MustCompile(`(?m)^\((done|fail|no) `), time.Now().Add(time.Minute)
	for len(closing.FindAllString(transcript, -1)) < strings.Count(transcript, "(do ") && time.Now().Before(stuck) {
		transcript = f.transcript()
	}
	f.aicl(transcript, "check", "--strict", "--vocab", filepath.Join(f.store, "t.aicl"))
}

func TestGuardsOutliveTheirFoldersHolder(t *testing.T) {
	t.Parallel()
	const large = `{"to":"ann","amount":240}`
	f := newGuardFolder(t)
	holder, second, third := f.guard("0"), f.guard("1h"), f.guard("0")
	id := f.propose(holder, large)
	waiting := second.Start("pay", large)
	requirePaid(t, second.Call("pay", `{"to":"bob","amount":1}`))
	holder.kill()
	requirePaid(t, third.Call("pay", `{"to":"eve","amount":1}`))
	if inbox := f.aicl("", "inbox", "--as", "manager", "--dir", f.store); !strings.Contains(inbox, "240") {
		t.Errorf("the inbox shows:\n%s", inbox)
	}
	f.approve(id)
	requirePaid(t, second.Await(waiting))
	if served := f.served(); strings.Count(served, "pay") != 3 {
		t.Errorf("the servers got:\n%s", served)
	}
	f.aicl(f.transcript(), "check", "--strict", "--vocab", filepath.Join(f.store, "t.aicl"))
}
