package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/cmd/aicl/internal/ordered"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/secret"
	"github.com/aicl-go/aicl/sign"
)

const (
	stdinArgument = "-"
	stdinName     = "<stdin>"
	outputBuffer  = 32 << 10
)

// inputFlags returns the flags of every command that reads terms, and then its own.
func inputFlags(own ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "from", Usage: "read the input as `ENCODING`: text, dense, json or cbor", DefaultText: "by extension or content"},
		codebookFlag(),
	}, own...)
}

// readOptions returns what inputFlags ask of a reader.
func readOptions(c *cli.Context) ([]codec.Option, error) {
	encoding, err := codec.ParseEncoding(c.String("from"))
	if err != nil {
		return nil, usagef("--from: %w", err)
	}
	book, err := codebookOf(c)
	return []codec.Option{codec.From(encoding), book.Unpacking()}, err
}

// An input is one file that a command reads, with the streams for what it has to say of it.
type input struct {
	io.Reader
	path    string // as it was given
	name    string // as diagnostics show it
	options []codec.Option

	out      *bufio.Writer
	errOut   io.Writer
	renderer diag.Renderer // for errOut
	faults   int
}

// eachInput calls work for each of paths, or for standard input if there are
// none. Files are worked on at once, so work must guard what it shares, but
// their output comes in order. A file's failure is reported and does not stop
// the others; the result is then errReported.
func eachInput(c *cli.Context, paths []string, out io.Writer, work func(*input) error) error {
	options, err := readOptions(c)
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = []string{stdinArgument}
	}
	if first := slices.Index(paths, stdinArgument); first >= 0 && slices.Contains(paths[first+1:], stdinArgument) {
		return usagef("standard input (-) can be read only once")
	}
	progress := newProgress(c.App.ErrWriter, paths)
	defer progress.finish()
	var failed atomic.Bool
	jobs := make([]ordered.Job, len(paths))
	for i, path := range paths {
		jobs[i] = func(out, errOut io.Writer) error {
			in := &input{path: path, options: options, out: bufio.NewWriterSize(out, outputBuffer), errOut: errOut, renderer: rendererFor(c.App.ErrWriter)}
			err := in.openFor(c, progress, work)
			if _, wrongCall := errors.AsType[usageError](err); wrongCall {
				return err
			}
			if err := in.out.Flush(); err != nil {
				return err
			}
			if err != nil {
				in.report(err)
			}
			if in.faults > 0 {
				failed.Store(true)
			}
			return nil
		}
	}
	if err := ordered.Run(progress.beside(out), progress.beside(c.App.ErrWriter), jobs); err != nil || !failed.Load() {
		return err
	}
	return errReported
}

func (in *input) openFor(c *cli.Context, progress *progress, work func(*input) error) error {
	if in.path == stdinArgument {
		in.name, in.Reader = stdinName, flushFirst{progress.counting(c.App.Reader), in.out}
		return work(in)
	}
	file, err := openFile(in.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	in.name, in.Reader = in.path, progress.counting(file)
	return work(in)
}

// openFile opens a file that the user named, with an error that says what is wrong with it.
func openFile(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("cannot read %s: it is a folder; name the files in it", path)
	}
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, cannotRead(pathErr)
	}
	return file, err
}

// readUpTo returns at most so many bytes of a text file that the user named.
func readUpTo(path string, most int64) (string, error) {
	file, err := openFile(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(codec.UTF8(file), most))
	return string(data), err
}

// cannotRead names the file at fault, unless its name may be a private key in the wrong place.
func cannotRead(err *fs.PathError) error {
	if _, notKey := sign.ParsePrivateKey(err.Path); notKey == nil {
		return fmt.Errorf("a key stands where a file is named (%w); a private key goes after --key, and public keys into a keys file", err.Err)
	}
	return fmt.Errorf("cannot read %s: %w", secret.Unmatched(err.Path), err.Err)
}

// flushFirst puts out what is buffered before it waits for input, so that a command works in a live pipe.
type flushFirst struct {
	input  io.Reader
	output *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.output.Flush(); err != nil {
		return 0, err
	}
	return f.input.Read(p)
}

// newReader returns a reader of the input's terms that shows its warnings on errOut, unless more says otherwise.
func (in *input) newReader(more ...codec.Option) *codec.Reader {
	warn := func(d diag.Diagnostic) { printError(in.errOut, in.renderer, diag.List{d}) }
	return codec.NewReader(in, slices.Concat([]codec.Option{codec.Named(in.name), codec.OnWarning(warn)}, in.options, more)...)
}

// report shows err on errOut and makes the command fail.
func (in *input) report(err error) {
	if in.faults++; in.faults <= codec.MaxErrors {
		_ = in.out.Flush() // keeps the order on a terminal; the error stays with the writer
		printError(in.errOut, in.renderer, err)
	}
}

// eachTerm calls use for each good term. Syntax errors, and a diag.List from
// use, are reported, and reading goes on. Any other error ends it.
func (in *input) eachTerm(use func(ast.Term) error, more ...codec.Option) error {
	reader := in.newReader(more...)
	for term, err := range reader.Terms() {
		if err == nil {
			if err = use(term); err == nil {
				continue
			}
		}
		list, ok := errors.AsType[diag.List](err)
		if !ok {
			return err
		}
		for i := range list {
			reader.Locate(&list[i])
		}
		in.report(list)
	}
	return nil
}
