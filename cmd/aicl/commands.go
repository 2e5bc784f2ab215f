package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// The headings under which help lists the commands.
const (
	categoryConvert   = "Convert"
	categoryInspect   = "Check and inspect"
	categoryCodebooks = "Codebooks and tokens"
	categorySign      = "Signatures"
	categoryRun       = "Run agents"
	categoryModels    = "Models"
)

func commands() []*cli.Command {
	return slices.Concat(
		convertCommands(),
		codebookCommands(),
		tokenCommands(),
		checkCommands(),
		vocabCommands(),
		inspectCommands(),
		signCommands(),
		teamCommands(),
		peopleCommands(),
		busCommands(),
		teachCommands(),
		modelCommands(),
		evalCommands(),
		aboutCommands(),
	)
}

// describe returns a command's description, with its examples under it.
func describe(text string, examples ...string) string {
	return text + "\n\nExample:\n  " + strings.Join(examples, "\n  ")
}
