package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"
)

// version is stamped in by "make dist".
var version string

const languageDraft = "0.3"

func aboutCommands() []*cli.Command {
	return []*cli.Command{
		{
			Name: "version", Usage: "print the version", Description: describe("It names this build and the language draft that it speaks.", "aicl version"),
			Action: func(c *cli.Context) error {
				_, err := fmt.Fprintf(c.App.Writer, "aicl %s (AICL draft %s, %s %s/%s)\n", buildVersion(), languageDraft, runtime.Version(), runtime.GOOS, runtime.GOARCH)
				return err
			},
		},
		completionCommand(),
	}
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
