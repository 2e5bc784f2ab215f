// Package team makes a hub and its specialists from a team file, takes a goal or
// requests through them, and saves what they make. docs/teams.md describes the file.
package team

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/llm"
	"github.com/aicl-go/aicl/coop/mcpagent"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

const maxFileBytes = 4 << 20

// A Team is a hub with its specialists. One may also be made without a file.
type Team struct {
	// Hub may be changed until the team runs, as to add a specialist written in Go.
	Hub *coop.Hub

	// Warnings name the recipes that are never used, what only an outside agent
	// could do, the servers that are down, and the ways round a rule.
	Warnings diag.List

	file   *file         // nil if it was made without one
	absent []*coop.Agent // they run beside the hub
}

// Options set up the agents of a team file. The zero value is ready.
type Options struct {
	// Agent is given to each, with the Key that the file names for it, and with the file's keys and words added.
	Agent coop.AgentOptions
	// Meter, unless it is nil, counts their model calls.
	Meter *llm.Meter
}

// Load reads the team file at path and the files that it names. It sends nothing,
// and starts only the servers of :mcp agents, for their tools; [Team.Close] stops those.
// If the file is wrong, or a model lacks its key, the error is a [diag.List] of all faults.
func Load(path string, opts Options) (*Team, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name the team file in it", path)
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the team file: %w", err)
	}
	defer func() { _ = in.Close() }() // it was only read
	source, err := io.ReadAll(io.LimitReader(in, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the team file: %w", err)
	}
	if len(source) > maxFileBytes {
		return nil, fmt.Errorf("%s: a team file has at most %d MiB", path, maxFileBytes>>20)
	}
	f, err := parse(source, path, dir, opts.Agent, (*mcpagent.Server).Actions)
	if err != nil {
		return nil, err
	}
	t, err := f.build(opts)
	if err != nil {
		f.closeServers()
	}
	return t, err
}

// Close stops the team's MCP servers.
func (t *Team) Close() {
	if t.file != nil {
		t.file.closeServers()
	}
}

// Conv returns the one conversation to which agents of the team keep by :only-in, or "" if there is none or several.
func (t *Team) Conv() coop.Conv {
	convs := []coop.Conv{t.Hub.OnlyIn}
	for _, s := range t.Hub.Specialists {
		convs = append(convs, s.OnlyIn)
	}
	if convs = distinct(convs); len(convs) != 1 {
		return ""
	}
	return convs[0]
}

// Words returns those that the team's specialists serve.
func (t *Team) Words() (words []coop.ServedWord) {
	for _, s := range t.Hub.Specialists {
		for _, served := range s.Serves {
			declared := cmp.Or(served.Declaration, s.Options.Vocabulary.Word(served.Word))
			words = append(words, coop.ServedWord{Name: served.Word, Agent: s.Name, Word: declared, Timeout: s.Timeout})
		}
	}
	return words
}

// Names returns the names of the hub and of its specialists.
func (t *Team) Names() []ast.Name {
	names := []ast.Name{cmp.Or(t.Hub.Name, coop.DefaultHub)}
	for _, s := range t.Hub.Specialists {
		names = append(names, s.Name)
	}
	for _, a := range t.absent {
		names = append(names, a.Name)
	}
	return names
}

// Trust makes messages in name count only if they are signed with key, which may be
// zero for an agent that does not sign. It fails if the team has another key for name.
func (t *Team) Trust(name ast.Name, key sign.PrivateKey) error {
	listed, ok := t.Hub.Options.Keys[name]
	switch {
	case key.IsZero() && ok:
		return fmt.Errorf("the keys file lists @%s, so it must sign", name)
	case key.IsZero():
	case ok && listed != key.Public():
		return fmt.Errorf("@%s signs with another key than the keys file lists for it", name)
	case t.Hub.Options.Keys == nil:
		t.Hub.Options.Keys = sign.Keys{name: key.Public()}
	default:
		t.Hub.Options.Keys[name] = key.Public() // the agents of a file share this map
	}
	return nil
}

// BusOptions returns what a bus for the team must know: its words, vocabulary and keys.
func (t *Team) BusOptions() bus.Options {
	opts := bus.Options{Known: t.Hub.Options.Known, Vocabulary: t.Hub.Options.Vocabulary}
	if len(t.Hub.Options.Keys) > 0 { // with an empty set, every message would get a warning
		opts.Keys = t.Hub.Options.Keys
	}
	return opts
}
