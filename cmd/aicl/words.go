package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

func wordsCommand() *cli.Command {
	return &cli.Command{
		Name: "words", Usage: "list the words that agents serve, with their types", ArgsUsage: "[TEAM]",
		Description: describe("With a team file it lists the team's, and starts its MCP servers to ask for their tools.\n"+
			"Without one it lists those that running agents have announced in the store.",
			"aicl words examples/refunds/team.aicl", "aicl words --relay http://127.0.0.1:8700", "aicl words team.aicl --format aicl > all.aicl"),
		Flags: busFlags(
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text, json, or aicl for the team's whole vocabulary as one file for --vocab"},
			knownFlag(), vocabFlag(),
		),
		Action: runWords,
	}
}

func runWords(c *cli.Context) error {
	format, err := choice(c, "format", "text", "json", "aicl")
	switch {
	case err != nil:
		return err
	case c.NArg() > 1:
		return usagef("words takes one team file, and %q is one word too many", c.Args().Get(1))
	case c.NArg() == 1 && (c.IsSet("dir") || c.IsSet("nats") || c.IsSet("relay")):
		return usagef("name a team file or a store, not both")
	case c.NArg() == 0 && format == "aicl":
		return usagef("--format aicl needs a team file, as rules are not announced")
	}
	words, all, err := servedWords(c)
	switch {
	case err != nil:
		return err
	case format == "aicl":
		var out strings.Builder
		for _, source := range all.Sources() {
			for _, term := range source.Terms {
				out.WriteString(term.String() + "\n")
			}
		}
		_, err = io.WriteString(c.App.Writer, out.String())
		return err
	case len(words) == 0 && format == "text":
		sayf(c, "no agent serves a word")
	}
	return printWords(c.App.Writer, words, format)
}

func servedWords(c *cli.Context) ([]coop.ServedWord, *vocab.Vocabulary, error) {
	if c.NArg() == 0 {
		bus, closeBus, err := openBus(c, busRequest{use: readsFolder})
		if err != nil {
			return nil, nil, err
		}
		defer closeBus()
		words, err := coop.ReadWords(c.Context, bus)
		return words, nil, err
	}
	opts, err := agentOptions(c)
	if err != nil {
		return nil, nil, err
	}
	t, err := loadTeam(c, c.Args().First(), opts, nil)
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	return t.Words(), t.Hub.Options.Vocabulary, nil
}

func printWords(w io.Writer, words []coop.ServedWord, format string) error {
	type row struct {
		Word      string         `json:"word"`
		Agent     ast.Name       `json:"agent"`
		Kind      vocab.WordKind `json:"kind,omitempty"`
		Signature string         `json:"signature"`
		Gloss     string         `json:"gloss,omitempty"`
	}
	rows := []row{}
	var out strings.Builder
	for _, served := range words {
		r := row{Word: served.Name, Agent: served.Agent, Signature: served.Name}
		if served.Word != nil {
			r.Kind, r.Signature, r.Gloss = served.Word.Kind, served.Word.Signature(), served.Word.Gloss
		}
		rows = append(rows, r)
		out.WriteString(diag.Printable(fmt.Sprintf("@%s %s %s", r.Agent, r.Kind, r.Signature)) + "\n")
		if r.Gloss != "" {
			out.WriteString("  " + diag.Printable(strings.Join(strings.Fields(r.Gloss), " ")) + "\n")
		}
	}
	if format == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(rows)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
