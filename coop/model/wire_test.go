package model_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/coop/model"
)

func TestRequests(t *testing.T) {
	request := model.Request{
		System:    "rules",
		Turns:     []model.Turn{{Role: model.User, Text: "東京?"}, {Role: model.Assistant, Text: " "}, {Role: model.User, Text: "again"}},
		MaxTokens: 50, Temperature: new(0.0), Seed: new(int32(7)),
		Grammar: model.Grammar{GBNF: "G", Lark: "L"},
	}
	const chat = `{"model":"m","temperature":0,"seed":7,"messages":[{"role":"system","content":"rules"},
		{"role":"user","content":"東京?"},{"role":"assistant","content":"[empty]"},{"role":"user","content":"again"}],`
	const noThinking = `"chat_template_kwargs":{"enable_thinking":false}}`
	const chatPath = "/v1/chat/completions"
	bearer := map[string]string{"Authorization": "Bearer " + secret}
	for _, c := range []struct {
		name   string
		server model.Server
		format model.GrammarFormat
		path   string
		header map[string]string
		body   string
	}{
		{"anthropic:m", "", model.NoGrammar, "/v1/messages", map[string]string{"x-api-key": secret, "anthropic-version": "2023-06-01"},
			`{"model":"m","max_tokens":50,"temperature":0,"system":[{"type":"text","text":"rules"}],"messages":[
			{"role":"user","content":[{"type":"text","text":"東京?"}]},{"role":"assistant","content":[{"type":"text","text":"[empty]"}]},
			{"role":"user","content":[{"type":"text","text":"again"}]}]}`},
		{"gemini:m", "", model.NoGrammar, "/v1beta/models/m:generateContent", map[string]string{"x-goog-api-key": secret},
			`{"systemInstruction":{"parts":[{"text":"rules"}]},"generationConfig":{"maxOutputTokens":50,"temperature":0,"seed":7},"contents":[
			{"role":"user","parts":[{"text":"東京?"}]},{"role":"model","parts":[{"text":"[empty]"}]},{"role":"user","parts":[{"text":"again"}]}]}`},
		{"openai:m", model.ServerAuto, model.GBNF, chatPath, bearer, chat + `"max_tokens":50,"grammar":"G","structured_outputs":{"grammar":"G"},` + noThinking},
		{"openai:m", model.ServerLlama, model.GBNF, chatPath, bearer, chat + `"max_tokens":50,"grammar":"G",` + noThinking},
		{"openai:m", model.ServerVLLM, model.GBNF, chatPath, bearer, chat + `"max_tokens":50,"structured_outputs":{"grammar":"G"}}`},
		{"openai:m", model.ServerPlain, model.NoGrammar, chatPath, bearer, chat + `"max_tokens":50}`},
		{"openai:m", model.ServerOpenAI, model.Lark, chatPath, bearer, chat + `"max_completion_tokens":50,
			"tool_choice":{"type":"custom","custom":{"name":"reply"}},"tools":[{"type":"custom","custom":{"name":"reply",
			"description":"Sends your whole reply.","format":{"type":"grammar","grammar":{"syntax":"lark","definition":"L"}}}}]}`},
	} {
		t.Run(c.name+string(c.server), func(t *testing.T) {
			f := serve(t, ok(hellos[c.name]))
			m := f.open(t, c.name, c.server)
			if _, err := m.Generate(t.Context(), request); err != nil {
				t.Fatal(err)
			}
			got := f.seen()[0]
			if got.path != c.path || m.GrammarFormat() != c.format {
				t.Errorf("path %q and format %q, want %q and %q", got.path, m.GrammarFormat(), c.path, c.format)
			}
			for name, want := range c.header {
				if got.header.Get(name) != want {
					t.Errorf("%s is %q, want %q", name, got.header.Get(name), want)
				}
			}
			requireJSON(t, got.body, c.body)
		})
	}
}

func TestBareRequestSendsOnlyDefaults(t *testing.T) {
	for _, server := range []model.Server{model.ServerAuto, model.ServerLlama, model.ServerVLLM} {
		f := serve(t, ok(openAIHello))
		if _, err := f.open(t, "openai:qwen3:4b", server).Generate(t.Context(), question()); err != nil {
			t.Fatal(err)
		}
		requireJSON(t, f.seen()[0].body, `{"model":"qwen3:4b","max_tokens":4096,"messages":[{"role":"user","content":"hi"}]}`)
	}
}

func TestReplies(t *testing.T) {
	limit, refusal := model.StopLimit, model.StopRefusal
	for _, c := range []struct {
		name, body string
		want       model.Reply
	}{
		{"anthropic:m", `{"content":[{"type":"thinking","thinking":"(N)"},{"type":"text","text":"(K"},{"type":"text","text":")"}],"stop_reason":"end_turn",
			"stop_details":null,"usage":{"input_tokens":1,"cache_read_input_tokens":2,"cache_creation_input_tokens":4,"output_tokens":9}}`,
			model.Reply{Text: "(K)", Usage: model.Usage{Input: 7, Output: 9}}},
		{"anthropic:m", `{"content":[],"stop_reason":"end_turn"}`, model.Reply{}},
		{"anthropic:m", `{"content":[{"type":"text","text":"(K"}],"stop_reason":"max_tokens"}`, model.Reply{Text: "(K", Stop: limit}},
		{"anthropic:m", `{"content":[],"stop_reason":"refusal","stop_details":{"explanation":"no"}}`, model.Reply{Text: "no", Stop: refusal}},
		{"gemini:m", `{"candidates":[{"content":{"parts":[{"text":"(N)","thought":true},{"text":"(K)"}]},"finishReason":"STOP"}],
			"usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":4,"thoughtsTokenCount":5}}`,
			model.Reply{Text: "(K)", Usage: model.Usage{Input: 7, Output: 9}}},
		{"gemini:m", `{"candidates":[{"content":{},"finishReason":"MAX_TOKENS"}]}`, model.Reply{Stop: limit}},
		{"gemini:m", `{"candidates":[{"finishReason":"SAFETY"}]}`, model.Reply{Text: "SAFETY", Stop: refusal}},
		{"gemini:m", `{"promptFeedback":{"blockReason":"BLOCKLIST"}}`, model.Reply{Text: "BLOCKLIST", Stop: refusal}},
		{"openai:m", `{"choices":[{"finish_reason":"stop","message":{"content":"(K)","refusal":null,"reasoning_content":"(N)"}}],
			"usage":{"prompt_tokens":7,"completion_tokens":9}}`, model.Reply{Text: "(K)", Usage: model.Usage{Input: 7, Output: 9}}},
		{"openai:m", `{"choices":[{"finish_reason":"tool_calls","message":{"content":null,
			"tool_calls":[{"type":"custom","custom":{"name":"reply","input":"(K)"}}]}}]}`, model.Reply{Text: "(K)"}},
		{"openai:m", `{"choices":[{"finish_reason":"stop","message":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"(N)"}]},
			{"type":"text","text":"(K)"}]}}]}`, model.Reply{Text: "(K)"}},
		{"openai:m", `{"choices":[{"finish_reason":"length","message":{"content":"(K"}}]}`, model.Reply{Text: "(K", Stop: limit}},
		{"openai:m", `{"choices":[{"finish_reason":"stop","message":{"refusal":"no"}}]}`, model.Reply{Text: "no", Stop: refusal}},
		{"openai:m", `{"choices":[{"finish_reason":"content_filter","message":{}}]}`, model.Reply{Stop: refusal}},
	} {
		if got, err := serve(t, ok(c.body)).ask(t, c.name); err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v; want %+v", c.body, got, err, c.want)
		}
	}
}

func TestBrokenOffRepliesAreErrors(t *testing.T) {
	for name, body := range map[string]string{
		"gemini:m": `{"candidates":[{"content":{"parts":[{"text":"(K)"}]},"finishReason":"OTHER"}]}`,
		"openai:m": `{"choices":[{"finish_reason":"abort","message":{"content":"(K)"}}]}`,
	} {
		if _, err := serve(t, ok(body)).ask(t, name); err == nil || !strings.Contains(err.Error(), "broke off") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestServerWithoutGrammars(t *testing.T) {
	request := question()
	request.Grammar.GBNF = "G"
	f := serve(t, answer{status: 400, body: `{"error":{"message":"Unrecognized request argument supplied: grammar"}}`}, ok(openAIHello))
	m := f.open(t, "openai:m", model.ServerAuto)
	for range 2 {
		if _, err := m.Generate(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
	if sent := f.seen(); len(sent) != 3 || strings.Contains(sent[1].body+sent[2].body, "grammar") || m.GrammarFormat() != model.NoGrammar {
		t.Errorf("sent %v, and the format is %q", sent, m.GrammarFormat())
	}
	if !strings.Contains(f.log.String(), "takes no grammar") {
		t.Errorf("the log is %q", f.log.String())
	}

	f = serve(t, answer{status: 400, body: `{"error":{"message":"Failed to parse grammar: unknown escape"}}`}, ok(openAIHello))
	if _, err := f.open(t, "openai:m", model.ServerAuto).Generate(t.Context(), request); err == nil {
		t.Error("a bad grammar was dropped without an error")
	}
}

func FuzzAnswer(f *testing.F) {
	for _, body := range hellos {
		f.Add(200, []byte(body))
		f.Add(200, []byte(strings.Replace(body, "(K)", secret, 1)))
	}
	f.Add(401, []byte(`{"error":{"message":"bad key `+secret+`"}}`))
	f.Fuzz(func(t *testing.T, status int, body []byte) {
		client := &http.Client{Transport: transport(func(*http.Request) (int, []byte) { return status, body })}
		for name := range hellos {
			m := open(t, name, model.Options{URL: "http://model.test", Client: client, Clock: new(fake), Getenv: func(string) string { return secret }})
			reply, err := m.Generate(t.Context(), question())
			if strings.Contains(reply.Text, secret) || (err != nil && strings.Contains(err.Error(), secret)) {
				t.Errorf("%s shows the key: %q, %v", name, reply.Text, err)
			}
		}
	})
}
