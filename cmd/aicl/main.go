// Command aicl holds agents to rules: it audits logs, guards MCP servers and runs teams, all in
// the message language AICL. "aicl help" lists its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/secret"
)

// The exit statuses.
const (
	statusOK     = 0
	statusFailed = 1 // bad input or a failed check
	statusUsage  = 2 // a wrong call
)

// errReported ends a command with statusFailed when it has already said why.
var errReported = errors.New("failed")

// A usageError ends a command with statusUsage.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	app := newApp()
	app.Reader, app.Writer, app.ErrWriter = stdin, stdout, stderr
	command, args, err := arrange(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, args...))
	}
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return statusOK
	}
	if _, wrongCall := errors.AsType[usageError](err); !wrongCall {
		printError(stderr, rendererFor(stderr), err)
		return statusFailed
	}
	help := "aicl help"
	if command != nil {
		help += " " + command.Name
	}
	_, _ = fmt.Fprintf(stderr, "aicl: %s\nSee `%s`.\n", masked(err), help)
	return statusUsage
}

// printError shows err to a person: diagnostics in full, anything else on a line.
// A key that was pasted where a name or a file belongs is starred out.
func printError(w io.Writer, renderer diag.Renderer, err error) {
	if errors.Is(err, errReported) {
		return
	}
	list, ok := errors.AsType[diag.List](err)
	if !ok {
		_, _ = fmt.Fprintf(w, "aicl: %s\n", masked(err))
	}
	for _, d := range list {
		_, _ = io.WriteString(w, secret.Mask(renderer.Render(d)))
	}
}

// masked returns err's text with stars for keys, and for the name of a missing file that may be one.
func masked(err error) string {
	text := err.Error()
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(missing, fs.ErrNotExist) {
		text = strings.ReplaceAll(text, missing.Path, secret.Unmatched(missing.Path))
	}
	return secret.Mask(text)
}

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "aicl",
		HelpName:                  "aicl",
		Usage:                     "hold agents to rules, and keep a log that shows why each thing was done",
		UsageText:                 "aicl COMMAND [flags] [FILE…]",
		Commands:                  commands(),
		HideVersion:               true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	app.CustomAppHelpTemplate = helpText(app)
	for _, command := range app.Commands {
		command.HideHelpCommand = true // a file may be called "help"
		command.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return usageError{err} }
	}
	return app
}
