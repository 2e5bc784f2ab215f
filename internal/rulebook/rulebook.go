// Package rulebook is the manual that teaches an agent AICL. Its tables come from packages ast and validate.
package rulebook

import (
	"embed"
	"strings"
	"text/template"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/internal/wording"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

//go:embed *.md.tmpl
var pages embed.FS

// Text returns the rulebook in Markdown. It stands alone: it names no other file.
func Text() string { return render("rulebook.md.tmpl") }

// Words returns a further section that teaches v's words and rules, or "" if it has none.
func Words(v *vocab.Vocabulary) string {
	text := vocab.Describe(v.Words(), v.Rules())
	if text == "" {
		return ""
	}
	// Each is one line that starts with a bracket or a name, so no gloss can close the block.
	return "\n## The words in use\n\nThese need no `def`. A message that uses one with other arguments, keys or types is an error.\n\n```text\n" + text + "\n```\n"
}

type tables struct {
	Acts      []ast.Act
	Keys      []ast.Abbreviation
	CoreHeads []string
	FailCodes []ast.FailCode
	Findings  []validate.Explanation
}

// render panics if a page is faulty, which no input can cause.
func render(page string) string {
	functions := template.FuncMap{"needs": needs, "acts": spans[ast.Act], "words": spans[string], "codes": spans[ast.FailCode], "trim": strings.TrimSpace}
	var text strings.Builder
	err := template.Must(template.New(page).Funcs(functions).ParseFS(pages, page)).
		Execute(&text, tables{ast.Acts(), ast.Abbreviations(), ast.CoreHeads(), ast.FailCodes(), validate.Explanations()})
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n") // as a checkout on Windows may have it
}

// spans lists items as Markdown code spans.
func spans[Item ast.Act | ~string](items []Item) string { return wording.Join(items, "`%v`", ", ") }

func needs(act ast.Act) string {
	var parts []string
	for _, need := range []struct {
		has  bool
		text string
	}{
		{act.Needs().Reply, "`^id`"}, {act.Needs().Body, "a body"}, {act.Needs().Why, "`:why`"},
		{act.Needs().Code, "`:code`"}, {act.Needs().Meaning, "`:gloss` or `:uri`"},
	} {
		if need.has {
			parts = append(parts, need.text)
		}
	}
	return strings.Join(parts, ", ")
}
