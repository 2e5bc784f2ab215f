package model

import (
	"cmp"
	"context"
	"net/http"
	"strings"
)

const anthropicVersion = "2023-06-01"

// anthropic speaks the Messages API.
type anthropic struct {
	model  string
	client *client
}

func newAnthropic(model string, c *client, _ Server) Model { return anthropic{model, c} }

type anthropicRequest struct {
	Model       string             `json:"model"`
	MaxTokens   int                `json:"max_tokens"`
	System      []anthropicBlock   `json:"system,omitempty"`
	Messages    []anthropicMessage `json:"messages"`
	Temperature *float64           `json:"temperature,omitempty"`
}

type anthropicMessage struct {
	Role    Role             `json:"role"`
	Content []anthropicBlock `json:"content"`
}

type anthropicBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type anthropicResponse struct {
	Content     []anthropicBlock `json:"content"`
	StopReason  string           `json:"stop_reason"`
	StopDetails struct {
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
	Usage struct {
		Input        int `json:"input_tokens"`
		CacheWritten int `json:"cache_creation_input_tokens"`
		CacheRead    int `json:"cache_read_input_tokens"`
		Output       int `json:"output_tokens"`
	} `json:"usage"`
}

func (anthropic) GrammarFormat() GrammarFormat { return NoGrammar }

func (a anthropic) Generate(ctx context.Context, request Request) (Reply, error) {
	header := http.Header{"X-Api-Key": {a.client.key.reveal()}, "Anthropic-Version": {anthropicVersion}}
	answer, err := post[anthropicResponse](ctx, a.client, a.client.endpoint("v1", "messages"), header, a.encode(request))
	if err != nil {
		return Reply{}, err
	}
	if answer.Content == nil && answer.StopReason == "" {
		return Reply{}, errNoReply
	}
	reply := answer.reply()
	reply.Text = a.client.key.redactReply(reply.Text)
	return reply, nil
}

func (a anthropic) encode(request Request) anthropicRequest {
	wire := anthropicRequest{Model: a.model, MaxTokens: request.MaxTokens, Temperature: request.Temperature}
	if request.System != "" {
		wire.System = []anthropicBlock{{"text", request.System}}
	}
	for _, turn := range request.Turns {
		wire.Messages = append(wire.Messages, anthropicMessage{turn.Role, []anthropicBlock{{"text", turn.spoken()}}})
	}
	return wire
}

func (r *anthropicResponse) reply() Reply {
	var text strings.Builder
	for _, block := range r.Content {
		if block.Type == "text" {
			text.WriteString(block.Text)
		}
	}
	reply := Reply{Text: text.String(), Usage: Usage{r.Usage.Input + r.Usage.CacheWritten + r.Usage.CacheRead, r.Usage.Output}}
	switch r.StopReason {
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		reply.Stop, reply.ContextFull = StopLimit, r.StopReason == "model_context_window_exceeded"
	case "refusal":
		reply.Stop, reply.Text = StopRefusal, cmp.Or(r.StopDetails.Explanation, reply.Text)
	}
	return reply
}
