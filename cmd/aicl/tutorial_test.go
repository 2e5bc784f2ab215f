package main

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const tutorialPage = "docs/tutorial.md"

// fileIntro ends the paragraph before a block that the reader is to put in a file.
var fileIntro = regexp.MustCompile("(Save|Add)\\s+this\\s+(?:as|to)\\s+`([^`]+)`:\n\n\\z")

// TestTutorial does as the page says, in an empty folder: it writes the files, runs the
// commands, and holds their output to that on the page.
func TestTutorial(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles a program")
	}
	t.Parallel()
	page, dir := readText(t, filepath.Join(root, tutorialPage)), t.TempDir()
	type block struct{ intro, language, code string }
	var blocks []block
	end := 0
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{page[end:at[0]], page[at[2]:at[3]], page[at[4]:at[5]]})
		end = at[1]
	}
	for i := 0; i < len(blocks) && !t.Failed(); i++ {
		b := blocks[i]
		switch file := fileIntro.FindStringSubmatch(b.intro); {
		case file != nil:
			path := filepath.Join(dir, file[2])
			if file[1] == "Add" {
				b.code = readText(t, path) + b.code
			}
			if err := os.WriteFile(path, []byte(b.code), 0o600); err != nil {
				t.Fatal(err)
			}
		case b.language == "console" && i+1 < len(blocks) && strings.Contains(blocks[i+1].intro, "second terminal"):
			i++
			runBeside(t, dir, shownCalls(b.code)[0], blocks[i].code)
		case b.language == "console":
			runSession(t, dir, b.code)
		case i > 0: // the first block installs aicl, which the test has on its PATH
			t.Errorf("nothing tests this block:\n%s", b.code)
		}
	}
}

// runBeside starts first, and runs the second block once first says how to answer it.
func runBeside(t *testing.T, dir string, first shownCall, second string) {
	first.line = "exec " + first.line + " 2>&1" // so that the test's end stops it
	command := first.command(t, dir)
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	answered := false
	for lines := bufio.NewScanner(output); lines.Scan(); {
		got.WriteString(lines.Text() + "\n")
		if !answered && strings.Contains(lines.Text(), "aicl answer") {
			answered = true
			if runSession(t, dir, second); t.Failed() {
				_ = command.Process.Kill() // it would wait for the answer
			}
		}
	}
	if err := command.Wait(); err != nil || !answered {
		t.Errorf("$ %s\nended with %v; asked for an answer: %t", first.line, err, answered)
	}
	first.require(t, got.String())
}
