package validate_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/sign"
	"github.com/aicl-go/aicl/validate"
)

var update = flag.Bool("update", false, "rewrite docs/findings.md from the table")

func findingsIn(t *testing.T, e validate.Explanation, text string) diag.List {
	t.Helper()
	var findings diag.List
	terms, err := codec.Parse(text, codec.OnWarning(func(d diag.Diagnostic) { findings = append(findings, d) }))
	if faults, ok := errors.AsType[diag.List](err); ok {
		return faults
	}
	var opts validate.Options
	if e.Vocab != "" {
		opts.Vocabulary = vocabulary(t, e.Vocab)
	}
	if e.Keys != "" {
		if opts.Keys, err = sign.ParseKeys([]byte(e.Keys)); err != nil {
			t.Fatal(err)
		}
	}
	if e.Code == validate.UnboundAcc {
		var messages []*ast.Message
		for line := range strings.Lines(text) {
			messages = append(messages, message(t, line))
		}
		findings = append(findings, validate.Agreements(slices.Values(messages), opts)[0].Findings()...)
	}
	return append(findings, check(terms, opts, instant(t, e.Now))...)
}

func TestExamplesOfEachCode(t *testing.T) {
	for _, e := range validate.Explanations() {
		t.Run(string(e.Code), func(t *testing.T) {
			if row, _ := validate.Explain(e.Code); row != e {
				t.Error("the code has two rows")
			}
			wrong := findingsIn(t, e, e.Wrong)
			if !slices.ContainsFunc(wrong, func(d diag.Diagnostic) bool { return d.Code == e.Code && d.Level == e.Level }) {
				t.Errorf("the wrong example gives only:\n%v", wrong)
			}
			if strings.Contains(wrong.Error(), "%!") {
				t.Errorf("a broken format in %v", wrong)
			}
			if right := findingsIn(t, e, e.Right); len(right) > 0 {
				t.Errorf("the right example gives:\n%v", right)
			}
		})
	}
}

func TestEveryCodeIsExplained(t *testing.T) {
	source, err := os.ReadFile("codes.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := regexp.MustCompile(`diag\.Code = "(.+)"`).FindAllSubmatch(source, -1)
	if len(declared) == 0 {
		t.Fatal("no codes found")
	}
	for _, match := range declared {
		if _, ok := validate.Explain(diag.Code(match[1])); !ok {
			t.Errorf("%s has no row", match[1])
		}
	}
}

const findingsIntro = "# Findings\n\n" +
	"Every code that `aicl check` and the readers report. An error makes the exit status 1; a warning does so under\n" +
	"`--strict`. `aicl explain CODE` prints an entry, and [Checking](checking.md) has the command and the rules behind the codes.\n\n" +
	"<!-- Generated from validate.Explanations by: go test ./validate -run FindingsPage -update -->\n\n"

func findingsPage() string {
	var page, entries strings.Builder
	page.WriteString(findingsIntro + "| code | level | when |\n|---|---|---|\n")
	escape := strings.NewReplacer("$", `\$`, "[", `\[`, "^", `\^`).Replace
	for _, e := range validate.Explanations() {
		fmt.Fprintf(&page, "| [`%s`](#%[1]s) | %s | %s |\n", e.Code, e.Level, escape(e.Summary))
		tag, with := "aicl", ""
		if _, err := codec.Parse(e.Wrong); err != nil {
			tag = "text"
		}
		if e.Now != "" {
			with = fmt.Sprintf(", with `--now %s`", e.Now)
		} else if e.Keys != "" {
			with = fmt.Sprintf(", with the keys file `%s`", e.Keys)
		}
		summary := escape(e.Summary)
		if e.Vocab != "" {
			summary += "\n\nWith this vocabulary:\n\n```aicl\n" + e.Vocab + "\n```"
		}
		fmt.Fprintf(&entries, "\n## %s\n\n%s\n\nWrong (%s)%s:\n\n```%s\n%s\n```\n\nRight:\n\n```aicl\n%s\n```\n", e.Code, summary, e.Level, with, tag, e.Wrong, e.Right)
	}
	return page.String() + entries.String()
}

func TestFindingsPage(t *testing.T) {
	const path = "../docs/findings.md"
	if *update {
		if err := os.WriteFile(path, []byte(findingsPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(path)
	if err != nil || strings.ReplaceAll(string(page), "\r\n", "\n") != findingsPage() {
		t.Errorf("%s is out of date (%v); run go test ./validate -run FindingsPage -update", path, err)
	}
}
