package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/view"
)

func viewCommand() *cli.Command {
	return &cli.Command{
		Name: "view", Usage: "draw a sequence diagram, as a page or for Mermaid", ArgsUsage: "[LOG]",
		Description: describe("The page is one file that works offline. A relay serves it live at /c/CONV/view.\n"+storedHelp,
			"aicl view talk.aicl -o talk.html", "aicl view talk.aicl --format mermaid"),
		Flags: logFlags(
			outputFlag(), clockFlag(), knownFlag(), vocabFlag(), keysFlag(),
			&cli.StringFlag{Name: "format", Value: "html", Usage: "write `FORMAT`: html or mermaid"},
		),
		Action: runView,
	}
}

func runView(c *cli.Context) error {
	name, nameErr := logArgument(c, 1)
	format, formatErr := choice(c, "format", "html", "mermaid")
	now, nowErr := clockOption(c)
	opts, optsErr := validateOptions(c)
	if err := cmp.Or(nameErr, formatErr, nowErr, optsErr); err != nil {
		return err
	}
	if format == "html" && !c.IsSet("output") && isTerminal(c.App.Writer) {
		return usagef("a page is for a browser, not a terminal; add -o page.html")
	}
	diagram := view.New(opts)
	err := logReader{use: func(m *ast.Message, _ io.Writer) error { return diagram.Add(m) }, note: diagram.Note}.read(c, name)
	if err != nil {
		return err
	}
	return withOutput(c, func(out io.Writer) error {
		if format == "html" {
			return diagram.WriteHTML(out, pageTitle(c, name), now)
		}
		text := diagram.Mermaid(now)
		if size := utf8.RuneCountInString(text); size > view.MermaidLimit {
			_, _ = fmt.Fprintf(c.App.ErrWriter, "aicl: Mermaid draws at most %d characters by default, and this has %d; cut the log down with aicl select\n", view.MermaidLimit, size)
		}
		_, err := io.WriteString(out, text)
		return err
	})
}

// pageTitle leaves a file's folder out, since pages are passed on.
func pageTitle(c *cli.Context, name string) string {
	switch {
	case isStored(c):
		return name
	case name == stdinArgument:
		return "standard input"
	}
	return filepath.Base(name)
}
