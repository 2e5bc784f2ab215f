package measure

import (
	"maps"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/client"
)

// Usage sums what messages say that their model calls cost.
type Usage struct {
	Total  client.Usage              `json:"total"`
	Agents map[ast.Name]client.Usage `json:"agents"`
	// Conversations are named by a message's :conv, or else by its transcript.
	Conversations map[string]client.Usage `json:"conversations"`
}

func (u *Usage) note(m *ast.Message, transcript string) {
	used := client.UsageOf(m)
	if used == (client.Usage{}) {
		return
	}
	conv := transcript
	if named := m.Keys.Get(ast.KeyConv); named != nil {
		conv = codec.Sprint(named)
	}
	u.add(Usage{used, map[ast.Name]client.Usage{m.From: used}, map[string]client.Usage{conv: used}})
}

func (u *Usage) add(more Usage) {
	u.Total, u.Agents, u.Conversations = u.Total.Plus(more.Total), sumInto(u.Agents, more.Agents), sumInto(u.Conversations, more.Conversations)
}

func sumInto[Name comparable](sums, more map[Name]client.Usage) map[Name]client.Usage {
	if sums == nil {
		return maps.Clone(more)
	}
	for name, used := range more {
		sums[name] = sums[name].Plus(used)
	}
	return sums
}
