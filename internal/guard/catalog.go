package guard

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording/spelling"
	"github.com/aicl-go/aicl/vocab"
	"github.com/aicl-go/aicl/vocab/schema"
)

// A catalog is the rules as they apply to one list of tools. It never changes.
type catalog struct {
	*Rules
	tools      map[string]schema.Tool // by name
	schemas    map[string]*vocab.Word // by head, of the tools that the rules name
	misfits    map[string]error       // by head, why those of them are refused that the rules no longer fit
	vocabulary *vocab.Vocabulary      // of what is stored; nil if calls are only recorded
	record     *record
}

// apply returns the catalog of a list of tools. The rules must fit the first
// list, which has no earlier one; of a later list, a tool that they do not fit is refused.
func (r *Rules) apply(list []schema.Tool, earlier *catalog) (*catalog, error) {
	c := &catalog{Rules: r, tools: map[string]schema.Tool{}, schemas: map[string]*vocab.Word{}, misfits: map[string]error{}}
	var heads []string
	for _, tool := range list {
		head := codec.HeadFor(string(r.name), tool.Name)
		if _, twice := c.tools[tool.Name]; !twice {
			heads = append(heads, head)
		} else if r.uses[head] != nil {
			c.misfits[head] = fmt.Errorf("the server lists %s twice", head)
		}
		if c.tools[tool.Name] = tool; r.uses[head] != nil {
			c.schemas[head] = r.actionOf(head, tool)
		}
	}
	if earlier == nil {
		if err := r.checkRedacted(list); err != nil {
			return nil, err
		}
	}
	if len(r.files) == 0 {
		return c, nil
	}
	for head := range r.uses {
		if err := r.misfit(head, c.schemas[head], heads); err != nil {
			c.misfits[head] = err
		}
	}
	var err error
	if earlier == nil {
		// The vocabulary's own faults come first, as they show the place in the file.
		// But it would have a missing tool declared, which mends nothing.
		missing := slices.DeleteFunc(slices.Sorted(maps.Keys(r.uses)), func(head string) bool { return slices.Contains(heads, head) })
		if len(missing) > 0 {
			return nil, c.misfits[missing[0]]
		} else if c.vocabulary, err = r.load(heads, c.actions(nil)); err != nil {
			return nil, err
		}
		for _, head := range slices.Sorted(maps.Keys(c.misfits)) {
			err = errors.Join(err, c.misfits[head])
		}
		return c, err
	}
	heads = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(heads, maps.Keys(r.uses)))))
	if _, whole := r.load(heads, c.actions(c.misfits)); whole != nil { // a type has changed under a pattern
		for head, word := range c.schemas {
			if _, err := r.load(heads, map[string]*ast.Form{head: word.Form}); err != nil && c.misfits[head] == nil {
				c.misfits[head] = errors.New(summary(err))
			}
		}
	}
	c.vocabulary, err = r.load(heads, c.actions(c.misfits))
	return c, err
}

// actionOf returns the action that a tool's schema describes. If that lists
// properties it takes no others, whatever it says: a rule cannot know what they mean.
func (r *Rules) actionOf(head string, tool schema.Tool) *vocab.Word {
	if tool.Output = nil; propertiesOf(tool.Input) != nil {
		tool.Input = ast.NewMap(slices.DeleteFunc(slices.Clone(tool.Input.Entries), func(e ast.Entry) bool {
			return slices.Contains([]string{"additionalProperties", "patternProperties", "unevaluatedProperties"}, textOf(e.Key))
		})...)
	}
	source, _, err := schema.Actions(string(r.name), []schema.Tool{tool})
	if err != nil {
		return nil
	}
	v, _ := vocab.New(source) // without its action, the tool is refused
	return v.Word(head)
}

// actions returns the declarations of the tools that the rules name, but for some. A redacted key takes a hash.
func (c *catalog) actions(but map[string]error) map[string]*ast.Form {
	actions := map[string]*ast.Form{}
	for head, word := range c.schemas {
		if word == nil || but[head] != nil {
			continue
		}
		actions[head] = word.Form
		if keys, ok := word.Form.Keys.Get("keys").(*ast.Map); ok {
			entries := slices.Clone(keys.Entries)
			for i, e := range entries {
				if c.redacts(textOf(e.Key)) {
					entries[i].Value = ast.NewForm("opt", ast.Sym("any"))
				}
			}
			actions[head] = word.Form.With("keys", ast.NewMap(entries...))
		}
	}
	return actions
}

// checkRedacted refuses what looks like a misspelt argument, which would be stored in the clear.
func (r *Rules) checkRedacted(list []schema.Tool) error {
	var names []string
	for _, tool := range list {
		for _, property := range propertiesOf(tool.Input) {
			names = append(names, textOf(property.Key))
		}
	}
	for _, redacted := range r.redacted {
		exists := slices.ContainsFunc(names, func(name string) bool { return spelling.Fold(name) == spelling.Fold(redacted) })
		if near, ok := diag.Nearest(redacted, names); ok && !exists {
			return fmt.Errorf("no tool has an argument %s to redact; did you mean %s?", redacted, near)
		}
	}
	return nil
}

func propertiesOf(schema ast.Term) []ast.Entry {
	if properties, ok := memberOf(schema, "properties").(*ast.Map); ok {
		return properties.Entries
	}
	return nil
}

func memberOf(t ast.Term, name string) ast.Term {
	if m, ok := t.(*ast.Map); ok && m != nil {
		for _, e := range m.Entries {
			if textOf(e.Key) == name {
				return e.Value
			}
		}
	}
	return nil
}

func textOf(t ast.Term) string {
	text, _ := ast.AsText(t)
	return text
}

func isNull(t ast.Term) bool {
	_, ok := t.(*ast.Null)
	return ok
}

// summary words the first of some findings, without their places.
func summary(err error) string {
	findings, ok := errors.AsType[diag.List](err)
	if !ok || len(findings) == 0 {
		return err.Error()
	}
	if findings[0].Help == "" {
		return findings[0].Text
	}
	return findings[0].Text + "; " + findings[0].Help
}
