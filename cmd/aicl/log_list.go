package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/internal/inspect/english"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/internal/inspect/people"
	"github.com/aicl-go/aicl/internal/wording"
)

const subjectColumns = 60

func listConvs(c *cli.Context, bus coop.Bus) error {
	infos, err := bus.List(c.Context)
	if err != nil {
		return err
	}
	if c.String("format") == "json" {
		return listConvsAsJSON(c.App.Writer, infos)
	}
	if len(infos) == 0 {
		_, _ = fmt.Fprintln(c.App.ErrWriter, "no conversations")
	}
	list := table{labels: 2}
	for _, info := range infos {
		list.add(diag.Printable(string(info.Conv)), wording.Count(info.Len, "message"))
	}
	_, err = io.WriteString(c.App.Writer, list.String())
	return err
}

func listConvsAsJSON(w io.Writer, infos []coop.ConvInfo) error {
	type row struct {
		Name     coop.Conv `json:"name"`
		Messages int       `json:"messages"`
	}
	encoder := json.NewEncoder(w)
	for _, info := range infos {
		if err := encoder.Encode(row{info.Conv, info.Len}); err != nil {
			return err
		}
	}
	return nil
}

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
