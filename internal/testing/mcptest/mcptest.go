// Package mcptest is an MCP server for tests, with tools that behave and tools that do not.
package mcptest

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Options say how a server behaves.
type Options struct {
	// Journal, unless it is empty, is a file that gets a line "TOOL ARGUMENTS" before each call is served.
	Journal string
	// PageSize, unless it is 0, is how many tools a page of the list holds.
	PageSize int
	// Legacy limits it to the revisions of the protocol that begin with initialize.
	Legacy bool
}

const serveArgument = "-mcptest-server"

// Command returns the command line that runs this test binary as a server on
// standard input and output. Its TestMain must call [Main] first. The flags are
// -journal FILE, -page N, -legacy, and -banner, which first prints a line that is no JSON.
func Command(flags ...string) []string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return append([]string{self, serveArgument}, flags...)
}

// Main serves and exits if this process was started by [Command], and else returns.
func Main() {
	if len(os.Args) < 2 || os.Args[1] != serveArgument {
		return
	}
	var opts Options
	flags := flag.NewFlagSet("mcptest", flag.ExitOnError)
	flags.StringVar(&opts.Journal, "journal", "", "")
	flags.IntVar(&opts.PageSize, "page", 0, "")
	flags.BoolVar(&opts.Legacy, "legacy", false, "")
	banner := flags.Bool("banner", false, "")
	_ = flags.Parse(os.Args[2:]) // it exits on an error
	if *banner {
		fmt.Println("The test server is ready.")
	}
	_ = New(opts).Run(context.Background(), &mcp.StdioTransport{}) // it ends with its input
	os.Exit(0)
}

// Handler serves over streamable HTTP: with sessions if opts.Legacy, and else without, as later revisions demand.
func Handler(opts Options) http.Handler {
	server := New(opts)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: !opts.Legacy})
}

type (
	request = *mcp.CallToolRequest
	result  = *mcp.CallToolResult
)

// arguments are those of all tools; each schema names its own.
type arguments struct {
	Text, Path, Content, To, Tool, Key string
	Amount, Bytes                      int
}

// New returns a server. Its tools are:
//
//	echo {text}                   the text
//	read {path}                   what write has kept there, or isError
//	write {path content}          keeps it, in memory
//	pay {to amount secret?}       the structured content {paid to}; over HTTP, to goes in a header too
//	image                         a PNG's first bytes
//	big {bytes}                   so long a text
//	fail {text}                   isError
//	progress                      a notification of progress, and then "done"
//	confirm                       asks the client, by elicitation or a second round trip, and returns its action
//	reshape {tool key}            makes tool one that takes the text key alone, which changes the list
//	hang                          returns only when it is cancelled
//	crash                         exits the process
//	flood {bytes}                 prints so long a line that is no JSON, and then answers
//
// It also has the prompt greet and the resource test://note.
func New(opts Options) *mcp.Server {
	options := &mcp.ServerOptions{PageSize: opts.PageSize}
	if opts.Legacy {
		options.SupportedProtocolVersions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
	}
	s := &server{Server: mcp.NewServer(&mcp.Implementation{Name: "mcptest", Version: "1"}, options), journal: opts.Journal}
	s.addTools()
	s.addFaults()
	s.AddPrompt(&mcp.Prompt{Name: "greet"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: "Hello"}}}}, nil
	})
	s.AddResource(&mcp.Resource{Name: "note", URI: "test://note"}, func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: r.Params.URI, Text: "A note"}}}, nil
	})
	return s.Server
}

type server struct {
	*mcp.Server
	journal string
	files   sync.Map
}

func text(s string) result {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func failure(s string) result {
	r := text(s)
	r.IsError = true
	return r
}

// add adds a tool with these keys. One that ends in ? is optional, and amount and bytes are integers.
func (s *server) add(name, keys string, serve func(context.Context, request, arguments) result) {
	properties, required := map[string]map[string]string{}, []string{}
	for key := range strings.FieldsSeq(keys) {
		key, optional := strings.CutSuffix(key, "?")
		switch properties[key] = map[string]string{"type": "string"}; key {
		case "amount", "bytes":
			properties[key]["type"] = "integer"
		case "to":
			properties[key]["x-mcp-header"] = "To"
		}
		if !optional {
			required = append(required, key)
		}
	}
	schema := map[string]any{"type": "object", "properties": properties, "required": required}
	s.AddTool(&mcp.Tool{Name: name, Description: "The tool " + name + ".", InputSchema: schema}, func(ctx context.Context, r request) (result, error) {
		if err := s.note(name, r.Params.Arguments); err != nil {
			return nil, err
		}
		var in arguments
		if len(r.Params.Arguments) > 0 {
			if err := json.Unmarshal(r.Params.Arguments, &in); err != nil {
				return failure(err.Error()), nil
			}
		}
		return serve(ctx, r, in), nil
	})
}

func (s *server) note(tool string, arguments []byte) error {
	if s.journal == "" {
		return nil
	}
	file, err := os.OpenFile(s.journal, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s %s\n", tool, arguments)
	return errors.Join(err, file.Close())
}

func (s *server) addTools() {
	s.add("echo", "text", func(_ context.Context, _ request, in arguments) result { return text(in.Text) })
	s.add("read", "path", func(_ context.Context, _ request, in arguments) result {
		if content, ok := s.files.Load(in.Path); ok {
			return text(fmt.Sprint(content))
		}
		return failure("there is no " + in.Path)
	})
	s.add("write", "path content", func(_ context.Context, _ request, in arguments) result {
		s.files.Store(in.Path, in.Content)
		return text("written")
	})
	s.add("pay", "to amount secret?", func(_ context.Context, _ request, in arguments) result {
		r := text("paid")
		r.StructuredContent = map[string]any{"paid": in.Amount, "to": in.To}
		return r
	})
	s.add("image", "", func(context.Context, request, arguments) result {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")}}}
	})
	s.add("big", "bytes", func(_ context.Context, _ request, in arguments) result { return text(strings.Repeat("x", in.Bytes)) })
	s.add("fail", "text", func(_ context.Context, _ request, in arguments) result { return failure(in.Text) })
	s.add("progress", "", func(ctx context.Context, r request, _ arguments) result {
		if err := r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1}); err != nil {
			return failure(err.Error())
		}
		return text("done")
	})
	s.add("confirm", "", func(_ context.Context, r request, _ arguments) result {
		if answer, ok := r.Params.InputResponses["sure"].(*mcp.ElicitResult); ok {
			return text(answer.Action)
		}
		question := &mcp.ElicitParams{Message: "Sure?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": question}, RequestState: "asked"}
	})
	s.add("reshape", "tool key", func(_ context.Context, _ request, in arguments) result {
		s.add(in.Tool, in.Key, func(context.Context, request, arguments) result { return text("reshaped") })
		return text("changed")
	})
}

func (s *server) addFaults() {
	s.add("hang", "", func(ctx context.Context, _ request, _ arguments) result {
		<-ctx.Done()
		return failure("cancelled")
	})
	s.add("crash", "", func(context.Context, request, arguments) result {
		os.Exit(3)
		return nil
	})
	s.add("flood", "bytes", func(_ context.Context, _ request, in arguments) result {
		fmt.Println(strings.Repeat("x", in.Bytes))
		return text("flooded")
	})
}
