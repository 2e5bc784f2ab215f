package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/testing/mcptest"
	"github.com/aicl-go/aicl/internal/testing/natstest"
	"github.com/aicl-go/aicl/internal/testing/relaytest"
	"github.com/aicl-go/aicl/vocab"
)

// serveRelay serves a bus at an address until stop, and returns the address that it got.
func serveRelay(t *testing.T, address string, bus coop.Bus, opts relay.Options) (got string, stop func()) {
	t.Helper()
	return relaytest.Serve(context.Background(), t, address, bus, opts)
}

// remoteGuard starts a guard whose store the flags name, with its own files under f.store.
func (f guardFolder) remoteGuard(store ...string) peerProcess {
	command := []string{"env", "XDG_STATE_HOME=" + f.store, "aicl", "guard", "--as", "t", "--vocab", f.rules, "--wait", "0"}
	return startPeer(f, slices.Concat(command, store, []string{"--"}, mcptest.Command("-journal", f.journal))...)
}

// tour has calls allowed, refused and approved, and audits the store that the flags name for the approver.
func (f guardFolder) tour(g peerProcess, store ...string) {
	const large = `{"to":"ann","amount":240}`
	requirePaid(f, g.Call("pay", `{"to":"ann","amount":1}`))
	long := strings.Repeat("x", 1_000_000) // both the call and its result have a blob
	if g.Call("echo", `{"text":"`+long+`"}`).Text() != long {
		f.Error("a long text did not come back")
	}
	if told := g.Call("pay", `{"to":"ann","amount":-1}`).Text(); !strings.Contains(told, "the rule positive") {
		f.Errorf("a call gave %q", told)
	}
	f.aicl("", slices.Concat([]string{"answer", "--as", "manager"}, store, []string{"guard-t", f.propose(g, large), "yes"})...)
	requirePaid(f, g.Call("pay", large))
	saved, _ := filepath.Glob(filepath.Join(f.store, "aicl", "guard-*", "t.aicl"))
	if len(saved) != 1 || strings.Count(f.served(), "pay") != 2 {
		f.Fatalf("it saved %v, and the server got:\n%.500s", saved, f.served())
	}
	f.aicl(f.aicl("", slices.Concat([]string{"log", "guard-t"}, store)...), "check", "--strict", "--vocab", saved[0])
}

func TestAGuardOnACluster(t *testing.T) {
	t.Parallel()
	f, url := newGuardFolder(t), natstest.Server(t, nil).ClientURL()
	f.tour(f.remoteGuard("--nats", url), "--nats", url)
}

func TestAGuardWithAgentsTokens(t *testing.T) {
	t.Parallel()
	f, bus := newGuardFolder(t), coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})
	opts := relay.Options{Tokens: relay.Tokens{"t": {Token: "t"}, "client": {Token: "client"}, "manager": {Token: "manager"}}}
	token := func(name string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	address, stop := serveRelay(t, "127.0.0.1:0", bus, opts)

	for _, flags := range [][]string{
		{"--token-file", token("t")},
		{"--token-file", token("client"), "--client-token-file", token("client")},
		{"--token-file", token("t"), "--client-token-file", token("unknown")},
	} {
		var problems bytes.Buffer
		args := slices.Concat([]string{"guard", "--as", "t", "--relay", address}, flags, []string{"--", "server"})
		if status := run(t.Context(), args, strings.NewReader(""), &problems, &problems); status == statusOK || !strings.Contains(problems.String(), "--client-token-file") {
			t.Errorf("%s: status %d\n%s", flags, status, &problems)
		}
	}

	g := f.remoteGuard("--relay", address, "--token-file", token("t"), "--client-token-file", token("client"))
	f.tour(g, "--relay", address, "--token-file", token("manager"))
	stop()
	call := g.Start("pay", `{"to":"bob","amount":1}`)
	serveRelay(t, address, bus, opts)
	requirePaid(t, g.Await(call))
}

func TestARelaysOwnRulesBindAGuard(t *testing.T) {
	t.Parallel()
	v, err := vocab.Parse(`(vocab t) (action t:pay :keys any) (rule cap :on (t:pay :amount $n) :must (< $n 50))`)
	if err != nil {
		t.Fatal(err)
	}
	address, _ := serveRelay(t, "127.0.0.1:0", coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{Vocabulary: v}), relay.Options{})
	f := newGuardFolder(t)
	g := f.remoteGuard("--relay", address)
	requirePaid(t, g.Call("pay", `{"to":"ann","amount":49}`))
	told := g.Call("pay", `{"to":"ann","amount":50}`).Text() + g.Call("echo", `{"text":"x"}`).Text()
	transcript := f.aicl("", "log", "--relay", address, "guard-t")
	for _, why := range []string{"the rule cap is broken", "store refuses it: the vocabulary t has no word t:echo"} {
		if !strings.Contains(told, why) || !strings.Contains(transcript, why) {
			t.Errorf("%q is not in both of:\n%s\n%s", why, told, transcript)
		}
	}
	if strings.Count(f.served(), "\n") != 1 {
		t.Errorf("the server got:\n%s", f.served())
	}
}
