package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/cmd/aicl/internal/chatlog"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/atomicfile"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "turn OpenAI or Anthropic chat logs into transcripts", ArgsUsage: "[FILE]",
		Description: describe("A log is a JSON array of messages, or an object that has one as \"messages\"; a file may hold one a line. Each tool call becomes a do.",
			"aicl import log.json --namespace shop | aicl check --vocab shop.aicl", "aicl import runs.jsonl --namespace shop --fails '^Error' -o runs"),
		Flags: []cli.Flag{
			namespaceFlag(),
			&cli.StringFlag{Name: "fails", Usage: "take a result that matches `REGEXP` for a failure"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: "write the logs to `DIR`, as 1.aicl, 2.aicl and so on"},
		},
		Action: runImport,
	}
}

func namespaceFlag() cli.Flag {
	return &cli.StringFlag{Name: "namespace", Usage: "call each tool `NS`:TOOL"}
}

func runImport(c *cli.Context) (err error) {
	options := chatlog.Options{Namespace: c.String("namespace")}
	if err := checkNamespace(c, options.Check()); err != nil {
		return err
	}
	if c.NArg() > 1 {
		return usagef("import reads one file; for many logs, put one on each line")
	}
	if pattern := c.String("fails"); pattern != "" {
		if options.Fails, err = regexp.Compile(pattern); err != nil {
			return usagef("--fails: %w", err)
		}
	}
	return eachInput(c, c.Args().Slice(), c.App.Writer, func(in *input) error {
		logs, err := chatlog.Read(in, options)
		if err != nil {
			return inFile(in.name, err)
		}
		dir := c.String("output")
		switch count := len(logs.Transcripts); {
		case dir != "" && dir != "-":
			err = writeTranscripts(in, dir, logs.Transcripts)
		case count > 1:
			return usagef("%s holds %d logs; name a folder for them with -o DIR", in.name, count)
		default:
			_, err = in.out.Write(logs.Transcripts[0])
		}
		for _, note := range logs.Notes {
			_, _ = fmt.Fprintf(in.errOut, "%s:%s: note: %s (%d in all)\n", diag.Printable(in.name), note.First, note.Text, note.Count)
		}
		return err
	})
}

// checkNamespace returns the usage error for a --namespace that is missing, or has the given fault.
func checkNamespace(c *cli.Context, fault error) error {
	if !c.IsSet("namespace") {
		return usagef("name the tools with --namespace, as in --namespace shop")
	}
	if fault != nil {
		return usagef("--namespace: %w", fault)
	}
	return nil
}

// inFile places err's diagnostics in the named file.
func inFile(name string, err error) error {
	list, ok := errors.AsType[diag.List](err)
	if !ok {
		return fmt.Errorf("%s: %w", name, err)
	}
	for i := range list {
		list[i].Place.File = name
	}
	return list
}

func writeTranscripts(in *input, dir string, transcripts [][]byte) error {
	path := func(n int) string { return filepath.Join(dir, strconv.Itoa(n)+".aicl") }
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i, text := range transcripts {
		if err := atomicfile.WriteBytes(path(i+1), text); err != nil {
			return err
		}
	}
	if stale := path(len(transcripts) + 1); exists(stale) {
		_, _ = fmt.Fprintf(in.errOut, "note: %s was there before, and is not of this import\n", diag.Printable(stale))
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
