package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/media"
	"github.com/aicl-go/aicl/sign"
)

func blobCommand() *cli.Command {
	return &cli.Command{
		Name: "blob", Usage: "name a file by its hash, or check it against one", ArgsUsage: "[FILE…]",
		Description: describe("It prints the (blob …) form that stands for the file in a message.",
			"aicl blob chart.png --uri https://example.com/chart.png", "aicl blob chart.png --expect sha256:…"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "uri", Usage: "say that the bytes may be found at `URI`"},
			&cli.StringFlag{Name: "media", Usage: "give the media `TYPE`", DefaultText: "by extension"},
			&cli.StringFlag{Name: "expect", Usage: "print ok if the file has `HASH`, and else fail"},
		},
		Action: runBlob,
	}
}

func runBlob(c *cli.Context) error {
	expected, err := sign.ParseDigest(strings.ToLower(c.String("expect")))
	if c.IsSet("expect") && err != nil {
		return usagef("--expect: %w", err)
	}
	return eachInput(c, c.Args().Slice(), c.App.Writer, func(in *input) error {
		blob, err := sign.BlobOf(in)
		switch {
		case err != nil:
			return fmt.Errorf("reading %s: %w", in.name, err)
		case c.IsSet("expect") && blob.Digest != expected:
			_, _ = fmt.Fprintln(in.out, "MISMATCH:", blob.Digest) // Flush reports a failure
			return errReported
		case c.IsSet("expect"):
			_, err = fmt.Fprintln(in.out, "ok:", blob.Digest)
			return err
		}
		blob.URI, blob.Media = c.String("uri"), cmp.Or(c.String("media"), media.TypeOf(in.path), media.Bytes)
		line, err := codec.Text(blob.Form())
		if err == nil {
			_, err = fmt.Fprintln(in.out, line)
		}
		return err
	})
}
