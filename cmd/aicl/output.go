package main

import (
	"io"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/atomicfile"
)

func outputFlag() cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: "write to `FILE`, which is replaced only if all goes well"}
}

// withOutput calls write with standard output, or with the file of outputFlag.
func withOutput(c *cli.Context, write func(io.Writer) error) error {
	if path := c.String("output"); path != "" && path != "-" {
		return atomicfile.Write(path, write)
	}
	return write(c.App.Writer)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// rendererFor returns the renderer for what goes to w: in colour on a terminal, unless the user wants none.
func rendererFor(w io.Writer) diag.Renderer {
	return diag.Renderer{Color: isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}
