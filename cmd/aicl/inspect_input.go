package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/natsstore"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/inspect"
	"github.com/aicl-go/aicl/validate"
)

const storedHelp = "With --dir, --nats or --relay, LOG is the name of a stored conversation."

// logFlags returns the flags of every command that inspects one log, and then its own.
func logFlags(own ...cli.Flag) []cli.Flag {
	flags := without(busFlags(inputFlags(own...)...), "sync", "replicas")
	for _, flag := range flags {
		switch flag, _ := flag.(*cli.StringFlag); {
		case flag == nil:
		case flag.Name == "dir":
			flag.Value, flag.Usage = "", "read a conversation that is kept in the folder `DIR`"
		case flag.Name == "nats":
			flag.Usage = "read a conversation that is kept on the NATS cluster at `URL[,URL…]`"
		}
	}
	return flags
}

// withEarlyGC makes an action that reads a whole log collect garbage early. Nearly
// all that it holds stays live, so the default would let its memory double.
func withEarlyGC(action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if os.Getenv("GOGC") == "" {
			defer debug.SetGCPercent(debug.SetGCPercent(50))
		}
		return action(c)
	}
}

// isStored reports whether the log is a conversation on a bus, and not a file.
func isStored(c *cli.Context) bool { return c.IsSet("dir") || c.IsSet("nats") || c.IsSet("relay") }

// logArgument returns the log that a command names first, if it has no more than most arguments.
func logArgument(c *cli.Context, most int) (string, error) {
	if c.NArg() > most {
		return "", usagef("%s takes %s, so %q is one too many", c.Command.Name, c.Command.ArgsUsage, c.Args().Get(most))
	}
	switch {
	case c.NArg() > 0:
		return c.Args().First(), nil
	case isStored(c):
		return "", usagef("name the conversation; `aicl log` lists them")
	}
	return stdinArgument, nil
}

// A logReader passes the messages of a file, standard input or a stored conversation to use.
// What is no message is reported and skipped, and fails the command only if nothing else is there.
type logReader struct {
	out  io.Writer                                 // where use's output goes, if it has any
	use  func(m *ast.Message, out io.Writer) error // an error ends the reading
	note func(diag.Diagnostic)                     // if set, is told of what is skipped too
}

func (r logReader) read(c *cli.Context, name string) error {
	if r.out == nil {
		r.out = io.Discard
	}
	if isStored(c) {
		return r.readStored(c, name)
	}
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) && name != stdinArgument && !strings.ContainsAny(name, `./\`) && natsstore.Exists(defaultDir) {
		return fmt.Errorf("there is no file %s; for a stored conversation, add --dir %s", diag.Printable(name), defaultDir)
	}
	return eachInput(c, []string{name}, r.out, r.readFile)
}

func (r logReader) readStored(c *cli.Context, name string) error {
	conv, err := convName(name)
	if err != nil {
		return err
	}
	bus, closeBus, err := openBus(c, busRequest{use: readsFolder})
	if err != nil {
		return err
	}
	defer closeBus()
	if err := requireConv(c, bus, conv); err != nil {
		return err
	}
	out := bufio.NewWriterSize(r.out, outputBuffer)
	for entry, err := range bus.Read(c.Context, conv, 0) {
		if err == nil {
			err = r.use(entry.Message, out)
		}
		if err != nil {
			return cmp.Or(out.Flush(), err)
		}
	}
	return out.Flush()
}

func (r logReader) readFile(in *input) error {
	reader, messages := in.newReader(), 0
	for term, err := range reader.Terms() {
		skipped, isFault := errors.AsType[diag.List](err)
		m, isMessage := ast.AsMessage(term)
		switch {
		case isFault:
		case err != nil:
			return err
		case isMessage:
			if err := r.use(m, in.out); err != nil {
				return err
			}
			messages++
			continue
		default:
			skipped = validate.Check([]ast.Term{term}, validate.Options{})
		}
		r.skip(in, reader, skipped)
	}
	if messages > 0 && in.faults > 0 {
		in.faults = 0
		_, _ = fmt.Fprintf(in.errOut, "aicl: the parts of %s with these errors are left out\n", in.name)
	}
	return nil
}

func (r logReader) skip(in *input, reader *codec.Reader, faults diag.List) {
	for i := range faults {
		if reader.Locate(&faults[i]); r.note != nil {
			r.note(faults[i])
		}
	}
	in.report(faults)
}

// newLog returns an empty log with the vocabulary of vocabFlag.
func newLog(c *cli.Context) (*inspect.Log, error) {
	vocabulary, err := vocabOf(c)
	return inspect.NewLog(validate.Options{Vocabulary: vocabulary}), err
}

// loadLog reads the whole of a log.
func loadLog(c *cli.Context, name string) (*inspect.Log, error) {
	log, err := newLog(c)
	if err != nil {
		return nil, err
	}
	return log, logReader{use: func(m *ast.Message, _ io.Writer) error {
		log.Replay(m)
		return nil
	}}.read(c, name)
}

func clockFlag() cli.Flag {
	return &cli.StringFlag{Name: "now", DefaultText: "the clock", Usage: "take ages and deadlines at `INSTANT`, such as 2027-01-05T09:00Z"}
}

// clockOption returns the time of clockFlag.
func clockOption(c *cli.Context) (time.Time, error) {
	if !c.IsSet("now") || c.String("now") == "now" {
		return time.Now().UTC().Truncate(time.Second), nil
	}
	return nowOption(c)
}
