package main

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/testing/natstest"
)

const stuckTranscript = "../../examples/transcripts/stuck.aicl"

// storeTranscript returns a folder that holds a file's messages as the conversation conv.
func storeTranscript(t *testing.T, path string, conv coop.Conv) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	terms, err := codec.Parse(string(text))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	store, err := natsstore.Open(t.Context(), dir, natsstore.FolderOptions{})
	if err != nil {
		t.Fatal(err)
	}
	bus := coop.NewBus(store, coop.BusOptions{})
	for _, term := range terms {
		m, _ := ast.AsMessage(term)
		if _, err := bus.Send(t.Context(), conv, m); err != nil {
			t.Error(err)
		}
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAStoredConversationIsInspectedLikeItsFile(t *testing.T) {
	dir := storeTranscript(t, stuckTranscript, "stuck.aicl")
	call := func(args ...string) (int, string) {
		var out bytes.Buffer
		return run(t.Context(), args, nil, &out, &out), out.String()
	}
	for _, args := range [][]string{
		{"waiting", "--now=2026-03-09T09:45Z"}, {"thread", "lead.4"}, {"explain"}, {"explain", "db.1"},
		{"view", "--now=2026-03-09T09:45Z"}, {"select", "--act=fail", "--format=rows"},
	} {
		_, want := call(slices.Insert(args, 1, stuckTranscript)...)
		if status, got := call(slices.Insert(args, 1, "--dir", dir, "stuck.aicl")...); status != statusOK || got != want {
			t.Errorf("%s: status %d and\n%.500s\nwant\n%.500s", args, status, got, want)
		}
	}
	if status, out := call("explain", "--dir", dir, "stuck-aicl"); status != statusFailed || !strings.Contains(out, "did you mean stuck.aicl?") {
		t.Errorf("a mistyped name: status %d, %s", status, out)
	}
	if status, out := call("waiting", "--dir", dir); status != statusUsage {
		t.Errorf("no name: status %d, %s", status, out)
	}
}

func TestSendAndLogShareAConversationOnNATS(t *testing.T) {
	url := natstest.Server(t, func(*server.Options) {}).ClientURL()
	const ask = "(ask #a.1 @a>@b (x:up))"
	for _, step := range []struct {
		args []string
		want string
	}{
		{[]string{"send", "c", ask}, ask},
		{[]string{"waiting", "c"}, "#a.1"},
		{[]string{"send", "c", "--as=b", "(T true)"}, "#b.1 @b>@a ^a.1"},
		{[]string{"send", "c", "--wait=120", ask}, ask + "\n(tell #b.1"},
		{[]string{"log"}, "2 messages"},
	} {
		var out bytes.Buffer
		if status := run(t.Context(), append(step.args, "--nats", url), nil, &out, &out); status != statusOK || !strings.Contains(out.String(), step.want) {
			t.Fatalf("%s: status %d and\n%s", step.args, status, &out)
		}
	}
}
