package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/sign"
)

func teamCommands() []*cli.Command {
	return []*cli.Command{runCommand(), agentCommand(), wordsCommand()}
}

// loadTeam reads a team file, and shows its warnings. The caller must close the team.
func loadTeam(c *cli.Context, path string, opts coop.AgentOptions, meter *llm.Meter) (*team.Team, error) {
	t, err := team.Load(path, team.Options{Agent: opts, Meter: meter})
	if err == nil {
		printFindings(c, t.Warnings)
	}
	return t, err
}

// trustKeyFlag tells t the key of --key, with which name signs.
func trustKeyFlag(t *team.Team, name ast.Name, key sign.PrivateKey) error {
	err := t.Trust(name, key)
	if err != nil && key.IsZero() {
		return fmt.Errorf("%w; give its key with --key", err)
	}
	return err
}

// agentOptions returns what knownFlag, keysFlag and a --key flag ask of an agent.
func agentOptions(c *cli.Context) (coop.AgentOptions, error) {
	check, err := validateOptions(c)
	opts := coop.AgentOptions{Known: check.Known, Vocabulary: check.Vocabulary, Keys: check.Keys, Logger: warningLog(c)}
	switch {
	case err != nil || !c.IsSet("key"):
	case c.String("key") == "":
		err = usagef("--key needs a key file")
	default:
		opts.Key, err = privateKey(c.String("key"))
	}
	return opts, err
}
