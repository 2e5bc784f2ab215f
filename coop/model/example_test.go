package model_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/aicl-go/aicl/coop/model"
)

func ExampleOpen() {
	// This stands in for llama-server, vLLM or Ollama.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"stop","message":{"content":"(T true)"}}],
			"usage":{"prompt_tokens":21,"completion_tokens":3}}`)
	}))
	m, err := model.Open("openai:qwen3", model.Options{URL: server.URL + "/v1"})
	if err != nil {
		log.Fatal(err)
	}
	reply, err := m.Generate(context.Background(), model.Request{
		System:  "Answer in AICL.",
		Turns:   []model.Turn{{Role: model.User, Text: "(A a.1>b (< 1 2))"}},
		Grammar: model.Grammar{GBNF: `root ::= "(T true)" | "(T false)"`},
	})
	if err != nil {
		log.Fatal(err)
	}
	server.Close()
	fmt.Println(reply.Text, reply.Stop, reply.Usage.Output, m.GrammarFormat())
	// Output: (T true) answer 3 gbnf
}
