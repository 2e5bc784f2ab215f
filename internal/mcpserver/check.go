package mcpserver

import (
	"context"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/inspect/report"
)

type checkInput struct {
	Text string `json:"text,omitempty" jsonschema:"whole AICL messages to check in place of the conversation"`
}

// check answers as aicl check does. The conversation's deadlines are held against the clock.
func (s *server) check(ctx context.Context, in checkInput) (*mcp.CallToolResult, error) {
	text, name, now := in.Text, "text", time.Time{}
	if strings.TrimSpace(text) == "" {
		var stored strings.Builder
		for entry, err := range s.Bus.Read(ctx, s.Conv, 0) {
			if err != nil {
				return nil, err
			}
			stored.WriteString(entry.Text + "\n")
		}
		text, name, now = stored.String(), "transcript", time.Now()
	}
	var out strings.Builder
	printer := &report.Printer{Style: report.Style{Format: report.Text, MaxShown: codec.MaxErrors}, Out: &out}
	reader := codec.NewReader(strings.NewReader(text), codec.Named(name), codec.KeepSource(), codec.OnWarning(printer.Print))
	if err := printer.Check(reader, s.Check, now); err != nil {
		return nil, err
	}
	err := printer.Finish(name)
	return textResult(out.String() + printer.String()), err
}
