package schema

import (
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// CheckNamespace returns why name cannot be the namespace of a set of tools, and the name of the agent that runs them.
func CheckNamespace(name string) error {
	if !codec.ValidSymbol(name) || !codec.ValidName(name) || strings.Contains(name, ":") || name == "calc" {
		return fmt.Errorf("%q cannot be a namespace; use a word of ASCII letters, digits, - and _ that starts with a letter, other than calc", name)
	}
	return nil
}

// Actions returns the source of a vocabulary that closes the namespace and has
// an action for each tool; vocab.New loads it. A tool's parameters are its action's keys.
//
// What a schema demands and no type can say is let through, and named in a warning.
// An object that lists properties takes no others, unless its schema allows them outright.
func Actions(namespace string, tools []Tool) (source vocab.Source, warnings diag.List, err error) {
	if err := CheckNamespace(namespace); err != nil {
		return source, nil, err
	}
	source = vocab.Source{Name: "the tools of " + namespace, Terms: []ast.Term{ast.NewForm("vocab", ast.Sym(namespace))}}
	var faults diag.List
	seen := map[string]bool{}
	for i, tool := range tools {
		switch {
		case tool.Name == "":
			faults = append(faults, fault(tool.Pos, `give it a "name"`, "tools[%d] has no name", i))
		case seen[tool.Name]:
			faults = append(faults, fault(tool.Pos, "keep one", "the tool %s is given twice", diag.Shorten(tool.Name)))
		}
		seen[tool.Name] = true
		action, lost := actionOf(codec.HeadFor(namespace, tool.Name), tool)
		if source.Terms = append(source.Terms, action); len(lost) > 0 {
			warning := fault(tool.Pos, "", "%s is not checked for %s", diag.Shorten(tool.Name), strings.Join(lost, "; "))
			warning.Level, warning.Code = diag.Warning, CodeUnchecked
			warnings = append(warnings, warning)
		}
	}
	if faults != nil {
		return vocab.Source{}, nil, faults[:min(len(faults), codec.MaxErrors)]
	}
	return source, warnings, nil
}

func actionOf(head string, tool Tool) (action *ast.Form, lost []string) {
	bare := ast.NewForm("action", ast.Sym(head))
	if gloss := strings.TrimSpace(tool.Description); gloss != "" {
		bare = bare.With(ast.KeyGloss, ast.Str(gloss))
	}
	if tool.Input == nil {
		return bare.With("keys", anyType), []string{"its arguments, which have no schema"}
	}
	c := &converter{root: tool.Input}
	action = c.withKeys(bare)
	if tool.Output != nil {
		result := &converter{root: tool.Output, result: true}
		action = action.With(ast.KeyRet, result.typeOf(tool.Output, "the result", 0))
		c.lost = append(c.lost, result.lost...)
	}
	if _, err := vocab.New(vocab.Source{Terms: []ast.Term{action}}); err != nil {
		return bare.With("keys", anyType), []string{"its arguments, whose schema passes a vocabulary's limits"}
	}
	return action, c.lost
}

func (c *converter) withKeys(action *ast.Form) *ast.Form {
	const path = "its arguments"
	s := c.flatten(c.root, path)
	defer c.loseRest(s, path)
	if s.take("type"); !s.isRecord() || c.isOpen(s, path) {
		return action.With("keys", anyType)
	}
	keys, notes := ast.NewMap(), ast.NewMap()
	for _, field := range c.fields(s, "", 0).Entries {
		key := codec.KeyFor(textOf(field.Key))
		keys.Entries = append(keys.Entries, entry(key, field.Value))
		if note := strings.TrimSpace(textOf(get(s.properties[textOf(field.Key)], "description"))); note != "" {
			notes.Entries = append(notes.Entries, entry(key, ast.Str(note)))
		}
	}
	if len(keys.Entries) > 0 {
		action = action.With("keys", keys)
	}
	if len(notes.Entries) > 0 {
		action = action.With("notes", notes)
	}
	return action
}
