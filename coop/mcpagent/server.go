// Package mcpagent makes an agent of an MCP server: its tools are actions in the
// namespace of the agent's name. docs/teams.md says what becomes of results and faults.
package mcpagent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/internal/mcpserver/toolresult"
	"github.com/aicl-go/aicl/internal/secret"
	"github.com/aicl-go/aicl/vocab"
)

// A Server is an MCP server that is started or dialled when it is first needed,
// and again after it has died. No call is ever sent twice. Its methods are safe
// for concurrent use; its fields must not change once one was called.
type Server struct {
	Name ast.Name // of the agent

	Args []string // a program that speaks on its standard input and output,
	Dir  string   // and the folder in which it runs; or else
	URL  string   // the address of one that speaks streamable HTTP

	// Logger, unless it is nil, is told when the server is started again.
	Logger *slog.Logger

	once    sync.Once
	turn    chan struct{} // is held while session is looked at or replaced
	life    context.Context
	end     context.CancelFunc
	session *session
	given   atomic.Pointer[vocab.Vocabulary] // by Actions
}

func (s *Server) init() {
	s.once.Do(func() {
		s.turn = make(chan struct{}, 1)
		s.life, s.end = context.WithCancel(context.Background())
	})
}

// Serve returns a service for each of the words, which the agent's vocabulary must declare.
func (s *Server) Serve(words ...string) (services []coop.Service) {
	for _, word := range words {
		services = append(services, coop.Service{Word: word, Handle: s.Handle})
	}
	return services
}

// Handle calls the tool of a word. It is a [coop.Handler].
func (s *Server) Handle(ctx context.Context, call *coop.Call) (coop.Result, error) {
	name, arguments, err := s.toolCall(call)
	if err != nil {
		return coop.Result{}, coop.Failf(ast.FailUnsupported, "%v", err)
	}
	session, err := s.open(ctx)
	if err == nil {
		err = s.checkUnchanged(ctx, session, call.Word.Name, arguments)
	}
	if err != nil {
		return coop.Result{}, coop.Failf(ast.FailInternal, "%s was not called: %v", name, err)
	}
	result, err := session.call(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if refused, ok := errors.AsType[*net.OpError](err); ok && refused.Op == "dial" {
		return coop.Result{}, coop.Failf(ast.FailInternal, "%s was not called: the server cannot be reached: %v", name, refused.Err)
	} else if err != nil {
		return coop.Result{}, session.explain(ctx, "gave no result for "+name, err)
	}
	read, err := toolresult.Read(context.WithoutCancel(ctx), call.Bus, result)
	if read.Failed && ctx.Err() != nil { // it was told to stop, at whatever point
		return coop.Result{}, session.explain(ctx, "gave up "+name, ctx.Err())
	} else if read.Failed {
		return coop.Result{}, coop.Failf(ast.FailInternal, "%s", secret.MaskEnvironment(cmp.Or(read.Reason, name+" failed, and gave no reason")))
	}
	return coop.Result{Value: read.Value}, err
}

func (s *Server) toolCall(call *coop.Call) (name string, arguments json.RawMessage, _ error) {
	name, ok := codec.NameOfHead(string(s.Name), call.Word.Name)
	if !ok || len(call.Want) > 0 {
		return "", nil, fmt.Errorf("%s is no call of a tool of @%s with all its arguments", call.Form, s.Name)
	}
	keyed := ast.NewForm(call.Word.Name) // a file may declare some of a tool's arguments by position
	for _, entry := range call.In.Entries {
		key, _ := ast.AsText(entry.Key)
		keyed.Keys = append(keyed.Keys, ast.Field{Key: key, Value: entry.Value})
	}
	object, err := codec.CallArguments(keyed)
	if err == nil {
		arguments, err = codec.PlainJSON(object)
	}
	return name, arguments, err
}

// open returns a session that is not known to be dead.
func (s *Server) open(ctx context.Context) (*session, error) {
	s.init()
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	switch {
	case s.session != nil && s.session.isAlive(ctx):
		return s.session, nil
	case s.life.Err() != nil:
		return nil, errors.New("the server was stopped")
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case s.session != nil:
		if s.session.close(); s.Logger != nil && s.URL == "" {
			s.Logger.Warn("starting an MCP server again", "agent", s.Name)
		}
	}
	var err error
	s.session, err = s.connect(ctx)
	return s.session, err
}

// Close ends the session, and stops the program and its children. Later calls fail.
func (s *Server) Close() {
	s.init()
	s.end()
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.session != nil {
		s.session.close()
		s.session = nil
	}
}
