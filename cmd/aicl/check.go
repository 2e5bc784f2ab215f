package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/cmd/aicl/internal/tail"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect/report"
	"github.com/aicl-go/aicl/validate"
)

func checkCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "check", Usage: "find broken rules, wrong messages and open requests in a transcript", ArgsUsage: "[FILE…]",
		Description: describe("Each file is a log of its own. The status is 1 if there is an error. `aicl explain CODE` explains a finding.",
			"aicl check talk.aicl --known temp,rain", "aicl check --vocab rules.aicl runs/*.aicl", "aicl check --strict --keys keys.json --format json *.aicl", "aicl check --follow live.aicl"),
		Flags: inputFlags(
			knownFlag(), vocabFlag(), keysFlag(), nowFlag(),
			&cli.BoolFlag{Name: "strict", Usage: "fail on warnings too"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "neither show nor count the findings with `CODE[,CODE…]`"},
			&cli.StringFlag{Name: "format", Value: string(report.Text), Usage: "print `FORMAT`: text, or json with an object for each finding"},
			&cli.IntFlag{Name: "max-findings", Value: report.DefaultMaxShown, Usage: "show at most `N` errors and N warnings of a file as text; 0 shows all"},
			&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep reading as the file grows, until Ctrl-C"},
		),
		Action: withEarlyGC(runCheck),
	}}
}

// A checker is one call of check.
type checker struct {
	opts  validate.Options
	now   time.Time
	style report.Style

	mu    sync.Mutex
	logs  int
	total report.Counts
}

func newChecker(c *cli.Context) (k *checker, err error) {
	k = new(checker)
	if k.style, err = reportStyle(c); err != nil {
		return nil, err
	}
	if k.now, err = nowOption(c); err != nil {
		return nil, err
	}
	k.opts, err = validateOptions(c)
	return k, err
}

func reportStyle(c *cli.Context) (style report.Style, err error) {
	style = report.Style{Renderer: rendererFor(c.App.Writer), Ignored: map[diag.Code]bool{}, MaxShown: c.Int("max-findings")}
	if style.MaxShown < 0 {
		return style, usagef("--max-findings is 0 or more, not %d", style.MaxShown)
	}
	if c.Bool("follow") && !c.IsSet("max-findings") {
		style.MaxShown = 0
	}
	var codes []string
	for _, e := range validate.Explanations() {
		codes = append(codes, string(e.Code))
	}
	for _, code := range commaList(c, "ignore") {
		if !slices.Contains(codes, code) {
			return style, usagef("--ignore: there is no finding %q%s", code, didYouMean(code, codes, ""))
		}
		style.Ignored[diag.Code(code)] = true
	}
	style.Format, err = choice(c, "format", report.Text, report.JSON)
	return style, err
}

func runCheck(c *cli.Context) error {
	k, err := newChecker(c)
	if err != nil {
		return err
	}
	work := func(in *input) error { return k.check(in) }
	if c.Bool("follow") {
		if c.NArg() > 1 {
			return usagef("--follow takes one file, not %d", c.NArg())
		}
		ctx, stop := untilInterrupted(c)
		defer stop()
		work = func(in *input) error { return k.follow(ctx, in, c.App.Reader) }
	}
	err = eachInput(c, c.Args().Slice(), c.App.Writer, work)
	if k.logs > 0 && k.style.Format == report.Text {
		_, printErr := fmt.Fprintln(c.App.Writer, k.total)
		err = cmp.Or(err, printErr)
	}
	failed := k.total.Errors > 0 || (c.Bool("strict") && k.total.Warnings > 0)
	if failed && (err == nil || errors.Is(err, syscall.EPIPE)) {
		return errReported
	}
	return err
}

// check prints the findings of one log. Those at its end come even if reading is cut short.
func (k *checker) check(in *input, more ...codec.Option) error {
	printer := &report.Printer{Style: k.style, Out: in.out}
	if more = append(more, codec.OnWarning(printer.Print)); k.style.Format == report.Text {
		more = append(more, codec.KeepSource())
	}
	readErr := printer.Check(in.newReader(more...), k.opts, k.now)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.logs, k.total = k.logs+1, k.total.Plus(printer.Counts)
	return cmp.Or(printer.Finish(in.name), readErr)
}

// follow checks a growing input until ctx ends. A file that starts over is a new log.
func (k *checker) follow(ctx context.Context, in *input, stdin io.Reader) error {
	stream := in.Reader
	if in.path == stdinArgument {
		stream = stdin
	}
	for {
		source, err := growing(ctx, in.path, stream)
		if err != nil {
			return err
		}
		in.Reader = flushFirst{source, in.out}
		err = k.check(in, codec.Growing())
		_ = source.Close() // it was only read
		switch {
		case ctx.Err() != nil:
			return nil
		case !errors.Is(err, tail.ErrRestarted):
			return err
		}
		if err := in.out.Flush(); err != nil {
			return err
		}
		_, _ = fmt.Fprintf(in.errOut, "aicl: %s was truncated or replaced; checking it from the start as a new log\n", in.name)
	}
}

// growing follows a regular file by its path. Anything else ends when its writer closes it.
func growing(ctx context.Context, path string, stream io.Reader) (io.ReadCloser, error) {
	if info, err := os.Stat(path); path == stdinArgument || (err == nil && !info.Mode().IsRegular()) {
		return tail.Stream(ctx, stream), nil
	}
	return tail.Open(ctx, path)
}
