package main

import (
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/diag"
)

// reportUsage tells standard error what each agent's model calls have cost, if there were any.
func reportUsage(c *cli.Context, meter *llm.Meter) {
	usage := meter.Usage()
	if len(usage) == 0 {
		return
	}
	t := table{labels: 1}
	t.add("agent", "calls", "corrections", "tokens in", "tokens out")
	for _, agent := range slices.Sorted(maps.Keys(usage)) {
		u := usage[agent]
		t.add(string(agent), strconv.Itoa(u.Calls), strconv.Itoa(u.Corrections), strconv.Itoa(u.Tokens.Input), strconv.Itoa(u.Tokens.Output))
	}
	_, _ = io.WriteString(c.App.ErrWriter, t.String())
}

// usageTable lists the usage that a log states, with the total if that is not one row's.
func usageTable[Name ~string](heading string, byName map[Name]client.Usage, total client.Usage) table {
	t := table{labels: 1, rows: [][]string{{heading, "model calls", "tokens in", "tokens out"}}}
	add := func(name string, u client.Usage) {
		t.add(name, strconv.FormatInt(u.Calls, 10), strconv.FormatInt(u.In, 10), strconv.FormatInt(u.Out, 10))
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		add(diag.Printable(string(name)), byName[name])
	}
	if len(byName) > 1 {
		add("total", total)
	}
	return t
}
