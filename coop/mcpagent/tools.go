package mcpagent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

const maxTools = 10_000

// Actions asks the server for its tools, and returns them as [schema.Actions] does.
// Should it start again with other tools, a call that no longer fits is not sent.
func (s *Server) Actions(ctx context.Context) (vocab.Source, diag.List, error) {
	session, err := s.open(ctx)
	if err != nil {
		return vocab.Source{}, nil, err
	}
	source, warnings, err := s.list(ctx, session)
	if err == nil {
		s.given.Store(session.tools.Load())
	}
	return source, warnings, err
}

// list reads the tools of a session, and keeps them with it.
func (s *Server) list(ctx context.Context, session *session) (vocab.Source, diag.List, error) {
	listed, err := within(ctx, func() ([]*mcp.Tool, error) {
		listed := []*mcp.Tool{}
		for tool, err := range session.Tools(ctx, nil) {
			if err != nil {
				return nil, err
			}
			if listed = append(listed, tool); len(listed) > maxTools {
				return nil, fmt.Errorf("there are more than the limit of %d", maxTools)
			}
		}
		return listed, nil
	})
	if err != nil {
		return vocab.Source{}, nil, session.explain(ctx, "did not list its tools", err)
	}
	data, err := json.Marshal(listed)
	if err != nil {
		return vocab.Source{}, nil, err
	}
	parsed, err := schema.ParseTools(data)
	if err != nil {
		return vocab.Source{}, nil, err
	}
	source, warnings, err := schema.Actions(string(s.Name), parsed)
	if err != nil {
		return source, warnings, err
	}
	tools, err := vocab.New(source)
	session.tools.Store(tools)
	return source, warnings, err
}

// checkUnchanged refuses a call that the server of session could read otherwise than the rules
// did, as its tool is no longer the one that [Server.Actions] gave.
func (s *Server) checkUnchanged(ctx context.Context, session *session, word string, arguments json.RawMessage) error {
	given := s.given.Load().Word(word)
	if given == nil {
		return nil
	}
	if session.tools.Load() == nil {
		if _, _, err := s.list(ctx, session); err != nil {
			return err
		}
	}
	tools := session.tools.Load()
	if now := tools.Word(word); now == nil {
		return errors.New("the server has started again without this tool")
	} else if codec.Equal(now.Form, given.Form) {
		return nil
	}
	object, err := codec.ParsePlainJSON(arguments)
	if err != nil {
		return err
	}
	if findings := tools.Check(codec.CallForm(word, object.(*ast.Map))); len(findings) > 0 {
		return fmt.Errorf("the server has started again with another such tool: %s; look over its rules, and load the team anew", served.InWords(findings))
	}
	return nil
}
