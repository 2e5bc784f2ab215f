package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
)

func agreementCommand() *cli.Command {
	return &cli.Command{
		Name: "agreement", Usage: "list the accepted proposals, and say whether they hold", ArgsUsage: "[FILE…]",
		Description: describe("The status is 0 only if each file has an agreement and all are verified.", "aicl agreement deal.aicl --keys keys.json --strict"),
		Flags: inputFlags(keysFlag(), knownFlag(), vocabFlag(),
			&cli.BoolFlag{Name: "strict", Usage: "fail on an acc that is not bound to the proposal's terms"}),
		Action: func(c *cli.Context) error {
			opts, err := validateOptions(c)
			if err != nil {
				return err
			}
			return eachInput(c, c.Args().Slice(), c.App.Writer, func(in *input) error {
				return printAgreements(in, opts, c.Bool("strict"))
			})
		},
	}
}

func printAgreements(in *input, opts validate.Options, strict bool) (failure error) {
	reader := in.newReader(codec.KeepSource())
	agreements := validate.Agreements(func(yield func(*ast.Message) bool) {
		for term, err := range reader.Terms() {
			if err != nil {
				in.report(err)
			} else if m, ok := ast.AsMessage(term); ok && !yield(m) {
				return
			}
		}
	}, opts)
	if len(agreements) == 0 {
		_, _ = fmt.Fprintln(in.out, "; no agreement") // Flush reports a failure
		return errReported
	}
	for _, a := range agreements {
		line, err := codec.Text(a.Form())
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintln(in.out, line)
		for _, warning := range a.Findings() {
			reader.Locate(&warning)
			_ = in.out.Flush() // keeps the order on a terminal
			printError(in.errOut, in.renderer, diag.List{warning})
		}
		if !a.Verified() || (strict && !a.Bound) {
			failure = errReported
		}
	}
	if opts.Keys == nil {
		_ = in.out.Flush()
		return fmt.Errorf("nothing in %s can be verified without --keys", in.name)
	}
	return failure
}
