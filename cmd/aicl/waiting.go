package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/internal/inspect/people"
)

func waitingCommand() *cli.Command {
	return &cli.Command{
		Name: "waiting", Usage: "show who waits for whom: open requests and deadlocks", ArgsUsage: "[LOG]",
		Description: describe("Overdue requests come first, and after the table the cycles in which agents wait for each other.\n"+storedHelp,
			"aicl waiting talk.aicl", "aicl waiting --dir .aicl release --agent db --strict", "aicl waiting --all"),
		Flags: logFlags(
			clockFlag(), vocabFlag(),
			&cli.BoolFlag{Name: "all", Usage: "show every stored conversation in which something is open; by default those in " + defaultDir},
			&cli.StringFlag{Name: "agent", Usage: "show only what `AGENT` waits for or owes"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text or json"},
			&cli.BoolFlag{Name: "strict", Usage: "fail if there is a cycle or an overdue request"},
		),
		Action: withEarlyGC(runWaiting),
	}
}

func runWaiting(c *cli.Context) error {
	_, formatErr := choice(c, "format", "text", "json")
	now, nowErr := clockOption(c)
	if err := cmp.Or(formatErr, nowErr); err != nil {
		return err
	}
	show := waitingInOne
	if c.Bool("all") {
		show = waitingEverywhere
	}
	stuck, err := show(c, now, inspect.ParseAgent(c.String("agent")))
	if c.Bool("strict") && stuck && (err == nil || errors.Is(err, syscall.EPIPE)) {
		return errReported
	}
	return err
}

func waitingInOne(c *cli.Context, now time.Time, agent ast.Name) (stuck bool, err error) {
	name, err := logArgument(c, 1)
	if err != nil {
		return false, err
	}
	log, err := loadLog(c, name)
	if err == nil && c.IsSet("agent") {
		err = log.CheckAgent(agent)
	}
	if err != nil {
		return false, err
	}
	report := log.Waiting(now, agent)
	if c.String("format") == "json" {
		return report.Stuck(), report.WriteJSON(c.App.Writer)
	}
	return report.Stuck(), writeWaiting(c.App.Writer, report)
}

func writeWaiting(w io.Writer, report inspect.Report) error {
	if report.Open > 0 {
		if err := writeTable(w, math.MaxInt, report.Table()); err != nil {
			return err
		}
		if _, err := io.WriteString(w, "\n"); err != nil {
			return err
		}
	}
	if err := report.WriteGrounds(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, report.Summary())
	return err
}

// waitingEverywhere is `aicl waiting --all`. It reports whether anything is stuck.
func waitingEverywhere(c *cli.Context, now time.Time, agent ast.Name) (stuck bool, err error) {
	if c.NArg() > 0 {
		return false, usagef("--all is for all stored conversations, so %q is one too many", c.Args().First())
	}
	if !isStored(c) {
		if err := c.Set("dir", defaultDir); err != nil {
			return false, err
		}
	}
	bus, closeBus, err := openBus(c, busRequest{use: readsFolder})
	if err != nil {
		return false, err
	}
	defer closeBus()
	convs, err := allConvs(c, bus)
	if err != nil {
		return false, err
	}
	var printErr error
	shown := 0
	for _, conv := range slices.DeleteFunc(convs, func(conv overview.Conversation) bool { return conv.Open == 0 }) {
		report, err := waitingIn(c, bus, conv.Conv, now, agent)
		if err != nil && !errors.Is(err, coop.ErrDeleted) {
			return stuck, err
		} else if err != nil || report.Open == 0 {
			continue
		}
		if stuck = stuck || report.Stuck(); printErr == nil {
			printErr = writeWaitingIn(c, people.Summarize(conv), report, shown == 0)
		}
		shown++
	}
	if shown == 0 {
		sayf(c, "nothing is open")
	}
	return stuck, printErr
}

func waitingIn(c *cli.Context, bus coop.Bus, conv coop.Conv, now time.Time, agent ast.Name) (inspect.Report, error) {
	log, err := newLog(c)
	if err != nil {
		return inspect.Report{}, err
	}
	for entry, err := range bus.Read(c.Context, conv, 0) {
		if err != nil {
			return inspect.Report{}, err
		}
		log.Replay(entry.Message)
	}
	return log.Waiting(now, agent), nil
}

func writeWaitingIn(c *cli.Context, s people.Summary, report inspect.Report, isFirst bool) error {
	if c.String("format") == "json" {
		var text bytes.Buffer
		_ = report.WriteJSON(&text) // a buffer takes all
		return json.NewEncoder(c.App.Writer).Encode(struct {
			people.Summary
			Report json.RawMessage `json:"report"`
		}{s, text.Bytes()})
	}
	gap := map[bool]string{false: "\n"}[isFirst]
	if _, err := fmt.Fprintf(c.App.Writer, "%s== %s: %s\n", gap, diag.Printable(string(s.Name)), s.Status); err != nil {
		return err
	}
	return writeWaiting(c.App.Writer, report)
}
