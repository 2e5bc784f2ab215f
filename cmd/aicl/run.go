package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/aicl-go/aicl/cmd/aicl/internal/tasklist"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording"
)

const redrawEvery = 100 * time.Millisecond

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "send requests, or a goal, through a team that is held to its rules", ArgsUsage: "TEAM",
		Description: describe("With --goal it prints the conversation, shows progress on standard error, and exits 0 if the goal is done.\n"+
			"With --send it says what becomes of each request, and exits 0 if all are done, answered or refused.\n"+
			"The same call on the same --conv resumes after a crash. Ctrl-C retracts what is open and stops its programs.",
			"aicl run examples/refunds/team.aicl --send examples/refunds/requests.aicl", "aicl run examples/refunds/team.aicl --send '(ask (shop:paid A-1042 $paid))'",
			`aicl run examples/team/team.aicl --goal "A lighthouse at dusk"`, `aicl run examples/review/team.aicl --goal review --in repo="$PWD" --in since=HEAD~3`,
			"aicl run team.aicl --conv harbour --retry"),
		Flags: busFlags(
			&cli.StringFlag{Name: "goal", Usage: "ask the team for `TEXT`"},
			&cli.StringSliceFlag{Name: "in", KeepSpace: true, Usage: "give the recipe's $NAME a string, as `NAME=VALUE`, or a file, as NAME=@FILE"},
			&cli.StringSliceFlag{Name: "send", TakesFile: true, KeepSpace: true, Usage: "in place of a goal, send `REQUESTS` to the agents, one after another: messages or drafts, or a file of them"},
			&cli.BoolFlag{Name: "strict", Usage: "with --send, stop at the first request that is not served, and fail even if it was refused"},
			&cli.BoolFlag{Name: "transcript", Usage: "with --send, print the conversation as it is stored"},
			&cli.StringFlag{Name: "conv", Usage: "use the conversation `NAME`", DefaultText: "that of the agents' :only-in, or a new one"},
			&cli.StringFlag{Name: "out", Value: "out", TakesFile: true, Usage: "write the artifacts to the folder `DIR`"},
			&cli.BoolFlag{Name: "retry", Usage: "open a failed goal again, and reuse its finished tasks; send again the requests that were not served and cannot have run"},
			&cli.StringFlag{Name: "key", TakesFile: true, Usage: "sign the goal or the requests, as @user, with `KEY`: a key file, or the private key itself"},
			keysFlag(), knownFlag(), vocabFlag(),
		),
		Action: runTeam,
	}
}

func checkRunCall(c *cli.Context) error {
	switch goal := c.String("goal"); {
	case c.NArg() == 0:
		return usagef(`name a team file, as in: aicl run team.aicl --goal "TEXT"`)
	case c.NArg() > 1:
		return usagef("run takes one team file, and %q is one word too many; put the goal in quotes after --goal", c.Args().Get(1))
	case c.IsSet("send") && (c.IsSet("goal") || c.IsSet("in") || c.IsSet("out")):
		return usagef("--goal, --in and --out do not go with --send")
	case !c.IsSet("send") && strings.TrimSpace(goal) == "" && (c.IsSet("goal") || !c.Bool("retry")):
		return usagef(`say what the team should do, with --goal "TEXT" or --send REQUESTS`)
	case !c.IsSet("send") && c.Bool("strict"):
		return usagef("--strict goes with --send")
	case !utf8.ValidString(goal):
		return usagef("--goal is not UTF-8")
	case coop.Conv(c.String("conv")) == coop.AgentsConv:
		return usagef("%s is where agents announce themselves; name another --conv", coop.AgentsConv)
	case c.String("out") == "":
		return usagef("--out needs a folder")
	}
	if info, err := os.Stat(c.String("out")); (err == nil && !info.IsDir() && !c.IsSet("send")) || errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("--out: %s is no folder", c.String("out"))
	}
	return checkStoreFlags(c)
}

func runTeam(c *cli.Context) error {
	if err := checkRunCall(c); err != nil {
		return err
	}
	requests, err := requestsOption(c)
	if err != nil {
		return err
	}
	inputs, err := inputsOption(c)
	if err != nil {
		return err
	}
	tasks, closeTaskList := openTaskList(c)
	defer closeTaskList()
	opts, err := agentOptions(c)
	if err != nil {
		return err
	}
	meter := new(llm.Meter)
	t, err := loadTeam(c, c.Args().First(), opts, meter)
	if err != nil {
		return err
	}
	defer t.Close()
	conv, err := convOfRun(c, t)
	if err = cmp.Or(err, trustKeyFlag(t, coop.DefaultRequester, opts.Key)); err != nil {
		return err
	}
	bus, closeBus, err := openBus(c, busRequest{checks: t.BusOptions()})
	if err != nil {
		return err
	}
	defer closeBus()
	if !c.IsSet("nats") && !c.IsSet("relay") {
		release, err := awaitOtherRuns(c, bus)
		if err != nil {
			return err
		}
		defer release()
	}

	// The work goes on when the transcript's reader has gone, as after "| head".
	defer outliveClosedPipe()()
	var printing error
	ctx, stop := untilInterrupted(c)
	defer stop()
	goal := coop.Goal{Text: c.String("goal")}
	if goal.In, err = storeInputs(ctx, bus, inputs); err != nil {
		return err
	}
	if c.IsSet("send") {
		printed := &printMark{moved: make(chan struct{}, 1)}
		defer reportUsage(c, meter)
		defer askPeople(c, t.Hub, bus, conv, opts.Key, tasks, printed)()
		return sendRequests(ctx, c, t, bus, conv, requests, opts.Key, printed)
	}
	stopAsking := askPeople(c, t.Hub, bus, conv, opts.Key, tasks, nil)
	status, err := t.Run(ctx, bus, conv, goal, team.RunOptions{
		Key: opts.Key, Retry: c.Bool("retry"), Shared: c.IsSet("nats") || c.IsSet("relay"),
		OnOpen: func(resumed bool) {
			sayf(c, "conversation %s%s", diag.Printable(string(conv)), map[bool]string{true: ", resumed"}[resumed])
		},
		OnWait: func() { sayf(c, "finishing another goal that is open in this conversation; Ctrl-C leaves it") },
		OnMessage: func(entry coop.Entry, status coop.Status) {
			if printing == nil {
				_, printing = io.WriteString(c.App.Writer, entry.Text+"\n")
			}
			tasks.Show(status.Tasks)
		},
	})
	stopAsking()
	stop()
	closeTaskList()
	reportUsage(c, meter)
	if errors.Is(err, coop.ErrNotFound) && goal.Text == "" {
		return fmt.Errorf("%w, so there is nothing to retry; `aicl log` lists the conversations", err)
	} else if err == nil {
		err = conclude(c, bus, conv, status)
	}
	if err == nil && printing != nil {
		return fmt.Errorf("cannot print the conversation: %w", printing)
	}
	return err
}

// convOfRun returns the conversation of --conv, or else the one to which the team keeps, or else a new one.
func convOfRun(c *cli.Context, t *team.Team) (coop.Conv, error) {
	switch {
	case c.IsSet("conv"):
		return convName(c.String("conv"))
	case t.Conv() != "":
		return t.Conv(), nil
	case c.Bool("retry"):
		return "", usagef("--retry needs the --conv in which the goal or the request failed; `aicl log` lists them")
	}
	return convName(time.Now().Format("run-20060102-150405-") + strings.ToLower(rand.Text()[:4]))
}

// openTaskList shows tasks on standard error, and keeps the command's other output clear of them.
func openTaskList(c *cli.Context) (tasks *tasklist.List, closeTaskList func()) {
	terminal, ok := c.App.ErrWriter.(*os.File)
	if !ok || !isTerminal(terminal) || os.Getenv("TERM") == "dumb" {
		return tasklist.Plain(c.App.ErrWriter), func() {}
	}
	tasks = tasklist.Live(terminal, func() (columns, rows int) {
		columns, rows, _ = term.GetSize(int(terminal.Fd())) // 0 if it is not known
		return cmp.Or(max(columns, 0), 80), cmp.Or(max(rows, 0), 24)
	})
	c.App.Writer, c.App.ErrWriter = tasks.Above(c.App.Writer), tasks.Above(terminal)
	ctx, stop := context.WithCancel(c.Context)
	go func() {
		for ticks := time.Tick(redrawEvery); ctx.Err() == nil; <-ticks {
			tasks.Tick()
		}
	}()
	return tasks, func() { stop(); tasks.Close() }
}

// conclude saves the artifacts, and says how the goal ended.
func conclude(c *cli.Context, bus coop.Bus, conv coop.Conv, status coop.Status) error {
	saved, err := team.Save(c.Context, bus, c.String("out"), status.Artifacts)
	if status.Failure != nil {
		lines := strings.Split(strings.ReplaceAll(status.Failure.Error(), "\r\n", "\n"), "\n")
		for i := range lines {
			lines[i] = diag.Printable(lines[i])
		}
		how := map[coop.Stage]string{coop.StageFailed: "failed", coop.StageRetracted: "was retracted"}[status.Stage]
		sayf(c, "aicl: the goal %s: %s", how, strings.Join(lines, "\n  "))
	}
	if status.Failure != nil && (len(status.Tasks) > 0 || c.IsSet("conv")) {
		sayf(c, "To try again and keep what is finished, run it with --conv %s --retry", wording.Shell(string(conv)))
	}
	for _, artifact := range saved {
		if artifact.Path == "" {
			sayf(c, "%s gave only a URI: %s", diag.Printable(string(artifact.Task)), diag.Printable(artifact.URI))
		} else {
			sayf(c, "wrote %s", artifact.Path)
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w; the artifacts are kept, so run it again with --conv %s and another --out", err, wording.Shell(string(conv)))
	case status.Failure != nil:
		return errReported
	}
	return nil
}

// sayf writes a line to standard error.
func sayf(c *cli.Context, format string, args ...any) {
	_, _ = fmt.Fprintf(c.App.ErrWriter, format+"\n", args...)
}
