// Package schema joins vocabularies to the JSON Schema in which tools are described.
//
// [ParseTools] reads a list of tools, [Actions] declares each as an action, and
// [Tools] goes the other way. codec.HeadFor gives a tool's word, and
// codec.CallForm and codec.CallArguments map a call's arguments to a form and back.
package schema

import (
	"cmp"
	"fmt"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// The codes of this package's diagnostics.
const (
	CodeBadTools  diag.Code = "bad-tools" // the input is no list of tools
	CodeUnchecked diag.Code = "unchecked" // a warning: a schema says what no type can
)

// A Tool is a function that a model may call. Its schemas are as codec.ParsePlainJSON gives them.
type Tool struct {
	Name        string   `aicl:"name"`
	Description string   `aicl:"description,optional"`
	Input       *ast.Map `aicl:"inputSchema"`           // nil if it is not known
	Output      *ast.Map `aicl:"outputSchema,optional"` // nil if it is not known
	Pos         ast.Pos  // where it was read, if it was
}

// MarshalJSON returns the tool as MCP lists it.
func (t Tool) MarshalJSON() ([]byte, error) {
	term, err := codec.Marshal(t)
	if err != nil {
		return nil, err
	}
	return codec.PlainJSON(term)
}

// A definition has the members by which MCP, OpenAI and Anthropic describe a tool.
type definition struct {
	Pos          ast.Pos
	Type         string      `aicl:",optional"`
	Name         string      `aicl:",optional"`
	Description  string      `aicl:",optional"`
	MCPInput     *ast.Map    `aicl:"inputSchema,optional"`
	MCPOutput    *ast.Map    `aicl:"outputSchema,optional"`
	InputSchema  *ast.Map    `aicl:"input_schema,optional"`
	OutputSchema *ast.Map    `aicl:"output_schema,optional"`
	Parameters   *ast.Map    `aicl:",optional"`
	Function     *definition `aicl:",optional"`
	Custom       *definition `aicl:",optional"`
}

// ParseTools reads the JSON of an MCP tools/list result, or of an OpenAI or
// Anthropic tools array, bare or as the member "tools". Its error is a [diag.List].
func ParseTools(data []byte) ([]Tool, error) {
	term, err := codec.ParsePlainJSON(data)
	if err != nil {
		return nil, err
	}
	for _, member := range []string{"result", "tools"} {
		if inner := get(term, member); inner != nil {
			term = inner
		}
	}
	if _, isList := term.(*ast.List); !isList {
		return nil, diag.List{fault(term.Position(), `give an array of tools, or an object that has one as "tools"`, "this is no list of tools")}
	}
	var read struct{ Tools []definition }
	options := codec.UnmarshalOptions{AllowUnknown: true, Code: CodeBadTools}
	if err := options.Unmarshal(ast.NewMap(entry("tools", term)), &read); err != nil {
		return nil, err
	}
	tools := make([]Tool, len(read.Tools))
	for i, outer := range read.Tools {
		d := cmp.Or(outer.Function, outer.Custom, &outer)
		tools[i] = Tool{
			Name: d.Name, Description: d.Description, Pos: outer.Pos,
			Input: cmp.Or(d.MCPInput, d.InputSchema, d.Parameters), Output: cmp.Or(d.MCPOutput, d.OutputSchema),
		}
		switch {
		case outer.Type == "function" && tools[i].Input == nil: // OpenAI's way to say that it takes nothing
			tools[i].Input = ast.NewMap(entry("properties", ast.NewMap()))
		case outer.Type != "function" && outer.Type != "custom": // one of the provider's own
			tools[i].Name = cmp.Or(d.Name, outer.Type)
		}
	}
	return tools, nil
}

func fault(pos ast.Pos, help, format string, args ...any) diag.Diagnostic {
	return diag.Diagnostic{Level: diag.Error, Code: CodeBadTools, Text: fmt.Sprintf(format, args...), Help: help, Place: diag.Place{Pos: pos}}
}

func entry(name string, value ast.Term) ast.Entry {
	return ast.Entry{Key: codec.Word(name), Value: value}
}

// get returns the member of an object, or nil.
func get(object ast.Term, name string) ast.Term {
	for _, e := range members(object) {
		if textOf(e.Key) == name {
			return e.Value
		}
	}
	return nil
}

func members(t ast.Term) []ast.Entry {
	if m, ok := t.(*ast.Map); ok && m != nil {
		return m.Entries
	}
	return nil
}

func items(t ast.Term) []ast.Term {
	if list, ok := t.(*ast.List); ok {
		return list.Items
	}
	return nil
}

func textOf(t ast.Term) string {
	text, _ := ast.AsText(t)
	return text
}
