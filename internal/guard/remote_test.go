package guard

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/internal/testing/mcptest"
)

// tour returns what the official client gets from each feature of the test server.
func tour(t *testing.T, transport mcp.Transport) string {
	ctx, progress := t.Context(), make(chan float64, 1)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tour"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params.Progress },
	}).Connect(ctx, transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	var text strings.Builder
	note := func(result any, err error) {
		if err != nil {
			t.Fatal(err)
		}
		_ = json.NewEncoder(&text).Encode(result)
	}
	note(session.InitializeResult(), nil)
	for tool, err := range session.Tools(ctx, nil) {
		note(tool, err)
	}
	note(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet"}))
	note(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "test://note"}))
	for _, call := range [][2]string{{"pay", `{"to":"東京","amount":5}`}, {"image", "{}"}, {"fail", `{"text":"no"}`}, {"confirm", "{}"}, {"progress", "{}"}} {
		note(session.CallTool(ctx, &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": 1}, Name: call[0], Arguments: json.RawMessage(call[1])}))
	}
	note(<-progress, nil)
	return text.String()
}

func TestTheClientCannotTell(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		for _, remote := range []bool{false, true} {
			t.Run(fmt.Sprintf("legacy=%t,remote=%t", legacy, remote), func(t *testing.T) {
				r := newRig(t, rules)
				command := mcptest.Command("-page", "4", fmt.Sprint("-legacy=", legacy))
				var direct mcp.Transport = &mcp.CommandTransport{Command: exec.Command(command[0], command[1:]...)}
				if r.Server = (Program{Args: command}); remote {
					server := httptest.NewServer(mcptest.Handler(mcptest.Options{Legacy: legacy, PageSize: 4}))
					t.Cleanup(server.Close)
					direct, r.Server = &mcp.StreamableClientTransport{Endpoint: server.URL}, Remote{URL: server.URL}
				}
				in, out, end := r.run()
				if want, got := tour(t, direct), tour(t, &mcp.IOTransport{Reader: out, Writer: in}); got != want {
					t.Errorf("through the guard:\n%s\nwithout it:\n%s", got, want)
				}
				if err := end(); err != nil {
					t.Error(err)
				}
				r.counts(r.transcript(), "(ok ", 5) // the second round trip of confirm goes on under its ok
				r.counts(r.transcript(), "(done ", 4)
				r.audit()
			})
		}
	}
}

func TestARemoteFaultIsNeverRepeated(t *testing.T) {
	r := newRig(t, "")
	var posts atomic.Int32
	var answer atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		m := messageOf(body)
		switch tool := m.params.text("name"); {
		case request.Header.Get("Authorization") != "Bearer x":
			http.Error(w, "who?", http.StatusUnauthorized)
		case request.Header.Get("Last-Event-ID") == "7":
			w.Header().Set("Content-Type", mediaEvents)
			fmt.Fprintf(w, ": hello\r\ndata: {\"id\":%s,\r\ndata: \"result\":{\"content\":[{\"type\":\"text\",\"text\":\"late\"}]}}\r\n\r\n", answer.Load())
		case !m.isRequest():
			w.WriteHeader(http.StatusAccepted)
		case tool == "":
			fmt.Fprintf(w, `{"id":%s,"result":{"tools":[]}}`, m.id)
		case posts.Add(1) > 0 && tool == "drop":
			panic(http.ErrAbortHandler)
		case tool == "moved":
			http.Redirect(w, request, "/", http.StatusTemporaryRedirect)
		case tool == "denied":
			http.Error(w, "not you", http.StatusForbidden)
		case tool == "resumed":
			answer.Store(string(m.id))
			w.Header().Set("Content-Type", mediaEvents)
			fmt.Fprint(w, "id: 7\nretry: 1\ndata:\n\n")
		case m.params.get("task") != nil:
			fmt.Fprintf(w, `{"id":%s,"result":{"task":{"taskId":"T"}}}`, m.id)
		default:
			fmt.Fprintf(w, `{"id":%s,"result":{"content":[{"type":"text","text":"of the task"}]}}`, m.id)
		}
	}))
	t.Cleanup(server.Close)
	r.Server = Remote{URL: server.URL + "/?key=SECRET", Header: http.Header{"Authorization": {"Bearer x"}}}
	p, _ := r.start()
	r.refused(p.Call("drop", "{}"), "outcome is unknown")
	r.refused(p.Call("moved", "{}"), "307")
	r.refused(p.Call("denied", "{}"), "was not made", "403")
	r.has(p.Call("resumed", "{}").Text(), "late")
	p.Await(p.Request(methodCall, `{"name":"slow","task":{}}`))
	p.Await(p.Request(methodTaskResult, `{"name":"slow","taskId":"T"}`))
	if posts.Load() != 6 {
		t.Errorf("6 requests took %d posts", posts.Load())
	}
	r.counts(r.transcript(), "coop:interrupted", 2)
	r.counts(r.transcript(), "SECRET", 0)
	r.has(r.transcript(), `"of the task"`)
}
