package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a completion script for a shell", ArgsUsage: "bash|zsh|fish",
		Description: describe("It completes commands, flags and files. Put the line in your shell's start-up file.",
			"source <(aicl completion bash)", "source <(aicl completion zsh)", "aicl completion fish | source"),
		Action: func(c *cli.Context) error {
			var script string
			switch shell := strings.Join(c.Args().Slice(), " "); shell {
			case "bash":
				script = bashCompletion(c.App.Commands)
			case "zsh":
				script = "autoload -Uz compinit bashcompinit\n(( $+functions[compdef] )) || compinit\nbashcompinit\n" + bashCompletion(c.App.Commands)
			case "fish":
				script = fishCompletion(c.App.Commands)
			default:
				return usagef("name the shell: bash, zsh or fish")
			}
			_, err := io.WriteString(c.App.Writer, script)
			return err
		},
	}
}

func dashed(flag string) string {
	if len(flag) == 1 {
		return "-" + flag
	}
	return "--" + flag
}

func bashCompletion(commands []*cli.Command) string {
	var names, cases strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&names, " %s", command.Name)
		fmt.Fprintf(&cases, "\t\t%s) offers=\"", command.Name)
		for _, flag := range flagNames(command) {
			fmt.Fprintf(&cases, "%s ", dashed(flag))
		}
		cases.WriteString("--help\" ;;\n")
	}
	return fmt.Sprintf(`_aicl() {
	local typed="${COMP_WORDS[COMP_CWORD]}" offers=""
	if [ "$COMP_CWORD" -eq 1 ] || [ "${COMP_WORDS[1]}" = help ]; then
		offers="%s"
	elif [ "${typed#-}" != "$typed" ]; then
		case "${COMP_WORDS[1]}" in
%s		esac
	fi
	COMPREPLY=($(compgen -W "$offers" -- "$typed"))
}
complete -o default -F _aicl aicl
`, strings.TrimSpace(names.String()), cases.String())
}

func fishCompletion(commands []*cli.Command) string {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	var script strings.Builder
	for _, command := range commands {
		fmt.Fprintf(&script, "complete -c aicl -n __fish_use_subcommand -f -a %s -d '%s'\n", command.Name, quote.Replace(command.Usage))
		for _, flag := range flagNames(command) {
			option := "-l"
			if len(flag) == 1 {
				option = "-s"
			}
			fmt.Fprintf(&script, "complete -c aicl -n '__fish_seen_subcommand_from %s' %s %s\n", command.Name, option, flag)
		}
	}
	return script.String()
}
