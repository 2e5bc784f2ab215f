package model_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/model"
)

const (
	secret      = "sk-test/0123456789+abcdef"
	openAIHello = `{"choices":[{"finish_reason":"stop","message":{"content":"(K)"}}]}`
)

var (
	epoch = time.Date(2026, 11, 5, 9, 0, 0, 0, time.UTC)
	// hellos holds each provider's shortest good answer.
	hellos = map[string]string{
		"anthropic:m": `{"content":[{"type":"text","text":"(K)"}],"stop_reason":"end_turn"}`,
		"gemini:m":    `{"candidates":[{"content":{"parts":[{"text":"(K)"}]},"finishReason":"STOP"}]}`,
		"openai:m":    openAIHello,
	}
)

func question() model.Request {
	return model.Request{Turns: []model.Turn{{Role: model.User, Text: "hi"}}}
}

type answer struct {
	status int
	body   string
	header http.Header
}

func ok(body string) answer { return answer{status: http.StatusOK, body: body} }

type received struct {
	path, body string
	header     http.Header
}

// A fake is a local server that gives its answers in turn, the last for ever, and a clock that never waits.
type fake struct {
	url string
	log bytes.Buffer

	mu       sync.Mutex
	requests []received
	waits    []time.Duration
	onWait   func() // if set, waits never end
}

func serve(t *testing.T, answers ...answer) *fake {
	t.Helper()
	f := new(fake)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		a := answers[min(len(f.requests), len(answers)-1)]
		f.requests = append(f.requests, received{r.URL.RequestURI(), string(body), r.Header})
		f.mu.Unlock()
		if a.status == 0 {
			panic(http.ErrAbortHandler) // drops the connection
		}
		maps.Copy(w.Header(), a.header)
		w.WriteHeader(a.status)
		_, _ = io.WriteString(w, a.body)
	}))
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *fake) seen() []received {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}

func (*fake) Now() time.Time { return epoch }

func (f *fake) After(d time.Duration) <-chan time.Time {
	f.waits = append(f.waits, d)
	fired := make(chan time.Time)
	if f.onWait != nil {
		f.onWait()
	} else {
		close(fired)
	}
	return fired
}

func (f *fake) open(t *testing.T, name string, server model.Server) model.Model {
	t.Helper()
	return open(t, name, model.Options{
		URL: f.url, Server: server, Clock: f, Logger: slog.New(slog.NewTextHandler(&f.log, nil)),
		Getenv: func(string) string { return secret },
	})
}

func (f *fake) ask(t *testing.T, name string) (model.Reply, error) {
	t.Helper()
	return f.open(t, name, model.ServerAuto).Generate(context.Background(), question())
}

func open(tb testing.TB, name string, options model.Options) model.Model {
	tb.Helper()
	m, err := model.Open(name, options)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// A transport answers in memory, so that a test can name any host without reaching it.
type transport func(*http.Request) (status int, body []byte)

func (answer transport) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body := answer(r)
	return &http.Response{StatusCode: status, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

func requireJSON(t *testing.T, got, want string) {
	t.Helper()
	var a, b any
	if json.Unmarshal([]byte(got), &a) != nil || json.Unmarshal([]byte(want), &b) != nil || !reflect.DeepEqual(a, b) {
		t.Errorf("sent\n%s\nwant\n%s", got, want)
	}
}
