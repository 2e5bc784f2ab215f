package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFollowReportsAsTheLogGrows(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "live.aicl"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, out := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"check", "--follow", log.Name()}, nil, out, out)
		_ = out.Close()
	}()
	lines := bufio.NewScanner(printed)
	expect := func(appended, next string) {
		t.Helper()
		if _, err := log.WriteString(appended); err != nil {
			t.Fatal(err)
		}
		for lines.Scan() && (lines.Text() == "" || lines.Text()[0] == ' ') {
		}
		if !strings.HasPrefix(lines.Text(), next) {
			t.Fatalf("after %q came %q, want %q", appended, lines.Text(), next)
		}
	}
	expect("(ask #a.1 @a>@b (x:up $u))\n(ok #b.1 @b>@a ^a.1)\n(tell #b.2 @b>@a ^a", "error [#b.1] ok-for-ask")
	expect(".9 true)\n(tell #b.3 @b>@a (x:cut", "error [#b.2] bad-reply")
	expect("\n(end #b.4 @b>@a)\n", "error syntax")
	interrupt()
	expect("", "warning [#a.1] open-ask")
	expect("", "4 messages, 3 errors, 1 warnings")
	if got := <-status; got != statusFailed {
		t.Errorf("status %d", got)
	}
}
