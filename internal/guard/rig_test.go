package guard

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/testing/mcptest"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

const rules = `
(fact t:seen :args [(path text)] :ret any :from [(t:read :path $path)])
(rule inside :gloss "Stay in /work." :on (t:write :path $p) :must (calc:within $p "/work"))
(rule read-first :gloss "Read what is old before you write it." :on (t:write :path $p) :when (calc:matches $p "old") :must (!= (t:seen $p) null))
(rule large :gloss "Large sums are approved." :on (t:pay :amount $n) :when (> $n 100) :approval @manager)
(rule confirm-once :on (t:confirm) :once [])`

// A rig is a store and a server's journal, which several guards may share.
type rig struct {
	*testing.T
	Options
	journal string
}

func parseRules(text string, redacted ...string) (*Rules, error) {
	if text == "" {
		return NewRules("t", nil, redacted)
	}
	file, err := vocab.Read("rules.aicl", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return NewRules("t", []vocab.Source{file}, redacted)
}

func newRig(t *testing.T, text string, redacted ...string) *rig {
	t.Parallel()
	r := &rig{T: t, journal: filepath.Join(t.TempDir(), "journal")}
	r.Options = Options{
		Bus: bus.New(bus.NewMemoryStore(), bus.Options{}), Conv: "guard-t", Folder: t.TempDir(), StoreFlags: []string{"--dir", "/my store"},
		Server: Program{Args: mcptest.Command("-journal", r.journal, "-page", "3", "-banner")}, Logger: slog.New(slog.DiscardHandler),
	}
	var err error
	if r.Rules, err = parseRules(text, redacted...); err != nil {
		t.Fatal(err)
	}
	return r
}

// run starts a guard. The function closes its input, and returns its error.
func (r *rig) run() (io.WriteCloser, io.ReadCloser, func() error) {
	guardIn, in := io.Pipe()
	out, guardOut := io.Pipe()
	ended, opts := make(chan error, 1), r.Options
	go func() {
		ended <- Run(context.Background(), opts, guardIn, guardOut)
		guardIn.Close()
		guardOut.Close()
	}()
	end := sync.OnceValue(func() error {
		in.Close()
		return <-ended
	})
	r.Cleanup(func() { _ = end() })
	return in, out, end
}

func (r *rig) start() (*mcptest.Peer, func() error) {
	in, out, end := r.run()
	return mcptest.NewPeer(r, in, out).Initialize(), end
}

// served returns the calls that reached the server.
func (r *rig) served() string {
	text, _ := os.ReadFile(r.journal)
	return string(text)
}

func (r *rig) transcript() (text string) {
	for entry, err := range r.Bus.Read(r.Context(), r.Conv, 0) {
		if err != nil {
			r.Fatal(err)
		}
		text += entry.Text + "\n"
	}
	return text
}

// nth waits for the nth message of an act.
func (r *rig) nth(n int, act ast.Act) *ast.Message {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	for entry, err := range r.Bus.Follow(ctx, r.Conv, 0) {
		if err != nil {
			r.Fatalf("%v in:\n%s", err, r.transcript())
		}
		if entry.Message.Act == act {
			if n--; n == 0 {
				return entry.Message
			}
		}
	}
	return nil
}

// answer answers the nth proposal.
func (r *rig) answer(n int, act ast.Act) {
	m := &ast.Message{Act: act, To: "t", ReplyTo: r.nth(n, ast.Prop).ID}
	if act == ast.Rej {
		m = m.With(ast.KeyWhy, ast.NL("en", "too much"))
	}
	if _, err := (client.Client{Bus: r.Bus, Name: "manager"}).Open(r.Conv, nil).Send(r.Context(), m); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) audit() {
	r.Helper()
	if findings := r.findings(); len(findings) > 0 {
		r.Errorf("%v in:\n%.3000s", findings, r.transcript())
	}
}

// findings returns those of the conversation under the vocabulary that the guard saved.
func (r *rig) findings() (findings diag.List) {
	r.Helper()
	v, err := vocab.Load(filepath.Join(r.Folder, "t.aicl"))
	if err != nil {
		r.Fatal(err)
	}
	log := validate.New(validate.Options{Vocabulary: v})
	for entry, err := range r.Bus.Read(r.Context(), r.Conv, 0) {
		if err != nil {
			r.Fatal(err)
		}
		findings = append(findings, log.Add(entry.Message)...)
	}
	r.has(r.transcript(), v.Digest())
	return findings
}

func (r *rig) has(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func (r *rig) counts(text, part string, want int) {
	r.Helper()
	if got := strings.Count(text, part); got != want {
		r.Errorf("%q is %d times, not %d, in:\n%.3000s", part, got, want, text)
	}
}

func (r *rig) allowed(l mcptest.Line) {
	r.Helper()
	if l.Result.IsError || len(l.Result.Content) == 0 {
		r.Errorf("a call failed: %.500s", l.Raw)
	}
}

func (r *rig) refused(l mcptest.Line, words ...string) {
	r.Helper()
	if !l.Result.IsError {
		r.Errorf("a call was not refused: %.500s", l.Raw)
	}
	r.has(l.Text(), words...)
}
