package main

import (
	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/internal/inspect"
)

func convFlag() cli.Flag {
	return &cli.StringFlag{Name: "conv", Usage: "look for ID only among the messages of the :conv `NAME`"}
}

func threadCommand() *cli.Command {
	return &cli.Command{
		Name: "thread", Usage: "show the exchange that a message belongs to, as a tree", ArgsUsage: "LOG ID",
		Description: describe("The tree follows replies and (ref …) both ways, and names the first cause of each failure in it.\n"+storedHelp,
			"aicl thread talk.aicl hub.4"),
		Flags:  logFlags(convFlag(), vocabFlag()),
		Action: withEarlyGC(runThread),
	}
}

func runThread(c *cli.Context) error {
	name, err := logArgument(c, 2)
	if err != nil {
		return err
	}
	if c.NArg() < 2 {
		return usagef("thread needs a log and an id, as in `aicl thread talk.aicl a.1`; in a shell, an id's # starts a comment unless it is quoted")
	}
	log, err := loadLog(c, name)
	if err != nil {
		return err
	}
	found, err := log.Find(inspect.ParseID(c.Args().Get(1)), c.String("conv"))
	if err != nil {
		return err
	}
	return log.WriteThreads(c.App.Writer, log.Threads(found))
}
