package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/inspect"
)

const storedHelp = "With --dir, --nats or --relay, LOG is the name of a stored conversation."

func inspectCommands() []*cli.Command {
	return []*cli.Command{waitingCommand(), threadCommand(), explainCommand(), viewCommand(), selectCommand()}
}

func waitingCommand() *cli.Command {
	return &cli.Command{
		Name: "waiting", Usage: "show who waits for whom: open requests and deadlocks", ArgsUsage: "[LOG]",
		Description: describe("Overdue requests come first, and after the table the cycles in which agents wait for each other.\n"+storedHelp,
			"aicl waiting talk.aicl", "aicl waiting --dir .aicl release --agent db --strict", "aicl waiting --all"),
		Flags: logFlags(
			clockFlag(), vocabFlag(),
			&cli.BoolFlag{Name: "all", Usage: "show every stored conversation in which something is open; by default those in " + defaultDir},
			&cli.StringFlag{Name: "agent", Usage: "show only what `AGENT` waits for or owes"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text or json"},
			&cli.BoolFlag{Name: "strict", Usage: "fail if there is a cycle or an overdue request"},
		),
		Action: withEarlyGC(runWaiting),
	}
}

func runWaiting(c *cli.Context) error {
	_, formatErr := choice(c, "format", "text", "json")
	now, nowErr := clockOption(c)
	if err := cmp.Or(formatErr, nowErr); err != nil {
		return err
	}
	show := waitingInOne
	if c.Bool("all") {
		show = waitingEverywhere
	}
	stuck, err := show(c, now, inspect.ParseAgent(c.String("agent")))
	if c.Bool("strict") && stuck && (err == nil || errors.Is(err, syscall.EPIPE)) {
		return errReported
	}
	return err
}

func waitingInOne(c *cli.Context, now time.Time, agent ast.Name) (stuck bool, err error) {
	name, err := logArgument(c, 1)
	if err != nil {
		return false, err
	}
	log, err := loadLog(c, name)
	if err == nil && c.IsSet("agent") {
		err = log.CheckAgent(agent)
	}
	if err != nil {
		return false, err
	}
	report := log.Waiting(now, agent)
	if c.String("format") == "json" {
		return report.Stuck(), report.WriteJSON(c.App.Writer)
	}
	return report.Stuck(), writeWaiting(c.App.Writer, report)
}

func writeWaiting(w io.Writer, report inspect.Report) error {
	if report.Open > 0 {
		if err := writeTable(w, math.MaxInt, report.Table()); err != nil {
			return err
		}
		if _, err := io.WriteString(w, "\n"); err != nil {
			return err
		}
	}
	if err := report.WriteGrounds(w); err != nil {
		return err
	}
	_, err := io.WriteString(w, report.Summary())
	return err
}

func convFlag() cli.Flag {
	return &cli.StringFlag{Name: "conv", Usage: "look for ID only among the messages of the :conv `NAME`"}
}

func threadCommand() *cli.Command {
	return &cli.Command{
		Name: "thread", Usage: "show the exchange that a message belongs to, as a tree", ArgsUsage: "LOG ID",
		Description: describe("The tree follows replies and (ref …) both ways, and names the first cause of each failure in it.\n"+storedHelp,
			"aicl thread talk.aicl hub.4"),
		Flags:  logFlags(convFlag(), vocabFlag()),
		Action: withEarlyGC(runThread),
	}
}

func runThread(c *cli.Context) error {
	name, err := logArgument(c, 2)
	if err != nil {
		return err
	}
	if c.NArg() < 2 {
		return usagef("thread needs a log and an id, as in `aicl thread talk.aicl a.1`; in a shell, an id's # starts a comment unless it is quoted")
	}
	log, err := loadLog(c, name)
	if err != nil {
		return err
	}
	found, err := log.Find(inspect.ParseID(c.Args().Get(1)), c.String("conv"))
	if err != nil {
		return err
	}
	return log.WriteThreads(c.App.Writer, log.Threads(found))
}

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
