package team

import (
	"os"

	"github.com/aicl-go/aicl/codebook/tokenizer"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/model"
)

// voice opens m with the key that the environment has for it. It sends nothing.
func (m *Model) voice(opts coop.AgentOptions, calls *coop.CallBudget, meter *llm.Meter) (v llm.Voice, err error) {
	v = llm.Voice{
		Role: m.Role, Readable: m.Encoding == Readable, Codebook: m.Codebook, MaxTokens: m.MaxTokens,
		Known: opts.Known, Vocabulary: opts.Vocabulary, Now: opts.Now, Logger: opts.Logger, Budget: calls, Meter: meter,
	}
	v.Model, err = model.Open(m.Name, model.Options{URL: m.URL, Server: m.Server, Getenv: os.Getenv, Logger: opts.Logger})
	if err == nil && m.Codebook != nil {
		v.Tokenizer, err = tokenizer.Open(tokenizer.Default)
	}
	return v, err
}

// concepts returns the words of the team's codebooks.
func (t *Team) concepts() (words []string) {
	for _, agent := range t.Agents {
		if agent.Model != nil {
			words = append(words, agent.Model.Codebook.Concepts()...)
		}
	}
	if t.Planner != nil {
		words = append(words, t.Planner.Codebook.Concepts()...)
	}
	return words
}
