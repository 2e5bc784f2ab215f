package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

func knownFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "known", Usage: "take `WORD[,WORD…]` as heads that need no def"}
}

func keysFlag() cli.Flag {
	return &cli.StringFlag{Name: "keys", TakesFile: true, Usage: "verify signatures with the public keys in `FILE`"}
}

func nowFlag() cli.Flag {
	return &cli.StringFlag{Name: "now", Usage: "hold deadlines against `INSTANT`, such as 2027-01-05T09:00Z, or the word now"}
}

// validateOptions returns what knownFlag, vocabFlag, codebookFlag and keysFlag ask of the validator.
func validateOptions(c *cli.Context) (opts validate.Options, err error) {
	book, err := codebookOf(c)
	if err != nil {
		return opts, err
	}
	opts.Known = append(commaList(c, "known"), book.Concepts()...)
	if opts.Vocabulary, err = vocabOf(c); err != nil {
		return opts, err
	}
	if c.IsSet("keys") {
		// An empty value, as from an unset shell variable, must not turn verification off.
		if c.String("keys") == "" {
			return opts, usagef("--keys needs the name of a keys file")
		}
		opts.Keys, err = sign.LoadKeys(c.String("keys"))
		if unread, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("--keys: %w", cannotRead(unread))
		}
	}
	return opts, err
}

// nowOption returns the time of nowFlag, which is zero if it is not given.
func nowOption(c *cli.Context) (time.Time, error) {
	text := c.String("now")
	switch {
	case !c.IsSet("now"):
		return time.Time{}, nil
	case text == "now":
		return time.Now(), nil
	}
	term, err := codec.ParseTerm(text, codec.From(codec.EncodingDense))
	if instant, ok := term.(*ast.Instant); ok && err == nil {
		return instant.Time, nil
	}
	return time.Time{}, usagef("--now takes a day, a time and an offset, such as 2027-01-05T09:00Z, not %q", text)
}

// commaList returns the words of a flag that may be repeated or hold several, split by commas.
func commaList(c *cli.Context, flag string) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice(flag), ","), ",", " "))
}
