package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/program"
	"github.com/aicl-go/aicl/diag"
)

// standbyNotice is how long an agent waits for its name before it says so.
const standbyNotice = 2 * time.Second

func agentCommand() *cli.Command {
	flags := busFlags(
		&cli.StringFlag{Name: "name", Usage: "work as the agent `NAME`"},
		&cli.StringSliceFlag{Name: "skill", Usage: "take tasks for `SKILL[,SKILL…]`"},
		&cli.StringSliceFlag{Name: "serves", Usage: "answer the facts and perform the actions `WORD[,WORD…]`, which --vocab declares"},
		&cli.StringFlag{Name: "only-in", Usage: "refuse a do in any conversation but `CONV`, so that rules count all that it has done"},
		durationFlag{&cli.StringFlag{Name: "every", Value: "10s", Usage: "for a sub, look at the fact again after `DURATION`"}},
		durationFlag{&cli.StringFlag{Name: "timeout", Value: "10m", Usage: "give up a task after `DURATION`"}},
		&cli.BoolFlag{Name: "idempotent", Usage: "run an interrupted task again, and do not fail it"},
		&cli.IntFlag{Name: "parallel", Value: coop.DefaultParallel, Usage: "run at most `N` tasks at once"},
		keyFlag(),
		keysFlag(), knownFlag(), vocabFlag(),
	)
	return &cli.Command{
		Name: "agent", Usage: "run a program as one agent of a team that runs elsewhere", ArgsUsage: "-- PROGRAM [ARG…]",
		Description: describe("The program reads a task or a served word as JSON, and prints the outcome. The agent runs until Ctrl-C;\n"+
			"another with the same name stands by, and takes over when it ends.",
			"aicl agent --relay http://127.0.0.1:8700 --name counter --skill count -- python3 count.py",
			"aicl agent --dir .aicl --name orders --vocab shop.aicl --serves shop:paid -- ./orders"),
		Flags:  flags,
		Action: runAgent,
	}
}

func specialistOf(c *cli.Context) (s *coop.Specialist, err error) {
	s = &coop.Specialist{Name: ast.Name(strings.TrimPrefix(c.String("name"), "@")), Idempotent: c.Bool("idempotent"), Parallel: c.Int("parallel")}
	for _, skill := range commaList(c, "skill") {
		if !codec.ValidSymbol(skill) {
			return nil, usagef("--skill is a bare word such as image-gen, not %q", skill)
		}
		s.Skills = append(s.Skills, coop.Skill(skill))
	}
	s.Every, s.OnlyIn = durationOption(c, "every"), coop.Conv(c.String("only-in"))
	words := slices.Compact(slices.Sorted(slices.Values(commaList(c, "serves"))))
	switch s.Timeout = durationOption(c, "timeout"); {
	case !c.IsSet("relay") && !c.IsSet("nats") && !c.IsSet("dir"):
		return nil, usagef("say where the hub is, with --relay URL, --nats URL or --dir DIR")
	case s.Name == "":
		return nil, usagef("name the agent, with --name NAME")
	case !codec.ValidName(s.Name) || len(s.Name) > coop.MaxNameBytes:
		return nil, usagef("--name is a bare word of at most %d bytes, not %q", coop.MaxNameBytes, s.Name)
	case s.Name == coop.DefaultHub || s.Name == coop.DefaultRequester:
		return nil, usagef("the name %s is taken: goals go from @%s to @%s", s.Name, coop.DefaultRequester, coop.DefaultHub)
	case len(s.Skills)+len(words) == 0:
		return nil, usagef("say what the agent can do, with --skill SKILL or --serves WORD")
	case len(words) > 0 && !c.IsSet("vocab"):
		return nil, usagef("--serves needs the --vocab that declares %s", diag.Printable(words[0]))
	case c.IsSet("only-in") && s.OnlyIn.Check() != nil:
		return nil, usagef("--only-in: %w", s.OnlyIn.Check())
	case s.Every <= 0:
		return nil, usagef("--every is a duration above zero")
	case s.Timeout <= 0:
		return nil, usagef("--timeout is a duration above zero")
	case s.Parallel < 1:
		return nil, usagef("--parallel is 1 at least, not %d", s.Parallel)
	case c.NArg() == 0:
		return nil, usagef("name the program after --, as in: -- python3 count.py")
	}
	p := program.Program{Args: c.Args().Slice(), Logger: warningLog(c)}
	if err := p.Check(); err != nil {
		return nil, err
	}
	s.Work, s.Serves = p.Work, p.Serve(words...)
	s.Options, err = agentOptions(c)
	return s, err
}

func runAgent(c *cli.Context) error {
	s, err := specialistOf(c)
	if err != nil {
		return err
	}
	for _, warning := range s.Warnings() {
		sayf(c, "aicl: warning: %s", diag.Printable(strings.ReplaceAll(warning, ":only-in", "--only-in")))
	}
	ctx, stop := untilInterrupted(c)
	defer stop()
	bus, closeBus, err := openBus(c, busRequest{checks: coop.BusOptions{Known: s.Options.Known, Vocabulary: s.Options.Vocabulary, Keys: s.Options.Keys}})
	if err != nil {
		return err
	}
	defer closeBus()
	work := s.Work
	s.Work = func(ctx context.Context, job *coop.Job) (coop.Artifact, error) {
		ended := reportStart(ctx, c, fmt.Sprintf("%s %s for @%s in %q", job.Task.ID, job.Task.Skill, job.Message.From, job.Conv))
		artifact, err := work(ctx, job)
		return artifact, ended(err)
	}
	for i, served := range s.Serves {
		s.Serves[i].Handle = func(ctx context.Context, call *coop.Call) (coop.Result, error) {
			if call.Act != ast.Do { // a sub would fill the screen
				return served.Handle(ctx, call)
			}
			ended := reportStart(ctx, c, fmt.Sprintf("#%s %s for @%s in %q", call.Message.ID, served.Word, call.Message.From, call.Conv))
			result, err := served.Handle(ctx, call)
			return result, ended(err)
		}
	}
	standby := time.AfterFunc(standbyNotice, func() { sayf(c, "another process holds @%s; standing by", s.Name) })
	defer standby.Stop()
	return s.Run(ctx, readyBus{bus.(wholeBus), sync.OnceFunc(func() {
		standby.Stop()
		sayf(c, "@%s is ready for %s", s.Name, strings.Join(append(commaList(c, "skill"), commaList(c, "serves")...), ", "))
	})})
}

// reportStart says that some work has started. Calling ended says how it ended, and returns the error.
func reportStart(ctx context.Context, c *cli.Context, what string) (ended func(error) error) {
	sayf(c, "%s: started", what)
	return func(err error) error {
		switch {
		case ctx.Err() != nil:
			sayf(c, "%s: stopped", what)
		case err != nil:
			how := "failed"
			if errors.Is(err, coop.ErrQuestion) {
				how = "waits"
			}
			sayf(c, "%s: %s, %s", what, how, diag.Printable(strings.Join(strings.Fields(err.Error()), " ")))
		default:
			sayf(c, "%s: done", what)
		}
		return err
	}
}

// A wholeBus is what openBus returns: a bus with its optional methods.
type wholeBus interface {
	bus.Bus
	bus.ConditionalSender
	bus.HoldReporter
}

// A readyBus calls ready when an agent opens its inbox, which it does once it holds its name and is announced.
type readyBus struct {
	wholeBus
	ready func()
}

func (b readyBus) Inbox(ctx context.Context, name ast.Name, after uint64) iter.Seq2[coop.Event, error] {
	b.ready()
	return b.wholeBus.Inbox(ctx, name, after)
}
