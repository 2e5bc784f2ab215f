package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// helpGroups are the headings of "aicl help", with the three ways in first. Each command stands in one.
var helpGroups = []struct{ heading, commands, example string }{
	{"Audit a log that you have", "import vocab check", "aicl import log.json --namespace shop | aicl check --vocab rules.aicl"},
	{"Guard an MCP server", "guard", "aicl guard --as fs --vocab rules.aicl -- SERVER ARG…"},
	{"Run a team", "run words agent", "aicl run examples/refunds/team.aicl --send examples/refunds/requests.aicl"},
	{"Approve and answer", "inbox answer", ""},
	{"See what happened", "log view waiting thread explain select", ""},
	{"Connect other programs", "relay send mcp", ""},
	{"Teach and test models", "prompt rulebook grammar talk eval", ""},
	{"Sign and verify", "keygen sign agreement blob", ""},
	{"Convert", "fmt pretty dense json cbor hash", ""},
	{"Count and save tokens", "stats bench codebook pack unpack", ""},
	{"About this program", "version completion", ""},
}

const helpFooter = "`aicl help COMMAND` shows a command's flags and an example.\n" +
	"Files may be in any encoding; without one, or for -, standard input is read.\n" +
	"The exit status is 0, 1 for bad input or a failed check, and 2 for a wrong call.\n" +
	"A DURATION is seconds, or is written like 1m30s or PT1M30S.\n"

// helpText returns the text of "aicl help". The library's own would sort the groups by their names.
func helpText(app *cli.App) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s - %s\n\nUsage: %s\n", app.Name, app.Usage, app.UsageText)
	for _, group := range helpGroups {
		fmt.Fprintf(&text, "\n%s:\n", group.heading)
		for name := range strings.FieldsSeq(group.commands) {
			fmt.Fprintf(&text, "   %-11s %s\n", name, app.Command(name).Usage)
		}
		if group.example != "" {
			fmt.Fprintf(&text, "   $ %s\n", group.example)
		}
	}
	return text.String() + "\n" + helpFooter
}
