package llm

import (
	"maps"
	"sync"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop/model"
)

// Usage is what an agent's model calls have cost.
type Usage struct {
	Calls       int // corrections and calls that failed included
	Corrections int
	Tokens      model.Usage // as the provider counted them
}

// A Meter adds up usage per agent. The zero Meter is ready, and safe for concurrent use.
type Meter struct {
	mu    sync.Mutex
	usage map[ast.Name]Usage
}

// Usage returns the usage so far of each agent that has called its model.
func (m *Meter) Usage() map[ast.Name]Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.usage)
}

func (m *Meter) count(agent ast.Name, tokens model.Usage, isCorrection bool) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.usage == nil {
		m.usage = map[ast.Name]Usage{}
	}
	u := m.usage[agent]
	u.Calls, u.Tokens = u.Calls+1, u.Tokens.Add(tokens)
	if isCorrection {
		u.Corrections++
	}
	m.usage[agent] = u
}
