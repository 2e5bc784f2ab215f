package main

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/cmd/aicl/internal/toollist"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

const formatJSONSchema = "json-schema"

func toolFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "from-tools", TakesFile: true, Usage: "print a vocabulary for the MCP, OpenAI or Anthropic tools in `FILE`"},
		&cli.BoolFlag{Name: "from-server", Usage: "print a vocabulary for the tools of the MCP server that follows --"},
		namespaceFlag(),
		&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text, or json-schema for the actions as tools"},
	}
}

// checkToolFlags refuses those of toolFlags that do not go together.
func checkToolFlags(c *cli.Context) error {
	fromTools, fromServer, format := c.IsSet("from-tools"), c.Bool("from-server"), c.String("format")
	switch {
	case format != "text" && format != formatJSONSchema:
		return usagef("--format is text or json-schema, not %q", format)
	case !fromTools && !fromServer && c.IsSet("namespace"):
		return usagef("--namespace goes with --from-tools or --from-server")
	case !fromTools && !fromServer:
		return nil
	case fromTools && (fromServer || c.NArg() > 0):
		return usagef("--from-tools reads its one file, and nothing else")
	case fromServer && c.NArg() == 0:
		return usagef("name the server after --, as in --from-server -- mcp-server-time")
	case format == formatJSONSchema:
		return usagef("--format json-schema is for a vocabulary's files")
	}
	return checkNamespace(c, schema.CheckNamespace(c.String("namespace")))
}

func runVocabFromTools(c *cli.Context) error {
	if c.Bool("from-server") {
		ctx, stop := untilInterrupted(c)
		defer stop()
		list, err := toollist.Fetch(ctx, c.Args().Slice(), c.App.Version, c.App.ErrWriter)
		if err != nil {
			return err
		}
		return printActions(c, list, "")
	}
	return eachInput(c, []string{c.String("from-tools")}, c.App.Writer, func(in *input) error {
		list, err := io.ReadAll(io.LimitReader(codec.UTF8(in), 4*codec.MaxTermBytes)) // more than can be parsed
		if err == nil {
			err = printActions(c, list, in.name)
		}
		if err != nil {
			return inFile(in.name, err)
		}
		return nil
	})
}

// printActions prints the vocabulary of a list of tools, which is the content of file, if that is named.
func printActions(c *cli.Context, list []byte, file string) error {
	const width = 120
	tools, err := schema.ParseTools(list)
	if err != nil {
		return err
	}
	source, warnings, err := schema.Actions(c.String("namespace"), tools)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		if warning.Place.File = file; file == "" {
			warning.Place.Pos = ast.Pos{}
		}
		_, _ = io.WriteString(c.App.ErrWriter, warning.Error()+"\n")
	}
	var text []byte
	for _, form := range source.Terms {
		if text, err = codec.AppendText(text, form); err != nil {
			return err
		}
		text = append(text, "\n\n"...)
	}
	return withOutput(c, func(w io.Writer) error { return codec.NewReader(bytes.NewReader(text)).Pretty(w, width) })
}

func printTools(w io.Writer, v *vocab.Vocabulary) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string][]schema.Tool{"tools": schema.Tools(v)})
}
