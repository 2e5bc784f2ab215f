package main

import (
	"cmp"
	"encoding/hex"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/cmd/aicl/internal/jsondoc"
	"github.com/aicl-go/aicl/codec"
)

func convertCommands() []*cli.Command {
	return []*cli.Command{
		lineCommand("fmt", "print canonical text, a line for each term",
			describe("Canonical text is what is hashed and signed. It has no comments; to tidy a file, use pretty.", "aicl fmt talk.aicl"),
			codec.AppendText),
		lineCommand("dense", "print dense text, the short spelling for models",
			describe("Every command reads it back.", "aicl dense talk.aicl"),
			codec.AppendDense),
		lineCommand("hash", "print the SHA-256 of each term's canonical text",
			describe("A term has the same hash in every encoding.", "aicl hash talk.aicl"),
			appendHash),
		prettyCommand(),
		jsonCommand(),
		importCommand(),
		cborCommand(),
	}
}

// An encoder appends one term.
type encoder func(dst []byte, t ast.Term) ([]byte, error)

func appendHash(dst []byte, t ast.Term) ([]byte, error) {
	hash, err := codec.Hash(t)
	return append(dst, hash...), err
}

func lineCommand(name, usage, description string, encode encoder) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, Description: description, ArgsUsage: "[FILE…]",
		Flags:  inputFlags(outputFlag()),
		Action: func(c *cli.Context) error { return printLines(c, encode) },
	}
}

// printLines writes a line for each term of the command's files. encode is called from several goroutines.
func printLines(c *cli.Context, encode encoder) error {
	return withOutput(c, func(out io.Writer) error { return convert(c, out, encode, "\n") })
}

// convert writes each term of the command's files to out, with end after it.
func convert(c *cli.Context, out io.Writer, encode encoder, end string, more ...codec.Option) error {
	return eachInput(c, c.Args().Slice(), out, func(in *input) error {
		var buffer []byte
		return in.eachTerm(func(t ast.Term) (err error) {
			if buffer, err = encode(buffer[:0], t); err != nil {
				return err
			}
			buffer = append(buffer, end...)
			_, err = in.out.Write(buffer)
			return err
		}, more...)
	})
}

func cborCommand() *cli.Command {
	return &cli.Command{
		Name: "cbor", Usage: "print deterministic CBOR in hex, or write its bytes to a file", ArgsUsage: "[FILE…]",
		Description: describe("Several terms make a CBOR sequence. `-o -` writes the bytes to standard output.", "aicl cbor talk.aicl -o talk.cbor"),
		Flags:       inputFlags(outputFlag()),
		Action: func(c *cli.Context) error {
			if c.String("output") != "" {
				return withOutput(c, func(out io.Writer) error { return convert(c, out, codec.AppendCBOR, "") })
			}
			digits, written := hex.NewEncoder(c.App.Writer), false
			err := convert(c, writerFunc(func(data []byte) (int, error) {
				written = true
				return digits.Write(data)
			}), codec.AppendCBOR, "")
			if written {
				_, endErr := io.WriteString(c.App.Writer, "\n")
				return cmp.Or(err, endErr)
			}
			return err
		},
	}
}

func jsonCommand() *cli.Command {
	return &cli.Command{
		Name: "json", Usage: "print JSON: one term alone, several as an array", ArgsUsage: "[FILE…]",
		Description: describe("Every command reads each of the three layouts back.", "aicl json talk.aicl", "aicl json --lines talk.aicl | jq .f"),
		Flags: inputFlags(
			&cli.BoolFlag{Name: "compact", Usage: "print canonical JSON, without spaces"},
			&cli.BoolFlag{Name: "lines", Usage: "print canonical JSON, a line for each term"},
			outputFlag(),
		),
		Action: func(c *cli.Context) error {
			if c.Bool("lines") {
				return printLines(c, codec.AppendJSON)
			}
			return withOutput(c, func(out io.Writer) error {
				document := jsondoc.NewWriter(out, !c.Bool("compact"))
				err := convert(c, document, codec.AppendJSON, "\n")
				if err != nil && document.IsEmpty() {
					return err
				}
				return cmp.Or(err, document.Close())
			})
		},
	}
}
