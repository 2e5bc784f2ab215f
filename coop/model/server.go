package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A Server is a kind of server that speaks OpenAI's API. The kinds differ in how they take a grammar.
type Server string

// The kinds of server.
const (
	// ServerAuto is ServerOpenAI at OpenAI's address. Elsewhere it sends GBNF as both llama-server
	// and vLLM take it, for each ignores the other's field, until an answer shows which server it is.
	ServerAuto   Server = ""
	ServerOpenAI Server = "openai"       // Lark, as the format of a custom tool
	ServerLlama  Server = "llama-server" // GBNF in "grammar"
	ServerVLLM   Server = "vllm"         // GBNF in "structured_outputs.grammar"
	ServerPlain  Server = "plain"        // no grammar, as with Ollama
)

func (s Server) orDefault(atMaker bool) (Server, error) {
	switch s {
	case ServerAuto:
		if atMaker {
			return ServerOpenAI, nil
		}
	case ServerOpenAI, ServerLlama, ServerVLLM, ServerPlain:
	default:
		return s, fmt.Errorf("unknown kind of server %q; the kinds are %s, %s, %s and %s", s, ServerOpenAI, ServerLlama, ServerVLLM, ServerPlain)
	}
	return s, nil
}

func (s Server) grammarFormat() GrammarFormat {
	switch s {
	case ServerOpenAI:
		return Lark
	case ServerPlain:
		return NoGrammar
	default:
		return GBNF
	}
}

// grammarTool names the tool that OpenAI's models are made to call, whose input is the reply.
const grammarTool = "reply"

// grammarFields are the members of a request that can hold a grammar.
type grammarFields struct {
	Grammar           string            `json:"grammar,omitempty"`
	StructuredOutputs structuredOutputs `json:"structured_outputs,omitzero"`
	Tools             []customTool      `json:"tools,omitempty"`
	ToolChoice        customTool        `json:"tool_choice,omitzero"`
	Template          templateArguments `json:"chat_template_kwargs,omitzero"`
}

type templateArguments struct {
	EnableThinking *bool `json:"enable_thinking"`
}

type structuredOutputs struct {
	Grammar string `json:"grammar"`
}

type customTool struct {
	Type   string `json:"type"`
	Custom struct {
		Name        string     `json:"name"`
		Description string     `json:"description,omitempty"`
		Format      toolFormat `json:"format,omitzero"`
	} `json:"custom"`
}

type toolFormat struct {
	Type    string      `json:"type"`
	Grammar toolGrammar `json:"grammar"`
}

type toolGrammar struct {
	Syntax     GrammarFormat `json:"syntax"`
	Definition string        `json:"definition"`
}

func (s Server) pass(grammar Grammar) (fields grammarFields) {
	if (s == ServerAuto || s == ServerLlama) && grammar.GBNF != "" {
		// llama-server holds a model to the grammar from its first token, and takes all for reasoning if the template opened that.
		fields.Grammar, fields.Template.EnableThinking = grammar.GBNF, new(false)
	}
	if s == ServerAuto || s == ServerVLLM {
		fields.StructuredOutputs.Grammar = grammar.GBNF
	}
	if s == ServerOpenAI && grammar.Lark != "" {
		tool := customTool{Type: "custom"}
		tool.Custom.Name = grammarTool
		fields.ToolChoice = tool
		tool.Custom.Description = "Sends your whole reply."
		tool.Custom.Format = toolFormat{"grammar", toolGrammar{Lark, grammar.Lark}}
		fields.Tools = []customTool{tool}
	}
	return fields
}

func (f grammarFields) constrains() bool {
	return f.Grammar != "" || f.StructuredOutputs.Grammar != "" || f.Tools != nil
}

// complaint returns, in lower case, what the server has against a request's members, or "" for any other error.
func complaint(err error) string {
	refusal, ok := errors.AsType[*StatusError](err)
	if !ok || (refusal.Status != http.StatusBadRequest && refusal.Status != http.StatusUnprocessableEntity) {
		return ""
	}
	return strings.ToLower(refusal.Message)
}

// refusesGrammars reports whether err says that the server or the model knows no
// grammars at all. A complaint about one grammar's content is not that.
func refusesGrammars(err error) bool {
	message := complaint(err)
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(message, word) })
	}
	return mentions("grammar", "structured_outputs", "custom", "chat_template") && !mentions("pars", "compil", "syntax") &&
		mentions("unknown", "unrecognized", "unsupported", "not supported", "not support", "not permitted", "invalid value")
}

// serverSigns are the members of an answer that only one kind of server writes.
type serverSigns struct {
	Timings        json.RawMessage `json:"timings"`
	PromptLogprobs json.RawMessage `json:"prompt_logprobs"`
	Fingerprint    looseText       `json:"system_fingerprint"`
}

func (s serverSigns) server() Server {
	switch {
	case s.Fingerprint == "fp_ollama":
		return ServerPlain
	case s.Timings != nil:
		return ServerLlama
	case s.PromptLogprobs != nil:
		return ServerVLLM
	}
	return ServerAuto
}
