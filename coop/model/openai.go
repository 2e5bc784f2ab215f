package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// openAI speaks the Chat Completions API, to OpenAI or a compatible server.
type openAI struct {
	model  string
	url    *url.URL
	client *client

	// What the server takes, as far as its answers have shown.
	server           atomic.Pointer[Server]
	completionTokens atomic.Bool // max_completion_tokens, not max_tokens
}

func newOpenAI(model string, c *client, server Server) Model {
	to := c.base.JoinPath("chat/completions")
	if strings.Trim(c.base.Path, "/") == "" {
		to = c.endpoint("v1", "chat/completions")
	}
	o := &openAI{model: model, url: to, client: c}
	o.server.Store(&server)
	o.completionTokens.Store(server == ServerOpenAI)
	return o
}

type openAIRequest struct {
	Model    string          `json:"model"`
	Messages []openAIMessage `json:"messages"`
	// OpenAI's reasoning models refuse max_tokens, and some compatible servers know nothing else.
	MaxCompletionTokens int      `json:"max_completion_tokens,omitempty"`
	MaxTokens           int      `json:"max_tokens,omitempty"`
	Temperature         *float64 `json:"temperature,omitempty"`
	Seed                *int32   `json:"seed,omitempty"`
	grammarFields
}

type openAIMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type openAIChoice struct {
	FinishReason string `json:"finish_reason"`
	Message      struct {
		Content   openAIContent `json:"content"`
		Reasoning looseText     `json:"reasoning_content"`
		Refusal   string        `json:"refusal"`
		ToolCalls []struct {
			Custom struct {
				Name  string `json:"name"`
				Input string `json:"input"`
			} `json:"custom"`
		} `json:"tool_calls"`
	} `json:"message"`
}

// An openAIContent is a string or, from some compatible servers, a list of parts of which only the text counts.
type openAIContent string

func (c *openAIContent) UnmarshalJSON(data []byte) error {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = openAIContent(text.String())
	return nil
}

type openAIResponse struct {
	serverSigns
	Choices []openAIChoice `json:"choices"`
	Usage   struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
	} `json:"usage"`
}

func (o *openAI) GrammarFormat() GrammarFormat { return o.server.Load().grammarFormat() }

// errOnlyReasoning is the fault of a chat template that opens reasoning whatever it is told.
var errOnlyReasoning = errors.New("under a grammar, the server takes the model's whole reply for reasoning")

// Generate sends the request again when the server shows that it wants it otherwise, at most once for each cause.
func (o *openAI) Generate(ctx context.Context, request Request) (Reply, error) {
	var spent Usage
	for {
		wire := o.encode(request)
		reply, err := o.complete(ctx, wire)
		spent = spent.Add(reply.Usage)
		switch {
		case wire.constrains() && (refusesGrammars(err) || errors.Is(err, errOnlyReasoning)):
			o.client.log.WarnContext(ctx, "the server takes no grammar; going on without one", "error", err)
			o.server.Store(new(ServerPlain))
		case wire.MaxTokens > 0 && strings.Contains(complaint(err), "max_completion_tokens") && !errors.Is(err, ErrContextFull):
			o.completionTokens.Store(true)
		default:
			reply.Usage = spent
			return reply, err
		}
	}
}

func (o *openAI) encode(request Request) openAIRequest {
	wire := openAIRequest{Model: o.model, Temperature: request.Temperature, Seed: request.Seed, grammarFields: o.server.Load().pass(request.Grammar)}
	if o.completionTokens.Load() {
		wire.MaxCompletionTokens = request.MaxTokens
	} else {
		wire.MaxTokens = request.MaxTokens
	}
	if request.System != "" {
		wire.Messages = []openAIMessage{{"system", request.System}}
	}
	for _, turn := range request.Turns {
		wire.Messages = append(wire.Messages, openAIMessage{string(turn.Role), turn.spoken()})
	}
	return wire
}

func (o *openAI) complete(ctx context.Context, wire openAIRequest) (Reply, error) {
	header := http.Header{}
	if secret := o.client.key.reveal(); secret != "" {
		header.Set("Authorization", "Bearer "+secret)
	}
	answer, err := post[openAIResponse](ctx, o.client, o.url, header, wire)
	if err != nil {
		return Reply{}, err
	}
	if len(answer.Choices) == 0 {
		return Reply{}, errNoReply
	}
	if known := o.server.Load(); *known == ServerAuto && answer.server() != ServerAuto {
		o.server.CompareAndSwap(known, new(answer.server()))
	}
	choice := answer.Choices[0]
	reply := Reply{Text: o.client.key.redactReply(choice.text()), Usage: Usage{answer.Usage.Prompt, answer.Usage.Completion}}
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		reply.Stop = StopRefusal
	case choice.FinishReason == "length" || choice.FinishReason == "model_length":
		reply.Stop, reply.ContextFull = StopLimit, choice.FinishReason == "model_length"
	case choice.FinishReason == "abort": // from vLLM
		return Reply{}, errors.New("the reply broke off: abort")
	case wire.Grammar != "" && strings.TrimSpace(reply.Text) == "" && choice.Message.Reasoning != "":
		return reply, errOnlyReasoning
	}
	return reply, nil
}

func (c openAIChoice) text() string {
	var inputs []string
	for _, call := range c.Message.ToolCalls {
		if call.Custom.Name == grammarTool {
			inputs = append(inputs, call.Custom.Input)
		}
	}
	return cmp.Or(c.Message.Refusal, strings.Join(inputs, "\n"), string(c.Message.Content))
}
