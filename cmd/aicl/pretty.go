package main

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/atomicfile"
)

func prettyCommand() *cli.Command {
	return &cli.Command{
		Name: "pretty", Usage: "lay files out for people, keeping comments and spelling", ArgsUsage: "[FILE…]",
		Description: describe("Only white space changes, so hashes and signatures hold. The output is UTF-8 with LF line ends.",
			"aicl pretty -w talk.aicl", "aicl pretty --check *.aicl"),
		Flags: inputFlags(
			&cli.IntFlag{Name: "width", Value: 72, Usage: "break lines longer than `N` characters"},
			&cli.BoolFlag{Name: "write", Aliases: []string{"w"}, Usage: "replace each text file with its layout"},
			&cli.BoolFlag{Name: "check", Usage: "list the files whose layout would change, and fail if there are any"},
			outputFlag(),
		),
		Action: runPretty,
	}
}

func runPretty(c *cli.Context) error {
	width, paths, write, check := c.Int("width"), c.Args().Slice(), c.Bool("write"), c.Bool("check")
	switch {
	case width < 1:
		return usagef("--width is 1 at least, not %d", width)
	case write && check, (write || check) && c.IsSet("output"):
		return usagef("give only one of -w, --check and -o")
	case write && (len(paths) == 0 || slices.Contains(paths, stdinArgument)):
		return usagef("-w needs files, not standard input")
	}
	return withOutput(c, func(out io.Writer) error {
		return eachInput(c, paths, out, func(in *input) error {
			if write || check {
				return tidy(in, width, write)
			}
			return in.newReader().Pretty(in.out, width)
		})
	})
}

// tidy compares a text file with its layout. If they differ it replaces the file, or else names it and fails.
func tidy(in *input, width int, replace bool) error {
	var before, after bytes.Buffer
	in.Reader = io.TeeReader(in.Reader, &before)
	reader := in.newReader()
	if encoding := reader.Encoding(); encoding != codec.EncodingText && encoding != codec.EncodingDense {
		return fmt.Errorf("%s is %s, and -w and --check are for text files; `aicl pretty FILE -o NEW.aicl` converts it", in.name, encoding)
	}
	if err := reader.Pretty(&after, width); err != nil || bytes.Equal(before.Bytes(), after.Bytes()) {
		return err
	}
	if replace {
		return atomicfile.WriteBytes(in.path, after.Bytes())
	}
	_, _ = fmt.Fprintln(in.out, in.name) // Flush reports a failure
	return errReported
}
