package model

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// gemini speaks the Gemini API's generateContent.
type gemini struct {
	url    *url.URL
	client *client
}

func newGemini(model string, c *client, _ Server) Model {
	collection := "models/"
	if strings.HasPrefix(model, "tunedModels/") {
		collection = "tunedModels/"
	}
	return gemini{c.endpoint("v1beta", collection+url.PathEscape(strings.TrimPrefix(model, collection))+":generateContent"), c}
}

type geminiRequest struct {
	System   *geminiContent  `json:"systemInstruction,omitempty"`
	Contents []geminiContent `json:"contents"`
	Config   geminiConfig    `json:"generationConfig"`
}

type geminiConfig struct {
	MaxTokens   int      `json:"maxOutputTokens"`
	Temperature *float64 `json:"temperature,omitempty"`
	Seed        *int32   `json:"seed,omitempty"`
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text    string `json:"text"`
	Thought bool   `json:"thought,omitempty"`
}

type geminiCandidate struct {
	Content       geminiContent `json:"content"`
	FinishReason  string        `json:"finishReason"`
	FinishMessage string        `json:"finishMessage"`
}

type geminiResponse struct {
	Candidates []geminiCandidate `json:"candidates"`
	Feedback   struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt     int `json:"promptTokenCount"`
		Candidates int `json:"candidatesTokenCount"`
		Thoughts   int `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
}

func (gemini) GrammarFormat() GrammarFormat { return NoGrammar }

func (g gemini) Generate(ctx context.Context, request Request) (Reply, error) {
	header := http.Header{"X-Goog-Api-Key": {g.client.key.reveal()}}
	answer, err := post[geminiResponse](ctx, g.client, g.url, header, g.encode(request))
	if err != nil {
		return Reply{}, err
	}
	reply, err := g.decode(answer)
	reply.Text = g.client.key.redactReply(reply.Text)
	reply.Usage = Usage{answer.Usage.Prompt, answer.Usage.Candidates + answer.Usage.Thoughts}
	return reply, err
}

func (gemini) encode(request Request) geminiRequest {
	wire := geminiRequest{Config: geminiConfig{request.MaxTokens, request.Temperature, request.Seed}}
	if request.System != "" {
		wire.System = &geminiContent{Parts: []geminiPart{{Text: request.System}}}
	}
	for _, turn := range request.Turns {
		role := "user"
		if turn.Role == Assistant {
			role = "model"
		}
		wire.Contents = append(wire.Contents, geminiContent{role, []geminiPart{{Text: turn.spoken()}}})
	}
	return wire
}

func (g gemini) decode(answer *geminiResponse) (Reply, error) {
	if answer.Feedback.BlockReason != "" {
		return Reply{Text: answer.Feedback.BlockReason, Stop: StopRefusal}, nil
	}
	if len(answer.Candidates) == 0 {
		return Reply{}, errNoReply
	}
	candidate := answer.Candidates[0]
	var text strings.Builder
	for _, part := range candidate.Content.Parts {
		if !part.Thought {
			text.WriteString(part.Text)
		}
	}
	switch candidate.FinishReason {
	case "STOP", "", "FINISH_REASON_UNSPECIFIED":
		return Reply{Text: text.String()}, nil
	case "MAX_TOKENS", "CONTINUATION":
		return Reply{Text: text.String(), Stop: StopLimit}, nil
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION", "PUP_LIMITED_DISABLED":
		return Reply{Text: cmp.Or(candidate.FinishMessage, candidate.FinishReason), Stop: StopRefusal}, nil
	}
	return Reply{}, fmt.Errorf("the reply broke off: %s", g.client.quote(candidate.FinishReason+" "+candidate.FinishMessage))
}
