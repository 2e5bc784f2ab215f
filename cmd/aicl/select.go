package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/inspect"
)

func selectCommand() *cli.Command {
	return &cli.Command{
		Name: "select", Usage: "print the messages that match", ArgsUsage: "[LOG]",
		Description: describe("A message must match every flag that is given, and one of each flag's values.\n"+storedHelp,
			"aicl select talk.aicl --act fail,no --from-agent db", "aicl select talk.aicl --format rows | jq -r .act"),
		Flags: logFlags(
			&cli.StringSliceFlag{Name: "act", Usage: "messages of `ACT[,ACT…]`"},
			&cli.StringSliceFlag{Name: "from-agent", Usage: "messages sent by `AGENT[,AGENT…]`"},
			&cli.StringSliceFlag{Name: "to-agent", Usage: "messages sent to `AGENT[,AGENT…]`; broadcasts are sent to *"},
			&cli.StringSliceFlag{Name: "conv", Usage: "messages of the :conv `NAME[,NAME…]`, with the replies that join it"},
			&cli.StringSliceFlag{Name: "head", Usage: "messages that hold a form with `HEAD[,HEAD…]`, at any depth"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text, or rows with a flat JSON object for each message"},
			outputFlag(),
		),
		Action: runSelect,
	}
}

func selectFilter(c *cli.Context) (inspect.Filter, error) {
	filter := inspect.Filter{Heads: commaList(c, "head")}
	for _, flag := range []string{"act", "from-agent", "to-agent", "conv", "head"} {
		if c.IsSet(flag) && len(commaList(c, flag)) == 0 {
			return filter, usagef("--%s needs a value", flag) // or an unset shell variable would select everything
		}
	}
	for _, word := range commaList(c, "act") {
		act, ok := ast.ActNamed(word)
		if !ok {
			return filter, unknownAct(word)
		}
		filter.Acts = append(filter.Acts, act)
	}
	for _, word := range commaList(c, "from-agent") {
		filter.From = append(filter.From, inspect.ParseAgent(word))
	}
	for _, word := range commaList(c, "to-agent") {
		filter.To = append(filter.To, inspect.ParseAgent(word))
	}
	for _, list := range c.StringSlice("conv") { // a name may hold spaces
		filter.Convs = append(filter.Convs, strings.Split(list, ",")...)
	}
	return filter, nil
}

func unknownAct(word string) error {
	var names []string
	for _, act := range ast.Acts() {
		names = append(names, act.String())
	}
	return usagef("--act: there is no act %q%s", word, cmp.Or(didYouMean(word, names, ""), "; the acts are "+strings.Join(names, ", ")))
}

func runSelect(c *cli.Context) error {
	name, nameErr := logArgument(c, 1)
	format, formatErr := choice(c, "format", "text", "rows")
	filter, filterErr := selectFilter(c)
	if err := cmp.Or(nameErr, formatErr, filterErr); err != nil {
		return err
	}
	selector := inspect.NewSelector(filter)
	return withOutput(c, func(out io.Writer) error {
		printer := inspect.Printer{Rows: format == "rows", Terminal: isTerminal(out)}
		err := logReader{out: out, use: func(m *ast.Message, out io.Writer) error {
			if conv, passes := selector.Next(m); passes {
				return printer.Print(out, m, conv)
			}
			return nil
		}}.read(c, name)
		if err != nil {
			return err
		}
		for _, note := range []error{selector.UnknownConv(), selector.UnknownHead()} {
			if note != nil {
				_, _ = fmt.Fprintf(c.App.ErrWriter, "aicl: %v\n", note)
			}
		}
		return selector.UnknownAgent()
	})
}
