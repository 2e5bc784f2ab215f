package main

import (
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codebook/tokenizer"
)

// codebookFlag is --codebook, which inputFlags include.
func codebookFlag() cli.Flag {
	return &cli.GenericFlag{
		Name: "codebook", Value: new(codebookValue), TakesFile: true,
		Usage: "use the codebook `C`: a file, " + strings.Join(codebook.StandardIDs(), " or "),
	}
}

// A codebookValue reads its table when it is first wanted, and only once, for the file may be a pipe.
type codebookValue struct {
	name string
	load func() (*codebook.Codebook, error)
}

func (v *codebookValue) String() string { return v.name }

func (v *codebookValue) Set(name string) error {
	if name == "" {
		return usagef("name a file or a standard id")
	}
	v.name, v.load = name, sync.OnceValues(func() (*codebook.Codebook, error) { return codebook.Open(name) })
	return nil
}

// codebookOf returns the table of codebookFlag, or nil if none was given.
func codebookOf(c *cli.Context) (*codebook.Codebook, error) {
	if value, ok := c.Generic("codebook").(*codebookValue); ok && value.load != nil {
		return value.load()
	}
	return nil, nil
}

func tokenizerFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "tokenizer", Value: "auto", DefaultText: "auto, which is " + tokenizer.Default,
		Usage: "count tokens with `T`: a tiktoken encoding such as o200k_base, chars or heuristic",
	}
}

// tokenizerOf loads the tokenizer of tokenizerFlag.
func tokenizerOf(c *cli.Context) (*tokenizer.Tokenizer, error) {
	counter, err := tokenizer.Open(c.String("tokenizer"))
	if err != nil {
		return nil, usageError{err}
	}
	return counter, nil
}
