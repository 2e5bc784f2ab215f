// Package llm puts language models to work as agents: [Voice.Specialist] does
// tasks, [Voice.Planner] makes a hub's plans, and [Talk] lets two negotiate.
//
// All take the same turn. The model is shown its messages and writes drafts,
// under a grammar where its server takes one. These are expanded and validated,
// and nothing is sent unless all of them pass. A bad or empty reply gets one
// correction with all findings; a second one becomes fail :code parse.
package llm

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/vocab"
)

// A Voice is a model as one agent uses it. Only Model must be set.
type Voice struct {
	Model model.Model
	// Role says, in plain words, who the agent is and what it wants. It ends the system prompt.
	Role string
	// Known are the heads that need no def.
	Known []string
	// Vocabulary declares words and rules; it may be nil.
	Vocabulary *vocab.Vocabulary

	// Readable shows the model its messages as readable text, and not as dense.
	Readable bool
	// Codebook, if set, packs what the model is shown and unpacks what it
	// writes, with the forms that are cheapest for Tokenizer, which must be set too.
	Codebook  *codebook.Codebook
	Tokenizer codebook.Tokenizer

	// MaxTokens limits a reply; if 0, [model.MaxTokens] of the model.
	MaxTokens int
	// Budget, if set, pays for each call. Once it is spent, the agent fails with the code limit.
	Budget *coop.CallBudget
	// Meter, if set, counts each call under the agent's name.
	Meter *Meter

	// Now is the clock; by default time.Now.
	Now func() time.Time
	// Logger is told of each reply that had to be corrected. Nil drops that.
	Logger *slog.Logger
}

func (v Voice) check(name ast.Name) error {
	switch {
	case v.Model == nil:
		return fmt.Errorf("@%s has no model", name)
	case v.Codebook != nil && v.Tokenizer == nil:
		return fmt.Errorf("@%s has a codebook and no tokenizer", name)
	}
	return nil
}

func (v Voice) now() time.Time {
	now := time.Now
	if v.Now != nil {
		now = v.Now
	}
	return now().UTC().Truncate(time.Second)
}

// packer returns nil if there is nothing to pack with.
func (v Voice) packer() *codebook.Packer {
	if v.Codebook == nil || v.Tokenizer == nil {
		return nil
	}
	return v.Codebook.Packer(v.Tokenizer)
}

// known returns all heads that need no def.
func (v Voice) known() []string { return slices.Concat(v.Known, v.Codebook.Concepts()) }

// show returns messages as the model reads them.
func (v Voice) show(messages ...*ast.Message) (string, error) {
	return v.view().Show(v.now(), messages...)
}

func (v Voice) view() prompt.View { return prompt.View{Readable: v.Readable, Packer: v.packer()} }

// asDraft returns what the model has said as it should write that.
func (v Voice) asDraft(d *ast.Message) string {
	write := codec.Style{Dense: true}.AppendDraft
	if packer := v.packer(); packer != nil {
		write = packer.AppendDraft
	}
	text, err := write(nil, d)
	if err != nil {
		text, _ = codec.Style{}.AppendDraft(nil, d) // it was parsed, so it has a readable spelling
	}
	return string(text)
}
