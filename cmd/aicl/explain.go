package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/inspect"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Usage: "say messages in plain English, or explain a finding's code", ArgsUsage: "[LOG [ID] | CODE]",
		Description: describe("Each message becomes one sentence, by fixed rules and no model. A code comes with a wrong and a right example.\n"+storedHelp,
			"aicl explain talk.aicl", "aicl explain talk.aicl b.2", "aicl explain done-without-ok"),
		Flags:  logFlags(convFlag(), vocabFlag(), &cli.BoolFlag{Name: "codes", Usage: "list the codes of all findings"}),
		Action: withEarlyGC(runExplain),
	}
}

func runExplain(c *cli.Context) error {
	name, err := logArgument(c, 2)
	switch {
	case err != nil:
		return err
	case c.Bool("codes"):
		return listCodes(c.App.Writer)
	case c.NArg() == 2:
		return explainOne(c, name, inspect.ParseID(c.Args().Get(1)))
	case c.IsSet("conv"):
		return usagef("--conv goes with an id; for all of a conversation, pipe `aicl select --conv` into explain")
	case meansCode(c, name):
		return explainCode(c.App.Writer, name)
	}
	log, err := newLog(c)
	if err != nil {
		return err
	}
	withGrounds := c.IsSet("vocab") // or each message has one line
	return logReader{out: c.App.Writer, use: func(m *ast.Message, out io.Writer) error {
		log.Replay(m)
		if _, err := io.WriteString(out, explainedLine(log, m)); err != nil || !withGrounds {
			return err
		}
		return log.WriteGrounds(out, log.Len())
	}}.read(c, name)
}

// explainedLine returns the line for m, which was added last.
func explainedLine(log *inspect.Log, m *ast.Message) string {
	return "#" + string(m.ID) + ": " + log.Explain(log.Len(), m) + "\n"
}

func explainOne(c *cli.Context, name string, id ast.ID) error {
	log, err := newLog(c)
	if err != nil {
		return err
	}
	lines := map[int]string{}
	err = logReader{use: func(m *ast.Message, _ io.Writer) error {
		if log.Replay(m); m.ID == id {
			lines[log.Len()] = explainedLine(log, m)
		}
		return nil
	}}.read(c, name)
	if err != nil {
		return err
	}
	found, err := log.Find(id, c.String("conv"))
	for _, n := range found {
		if _, err := io.WriteString(c.App.Writer, lines[n]); err != nil {
			return err
		}
		if err := log.WriteGrounds(c.App.Writer, n); err != nil {
			return err
		}
	}
	return err
}

// meansCode reports whether the argument is spelt like a code, and names no file.
func meansCode(c *cli.Context, word string) bool {
	if isStored(c) || word == stdinArgument || strings.ContainsAny(word, `./\`) {
		return false
	}
	info, err := os.Stat(word)
	return errors.Is(err, fs.ErrNotExist) || (err == nil && info.IsDir())
}

func listCodes(w io.Writer) error {
	var list strings.Builder
	for _, e := range inspect.Explanations() {
		fmt.Fprintf(&list, "%-18s %-8s %s\n", e.Code, e.Level, e.Summary)
	}
	_, err := io.WriteString(w, list.String())
	return err
}

func explainCode(w io.Writer, word string) error {
	all := inspect.Explanations()
	codes := make([]string, len(all))
	for i, e := range all {
		codes[i] = string(e.Code)
	}
	index := slices.Index(codes, word)
	if index < 0 {
		return fmt.Errorf("%q is neither a file nor a finding's code%s", word,
			cmp.Or(didYouMean(word, codes, ""), "; `aicl explain --codes` lists them"))
	}
	e := all[index]
	indent := func(example string) string {
		return "    " + strings.ReplaceAll(strings.TrimSpace(example), "\n", "\n    ")
	}
	text := fmt.Sprintf("%s (%s)\n\n%s\n\nWrong:\n%s\n\nRight:\n%s\n", e.Code, e.Level, e.Summary, indent(e.Wrong), indent(e.Right))
	if e.Now != "" {
		text += "\nBoth are checked with --now " + e.Now + ".\n"
	}
	if e.Vocab != "" {
		text += "\nBoth are checked with --vocab and this file:\n" + indent(e.Vocab) + "\n"
	}
	if e.Keys != "" {
		text += "\nBoth are checked with --keys and this file:\n" + indent(e.Keys) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
