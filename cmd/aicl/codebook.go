package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

func codebookCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name: "codebook", Usage: "check a codebook, and show its digest and the form chosen for each concept", ArgsUsage: "CODEBOOK",
			Description: describe("CODEBOOK is a JSON file, -, or a standard id: "+strings.Join(codebook.StandardIDs(), " or ")+".",
				"aicl codebook aicl.sched.1", "aicl codebook words.json --tokenizer o200k_base"),
			Flags:  []cli.Flag{tokenizerFlag()},
			Action: runCodebook,
		},
		{
			Name: "pack", Usage: "print dense text with each concept in its cheapest form", ArgsUsage: "--codebook C [FILE…]",
			Description: describe("The input must spell concepts by their ids. Unpacking gives the same hashes back.", "aicl pack talk.aicl --codebook aicl.deploy.1"),
			Flags:       inputFlags(tokenizerFlag(), &cli.BoolFlag{Name: "readable", Usage: "print readable text, not dense"}, outputFlag()),
			Action:      runPack,
		},
		{
			Name: "unpack", Usage: "print packed text as canonical text", ArgsUsage: "--codebook C [FILE…]",
			Description: describe("It reads every form of the codebook, whichever tokenizer chose them.", "aicl unpack talk.kd --codebook aicl.deploy.1"),
			Flags:       inputFlags(outputFlag()),
			Action: func(c *cli.Context) error {
				if err := requireCodebook(c); err != nil {
					return err
				}
				return printLines(c, codec.AppendText)
			},
		},
	}
}

func requireCodebook(c *cli.Context) error {
	if !c.IsSet("codebook") {
		return usagef("%s needs --codebook: a file, %s", c.Command.Name, strings.Join(codebook.StandardIDs(), " or "))
	}
	return nil
}

func runPack(c *cli.Context) error {
	if err := requireCodebook(c); err != nil {
		return err
	}
	meter, err := meterOf(c)
	if err != nil {
		return err
	}
	packer := meter.Packer
	if c.Bool("readable") {
		packer = packer.Readable()
	}
	// Forms are not read here: one in the input is a word of its own, and is refused.
	return withOutput(c, func(out io.Writer) error { return convert(c, out, packer.Append, "\n", codec.Resolving(nil)) })
}

func runCodebook(c *cli.Context) error {
	if c.NArg() != 1 {
		return usagef("name one codebook: a file, %s", strings.Join(codebook.StandardIDs(), " or "))
	}
	counter, err := tokenizerOf(c)
	if err != nil {
		return err
	}
	var book *codebook.Codebook
	if name := c.Args().First(); name == stdinArgument {
		book, err = codebook.Read(c.App.Reader, stdinName)
	} else {
		book, err = codebook.Open(name)
	}
	if err != nil {
		return err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "name:      %s\nid:        %s\ndigest:    %s\nconcepts:  %d\ntokenizer: %s\n\n",
		cmp.Or(diag.Printable(book.Name()), "-"), cmp.Or(book.ID(), "-"), book.Digest(), len(book.Concepts()), counter.Name())
	for _, warning := range book.Warnings() {
		out.WriteString(rendererFor(c.App.Writer).Render(warning) + "\n")
	}
	out.WriteString(choices(book, counter).String())
	_, err = io.WriteString(c.App.Writer, out.String())
	return err
}

func choices(book *codebook.Codebook, counter codebook.Tokenizer) table {
	t := table{labels: 2, rows: [][]string{{"concept", "chosen", "tokens", "saved"}}}
	packer := book.Packer(counter)
	for _, concept := range book.Concepts() {
		chosen := packer.Spell(concept)
		cost := counter.Count(" " + chosen)
		t.add(concept, diag.Printable(chosen), strconv.Itoa(cost), strconv.Itoa(counter.Count(" "+concept)-cost))
	}
	return t
}
