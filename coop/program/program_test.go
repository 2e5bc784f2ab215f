//go:build unix

package program

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/internal/procgroup"
)

// work runs a script on a task with those inputs, and returns its artifact and that one's bytes.
func work(t *testing.T, script, inputs string) (coop.Artifact, string, error) {
	t.Helper()
	dir := t.TempDir()
	term, err := codec.ParseTerm("(coop:plan [(coop:task t1 s :in {" + inputs + "})])")
	plan, planErr := coop.ParsePlan(term)
	if err := cmp.Or(err, planErr, os.WriteFile(filepath.Join(dir, "script"), []byte(script), 0o700)); err != nil {
		t.Fatal(err)
	}
	args := []string{"sh", "script"}
	if strings.HasPrefix(script, "#") {
		args = []string{"./script"}
	}
	job := &coop.Job{Task: plan.Tasks[0], Bus: coop.NewBus(coop.NewMemoryStore(), coop.BusOptions{})}
	artifact, err := Program{Args: args, Dir: dir}.Work(t.Context(), job)
	if err != nil {
		return artifact, "", err
	}
	r, err := artifact.Open(t.Context(), job.Bus)
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(r)
	return artifact, string(content), err
}

// echo answers with a file that holds the request and the files that it names.
const echo = `read -r task; cd "$(printf %s "$task" | sed 's/.*"dir":"\(.*\)"}/\1/')"
{ ls -A; printf '%s\n' "$task"; cat ../in/*; } > ../said; mv ../said said.json
echo '{"type":"data","path":"said.json"}'`

func TestWhatAProgramIsGiven(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	artifact, said, err := work(t, echo, `s "$(x) \"é\"" w word n 12345678901234567890 q 18.5C l [1.5 true null] m {k @a} t (nl en "free text")
		z (coop:artifact a :type text :task t0 :content "earlier work")`)
	if err != nil || artifact.Type != "data" || artifact.MIME != "application/json" || artifact.Data == nil {
		t.Fatalf("got %+v, %v", artifact, err)
	}
	const want = `{"task":"t1","skill":"s","in":{"l":[1.5,true,null],"m":{"k":"@a"},"n":12345678901234567890,"q":"18.5C",` +
		`"s":"$(x) \"é\"","t":"free text","w":"word","z":{"type":"text","mime":"text/plain","path":"`
	if !strings.HasPrefix(said, want) || !strings.HasSuffix(said, "\nearlier work") {
		t.Errorf("it was given\n%s\nwant\n%s…", said, want)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%v is left among the temporary files", left)
	}
}

func TestAFileKeepsAnExtensionThatNoMediaTypeTells(t *testing.T) {
	for file, want := range map[string]string{"m.xyzzy": ".xyzzy", "m.tiff": ".tiff", "m.PNG": ".png", "m": ".bin", "m.a b": ".bin"} {
		artifact, _, err := work(t, `: > '`+file+`'; echo "{\"type\":\"file\",\"path\":\"$PWD/`+file+`\"}"`, "")
		if artifact.Task = "t1"; Extension(artifact) != want || err != nil {
			t.Errorf("%s: got %s, %v", file, Extension(artifact), err)
		}
	}
	if _, said, _ := work(t, echo, `x (coop:artifact t0-out.xyzzy :type file :task t0 :content "x")`); !strings.Contains(said, `/1.xyzzy"`) {
		t.Errorf("it was given %s", said)
	}
}

func TestAWriteProtectedFolderIsRemovedToo(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	_, _, err := work(t, `cd "$TMPDIR"/*/work && mkdir kept && : > kept/file && chmod 500 kept && echo '{"type":"text","content":""}'`, "")
	if left, _ := os.ReadDir(scratch); len(left) > 0 || err != nil {
		t.Errorf("%v is left; %v", left, err)
	}
}

func TestTheStderrOfAnOverdueProgramIsLogged(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "said"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		defer stop()
		_, _ = os.ReadFile(filepath.Join(dir, "said"))
	}()
	var log strings.Builder
	p := Program{Args: []string{"sh", "-c", "echo no database >&2; : > said; sleep 3600"}, Dir: dir, Logger: slog.New(slog.NewTextHandler(&log, nil))}
	do := ast.NewMessage(ast.Do, "hub.1", "hub", "w").With(ast.KeyBy, ast.Time(time.Unix(0, 0)))
	if _, err := p.Work(ctx, &coop.Job{Message: do}); err == nil || !strings.Contains(log.String(), "no database") {
		t.Errorf("got %v, and the log %q", err, &log)
	}
}

func TestRepliesAsOtherSystemsPrintThem(t *testing.T) {
	for _, script := range []string{
		`printf '\357\273\277{"type":"text","content":"é"}\r\n'`,
		`printf '{\n "type": "text",\n "content": "\\u00e9",\n "path": null\n}'; echo chatter >&2`,
	} {
		if _, content, err := work(t, script, ""); content != "é" || err != nil {
			t.Errorf("%s: got %q, %v", script, content, err)
		}
	}
}

func TestAProgramThatGoesWrongFailsWithTheReason(t *testing.T) {
	for script, want := range map[string]string{
		`echo first >&2; echo last >&2; exit 3`:  "internal: sh ended with exit status 3; its stderr ends: first\nlast",
		`kill -9 $$`:                             "internal: sh ended with signal: killed",
		`yes`:                                    "limit: sh wrote more than 32 MiB",
		`yes >&2`:                                "limit: sh wrote more than 32 MiB",
		`true`:                                   "parse: sh printed nothing",
		`echo Hello there; echo oh >&2`:          `parse: sh printed "Hello there"`,
		`printf '{"type":"a","content":"\351"}'`: "parse: sh printed text that is not UTF-8",
		`printf '\357\273\277{"type":"a","content":"\351"}'`: "not UTF-8",
		`printf '{\000}\000'`:                                "not UTF-8",
		`printf %s '{"type":"a","content":"\udce9"}'`:        "not UTF-8",
		`kill -s TTIN 0; sleep 3600`:                         "internal: sh tried to use the terminal", // as the system does on a read
		`kill -s TTOU 0; sleep 3600`:                         "internal: sh tried to use the terminal", // and when echo is turned off
		`echo null`:                                          `parse: sh printed no "type"`,
		`echo '{"type":"text"}'`:                             `parse: sh must print either "content" or "path"`,
		`echo '{"type":"text","content":7}'`:                 "parse: sh printed",
		`echo '{"type":"text","contents":""}'`:               `parse: sh printed the member "contents"`,
		`echo '{"type":"a","content":""}{}'`:                 "parse: sh printed",
		`echo '{"type":"a","path":"x.png"}'`:                 `not-found: sh named no file that can be read: there is no file "x.png"`,
		"#!/bin/sh\r\necho\r\n":                              "ends in LF, not CRLF",
		"# no interpreter\n":                                 "a script starts with #!",
	} {
		if _, _, err := work(t, script, ""); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 2*procgroup.QuotedBytes {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
}

func TestAFileURIIsNeverOpened(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mine.txt")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, _, err := work(t, echo, `x (coop:artifact a :type text :task t0 :uri "file://`+file+`")`); err == nil || !strings.Contains(err.Error(), "never opened") {
		t.Errorf("got %v", err)
	}
}

func TestAFailureQuotesNoKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-QQQQQQQQQQQQQQQQQQQQ")
	for _, script := range []string{
		`set -x; false "Authorization: Bearer $OPENAI_API_KEY"`,
		`echo "$OPENAI_API_KEY"`,
		`printf '%s%2040s' "$OPENAI_API_KEY" end >&2; exit 1`, // the quotation starts inside it
	} {
		if _, _, err := work(t, script, ""); err == nil || strings.Contains(err.Error(), "Q") || !strings.Contains(err.Error(), "****") {
			t.Errorf("%s: got %.200v", script, err)
		}
	}
}
