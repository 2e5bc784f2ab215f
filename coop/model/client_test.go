package model_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/model"
)

func busy(status int, retryAfter string) answer {
	return answer{status, `{"error":{"message":"busy"}}`, http.Header{"Retry-After": {retryAfter}}}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	for name, hello := range hellos {
		f := serve(t, busy(429, "7"), busy(529, epoch.Add(30*time.Second).Format(http.TimeFormat)),
			busy(408, epoch.Add(-time.Hour).Format(http.TimeFormat)), ok(hello))
		reply, err := f.ask(t, name)
		if err != nil || reply.Text != "(K)" || !slices.Equal(f.waits, []time.Duration{7 * time.Second, 30 * time.Second, 0}) {
			t.Errorf("%s: got %+v, %v after waiting %v", name, reply, err, f.waits)
		}
		if sent := f.seen(); sent[0].body != sent[3].body {
			t.Errorf("%s: the request changed from %s to %s", name, sent[0].body, sent[3].body)
		}
	}
}

func TestBackoffGrowsAndEnds(t *testing.T) {
	f := serve(t, busy(503, "soon"), busy(500, "-1"), busy(502, "NaN"))
	_, err := f.ask(t, "openai:m")
	if status, isStatus := errors.AsType[*model.StatusError](err); !isStatus || status.Status != 502 || len(f.seen()) != 4 {
		t.Errorf("got %v after %d requests", err, len(f.seen()))
	}
	if len(f.waits) != 3 || f.waits[0] <= 0 || !slices.IsSorted(f.waits) {
		t.Errorf("waited %v", f.waits)
	}
}

func TestCancellingEndsTheWait(t *testing.T) {
	f := serve(t, busy(429, "5"))
	ctx, cancel := context.WithCancel(t.Context())
	f.onWait = cancel
	m := f.open(t, "openai:m", model.ServerAuto)
	for range 2 { // in the wait, and then before sending
		if _, err := m.Generate(ctx, question()); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestErrorsComeAtOnceAndWithoutTheKey(t *testing.T) {
	elsewhere := serve(t, ok(openAIHello))
	for _, c := range []struct {
		answer
		says string
	}{
		{answer{status: 401, body: `{"error":{"message":"bad key ` + secret + `"}}`}, "HTTP 401: bad key [redacted]; check AICL_MODEL_API_KEY"},
		{answer{status: 404, body: `{"error":"no such model"}`}, "HTTP 404: no such model; check the model's name and the URL"},
		{answer{status: 400, body: `{"message":"too\nlong\u001b[0m"}`}, "HTTP 400: too long [0m"},
		{answer{status: 400, body: `{"detail":"` + strings.ReplaceAll(secret, "/", `\/`) + `"}`}, "[redacted]"},
		{answer{status: 403, body: "key=" + url.QueryEscape(secret)}, "key=[redacted]"},
		{answer{status: 400, body: strings.Repeat("x", 385) + secret + strings.Repeat("x", 999)}, "…"},
		{answer{307, "", http.Header{"Location": {elsewhere.url}}}, "redirects are not followed"},
		{busy(429, "3600"), "asks to wait 1h0m0s"},
		{busy(429, "1e999"), "longer than the limit"},
		{ok("<html>" + secret), "not this API's JSON"},
		{ok(`{"id":"x","error":null}`), "no reply"},
		{ok(`{"error":{"code":402,"message":"no credit"}}`), "HTTP 402: no credit"},
		{answer{status: 429, body: `{"error":{"message":"quota","code":"insufficient_quota"}}`}, "HTTP 429: quota"},
		{answer{500, "", http.Header{"X-Should-Retry": {"false"}}}, "HTTP 500"},
		{answer{status: 400, body: `{"error":{"message":"Provider returned error","metadata":{"provider_name":"P","raw":"{\"error\":{\"message\":\"no seed\"}}"}}}`}, "Provider returned error: P: no seed"},
		{answer{status: 400, body: `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`}, "API key not valid.; check AICL_MODEL_API_KEY"},
		{ok(strings.Repeat(" ", 16<<20+1)), "limit of 16 MiB"},
	} {
		for name := range hellos {
			f := serve(t, c.answer)
			_, err := f.ask(t, name)
			if err == nil || !strings.HasPrefix(err.Error(), name) || !strings.Contains(err.Error(), c.says) || len(f.seen()) != 1 {
				t.Fatalf("%s: got %v after %d requests, want %q after one", name, err, len(f.seen()), c.says)
			}
			shown := fmt.Sprintf("%v %s %#v", err, f.log.String(), f.open(t, name, ""))
			if strings.Contains(shown, "/0123") || strings.Contains(shown, "%2F0123") { // the digits alone may be in an address or a time
				t.Errorf("%s shows the key: %s", name, shown)
			}
		}
	}
	if len(elsewhere.seen()) > 0 {
		t.Error("a redirect was followed")
	}
}

func environment(variables ...string) func(string) string {
	return func(name string) string {
		if slices.Contains(variables, name) {
			return "key-of-" + name + "\r\n"
		}
		return ""
	}
}

func TestWhichKeyGoesWhere(t *testing.T) {
	const maker, other = "OPENAI_API_KEY", "AICL_MODEL_API_KEY"
	for _, c := range []struct {
		url       string
		variables []string
		want      string
	}{
		{"", []string{maker, other}, "Bearer key-of-" + maker},
		{"https://eu.api.openai.com/v1", []string{maker}, "Bearer key-of-" + maker},
		{"http://api.openai.com/v1", []string{maker}, ""},
		{"https://api.openai.com.example.test/v1", []string{maker}, ""},
		{"https://models.example.test/v1", []string{maker, other}, "Bearer key-of-" + other},
		{"http://localhost:8080/v1/", []string{maker}, "Bearer key-of-" + maker},
		{"http://[::1]:8080/v1", []string{maker, other}, "Bearer key-of-" + other},
		{"http://127.0.0.1:8080", nil, ""},
	} {
		var got *http.Request
		client := &http.Client{Transport: transport(func(r *http.Request) (int, []byte) {
			got = r
			return http.StatusOK, []byte(openAIHello)
		})}
		m := open(t, "openai:m", model.Options{URL: c.url, Client: client, Getenv: environment(c.variables...)})
		if _, err := m.Generate(t.Context(), question()); err != nil {
			t.Fatal(err)
		}
		if key := got.Header.Get("Authorization"); key != c.want || got.URL.Path != "/v1/chat/completions" {
			t.Errorf("%q: %s got %q, want %q", c.url, got.URL, key, c.want)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	for _, c := range []struct {
		name    string
		options model.Options
		says    string
	}{
		{"anthropic:m", model.Options{}, "set ANTHROPIC_API_KEY"},
		{"gemini:m", model.Options{}, "set GEMINI_API_KEY"},
		{"openai:m", model.Options{}, "set OPENAI_API_KEY"},
		{"gemini:m", model.Options{URL: "https://example.test", Getenv: environment("GEMINI_API_KEY")}, "set AICL_MODEL_API_KEY"},
		{"openai:m", model.Options{Getenv: func(string) string { return "hunter2\nx" }}, "OPENAI_API_KEY holds"},
		{"openai:m", model.Options{URL: "localhost:8080"}, "http://HOST"},
		{"openai:m", model.Options{URL: "http://me:hunter2@example.test"}, "password"},
		{"openai:m", model.Options{URL: "http://example.test", Server: "tgi"}, "llama-server"},
		{"openai:", model.Options{}, "openai:MODEL"},
		{"claude", model.Options{}, "anthropic:MODEL"},
	} {
		if _, err := model.Open(c.name, c.options); err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Open(%q) = %v, want %q", c.name, err, c.says)
		}
	}
}

func TestBadRequestsAreNotSent(t *testing.T) {
	f := serve(t, ok(openAIHello))
	for _, request := range []model.Request{{}, {Turns: []model.Turn{{Text: "hi"}}}, {Turns: question().Turns, MaxTokens: -1}} {
		if _, err := f.open(t, "openai:m", "").Generate(t.Context(), request); err == nil || len(f.seen()) > 0 {
			t.Errorf("%+v was sent", request)
		}
	}
}
