package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/internal/mcpserver"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

// mcpGrace is how much longer than --wait the last calls may take once the input has ended.
const mcpGrace = 10 * time.Second

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name: "mcp", Usage: "serve a conversation to an MCP client on standard input and output", ArgsUsage: " ",
		Description: describe("The client's model becomes an agent, with the tools aicl_rulebook, aicl_capabilities, aicl_send, aicl_transcript\n"+
			"and aicl_check. With --team the conversation is in memory, and ends with the client; a relay keeps it.",
			"aicl mcp --team examples/team/team.aicl --out out", "aicl mcp --relay http://127.0.0.1:8700 --name claude --conv review"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "team", TakesFile: true, Usage: "run the hub and the agents of the team file `TEAM`"},
			&cli.StringFlag{Name: "relay", Usage: "talk through the relay at `URL`"},
			tokenFlag(),
			&cli.StringFlag{Name: "name", Value: string(coop.DefaultRequester), Usage: "speak as the agent `NAME`"},
			&cli.StringFlag{Name: "conv", Value: "mcp", Usage: "use the conversation `NAME`"},
			durationFlag{&cli.StringFlag{Name: "wait", Value: "50s", Usage: "let one aicl_send wait `DURATION` for answers; keep it below the client's time limit"}},
			&cli.StringFlag{Name: "out", TakesFile: true, Usage: "also write artifacts to the folder `DIR`"},
			keyFlag(),
			keysFlag(), knownFlag(), vocabFlag(),
		},
		Action: runMCP,
	}
}

func mcpOptions(c *cli.Context, meter *llm.Meter) (opts mcpserver.Options, err error) {
	opts = mcpserver.Options{Name: ast.Name(strings.TrimPrefix(c.String("name"), "@")), Version: buildVersion()}
	nameErr := checkAgentName(opts.Name, c.String("name"))
	switch {
	case c.NArg() > 0:
		return opts, usagef("mcp takes flags only, not %q; name a team file with --team", c.Args().First())
	case c.IsSet("team") && c.IsSet("relay"):
		return opts, usagef("give --team or --relay, not both; `aicl relay --team` runs a team on a relay")
	case nameErr != nil:
		return opts, usagef("--name: %w", nameErr)
	case coop.Conv(c.String("conv")) == coop.AgentsConv:
		return opts, usagef("%s is where agents announce themselves; name another --conv", coop.AgentsConv)
	}
	opts.Wait = durationOption(c, "wait")
	if opts.Conv, err = convName(c.String("conv")); err != nil {
		return opts, err
	}
	if out := c.String("out"); out != "" {
		if opts.Out, err = filepath.Abs(out); err != nil { // the model does not know the working folder
			return opts, err
		}
	}
	agent, err := agentOptions(c)
	if err != nil {
		return opts, err
	}
	opts.Key, opts.Check = agent.Key, validate.Options{Known: agent.Known, Vocabulary: agent.Vocabulary, Keys: agent.Keys}
	if c.IsSet("relay") {
		return opts, nil
	}
	agent.Key = sign.PrivateKey{}
	if opts.Team = (&team.Team{Hub: &coop.Hub{Planner: coop.Recipes{}, Options: agent}}); c.IsSet("team") {
		if opts.Team, err = loadTeam(c, c.String("team"), agent, meter); err != nil {
			return opts, err
		}
	}
	if slices.Contains(opts.Team.Names(), opts.Name) {
		return opts, usagef("--name: the team has an agent %s already", opts.Name)
	}
	own := opts.Team.BusOptions()
	if opts.Check.Known, opts.Check.Vocabulary, opts.Check.Keys = own.Known, own.Vocabulary, own.Keys; own.Keys != nil {
		err = trustKeyFlag(opts.Team, opts.Name, opts.Key)
	}
	return opts, err
}

func runMCP(c *cli.Context) error {
	meter := new(llm.Meter)
	opts, err := mcpOptions(c, meter)
	if err != nil {
		return err
	}
	// A client that leaves must not kill the process before the team's programs are stopped.
	defer outliveClosedPipe()()
	ctx, stop := untilInterrupted(c)
	defer stop()
	if opts.Team == nil {
		bus, closeBus, err := openBus(c, busRequest{})
		if err != nil {
			return err
		}
		defer closeBus()
		opts.Bus = bus
		return serveMCP(ctx, c, opts)
	}
	defer opts.Team.Close()
	defer reportUsage(c, meter)
	opts.Bus = coop.NewBus(coop.NewMemoryStore(), opts.Team.BusOptions())
	serving, stopTeam := opts.Team.Start(ctx, opts.Bus)
	return errors.Join(serveMCP(serving, c, opts), stopTeam())
}

func serveMCP(ctx context.Context, c *cli.Context, opts mcpserver.Options) error {
	server, err := mcpserver.New(ctx, opts)
	if err != nil {
		return err
	}
	if in, ok := c.App.Reader.(*os.File); ok && isTerminal(in) {
		sayf(c, "aicl mcp is waiting for an MCP client on standard input; Ctrl-D ends it")
	}
	err = server.Run(ctx, mcpserver.Stdio(c.App.Reader, c.App.Writer, opts.Wait+mcpGrace))
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("the MCP session broke off: %w", err)
}
