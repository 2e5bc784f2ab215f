package llm

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/coop/prompt"
)

// system returns the system prompt: the language, the words, the duty and the role.
func (t *turn) system() string {
	sections := []string{strings.TrimSpace(prompt.System(prompt.Drafts, t.Codebook))}
	listed := t.Codebook.Concepts()
	heads := slices.DeleteFunc(slices.Clone(t.Known), func(head string) bool { return slices.Contains(listed, head) })
	if slices.Sort(heads); len(heads) > 0 {
		sections = append(sections, "These heads are known too: "+strings.Join(slices.Compact(heads), " "))
	}
	sections = append(sections, "You are "+string(t.speaker)+". "+t.duty)
	if role := strings.TrimSpace(t.Role); role != "" {
		sections = append(sections, role)
	}
	return strings.Join(sections, "\n\n")
}

// grammar returns the grammar of the turn in the format that the model takes, if any.
func (t *turn) grammar() model.Grammar {
	format := t.Model.GrammarFormat()
	if format == model.NoGrammar {
		return model.Grammar{}
	}
	offer := t.offer
	offer.Place, offer.Codebook = t.place(), t.Codebook
	switch g, ok := offer.Grammar(); {
	case !ok:
		return model.Grammar{}
	case format == model.Lark:
		return model.Grammar{Lark: g.Lark()}
	default:
		return model.Grammar{GBNF: g.GBNF()}
	}
}
