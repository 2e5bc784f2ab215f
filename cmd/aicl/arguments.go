package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
)

// arrange finds the command and moves its flags before its other arguments,
// since the flag parser stops at the first of those. It refuses unknown
// commands and flags, with a suggestion.
func arrange(app *cli.App, args []string) (*cli.Command, []string, error) {
	if len(args) == 0 {
		return nil, nil, usagef("name a command, as in `aicl check FILE`")
	}
	switch args[0] {
	case "--version", "-version", "-v", "-V":
		return nil, []string{"version"}, nil
	case "help", "h", "--help", "-help", "-h":
		if len(args) == 1 || args[1] == "help" {
			return nil, []string{"help"}, nil
		}
		args = []string{args[1], "--help"}
	}
	command := app.Command(args[0])
	if command == nil {
		return nil, nil, unknownCommand(app, args[0])
	}
	flags, others, err := splitFlags(command, args[1:])
	if slices.Contains(flags, "--help") {
		return command, []string{"help", command.Name}, nil
	}
	return command, slices.Concat(args[:1], flags, []string{"--"}, others), err
}

func unknownCommand(app *cli.App, name string) error {
	if strings.HasPrefix(name, "-") {
		return usagef("the command comes first, before %s", name)
	}
	names := []string{"help"}
	for _, command := range app.Commands {
		names = append(names, command.Name)
	}
	return usagef("there is no command %q%s", name, didYouMean(name, names, ""))
}

func didYouMean[Word ~string](word Word, candidates []Word, prefix string) string {
	if question := diag.DidYouMean(word, candidates, prefix); question != "" {
		return "; " + question
	}
	return ""
}

func splitFlags(command *cli.Command, args []string) (flags, others []string, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return flags, append(others, args[i+1:]...), nil
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			others = append(others, arg)
			continue
		}
		spelt, value, hasValue := strings.Cut(arg, "=")
		name := strings.TrimLeft(spelt, "-")
		index := slices.IndexFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
		switch {
		case index < 0 && (name == "help" || name == "h"):
			return []string{"--help"}, nil, nil
		case index < 0:
			return nil, nil, usagef("%s has no flag %s%s", command.Name, spelt, didYouMean(name, flagNames(command), "--"))
		case hasValue:
		case !takesValue(command.Flags[index]):
			value = "true"
		case i+1 == len(args):
			return nil, nil, usagef("%s needs a value", spelt)
		default:
			i++
			value = args[i]
		}
		if err := checkValue(command.Flags[index], spelt, value); err != nil {
			return nil, nil, err
		}
		flags = append(flags, spelt+"="+value)
	}
	return flags, others, nil
}

func takesValue(flag cli.Flag) bool {
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && documented.TakesValue()
}

func flagNames(command *cli.Command) []string {
	var names []string
	for _, flag := range command.Flags {
		names = append(names, flag.Names()...)
	}
	return names
}

// choice returns the value of a flag that must be one of a few words.
func choice[Word ~string](c *cli.Context, flag string, allowed ...Word) (Word, error) {
	value := Word(c.String(flag))
	if slices.Contains(allowed, value) {
		return value, nil
	}
	return "", usagef("--%s is one of %s, not %q", flag, wording.Join(allowed, "%s", ", "), value)
}
