package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/urfave/cli/v2"
)

var record = flag.Bool("record", false, "rewrite api/commands.txt")

func TestCommandsAreRecorded(t *testing.T) {
	const path = "../../api/commands.txt"
	var lines []string
	for _, command := range commands() {
		lines = append(lines, "aicl "+command.Name+"\n")
		for _, f := range command.Flags {
			value := ""
			if f.(cli.DocGenerationFlag).TakesValue() {
				value = " VALUE"
			}
			for _, name := range f.Names() {
				lines = append(lines, fmt.Sprintf("aicl %s %s%s%s\n", command.Name, "--"[:min(len(name), 2)], name, value))
			}
		}
	}
	slices.Sort(lines)
	current := []byte(strings.Join(lines, ""))
	if *record {
		if err := os.WriteFile(path, current, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if changes := diff.Diff("recorded", recorded, "current", current); changes != nil {
		t.Errorf("run `make api` to record an addition; a line that leaves breaks a promise:\n%s", changes)
	}
}
