package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/internal/inspect/people"
)

func peopleCommands() []*cli.Command { return []*cli.Command{inboxCommand(), answerCommand()} }

// personFlags returns the flags of a command that acts for a person, with its own among them.
func personFlags(own ...cli.Flag) []cli.Flag {
	return without(busFlags(slices.Concat(
		[]cli.Flag{&cli.StringFlag{Name: "as", Usage: "be the agent `NAME`"}}, own,
		[]cli.Flag{
			&cli.BoolFlag{Name: "guard", Usage: "use the folder that aicl guard does by default"},
			&cli.StringFlag{Name: "team", TakesFile: true, Usage: "use the words, rules and public keys of the team file `TEAM`"},
			vocabFlag(), keysFlag(),
		},
	)...), "sync", "replicas")
}

func inboxCommand() *cli.Command {
	return &cli.Command{
		Name: "inbox", Usage: "show what waits for a person, in plain English",
		Description: describe("It lists the proposals, questions and tasks of all conversations, each whole, with its rule and its evidence.\n"+
			"It works beside a run or a guard that uses the same folder.",
			"aicl inbox --as manager", "aicl inbox --as me --guard", "aicl inbox --as manager --relay http://127.0.0.1:8700 --format json"),
		Flags:  personFlags(&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text, or json with an array of requests"}),
		Action: runInbox,
	}
}

// openAsPerson opens the bus, and returns the person of --as on it.
func openAsPerson(c *cli.Context) (person take.Performer, closeBus func(), err error) {
	name := senderOption(c)
	if name == "" {
		return person, nil, usagef("say who you are, with --as NAME")
	} else if err := checkAgentName(name, c.String("as")); err != nil {
		return person, nil, usagef("--as: %w", err)
	}
	if err := heedGuardFlag(c); err != nil {
		return person, nil, err
	}
	opts, err := agentOptions(c)
	if err != nil {
		return person, nil, err
	}
	if c.IsSet("team") {
		t, err := team.Load(c.String("team"), team.Options{Agent: opts})
		if err != nil {
			return person, nil, err
		}
		own := t.BusOptions()
		opts.Known, opts.Vocabulary, opts.Keys = own.Known, own.Vocabulary, own.Keys
	}
	bus, closeBus, err := openBus(c, busRequest{use: readsFolder, checks: coop.BusOptions{Known: opts.Known, Vocabulary: opts.Vocabulary, Keys: opts.Keys}})
	if err != nil {
		return person, nil, fmt.Errorf("%w%s", err, guardHint(c))
	}
	return personOn(bus, name, opts), closeBus, nil
}

// heedGuardFlag turns --guard into the --dir that it stands for.
func heedGuardFlag(c *cli.Context) error {
	if !c.Bool("guard") {
		return nil
	} else if isStored(c) {
		return usagef("--guard names a folder, so it goes with none of --dir, --nats and --relay")
	}
	dir, err := guardDir()
	if err != nil {
		return err
	}
	return c.Set("dir", dir)
}

// guardHint is for a person who has named no store, and may have meant a guard's.
func guardHint(c *cli.Context) string {
	if dir, err := guardDir(); err == nil && !isStored(c) && natsstore.Exists(dir) {
		return "; for what a guard asks, add --guard"
	}
	return ""
}

func personOn(bus coop.Bus, name ast.Name, opts coop.AgentOptions) take.Performer {
	return take.Performer{
		Client:    client.Client{Bus: bus, Name: name, Key: opts.Key, Keys: opts.Keys, Known: opts.Known, Vocabulary: opts.Vocabulary},
		Directory: coop.NewDirectory(bus, opts),
	}
}

func runInbox(c *cli.Context) error {
	format, err := choice(c, "format", "text", "json")
	if err != nil {
		return err
	} else if c.NArg() > 0 {
		return usagef("inbox takes no argument; name the person with --as NAME")
	}
	person, closeBus, err := openAsPerson(c)
	if err != nil {
		return err
	}
	defer closeBus()
	requests, err := people.Inbox(c.Context, person)
	if err != nil {
		return err
	}
	if format == "json" {
		encoder := json.NewEncoder(c.App.Writer)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(requests)
	}
	if len(requests) == 0 {
		sayf(c, "nothing waits for @%s%s", person.Client.Name, guardHint(c))
	}
	blocks := make([]string, len(requests))
	for i, r := range requests {
		blocks[i] = fmt.Sprintf("%s  answer    %s\n", r, answerLine(c, r))
	}
	_, err = io.WriteString(c.App.Writer, strings.Join(blocks, "\n"))
	return err
}
