package rulebook

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/aicl-go/aicl/internal/atomicfile"
	"github.com/aicl-go/aicl/vocab"
)

// DefaultName is the skill's name in a folder whose own name cannot be one.
const DefaultName = "aicl"

const (
	skillFile    = "SKILL.md"
	findingsFile = "references/findings.md"
	maxNameBytes = 64

	// generatorLine tells a skill that Write may replace from somebody's own.
	generatorLine = "  generator: aicl rulebook"
	skillFormat   = `---
name: %q
description: Read and write AICL, the bracketed message language for agents (ask, tell, do, prop and their answers). Use when a message looks like (ask ...) or (T ...), when working with .aicl files, or when told to talk to other agents in AICL.
metadata:
%s
  version: "1"
---

%s[%s](%[4]s) has an example of each finding.
`
)

var skillName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// Name returns the name of the skill in dir. An Agent Skill is named as its
// folder; it is not ok if that is impossible, and the name is then DefaultName.
func Name(dir string) (name string, ok bool) {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if name = filepath.Base(dir); len(name) > maxNameBytes || !skillName.MatchString(name) {
		return DefaultName, false
	}
	return name, true
}

// Write makes dir an Agent Skill and returns the paths of its files. It replaces
// an earlier rulebook there, but no other file. The skill also teaches the words and rules of v, if any.
func Write(dir string, v *vocab.Vocabulary) (paths []string, err error) {
	paths = []string{filepath.Join(dir, skillFile), filepath.Join(dir, findingsFile)}
	if old, err := os.ReadFile(paths[0]); err != nil || !bytes.Contains(old, []byte(generatorLine)) {
		for _, path := range paths {
			if _, err := os.Lstat(path); err == nil {
				return nil, fmt.Errorf("%s exists and is no part of a rulebook; name another folder, or remove the file", path)
			}
		}
	}
	name, _ := Name(dir)
	texts := []string{fmt.Sprintf(skillFormat, name, generatorLine, Text(), findingsFile) + Words(v), render("findings.md.tmpl")}
	for i, path := range paths {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = pathErr.Err
			}
			return nil, fmt.Errorf("cannot make the folder %s: %w", filepath.Dir(path), err)
		}
		if err := atomicfile.WriteBytes(path, []byte(texts[i])); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
