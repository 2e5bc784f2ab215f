package main

import (
	"fmt"
	"io"
	"maps"

	"github.com/urfave/cli/v2"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/team"
	"github.com/aicl-go/aicl/sign"
)

func teamCommands() []*cli.Command { return []*cli.Command{runCommand(), agentCommand()} }

// loadHub reads a team file, shows its warnings, and returns its hub, whose Options hold the keys of both.
func loadHub(c *cli.Context, path string, opts coop.AgentOptions, meter *llm.Meter) (*coop.Hub, error) {
	t, err := team.Load(path, opts.Known...)
	if err != nil {
		return nil, err
	}
	for _, warning := range t.Warnings {
		_, _ = io.WriteString(c.App.ErrWriter, rendererFor(c.App.ErrWriter).Render(warning))
	}
	hub, err := t.Hub(opts, meter)
	if err != nil {
		return nil, err
	}
	keys := sign.Keys{}
	maps.Copy(keys, hub.Options.Keys)
	if err := enrol(keys, coop.DefaultHub, hub.Options.Key, "give it :key in (hub …)"); err != nil {
		return nil, err
	}
	hub.Options.Keys = keys
	for _, s := range hub.Specialists {
		if err := enrol(keys, s.Name, s.Options.Key, "give it :key in its (agent …)"); err != nil {
			return nil, err
		}
		s.Options.Keys = keys
	}
	return hub, nil
}

// enrol adds the key of an agent of this process to keys, so that nobody else can speak in its name.
func enrol(keys sign.Keys, name ast.Name, key sign.PrivateKey, mend string) error {
	listed, ok := keys[name]
	switch {
	case key.IsZero() && ok:
		return fmt.Errorf("the keys file lists @%s, so it must sign; %s", name, mend)
	case key.IsZero():
	case ok && listed != key.Public():
		return fmt.Errorf("@%s signs with another key than the keys file lists for it", name)
	default:
		keys[name] = key.Public()
	}
	return nil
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
