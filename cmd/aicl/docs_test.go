package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/codec"
)

const root = "../.."

var (
	fence    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	codeSpan = regexp.MustCompile("`[^`]*`")
	link     = regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)\s]*))?\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// A command, which goes on after a pipe or a backslash, and then its output.
	shellCall = regexp.MustCompile(`\A((?:.*[|\\]\n)*.*)\n((?s:.*))`)
	aiclCall  = regexp.MustCompile(`\baicl ([a-z]+)((?: [^\s|;&` + "`" + `]+)*)`)
	longFlag  = regexp.MustCompile(`[ \[]--([a-z][a-z-]*)`)
)

// eachPage runs test on the text of each Markdown file.
func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md", "examples/*/*.md", "clients/*/*.md"} {
		names, _ := fs.Glob(os.DirFS(root), pattern)
		for _, name := range names {
			t.Run(name, func(t *testing.T) { test(t, filepath.Join(root, name), readText(t, filepath.Join(root, name))) })
		}
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestDocsExamples(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		if path == filepath.Join(root, tutorialPage) {
			return // TestTutorial runs it, with the files that it has the reader write
		}
		t.Parallel()
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
			t.Fatal(err)
		}
		for _, block := range fence.FindAllStringSubmatch(text, -1) {
			switch language, code := block[1], block[2]; language {
			case "aicl":
				if _, err := codec.Parse(code); err != nil {
					t.Errorf("%s%v", code, err)
				}
			case "console":
				runSession(t, dir, code)
			}
		}
	})
}

// A shownCall is a shell line of a page, with the output that the page shows.
// In that, an ellipsis stands for any text, and alone on a line for any lines.
type shownCall struct{ line, output string }

// shownCalls splits a console block.
func shownCalls(block string) (calls []shownCall) {
	for _, call := range strings.Split("\n"+block, "\n$ ")[1:] {
		parts := shellCall.FindStringSubmatch(strings.TrimRight(call, "\n") + "\n")
		calls = append(calls, shownCall{parts[1], parts[2]})
	}
	return calls
}

func runSession(t *testing.T, dir, block string) {
	for _, call := range shownCalls(block) {
		got, _ := call.command(t, dir).CombinedOutput() // the docs show failures too
		call.require(t, string(got))
	}
}

func (c shownCall) command(t *testing.T, dir string) *exec.Cmd {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", c.line)
	command.Dir, command.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return command
}

func (c shownCall) require(t *testing.T, got string) {
	pattern := strings.NewReplacer("\n…\n", `\n(?:.*\n)*`, "…", ".*").Replace("\n" + regexp.QuoteMeta(c.output))
	if !regexp.MustCompile(`\A` + pattern + `\n*\z`).MatchString("\n" + got) {
		t.Errorf("$ %s\nprints:\n%s\nand the page shows:\n%s", c.line, got, c.output)
	}
}

func TestDocsNameRealFlags(t *testing.T) {
	app := newApp()
	eachPage(t, func(t *testing.T, _, text string) {
		for _, call := range aiclCall.FindAllStringSubmatch(text, -1) {
			command := app.Command(call[1])
			if command == nil {
				continue // prose
			}
			own, _, _ := strings.Cut(call[2], " -- ")
			for _, flag := range longFlag.FindAllStringSubmatch(own, -1) {
				if flag[1] != "help" && !slices.Contains(flagNames(command), flag[1]) {
					t.Errorf("%s: there is no --%s", call[0], flag[1])
				}
			}
		}
	})
}

func TestDocsLinks(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		prose := codeSpan.ReplaceAllString(fence.ReplaceAllString(text, ""), "code")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			target, anchor := path, match[2]
			if strings.Contains(match[1], "://") {
				continue
			} else if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil || (anchor != "" && !hasAnchor(readText(t, target), anchor)) {
				t.Errorf("%s leads nowhere", match[0])
			}
		}
	})
}

func hasAnchor(page, anchor string) bool {
	for _, title := range heading.FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(title[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestFirstProgram(t *testing.T) {
	program := readText(t, filepath.Join(root, "examples/first/main.go"))
	if lines := strings.Count(program, "\n"); lines > 25 {
		t.Errorf("it has %d lines", lines)
	}
	if !strings.Contains(readText(t, filepath.Join(root, "docs/embedding.md")), program) {
		t.Error("docs/embedding.md shows another program")
	}
}
