package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/relay"
	"github.com/aicl-go/aicl/internal/guard"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

func guardCommand() *cli.Command {
	flags := busFlags(
		&cli.StringFlag{Name: "as", Usage: "call the server `NAME`, which is also the namespace of its tools"},
		vocabFlag(),
		&cli.StringFlag{Name: "conv", Usage: "keep the calls in the conversation `NAME`", DefaultText: "guard-NAME"},
		durationFlag{&cli.StringFlag{Name: "wait", Value: "45s", Usage: "let a call wait `DURATION` for approval; keep it below the client's time limit"}},
		durationFlag{&cli.StringFlag{Name: "fresh", Value: "1h", Usage: "let a tool's result count as a fact for `DURATION`"}},
		&cli.StringSliceFlag{Name: "redact", Usage: "store only a hash of the argument `KEY`"},
		&cli.StringFlag{Name: "url", Usage: "guard the streamable HTTP server at `URL`, in place of a program"},
		&cli.GenericFlag{Name: "header", Value: headerValue{}, Usage: "send that server `'NAME: VALUE'`, where $VAR comes from the environment"},
		&cli.StringFlag{Name: clientTokenFlag, TakesFile: true, Usage: "at a relay with --tokens, read the token of @client from `FILE`; --token-file has the server's"},
	)
	for _, flag := range flags {
		if dir, ok := flag.(*cli.StringFlag); ok && dir.Name == "dir" {
			dir.DefaultText = "~/.local/state/aicl/guard"
		}
	}
	return &cli.Command{
		Name: "guard", Usage: "hold an MCP server's tools to rules, and record each call", ArgsUsage: "-- SERVER [ARG…]",
		Description: describe("It stands in the server's place in an MCP client's configuration. A call is passed on only once its ok is\n"+
			"stored; all else passes as it is. Arguments and results are stored. Without --vocab it only records.",
			"aicl guard --as fs --vocab /home/me/fs.aicl -- npx -y @modelcontextprotocol/server-filesystem /home/me/notes",
			"aicl guard --as crm --url https://crm.example/mcp --header 'Authorization: Bearer $CRM_TOKEN'"),
		Flags:  flags,
		Action: runGuard,
	}
}

// A headerValue collects the values of --header.
type headerValue http.Header

func (h headerValue) String() string { return "" }

func (h headerValue) Set(field string) (err error) {
	name, value, ok := strings.Cut(field, ":")
	if !ok || name == "" || strings.ContainsAny(name, " \t") {
		return usagef("write a header as 'NAME: VALUE'")
	}
	http.Header(h).Set(name, os.Expand(strings.TrimSpace(value), func(variable string) string {
		text, set := os.LookupEnv(variable)
		if !set {
			err = usagef("the variable %s is not set", variable)
		}
		return text
	}))
	return err
}

func runGuard(c *cli.Context) error {
	opts, err := guardOptions(c)
	if err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(30)) // most of its heap is a history that stays
	defer outliveClosedPipe()()
	ctx, stop := untilInterrupted(c)
	defer stop()
	bus, closeBus, err := openBus(c, busRequest{})
	if err != nil {
		return err
	}
	defer closeBus()
	opts.Bus, opts.Directory = bus, coop.NewDirectory(bus, coop.AgentOptions{Logger: opts.Logger})
	if own, ok := bus.(*relay.Client); ok {
		closeClient, err := dialGuardClient(c, own, &opts)
		if err != nil {
			return err
		}
		defer closeClient()
	}
	if in, ok := c.App.Reader.(*os.File); ok && isTerminal(in) {
		sayf(c, "aicl guard is waiting for an MCP client on standard input; Ctrl-D ends it")
	}
	return guard.Run(ctx, opts, c.App.Reader, c.App.Writer)
}

func guardOptions(c *cli.Context) (opts guard.Options, err error) {
	opts = guard.Options{Wait: durationOption(c, "wait"), Fresh: durationOption(c, "fresh"), Logger: warningLog(c)}
	name, conv := senderOption(c), c.String("conv")
	if !c.IsSet("conv") {
		conv = "guard-" + string(name)
	}
	switch err := schema.CheckNamespace(string(name)); {
	case name == "":
		return opts, usagef("name the server with --as, as in --as fs")
	case err != nil:
		return opts, usagef("--as: %w", err)
	case name == guard.Client:
		return opts, usagef("--as: %s is the name of the MCP client", name)
	case coop.Conv(conv) == coop.AgentsConv:
		return opts, usagef("%s is where agents announce themselves; name another --conv", coop.AgentsConv)
	case c.IsSet(clientTokenFlag) && !c.IsSet("relay"):
		return opts, usagef("--%s goes with --relay", clientTokenFlag)
	case opts.Fresh <= 0:
		return opts, usagef("--fresh must be more than 0")
	}
	if opts.Conv, err = convName(conv); err != nil {
		return opts, err
	}
	if opts.Server, err = guardedServer(c); err != nil {
		return opts, err
	}
	if opts.Rules, err = guardRules(c, name); err != nil {
		return opts, err
	}
	if opts.Folder, opts.StoreFlags, err = guardStore(c); err != nil {
		return opts, err
	}
	return opts, checkRulesAreKept(c, opts.Rules.SavedIn(opts.Folder))
}

// checkRulesAreKept refuses a file of --vocab that the guard would overwrite.
func checkRulesAreKept(c *cli.Context, saved string) error {
	written, err := os.Stat(saved)
	for _, path := range vocabPaths(c) {
		if given, givenErr := os.Stat(path); err == nil && givenErr == nil && os.SameFile(given, written) {
			return usagef("the guard writes %s itself; move your rules out of the store's folder", path)
		}
	}
	return nil
}

func vocabPaths(c *cli.Context) []string {
	if value, ok := c.Generic("vocab").(*vocabValue); ok {
		return value.names
	}
	return nil
}

// serverEnv returns the environment without the logins to the guard's store, which a server's tool could show to a model.
func serverEnv(c *cli.Context) []string {
	logins := map[string]string{tokenVariable: "relay", "NATS_USER": "nats", "NATS_PASSWORD": "nats", "NATS_TOKEN": "nats"}
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		flag, ok := logins[name]
		return ok && c.IsSet(flag)
	})
}

func guardedServer(c *cli.Context) (guard.Server, error) {
	switch address, err := url.Parse(c.String("url")); {
	case c.IsSet("url") == (c.NArg() > 0):
		return nil, usagef("give the server's command after --, or else its --url")
	case !c.IsSet("url") && c.IsSet("header"):
		return nil, usagef("--header goes with --url")
	case !c.IsSet("url"):
		return guard.Program{Args: c.Args().Slice(), Env: serverEnv(c), Stderr: c.App.ErrWriter}, nil
	case err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https"):
		return nil, usagef("--url starts with https:// or http://, and a host")
	}
	header, _ := c.Generic("header").(headerValue)
	return guard.Remote{URL: c.String("url"), Header: http.Header(header)}, nil
}

// guardRules reads the files of --vocab, which may name tools that only the server declares.
func guardRules(c *cli.Context, name ast.Name) (*guard.Rules, error) {
	var files []vocab.Source
	for _, path := range vocabPaths(c) {
		file, err := vocab.Open(path)
		if unread, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, cannotRead(unread)
		} else if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	rules, err := guard.NewRules(name, files, c.StringSlice("redact"))
	for _, file := range files {
		if err == nil && len(file.Terms) == 0 { // as a failed export leaves it
			err = fmt.Errorf("the vocabulary %s declares nothing; to only record, leave --vocab out", file.Name)
		}
	}
	return rules, err
}

// guardStore returns the local folder that belongs to the store, and the flags
// that name the store. A client may start the guard in any working folder, so --dir has a default of its own.
func guardStore(c *cli.Context) (folder string, flags []string, err error) {
	if err := checkStoreFlags(c); err != nil {
		return "", nil, err
	}
	if !c.IsSet("dir") && !c.IsSet("relay") && !c.IsSet("nats") {
		if folder, err = guardDir(); err == nil {
			err = c.Set("dir", folder)
		}
		if err != nil {
			return "", nil, err
		}
	}
	return guardFolderOf(c)
}

// guardFolderOf is guardStore for the store that any command's flags name.
func guardFolderOf(c *cli.Context) (folder string, flags []string, err error) {
	for _, flag := range []string{"relay", "nats"} {
		if c.IsSet(flag) {
			store := withoutLogins(c.String(flag)) // a model is shown it
			folder, err = guardDir()
			return fmt.Sprintf("%s-%.8x", folder, sha256.Sum256([]byte(store))), []string{"--" + flag, store}, err
		}
	}
	folder, err = filepath.Abs(c.String("dir"))
	return folder, []string{"--dir", folder}, err
}

// guardDir returns the folder of a guard that names no store.
func guardDir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot find a folder for the record, as %w; name one with --dir", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "aicl", "guard"), nil
}
