package relay

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
)

// A rule says when an agent's token may use a route. The operator's may use all.
type rule uint8

const (
	operatorOnly rule = iota // never, which is so for a route that states no rule
	inConv                   // if {conv} is shown to the agent
	ownName                  // if {name} is its own
	ownView                  // always, as the handler keeps to what is shown to it
	anyone                   // always, as the answer is the same for all
)

type agentKey struct{}

// agentOf returns the agent whose token r bears. It is empty for the operator.
func agentOf(r *http.Request) ast.Name {
	agent, _ := r.Context().Value(agentKey{}).(ast.Name)
	return agent
}

func forbiddenf(format string, args ...any) error {
	return statusErrorf(http.StatusForbidden, format, args...)
}

func errOtherName(agent, other ast.Name) error {
	return forbiddenf("this is the token of @%s, so it cannot stand for %.80q", agent, other)
}

func nameIn(r *http.Request, parameter string) ast.Name {
	return ast.Name(strings.TrimPrefix(r.URL.Query().Get(parameter), "@"))
}

// named returns the agent that a parameter names, or else the token's.
func named(r *http.Request, parameter string) (ast.Name, error) {
	name := cmp.Or(nameIn(r, parameter), agentOf(r))
	if !codec.ValidName(name) {
		return "", statusErrorf(http.StatusBadRequest, "%s must be an agent's name, as in ?%[1]s=billing, not %.40q", parameter, name)
	}
	return name, nil
}

// speaker returns the agent in whose name r speaks.
func (*server) speaker(r *http.Request) (ast.Name, error) { return named(r, "as") }

// authorize holds r to a rule, and to its token's name.
func (s *server) authorize(w *response, r *http.Request, rule rule) error {
	agent := agentOf(r)
	if agent == "" {
		return nil
	}
	for _, name := range []ast.Name{nameIn(r, "as"), nameIn(r, "for")} {
		if name != "" && name != agent {
			return errOtherName(agent, name)
		}
	}
	switch rule {
	case ownView, anyone:
		return nil
	case ownName:
		if name := ast.Name(r.PathValue("name")); name != agent {
			return errOtherName(agent, name)
		}
		return nil
	case inConv:
		// While a request waits, somebody else may begin the conversation.
		first, err := s.shown(r.Context(), agent, convOf(r))
		if err == nil {
			w.permit = func() error {
				now, err := s.shown(r.Context(), agent, first.Conv)
				if err == nil && now.Epoch != first.Epoch {
					return bus.ErrDeleted
				}
				return err
			}
		}
		return err
	default:
		return forbiddenf("%s takes the operator's token", r.Pattern)
	}
}

// shown describes conv, unless it is closed to agent. All may read an empty one, and the announcements.
func (s *server) shown(ctx context.Context, agent ast.Name, conv bus.Conv) (bus.ConvInfo, error) {
	info, err := s.bus.Stat(ctx, conv)
	if err != nil || info.Len == 0 || conv == coop.AgentsConv {
		return info, err
	}
	if err := s.index.Sync(ctx); err != nil {
		return info, err
	}
	switch c, ok := s.index.Get(conv); {
	case !ok || c.Epoch != info.Epoch:
		return info, bus.ErrDeleted
	case !c.ShownTo(agent):
		return info, forbiddenf("@%s did not begin the conversation %q, and nobody has addressed it there by name", agent, conv)
	}
	return info, nil
}
