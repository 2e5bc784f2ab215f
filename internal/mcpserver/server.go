// Package mcpserver lets a client of the Model Context Protocol take part in one
// conversation, as one agent. Messages cross as text, never as JSON values,
// whose numbers a client or the SDK might round.
package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/internal/rulebook"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// Options say who the client is, and where.
type Options struct {
	Bus   coop.Bus
	Conv  coop.Conv
	Name  ast.Name
	Key   sign.PrivateKey  // unless it is zero, signs every message
	Check validate.Options // for aicl_check
	Wait  time.Duration    // how long one aicl_send waits for answers
	Out   string           // if set, the folder to which artifacts are written

	Team    *team.Team // if set, it runs in this process, and nobody else can answer
	Version string
}

type server struct {
	Options
	pages pager

	mu      sync.Mutex // orders sends, and guards the rest
	epoch   uint64
	start   int          // the conversation's length when the server began
	told    map[int]bool // the positions of the messages that the client has been given
	claimed map[int]int  // how many calls under way wait for the request at a position
}

// New returns the server with its five tools. When ctx ends, so do the calls under way.
func New(ctx context.Context, opts Options) (*mcp.Server, error) {
	info, err := opts.Bus.Stat(ctx, opts.Conv)
	if err != nil {
		return nil, err
	}
	s := &server{Options: opts, epoch: info.Epoch, start: info.Len, told: map[int]bool{}, claimed: map[int]int{}}
	out := mcp.NewServer(&mcp.Implementation{Name: "aicl", Version: opts.Version}, &mcp.ServerOptions{
		Instructions: fmt.Sprintf("You are the agent @%s in a conversation held in AICL, a message language for agents. "+
			"Read aicl_rulebook once, see who is there with aicl_capabilities, and speak with aicl_send.", opts.Name),
	})
	out.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler { // the SDK would wait for them
		return func(call context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, cancel := context.WithCancel(call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			result, err := next(call, method, request)
			if called, ok := result.(*mcp.CallToolResult); ok && called != nil {
				called.Content = s.pages.first(called.Content)
			}
			return result, err
		}
	})
	addTool(out, "aicl_rulebook", readOnly, s.rulebook, "Returns the rules of AICL, with examples. Read it before the first aicl_send.")
	addTool(out, "aicl_capabilities", readOnly, s.capabilities, "Lists the agents that can be given work, with their skills.")
	addTool(out, "aicl_send", acting, s.send, fmt.Sprintf("Sends AICL messages as @%s, and returns the replies, with their artifacts. "+
		"Leave out your id and the route, which are filled in: %s gives the hub a goal, and (tell ^bob.1 {$t 18.5C}) answers a message. "+
		"It waits up to %g seconds for answers. Call it without a message to wait for more. A message that breaks a rule is not sent, and the result says how to mend it.",
		opts.Name, goalExample, opts.Wait.Seconds()))
	addTool(out, "aicl_transcript", readOnly, s.transcript, "Returns the conversation in pages, a message to a line, also what other agents said to each other. It also goes on with any result that was cut short.")
	addTool(out, "aicl_check", readOnly, s.check, "Validates the conversation, or the given whole messages (not drafts), and lists errors, warnings and open requests. It sends nothing.")
	return out, nil
}

const goalExample = `(do >hub (coop:goal (nl en "what you want")))`

type effect bool

const readOnly, acting effect = true, false

// addTool adds a tool whose result is content alone. The SDK makes an error a result that the model can read.
func addTool[In any](to *mcp.Server, name string, e effect, call func(context.Context, In) (*mcp.CallToolResult, error), description string) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: e == readOnly}}
	mcp.AddTool(to, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		result, err := call(ctx, in)
		return result, nil, err
	})
}

func textResult(lines ...string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Join(lines, "\n")}}}
}

func (s *server) rulebook(context.Context, struct{}) (*mcp.CallToolResult, error) {
	return textResult(rulebook.Text(), fmt.Sprintf("Here you are @%s, and the runtime writes the header: give drafts to aicl_send.", s.Name)), nil
}

func (s *server) capabilities(ctx context.Context, _ struct{}) (*mcp.CallToolResult, error) {
	all, err := coop.ReadCapabilities(ctx, s.Bus)
	if err != nil {
		return nil, err
	}
	if s.Team != nil { // its specialists may not have announced themselves yet
		all = nil
		for _, specialist := range s.Team.Hub.Specialists {
			all = append(all, specialist.Capabilities()...)
		}
	}
	if len(all) == 0 {
		return textResult("; no agent has announced a skill"), nil
	}
	lines := make([]string, len(all))
	for i, c := range all {
		lines[i] = codec.Sprint(c.Form())
	}
	slices.Sort(lines)
	return textResult(append(slices.Compact(lines),
		`; to give an agent a task: (do >AGENT (coop:task t1 SKILL :in {prompt "…"}))`,
		"; to have a hub plan the tasks: "+goalExample)...), nil
}

type transcriptInput struct {
	After int `json:"after,omitempty" jsonschema:"skip this many messages"`
	More  int `json:"more,omitempty" jsonschema:"the number that a result which was cut short gave; returns its next page"`
}

func (s *server) transcript(ctx context.Context, in transcriptInput) (*mcp.CallToolResult, error) {
	if in.More != 0 {
		rest, err := s.pages.rest(in.More)
		return &mcp.CallToolResult{Content: rest}, err
	}
	if in.After < 0 {
		return nil, fmt.Errorf("after is 0 or more, not %d", in.After)
	}
	var lines []string
	room := maxTextBytes
	for entry, err := range s.Bus.Read(ctx, s.Conv, in.After) {
		if err != nil {
			return nil, err
		}
		if room -= len(entry.Text) + 1; room < 0 && len(lines) > 0 {
			return textResult(append(lines, fmt.Sprintf(`; there is more: call again with "after": %d`, entry.N-1))...), nil
		}
		lines = append(lines, entry.Text)
	}
	if len(lines) == 0 {
		return textResult("; no messages"), nil
	}
	return textResult(lines...), nil
}
