package model_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aicl-go/aicl/coop/model"
)

func refusal(status int, message string) answer {
	return answer{status: status, body: fmt.Sprintf(`{"error":{"message":%q}}`, message)}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for _, first := range []answer{
		{}, // the connection is dropped
		{200, `{"choi`, http.Header{"Content-Length": {"99"}}},
		ok(" \n"),
		ok(`{"error":{"code":502,"message":"again"}}`),
		ok(`{"error":{"code":"429","message":"again"}}`),
		ok(`{"error":"again"}`),
		ok(`{"type":"error","error":{"type":"overloaded_error","message":"again"}}`),
		ok(`{"choices":[{"finish_reason":"error","message":{"content":"(N"},"error":{"code":503,"message":"again"}}]}`),
	} {
		for name, hello := range hellos {
			f := serve(t, first, ok(hello))
			if reply, err := f.ask(t, name); err != nil || reply.Text != "(K)" || len(f.waits) != 1 {
				t.Errorf("%s after %v: got %+v, %v after waiting %v", name, first, reply, err, f.waits)
			}
		}
	}
	f := serve(t, answer{})
	if _, err := f.ask(t, "openai:m"); err == nil || len(f.seen()) != 4 {
		t.Errorf("got %v after %d requests", err, len(f.seen()))
	}
}

func TestTheWaitIsFoundWhereverItIsSaid(t *testing.T) {
	for want, first := range map[time.Duration]answer{
		1500 * time.Millisecond: {429, "", http.Header{"Retry-After-Ms": {"1500"}, "Retry-After": {"2"}}},
		37 * time.Second:        {status: 429, body: `{"error":{"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay": "37s"}]}}`},
		2500 * time.Millisecond: {status: 429, body: `{"error":{"message":"Please retry in 2.5s.","details":[{"retryDelay":"2s"}]}}`},
		20 * time.Millisecond:   refusal(429, "Please try again in 20ms."),
		time.Minute:             refusal(200, "Please try again in 1m0s."),
		9 * time.Second:         refusal(429, "Please retry after 9 seconds."),
		6 * time.Second:         {429, "", http.Header{"X-Ratelimit-Reset-Tokens": {"6s"}, "X-Ratelimit-Reset-Requests": {"9h"}, "X-Ratelimit-Remaining-Requests": {"5"}}},
		4 * time.Second:         {status: 429, body: fmt.Sprintf(`{"error":{"metadata":{"headers":{"X-RateLimit-Reset":"%d"}}}}`, epoch.UnixMilli()+4000)},
	} {
		f := serve(t, first, ok(openAIHello))
		if _, err := f.ask(t, "openai:m"); err != nil || !slices.Equal(f.waits, []time.Duration{want}) {
			t.Errorf("%v: waited %v, %v", first, f.waits, err)
		}
	}
}

func TestFaultsAreClassifiedAndNotSentAgain(t *testing.T) {
	for want, answers := range map[error][]answer{
		model.ErrContextFull: {
			{status: 400, body: `{"error":{"message":"no","code":"context_length_exceeded"}}`},
			refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"),
			refusal(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
			refusal(400, "'max_tokens' or 'max_completion_tokens' is too large. This model's maximum context length is 8 tokens"),
			refusal(500, "Context size has been exceeded."),
			refusal(200, "the request exceeds the available context size"),
		},
		model.ErrDenied: {refusal(401, "no"), refusal(403, "no"), refusal(400, "Incorrect API key provided"), refusal(400, "API key expired.")},
	} {
		for _, a := range answers {
			f := serve(t, a)
			if _, err := f.ask(t, "openai:m"); !errors.Is(err, want) || len(f.seen()) != 1 {
				t.Errorf("%v: got %v after %d requests", a, err, len(f.seen()))
			}
		}
	}
}

// bodies returns what two calls under a grammar send to a server that gives these answers.
func bodies(t *testing.T, answers ...answer) (sent []string) {
	t.Helper()
	f, request := serve(t, answers...), question()
	request.Grammar.GBNF = "GRAMMAR"
	m := f.open(t, "openai:m", model.ServerAuto)
	for range 2 {
		if reply, err := m.Generate(t.Context(), request); err != nil || reply.Text != "(K)" {
			t.Fatalf("got %+v, %v", reply, err)
		}
	}
	for _, r := range f.seen() {
		sent = append(sent, r.body)
	}
	return sent
}

func TestTheServerIsLearned(t *testing.T) {
	for sign, field := range map[string]string{`"timings":{}`: `,"grammar":`, `"prompt_logprobs":null`: `"structured_outputs":`} {
		if sent := bodies(t, ok("{"+sign+","+openAIHello[1:])); strings.Count(sent[1], "GRAMMAR") != 1 || !strings.Contains(sent[1], field) {
			t.Errorf("after %s: %s", sign, sent[1])
		}
	}
	sent := bodies(t, refusal(400, "Use 'max_completion_tokens' instead."), ok(openAIHello))
	if later := strings.Join(sent[1:], ""); len(sent) != 3 || strings.Contains(later, "max_tokens") || !strings.Contains(later, `"max_completion_tokens":4096`) {
		t.Errorf("sent %v", sent)
	}
	sent = bodies(t, ok(`{"choices":[{"finish_reason":"stop","message":{"content":"","reasoning_content":"(N)"}}]}`), ok(openAIHello))
	if len(sent) != 3 || strings.Contains(sent[1]+sent[2], "GRAMMAR") {
		t.Errorf("after a reply that was all reasoning: %v", sent)
	}
}

func TestATruncatedPromptIsWarnedOf(t *testing.T) {
	for _, text := range []string{strings.Repeat("The tide was at 3 m. ", 1000), strings.Repeat("潮位三米", 4000)} {
		for counted, warns := range map[int]bool{0: false, 2048: true, 7000: false} {
			f := serve(t, ok(fmt.Sprintf(`{"usage":{"prompt_tokens":%d},%s`, counted, openAIHello[1:])))
			_, err := f.open(t, "openai:m", "").Generate(t.Context(), model.Request{Turns: []model.Turn{{Role: model.User, Text: text}}})
			if err != nil || strings.Contains(f.log.String(), "truncated") != warns {
				t.Errorf("%d tokens: %v, %s", counted, err, &f.log)
			}
		}
	}
}

func TestHostedModelsGetRoomToThink(t *testing.T) {
	for name, hello := range hellos {
		var limits []bool // whether each request had the high one
		client := &http.Client{Transport: transport(func(r *http.Request) (int, []byte) {
			body, _ := io.ReadAll(r.Body)
			if limits = append(limits, strings.Contains(string(body), ":16000")); len(limits) == 2 {
				return 400, []byte(refusal(400, "max_tokens: 16000 > 4096, which is the maximum for this model").body)
			}
			return 200, []byte(hello)
		})}
		m := open(t, name, model.Options{Client: client, Getenv: func(string) string { return secret }})
		for range 3 {
			if _, err := m.Generate(t.Context(), question()); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(limits, []bool{true, true, false, false}) || model.MaxTokens(m) != model.DefaultMaxTokens {
			t.Errorf("%s: %v", name, limits)
		}
	}
}

func TestTheMakersVariables(t *testing.T) {
	env := map[string]string{"ANTHROPIC_BASE_URL": "https://gateway.test/a/", "ANTHROPIC_API_KEY": "a", "GOOGLE_API_KEY": "google", "GEMINI_API_KEY": "gemini", "AICL_MODEL_API_KEY": "other"}
	for _, c := range []struct{ name, url, want string }{
		{"anthropic:m", "", "gateway.test/a/v1/messages a"},
		{"anthropic:m", "https://file.test", "file.test/v1/messages other"},
		{"gemini:m", "", "generativelanguage.googleapis.com/v1beta/models/m:generateContent google"},
	} {
		var got string
		client := &http.Client{Transport: transport(func(r *http.Request) (int, []byte) {
			got = strings.TrimPrefix(r.URL.String(), "https://") + " " + r.Header.Get("X-Api-Key") + r.Header.Get("X-Goog-Api-Key")
			return 200, []byte(hellos[c.name])
		})}
		m := open(t, c.name, model.Options{URL: c.url, Client: client, Getenv: func(name string) string { return env[name] }})
		if _, err := m.Generate(t.Context(), question()); err != nil || got != c.want {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}

func TestAKeyIsNoModelsName(t *testing.T) {
	for _, name := range []string{"sk-ant-api03-made-up", "anthropic:sk-ant-api03-made-up"} {
		if _, err := model.Open(name, model.Options{Getenv: environment("ANTHROPIC_API_KEY")}); err == nil || strings.Contains(err.Error(), "made-up") {
			t.Errorf("got %v", err)
		}
	}
}
