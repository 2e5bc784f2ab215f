package main

import (
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop/llm"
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
