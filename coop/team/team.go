// Package team reads team files, makes their agents, and saves what they make.
package team

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/coop/model"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
)

// MaxFileBytes is the largest team file that is read.
const MaxFileBytes = 4 << 20

// A Team is a team file that has been checked, with the files that it names loaded.
type Team struct {
	Dir     string // the file's folder, as an absolute path
	Agents  []Agent
	Recipes []coop.Recipe
	Planner *Model // nil if there is none

	HubKey sign.PrivateKey
	Keys   sign.Keys // whose signatures the team's agents check

	Limits     coop.Limits
	ModelCalls int // 0 if there is no limit

	// Warnings name the recipes that are never used, and the skills that only an outside worker could have.
	Warnings diag.List
}

// An Agent is an (agent …) form. It has either Run or Model.
type Agent struct {
	Name       ast.Name
	Skills     []coop.Skill
	Run        []string
	Model      *Model
	Timeout    time.Duration // 0 for the default
	Idempotent bool
	Key        sign.PrivateKey
}

// A Model is the model behind an agent or the planner.
type Model struct {
	Name      string // PROVIDER:MODEL
	URL       string
	Server    model.Server
	Role      string
	Encoding  Encoding
	Codebook  *codebook.Codebook // nil if there is none
	MaxTokens int                // of one reply; 0 for the default
	Place     diag.Place         // of its :model, for errors in opening it
}

// An Encoding is how a model is shown its messages.
type Encoding string

// The encodings.
const (
	Dense    Encoding = "dense"
	Readable Encoding = "readable"
)

// Load reads the team file at path, whose plans may use the known heads. If the
// file is wrong, the error is a [diag.List] of all its faults.
func Load(path string, known ...string) (*Team, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name the team file in it", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the team file: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	source, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the team file: %w", err)
	}
	if len(source) > MaxFileBytes {
		return nil, fmt.Errorf("%s: a team file has at most %d MiB", path, MaxFileBytes>>20)
	}
	return parse(source, path, dir, known)
}

// Skills returns the skills of all agents.
func (t *Team) Skills() []coop.Skill {
	var skills []coop.Skill
	for _, agent := range t.Agents {
		skills = append(skills, agent.Skills...)
	}
	return skills
}
