package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/internal/inspect/people"
)

const subjectColumns = 60

// allConvs returns the conversations of a bus, the one with the latest message first.
func allConvs(c *cli.Context, bus coop.Bus) ([]overview.Conversation, error) {
	index := overview.New(bus)
	err := index.Sync(c.Context)
	return index.List(overview.Query{}).Conversations, err
}

// listConvsAtLength is `aicl log --long`.
func listConvsAtLength(c *cli.Context, bus coop.Bus) error {
	convs, err := allConvs(c, bus)
	if err != nil {
		return err
	}
	if c.String("format") == "json" {
		encoder := json.NewEncoder(c.App.Writer)
		for _, conv := range convs {
			if err := encoder.Encode(people.Summarize(conv)); err != nil {
				return err
			}
		}
		return nil
	}
	if len(convs) == 0 {
		sayf(c, "no conversations")
		return nil
	}
	rows := [][]string{{"CONVERSATION", "STATE", "AGE", "IDLE", "MESSAGES", "TOKENS IN", "TOKENS OUT", "SUBJECT"}}
	for _, conv := range convs {
		s := people.Summarize(conv)
		rows = append(rows, []string{
			diag.Printable(string(s.Name)), s.Status, since(s.First), since(s.Last),
			fmt.Sprint(s.Messages), fmt.Sprint(s.Usage.In), fmt.Sprint(s.Usage.Out), inspect.Clip(s.Subject, subjectColumns),
		})
	}
	return writeTable(c.App.Writer, len(rows[0]), slices.Values(rows))
}

func since(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return english.Span(max(time.Since(t), 0))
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
