// Package toollist asks an MCP server for its tools.
package toollist

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The limits on one server.
const (
	maxTools = 10_000
	patience = time.Minute // a first start may have to download the server
)

// Fetch starts the server, and returns all pages of its tools as one JSON array. What it logs goes to stderr.
func Fetch(ctx context.Context, command []string, version string, stderr io.Writer) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	server := exec.CommandContext(ctx, command[0], command[1:]...)
	server.Stderr, server.WaitDelay = stderr, time.Second
	client := mcp.NewClient(&mcp.Implementation{Name: "aicl", Version: version}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server, TerminateDuration: time.Second}, nil)
	if err != nil {
		return nil, failure(ctx, command[0], "does not answer as an MCP server on standard input and output", err)
	}
	defer func() { _ = session.Close() }() // how it ends says nothing of its tools
	tools := []*mcp.Tool{}
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, failure(ctx, command[0], "does not list its tools", err)
		}
		if tools = append(tools, tool); len(tools) > maxTools {
			return nil, fmt.Errorf("%s lists more than the limit of %d tools", command[0], maxTools)
		}
	}
	return json.Marshal(tools)
}

func failure(ctx context.Context, program, what string, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%s %s within a minute", program, what)
	}
	return fmt.Errorf("%s %s: %w", program, what, err)
}
