package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/coop/grammar"
	"github.com/aicl-go/aicl/coop/prompt"
	"github.com/aicl-go/aicl/internal/rulebook"
)

func teachCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name: "prompt", Usage: "print a system prompt that teaches a model the language", ArgsUsage: " ",
			Description: describe("It teaches readable messages unless a flag says otherwise. Without a codebook or vocabulary it has at most 700 cl100k_base tokens.",
				"aicl prompt --drafts --codebook aicl.sched.1"),
			Flags: []cli.Flag{
				&cli.BoolFlag{Name: "dense", Usage: "teach whole messages in dense text"},
				&cli.BoolFlag{Name: "drafts", Usage: "teach drafts, whose id and route the runtime writes"},
				codebookFlag(), vocabFlag(), outputFlag(),
			},
			Action: runPrompt,
		},
		{
			Name: "rulebook", Usage: "write the language's rules as an Agent Skill", ArgsUsage: "DIR",
			Description: describe("It writes SKILL.md and references/findings.md into DIR, whose name is the skill's.\nAn earlier rulebook there is replaced; any other file is left alone.",
				"aicl rulebook skills/aicl"),
			Flags:  []cli.Flag{vocabFlag()},
			Action: runRulebook,
		},
		{
			Name: "grammar", Usage: "print the grammar of drafts for constrained decoding", ArgsUsage: " ",
			Description: describe("llama.cpp and vLLM take GBNF; OpenAI and Python's lark take Lark.", "aicl grammar --format gbnf -o drafts.gbnf"),
			Flags:       []cli.Flag{&cli.StringFlag{Name: "format", Value: "gbnf", Usage: "print `FORMAT`: gbnf or lark"}, outputFlag()},
			Action:      runGrammar,
		},
	}
}

// printText is the end of a command that reads no file and prints text.
func printText(c *cli.Context, text string) error {
	if c.NArg() > 0 {
		return usagef("%s takes no arguments, but got %q", c.Command.Name, c.Args().First())
	}
	return withOutput(c, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func runPrompt(c *cli.Context) error {
	style := prompt.Readable
	switch {
	case c.Bool("dense") && c.Bool("drafts"):
		return usagef("give --dense or --drafts, not both")
	case c.Bool("dense"):
		style = prompt.Dense
	case c.Bool("drafts"):
		style = prompt.Drafts
	}
	book, err := codebookOf(c)
	if err != nil {
		return err
	}
	v, err := vocabOf(c)
	if err != nil {
		return err
	}
	return printText(c, prompt.System(style, book)+prompt.Vocabulary(v))
}

func runRulebook(c *cli.Context) error {
	dir := c.Args().First()
	if c.NArg() != 1 || dir == "" || dir == stdinArgument {
		return usagef("name one folder to write, such as skills/aicl")
	}
	v, err := vocabOf(c)
	if err != nil {
		return err
	}
	paths, err := rulebook.Write(dir, v)
	if err != nil {
		return err
	}
	if name, ok := rulebook.Name(dir); !ok {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "aicl: warning: a skill's folder must bear its name, of a-z, 0-9 and hyphens; install this one as %q\n", name)
	}
	_, err = fmt.Fprintln(c.App.Writer, strings.Join(paths, "\n"))
	return err
}

func runGrammar(c *cli.Context) error {
	format, err := choice(c, "format", "gbnf", "lark")
	if err != nil {
		return err
	}
	if format == "lark" {
		return printText(c, grammar.Drafts().Lark())
	}
	return printText(c, grammar.Drafts().GBNF())
}
