package llm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// codeOffTask is the code of a reply that is valid AICL, but not what its turn calls for.
const codeOffTask diag.Code = "off-task"

func offTask(pos ast.Pos, help, format string, args ...any) diag.List {
	return diag.List{{Level: diag.Error, Code: codeOffTask, Text: fmt.Sprintf(format, args...), Place: diag.Place{Pos: pos}, Help: help}}
}

// findingsIn returns the findings in err, or its text as one.
func findingsIn(err error) diag.List {
	if findings, ok := errors.AsType[diag.List](err); ok {
		return findings
	}
	return diag.List{{Level: diag.Error, Code: codec.CodeSyntax, Text: err.Error()}}
}

// inWords returns findings on one line, for people.
func inWords(findings diag.List) string {
	texts := make([]string, len(findings))
	for i, d := range findings {
		texts[i] = string(d.Code) + ": " + d.Text
	}
	return strings.Join(texts, "; ")
}
