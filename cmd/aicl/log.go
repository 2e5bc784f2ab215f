package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/internal/guard"
)

func logCommand() *cli.Command {
	return &cli.Command{
		Name: "log", Usage: "list the stored conversations, print one, or delete one", ArgsUsage: "[CONV]",
		Description: describe("A conversation is printed as canonical lines, which every other command reads.",
			"aicl log --long", "aicl log demo | aicl check", "aicl log --relay http://127.0.0.1:8700 --follow demo", "aicl log --delete demo"),
		Flags: busFlags(
			&cli.BoolFlag{Name: "delete", Usage: "remove CONV and the blobs that only it names"},
			&cli.BoolFlag{Name: "repair", Usage: "keep what is whole of a damaged folder, and say what is lost"},
			&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep printing as messages come, until Ctrl-C"},
			&cli.BoolFlag{Name: "long", Aliases: []string{"l"}, Usage: "list each conversation's state, age and usage too, the latest first"},
			&cli.IntFlag{Name: "after", Usage: "leave out the first `N` messages"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "list in `FORMAT`: text, or json with an object for each conversation"},
		),
		Action: runLog,
	}
}

func checkLogCall(c *cli.Context) error {
	format, err := choice(c, "format", "text", "json")
	prints := c.Bool("follow") || c.IsSet("after")
	switch {
	case c.Bool("repair") && (c.NArg() > 0 || prints || c.Bool("delete") || c.IsSet("format") || c.Bool("long") || c.IsSet("relay") || c.IsSet("nats")):
		return usagef("--repair is for a whole folder, and goes only with --dir")
	case c.NArg() > 1:
		return usagef("log takes one conversation, not %d", c.NArg())
	case c.NArg() == 0 && (prints || c.Bool("delete")):
		return usagef("name the conversation; `aicl log` lists them")
	case c.NArg() == 1 && format == "json":
		return usagef("--format is for the list; for a conversation use `aicl log CONV | aicl json --lines`")
	case c.NArg() == 1 && c.Bool("long"):
		return usagef("--long is for the list; name no conversation")
	case prints && c.Bool("delete"):
		return usagef("--delete goes with neither --follow nor --after")
	case c.Int("after") < 0:
		return usagef("--after is 0 or more, not %d", c.Int("after"))
	case err == nil && c.NArg() == 1:
		_, err = convName(c.Args().First())
	}
	return err
}

func runLog(c *cli.Context) error {
	if err := checkLogCall(c); err != nil {
		return err
	}
	if c.Bool("repair") {
		return repairFolder(c)
	}
	request := busRequest{use: readsFolder}
	if c.Bool("follow") {
		request.use = followsFolder
	}
	bus, closeBus, err := openBus(c, request)
	if err != nil {
		return err
	}
	defer closeBus()
	conv := coop.Conv(c.Args().First())
	switch {
	case c.Bool("long"):
		return listConvsAtLength(c, bus)
	case conv == "":
		return listConvs(c, bus)
	case c.Bool("follow"):
		return followConv(c, bus, conv)
	case !c.Bool("delete"):
		return printConv(c, bus, conv)
	}
	err = bus.Delete(c.Context, conv)                   // first, for until then a running guard can write another snapshot
	if folder, _, err := guardFolderOf(c); err == nil { // a guard would have no folder either
		if err := guard.RemoveSnapshots(folder, conv); err != nil {
			return err
		}
	}
	if errors.Is(err, coop.ErrNotFound) {
		return cmp.Or(requireConv(c, bus, conv), err)
	}
	return err
}

func repairFolder(c *cli.Context) error {
	if err := checkStoreFlags(c); err != nil {
		return err
	}
	report, err := natsstore.Repair(c.Context, c.String("dir"), folderOptions(c, busRequest{}))
	if err != nil {
		return err
	}
	end := "nothing is damaged"
	if report.Kept != "" {
		end = "repaired: all else is kept, and messages after a lost one have moved up; the files as they were are in " + report.Kept
	}
	_, err = fmt.Fprintln(c.App.Writer, strings.Join(append(report.Findings, end), "\n"))
	return err
}

func printConv(c *cli.Context, bus coop.Bus, conv coop.Conv) error {
	out, printed := bufio.NewWriterSize(c.App.Writer, outputBuffer), false
	for entry, err := range bus.Read(c.Context, conv, c.Int("after")) {
		if err == nil {
			_, err = fmt.Fprintln(out, entry.Text)
		}
		if err != nil {
			return cmp.Or(out.Flush(), err)
		}
		printed = true
	}
	if !printed {
		return requireConv(c, bus, conv)
	}
	return out.Flush()
}

func followConv(c *cli.Context, bus coop.Bus, conv coop.Conv) error {
	ctx, stop := untilInterrupted(c)
	defer stop()
	for entry, err := range bus.Follow(ctx, conv, c.Int("after")) {
		if err == nil {
			_, err = fmt.Fprintln(c.App.Writer, entry.Text)
		}
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}
