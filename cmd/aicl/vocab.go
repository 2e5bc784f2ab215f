package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

func vocabCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "vocab", Usage: "check a vocabulary and list its words and rules, or make one from tools", ArgsUsage: "FILE…",
		Description: describe("The files load as one, and all their faults are reported. These are built in: "+strings.Join(vocab.Standard(), ", ")+".",
			"aicl vocab shop.aicl rules.aicl", "aicl vocab sched", "aicl vocab --from-tools tools.json --namespace shop",
			"aicl vocab --namespace time --from-server -- mcp-server-time", "aicl vocab shop.aicl --format json-schema"),
		Flags:  append(toolFlags(), outputFlag()),
		Action: runVocab,
	}}
}

func runVocab(c *cli.Context) error {
	if err := checkToolFlags(c); err != nil {
		return err
	}
	if c.IsSet("from-tools") || c.Bool("from-server") {
		return runVocabFromTools(c)
	}
	v, err := vocabArguments(c)
	if err != nil {
		return err
	}
	return withOutput(c, func(w io.Writer) error {
		if c.String("format") == formatJSONSchema {
			return printTools(w, v)
		}
		_, err := io.WriteString(w, listVocabulary(v))
		return err
	})
}

// vocabArguments loads the files that a command names, or else standard input.
func vocabArguments(c *cli.Context) (*vocab.Vocabulary, error) {
	names := c.Args().Slice()
	if len(names) > 0 && !slices.Contains(names, stdinArgument) {
		return loadVocabulary(names)
	}
	piped, err := vocab.Read(stdinName, c.App.Reader)
	if err != nil {
		return nil, err
	}
	sources := []vocab.Source{piped}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == stdinArgument }) {
		source, err := vocab.Open(name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return vocab.New(sources...)
}

func listVocabulary(v *vocab.Vocabulary) string {
	var out strings.Builder
	entry := func(kind, head, gloss string) {
		fmt.Fprintf(&out, "%-6s %s\n", kind, diag.Printable(head))
		if gloss != "" {
			fmt.Fprintf(&out, "         %s\n", diag.Printable(strings.Join(strings.Fields(gloss), " ")))
		}
	}
	entry("digest", v.Digest(), "")
	for _, namespace := range v.Namespaces() {
		entry("vocab", namespace.Name, namespace.Gloss)
	}
	for _, w := range v.Words() {
		entry(string(w.Kind), w.Signature(), w.Gloss)
	}
	for _, r := range v.Rules() {
		entry("rule", r.Name+" on "+r.On.Head, r.Summary())
	}
	return out.String()
}
