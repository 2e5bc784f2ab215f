// Command steps does the three tasks of the review: it lists the files that have
// changed, checks one of them, and merges the findings.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/format"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	largestFile = 1 << 20
	mostPerFile = 5
	mostShown   = 20
)

// habits are what a line should not hold.
var habits = []struct {
	pattern *regexp.Regexp
	finding string
}{
	{regexp.MustCompile(`^(<{7}|>{7}) `), "a conflict marker"},
	{regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----`), "a private key"},
	{regexp.MustCompile(`\b(TODO|FIXME):`), "a note of unfinished work"},
	{regexp.MustCompile(`[ \t]\r?$`), "space at the end of the line"},
}

type inputs struct {
	Repo, Since, File string
	Findings          [][]string
}

type report struct {
	Files int      `json:"files"`
	Count int      `json:"count"`
	First []string `json:"first"`
}

func main() {
	log.SetFlags(0)
	var task struct {
		Skill string
		In    inputs
	}
	err := json.NewDecoder(os.Stdin).Decode(&task)
	if err != nil {
		log.Fatal(err)
	}
	switch task.Skill {
	case "changes":
		reply(changes(task.In))
	case "check":
		reply(check(task.In))
	case "merge":
		all := append([]string{}, slices.Concat(task.In.Findings...)...)
		reply(report{len(task.In.Findings), len(all), all[:min(len(all), mostShown)]}, nil)
	default:
		log.Fatalf("there is no step %s", task.Skill)
	}
}

func reply[Value any](value Value, err error) {
	if err != nil {
		err = json.NewEncoder(os.Stdout).Encode(map[string]string{"fail": "not-found", "why": err.Error()})
	} else {
		err = json.NewEncoder(os.Stdout).Encode(map[string]Value{"value": value})
	}
	if err != nil {
		log.Fatal(err)
	}
}

// changes lists the files that differ from a commit and still exist, and those that git does not know yet.
func changes(in inputs) ([]string, error) {
	if !filepath.IsAbs(in.Repo) {
		return nil, errors.New(`the repository's path must be absolute, as in --in repo="$PWD"`)
	}
	files := []string{}
	for _, args := range [][]string{
		{"diff", "--name-only", "--relative", "--diff-filter=d", "-z", "--end-of-options", in.Since, "--"},
		{"ls-files", "--others", "--exclude-standard", "-z"},
	} {
		var stderr bytes.Buffer
		git := exec.Command("git", append([]string{"-C", in.Repo}, args...)...)
		git.Stderr = &stderr
		names, err := git.Output()
		if err != nil {
			cause, _, _ := strings.Cut(stderr.String(), "\n")
			return nil, fmt.Errorf("git %s: %s (%w)", args[0], cause, err)
		}
		files = append(files, strings.FieldsFunc(string(names), func(r rune) bool { return r == 0 })...)
	}
	// The team's own store and results are no part of the work.
	return slices.DeleteFunc(files, func(name string) bool { return strings.HasPrefix(name, ".aicl/") || strings.HasPrefix(name, "out/") }), nil
}

// check returns the first findings in one file.
func check(in inputs) ([]string, error) {
	findings, path := []string{}, filepath.Join(in.Repo, in.File)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return findings, err
	} else if info.Size() > largestFile {
		return append(findings, in.File+": larger than 1 MiB"), nil
	}
	text, err := os.ReadFile(path)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return findings, err
	}
	switch filepath.Ext(path) {
	case ".json":
		if !json.Valid(text) {
			findings = append(findings, in.File+": not valid JSON")
		}
	case ".go":
		if tidy, err := format.Source(text); err != nil || !bytes.Equal(tidy, text) {
			findings = append(findings, in.File+": not as gofmt writes it")
		}
	}
	for i, line := range bytes.Split(text, []byte("\n")) {
		for _, habit := range habits {
			if len(findings) < mostPerFile && habit.pattern.Match(line) {
				findings = append(findings, fmt.Sprintf("%s:%d: %s", in.File, i+1, habit.finding))
			}
		}
	}
	return findings, nil
}
