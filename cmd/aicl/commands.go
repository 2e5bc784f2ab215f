package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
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

func inspectCommands() []*cli.Command {
	return []*cli.Command{waitingCommand(), threadCommand(), explainCommand(), viewCommand(), selectCommand()}
}
