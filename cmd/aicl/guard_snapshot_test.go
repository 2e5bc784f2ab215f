package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// awaitSnapshot returns the path of the snapshot of the guard @t, once there is one.
func awaitSnapshot(tb testing.TB, store string) string {
	for range 6000 {
		if paths, _ := filepath.Glob(filepath.Join(store, "snapshots", "*", "t")); len(paths) == 1 {
			return paths[0]
		}
		time.Sleep(10 * time.Millisecond)
	}
	tb.Fatal("no snapshot was written")
	return ""
}

func TestAGuardStartsFromItsSnapshot(t *testing.T) {
	t.Parallel()
	const large = `{"to":"ann","amount":240}`
	f := newGuardFolder(t)
	setRules := func(rules string) {
		if err := os.WriteFile(f.rules, []byte(guardRulesText+rules), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	pay := func(g peerProcess, to string, amount int) string {
		return g.Call("pay", fmt.Sprintf(`{"to":%q,"amount":%d}`, to, amount)).Text()
	}
	const budget = `(rule budget :on (t:pay :to $to :amount $n) :must (<= (calc:add $n (calc:sum (calc:earlier (t:pay :to $to :amount $m) $m))) 300))`
	setRules(budget)
	g := f.guard("0")
	proposal := f.propose(g, large)
	for range 3 {
		pay(g, "bob", 100)
	}
	for range 20 { // enough for a snapshot
		g.Call("echo", fmt.Sprintf(`{"text":%q}`, strings.Repeat("long ", 8000)))
	}
	path := awaitSnapshot(t, f.store)
	for range 3 {
		pay(g, "eve", 100)
	}
	g.kill()

	// Each start finds the budgets spent and the proposal waiting. Only one that read the whole history writes a snapshot.
	restart := func(what string, rewrites bool) {
		before, _ := os.Stat(path)
		g := f.guard("0")
		for _, payee := range []string{"bob", "eve"} {
			if got := pay(g, payee, 1); !strings.Contains(got, "301 <= 300") {
				t.Errorf("%s: a further payment to %s gives %q", what, payee, got)
			}
		}
		if again := f.propose(g, large); again != proposal {
			t.Errorf("%s: %s was proposed again as %s", what, proposal, again)
		}
		after, _ := os.Stat(awaitSnapshot(t, f.store))
		if g.kill(); before.ModTime().Equal(after.ModTime()) == rewrites {
			t.Errorf("%s: whether the snapshot was written anew is not %v", what, rewrites)
		}
	}
	restart("from the snapshot", false)
	if err := os.Truncate(path, 2000); err != nil {
		t.Fatal(err)
	}
	restart("from a damaged one", true)
	setRules(budget + `(rule another :on (t:pay :to $to) :must (!= $to mallory))`)
	restart("under other rules", true)

	f.aicl("", "log", "--delete", "--dir", f.store, "guard-t")
	if _, err := os.Stat(path); err == nil {
		t.Error("the snapshot outlives its conversation")
	}
}
