package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/mcpagent"
	"github.com/aicl-go/aicl/diag"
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
	namespace := c.String("namespace")
	if c.Bool("from-server") {
		ctx, stop := untilInterrupted(c)
		defer stop()
		ctx, cancel := context.WithTimeout(ctx, time.Minute) // a first start may have to download the server
		defer cancel()
		server := &mcpagent.Server{Name: ast.Name(namespace), Args: c.Args().Slice()}
		defer server.Close()
		source, warnings, err := server.Actions(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Args().First(), err)
		}
		return printActions(c, source, warnings, "")
	}
	return eachInput(c, []string{c.String("from-tools")}, c.App.Writer, func(in *input) error {
		source, warnings, err := readTools(in, namespace)
		if err != nil {
			return inFile(in.name, err)
		}
		return printActions(c, source, warnings, in.name)
	})
}

func readTools(r io.Reader, namespace string) (vocab.Source, diag.List, error) {
	list, err := io.ReadAll(io.LimitReader(codec.UTF8(r), 4*codec.MaxTermBytes)) // more than can be parsed
	if err != nil {
		return vocab.Source{}, nil, err
	}
	tools, err := schema.ParseTools(list)
	if err != nil {
		return vocab.Source{}, nil, err
	}
	return schema.Actions(namespace, tools)
}

// printActions prints the vocabulary of some tools, which are those of file, if that is named.
func printActions(c *cli.Context, source vocab.Source, warnings diag.List, file string) (err error) {
	const width = 120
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
