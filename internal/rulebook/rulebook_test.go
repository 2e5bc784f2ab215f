package rulebook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/rulebook"
	"github.com/aicl-go/aicl/validate"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func groups(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func blocks(kind, text string) []string { return groups("(?s)```"+kind+"\n(.*?)```", text) }

// cleanMessages returns the messages of a page's examples, each of which must be a transcript without findings.
func cleanMessages(t *testing.T, page string) (messages []*ast.Message) {
	t.Helper()
	for _, block := range blocks("aicl", page) {
		terms, err := codec.Parse(block)
		if findings := validate.Check(terms, validate.Options{}); err != nil || len(findings) > 0 {
			t.Fatalf("%s%v %v", block, err, findings)
		}
		for _, term := range terms {
			m, _ := ast.AsMessage(term)
			messages = append(messages, m)
		}
	}
	if messages == nil {
		t.Error("there is no example")
	}
	return messages
}

func TestEveryActHasARowAndAnExample(t *testing.T) {
	text, shown := rulebook.Text(), map[ast.Act]bool{}
	for _, m := range cleanMessages(t, text) {
		shown[m.Act] = true
	}
	for _, act := range ast.Acts() {
		row := groups(fmt.Sprintf("(?m)^\\| `%s` \\| `%c` \\| %s \\|(.*)$", act, act.Letter(), regexp.QuoteMeta(act.Meaning())), text)
		if len(row) != 1 || !shown[act] || strings.Contains(row[0], "^id") != act.Needs().Reply || strings.Contains(row[0], ":why") != act.Needs().Why {
			t.Fatalf("%s: row %q, example %v", act, row, shown[act])
		}
		for _, answer := range act.Answers() {
			if !strings.Contains(row[0], "`"+answer.String()+"`") {
				t.Errorf("the row of %s lacks %s", act, answer)
			}
		}
	}
}

func TestTermsAndDraftsParse(t *testing.T) {
	text := rulebook.Text()
	terms, drafts := groups("`([^`]+)`", groups(`(?s)\| term \|(.*?)\n\n`, text)[0]), blocks("draft", text)
	for _, term := range append(terms, groups("`(\\([^`]+)`", text)...) {
		if _, err := codec.ParseTerm(term); err != nil {
			t.Error(err)
		}
	}
	if _, err := codec.ParseDrafts(strings.Join(drafts, "")); err != nil || len(terms) == 0 || len(drafts) == 0 {
		t.Errorf("%d terms, %d blocks of drafts, %v", len(terms), len(drafts), err)
	}
}

func TestTheFolderIsAnAgentSkill(t *testing.T) {
	for folder, name := range map[string]string{"my-aicl": "my-aicl", "007": "007", "My Rules": "aicl", "a--b": "aicl", strings.Repeat("a", 65): "aicl"} {
		dir := filepath.Join(t.TempDir(), folder)
		if _, err := rulebook.Write(dir, nil); err != nil {
			t.Fatal(err)
		}
		skill := read(t, filepath.Join(dir, "SKILL.md"))
		// In YAML, a plain value may hold neither ": " nor " #".
		if !regexp.MustCompile(`^---\nname: "`+name+`"\ndescription: [^:#<>\n]{1,1000}\nmetadata:\n(  \w+: .+\n)+---\n`).MatchString(skill) ||
			!strings.Contains(skill, rulebook.Text()) || strings.Count(skill, "\n") > 500 {
			t.Fatalf("in %s:\n%s", folder, skill)
		}
		findings := read(t, filepath.Join(dir, groups(`\]\((.*?)\)`, skill)[0]))
		for _, block := range blocks("aicl", findings) {
			if _, err := codec.Parse(block); err != nil {
				t.Error(err)
			}
		}
		if got := len(groups(`(?m)^## (.*)`, findings)); got != len(validate.Explanations()) {
			t.Errorf("%d findings are explained", got)
		}
	}
}

func TestTheGuideForAgentsNamesEveryAct(t *testing.T) {
	guide := read(t, "../../AGENTS.md")
	cleanMessages(t, guide)
	var want []string
	for _, act := range ast.Acts() {
		want = append(want, act.String())
	}
	if got := groups("(?s)The acts are `(.*?)`", guide); len(got) != 1 || strings.Join(strings.Fields(got[0]), " ") != strings.Join(want, " ") {
		t.Errorf("AGENTS.md lists %q, want %q", got, want)
	}
}
