package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/internal/testing/modeltest"
)

const mcpTestKey = "sk-test-0123456789abcdef"

// An mcpProcess is a real `aicl mcp` with the SDK's client on its pipes.
type mcpProcess struct {
	t              *testing.T
	cmd            *exec.Cmd
	session        *mcp.ClientSession
	stdout, stderr bytes.Buffer // complete once end has returned
	drained        chan error
}

func startMCP(t *testing.T, flags ...string) *mcpProcess {
	p := &mcpProcess{t: t, cmd: exec.CommandContext(t.Context(), "aicl", append([]string{"mcp", "--wait=600"}, flags...)...), drained: make(chan error, 1)}
	p.cmd.Env = append(os.Environ(), "OPENAI_API_KEY="+mcpTestKey, "AICL_MODEL_API_KEY=", tokenVariable+"=", "GORACE=atexit_sleep_ms=0")
	p.cmd.Stderr = &p.stderr
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil {
		t.Fatal(err)
	}
	toClient, fromServer := io.Pipe()
	go func() {
		_, _ = io.Copy(io.MultiWriter(&p.stdout, fromServer), stdout) // until the client leaves
		_, err := io.Copy(&p.stdout, stdout)
		p.drained <- errors.Join(err, fromServer.Close())
	}()
	var err error
	if p.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: toClient, Writer: stdin}, nil); err != nil {
		t.Fatal(err)
	}
	return p
}

// expect calls a tool, with a message unless that is empty, and wants each of parts in its text.
func (p *mcpProcess) expect(tool, message string, parts ...string) {
	p.t.Helper()
	arguments := map[string]string{}
	if message != "" {
		arguments["message"] = message
	}
	result, err := p.session.CallTool(p.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		p.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Errorf("%s: no %.80q in:\n%.2000s", tool, part, text)
		}
	}
}

// end closes the server's input, and wants status 0, nothing but protocol on its output, and the key nowhere.
func (p *mcpProcess) end() {
	p.t.Helper()
	if err := errors.Join(p.session.Close(), <-p.drained, p.cmd.Wait()); err != nil {
		p.t.Errorf("%v, after: %s", err, &p.stderr)
	}
	for line := range bytes.Lines(p.stdout.Bytes()) {
		if _, err := jsonrpc.DecodeMessage(line); err != nil {
			p.t.Errorf("%v, of the line: %.200s", err, line)
		}
	}
	if strings.Contains(p.stdout.String()+p.stderr.String(), mcpTestKey) {
		p.t.Error("the key was shown")
	}
}

func writeModelTeam(t *testing.T, replies ...modeltest.Reply) string {
	path := filepath.Join(t.TempDir(), "team.aicl")
	text := fmt.Sprintf(`(agent poet :skills [write] :model "openai:m" :url %q)
(recipe :match ["sing"] :plan (coop:plan [(coop:task t1 sing)])) ; a warning
(recipe :plan (coop:plan [(coop:task t1 write :in {prompt $goal})]))`, modeltest.Serve(t, replies...).URL)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMCPOverStdio(t *testing.T) {
	const exact = `9007199254740993 -123456789012345678901234567890 "東京 🗼 é e\u0301 <&> ` + "\u2028\""
	canonical := strings.Replace(exact, `\u0301`, "\u0301", 1)
	p := startMCP(t, "--name", "claude", "--team", writeModelTeam(t,
		modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"0"}}},
		modeltest.Reply{Text: `(Z (coop:artifact a1 :type text :content "古池や"))`},
		modeltest.Reply{Text: `(N :w [` + exact + `])`},
		modeltest.Reply{Status: http.StatusUnauthorized},
	))
	p.expect("aicl_capabilities", "", "(coop:capability write :agent @poet)")
	p.expect("aicl_send", `(do >hub (coop:goal (nl ja "俳句")))`, "(done #hub.", `:content "古池や"`)
	p.expect("aicl_send", `(do >poet (coop:task t1 write :in {n [`+exact+`]}))`, ":why ["+canonical+"]")
	p.expect("aicl_transcript", "", "{n ["+canonical+"]}")
	p.expect("aicl_send", `(do >hub (coop:goal (nl en "more")))`, ":code denied", "401")

	fits := strings.Repeat(`\"`, 400_000) // over 1 MiB on the wire, which escapes it again
	p.expect("aicl_send", `(tell >* "`+fits+`")`, "sent as #claude.4")
	p.expect("aicl_send", `(tell >* "`+strings.Repeat("x", 1<<20)+`")`, "too-large")
	p.expect("aicl_transcript", "", "there is more")
	p.expect("aicl_check", "", "0 errors, 0 warnings")
	p.end()
	for _, want := range []string{"unknown-skill", "429", "tokens out"} {
		if !strings.Contains(p.stderr.String(), want) {
			t.Errorf("no %q on stderr:\n%s", want, &p.stderr)
		}
	}
}

func TestMCPThroughARelay(t *testing.T) {
	team := writeModelTeam(t, modeltest.Says(`(Z (coop:artifact a1 :type text :content "pond"))`)...)
	cmd := exec.CommandContext(t.Context(), "aicl", relayCall("--dir", t.TempDir(), "--sync", "interval", "--team", team)...)
	cmd.Env = append(os.Environ(), tokenVariable+"=", "OPENAI_API_KEY=", "AICL_MODEL_API_KEY=")
	relay, err := startRelayProcess(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer relay.kill()
	ann, bob := startMCP(t, "--relay", relay.url, "--name", "ann"), startMCP(t, "--relay", relay.url, "--name", "@bob")
	ann.expect("aicl_send", `(do >poet (coop:task t1 write))`, `:content "pond"`)
	ann.expect("aicl_capabilities", "", ":agent @poet")
	ann.expect("aicl_send", "(T >bob 9007199254740993)", "sent as #ann.2")
	bob.expect("aicl_send", "", "(tell #ann.2 @ann>@bob 9007199254740993 ")
	ann.end()
	bob.end()
}

func TestMCPAnswersRequestsThatArePipedIn(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "aicl", "mcp", "--wait=600", "--team", writeModelTeam(t, modeltest.Says(`(Z (coop:artifact a1 :type text :content "pond"))`)...))
	cmd.Env = append(os.Environ(), "OPENAI_API_KEY=", "AICL_MODEL_API_KEY=", "GORACE=atexit_sleep_ms=0")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"aicl_send","arguments":{"message":"(do >hub (coop:goal (nl en \"a haiku\")))"}}}
{"jsonrpc":"2.0","id":3,"method":"no/such"}`)
	out, err := cmd.Output()
	if err != nil || bytes.Count(out, []byte("\n")) != 3 || !bytes.Contains(out, []byte("(done #hub.")) {
		t.Errorf("%v, after:\n%s", err, out)
	}
}
