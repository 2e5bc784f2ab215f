package guard

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/mcpserver/toolresult"
	"github.com/aicl-go/aicl/vocab"
)

const (
	// maxFormBytes bounds a call's form, which must fit a proposal too.
	maxFormBytes = 900_000
	// longText is the length from which a text of a larger call gives way to its hash.
	longText = 256
)

// An entry is what is stored of a call.
type entry struct {
	form     *ast.Form
	blob     ast.Term // the arguments as JSON, if the form has them only in part
	identity string   // which only an equal call shares
	secrets  []string // the texts that were redacted
}

func identityOf(form, blob ast.Term) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, form, " ", blob)))
}

// An unfitCall is the error of a call that cannot be judged.
type unfitCall struct{ error }

func unfitf(format string, args ...any) error { return unfitCall{fmt.Errorf(format, args...)} }

func (c *catalog) headOf(params object) string {
	return codec.HeadFor(string(c.name), params.text("name"))
}

// isStrict reports whether the files say anything of a tool, so that the guard must understand its calls.
func (c *catalog) isStrict(head string) bool { return c.uses[head] != nil || c.declared[head] }

// argumentsOf returns a call's form. That is nil if the arguments cannot be terms and are the server's to judge.
func (c *catalog) argumentsOf(params object) (*ast.Form, error) {
	name, head := params.text("name"), c.headOf(params)
	if err := c.misfits[head]; err != nil {
		return nil, unfitf("the server's tools have changed, and %w. The user must mend the guard's rules", err)
	}
	if _, listed := c.tools[name]; !listed && c.vocabulary != nil {
		return nil, unfitf("the server lists no tool %s; %s", diag.Shorten(name), diag.Suggest(name, slices.Sorted(maps.Keys(c.tools)), "", "tools"))
	}
	arguments, err := parseArguments(params.get("arguments"))
	switch {
	case err != nil && c.isStrict(head):
		return nil, unfitf("its arguments cannot be read with certainty: %s", summary(err))
	case err != nil:
		return nil, nil
	}
	form := codec.CallForm(head, arguments)
	if !c.isStrict(head) {
		return form, nil
	}
	if err := c.checkNames(head, arguments); err != nil {
		return nil, unfitCall{err}
	}
	if word := c.schemas[head]; word != nil {
		for _, key := range []string{ast.KeyAt, "unit"} { // a form may always have these, but a tool may not
			if form.Keys.Get(key) != nil && !word.AnyKeys && !slices.Contains(keysOf(word), key) {
				return nil, unfitf("its arguments do not fit the tool: %s has no key :%s", head, key)
			}
		}
		_, err = word.FormOf(mapOf(form.Keys))
	}
	if err == nil && c.declared[head] { // its types say how to read the arguments
		form, err = c.vocabulary.Word(head).FormOf(mapOf(form.Keys))
	}
	if err != nil {
		return nil, unfitf("its arguments do not fit the tool: %s", summary(err))
	}
	return form, nil
}

func parseArguments(raw jsontext.Value) (*ast.Map, error) {
	if raw.Kind() != '{' {
		return ast.NewMap(), nil
	}
	term, err := codec.ParsePlainJSON(raw)
	arguments, _ := term.(*ast.Map)
	return arguments, err
}

func mapOf(fields ast.Fields) *ast.Map {
	m := ast.NewMap()
	for _, field := range fields {
		m.Entries = append(m.Entries, ast.Entry{Key: codec.Word(field.Key), Value: field.Value})
	}
	return m
}

// checkNames refuses members that a server could take for others, at any depth.
func (c *catalog) checkNames(head string, arguments *ast.Map) (err error) {
	var known []string // no schema need list what the rules read
	if word := c.schemas[head]; word != nil && word.AnyKeys {
		for _, u := range c.uses[head] {
			if name, ok := codec.NameOfKey(u.key); ok && u.key != "" {
				known = append(known, name)
			}
		}
	}
	ast.Walk(arguments, func(t ast.Term) bool {
		if m, ok := t.(*ast.Map); ok && err == nil {
			members := make(object, len(m.Entries))
			for i, e := range m.Entries {
				members[i].name = textOf(e.Key)
			}
			err, known = members.ambiguity(known...), nil
		}
		return err == nil
	})
	return err
}

// entryOf returns what is to be stored of a call. What no message can hold is put in blobs.
func (c *catalog) entryOf(ctx context.Context, params object, hide *redactor, blobs toolresult.Blobs) (e entry, err error) {
	head := c.headOf(params)
	if e.form, err = c.argumentsOf(params); err != nil {
		return e, err
	}
	if e.form != nil {
		e.form = c.rewrite(e.form, func(key string, value ast.Term) ast.Term {
			if !c.redacts(key) || isNull(value) {
				return value
			}
			e.secrets = append(e.secrets, textsIn(value)...)
			return hide.hash(string(vocab.KeyOf(value)))
		})
	}
	if e.form == nil || !fits(e.form) {
		raw, secrets := hide.redactJSON(params.get("arguments"))
		if e.form == nil {
			e.secrets = secrets
		}
		if e.form, err = c.shorten(head, e.form); err != nil {
			return e, err
		}
		if e.blob, err = toolresult.Blob(ctx, blobs, raw, "application/json"); err != nil {
			return e, err
		}
	}
	e.identity = identityOf(e.form, e.blob)
	return e, nil
}

// shorten returns a form that fits a message: with hashes for the long texts that no rule reads, or else without arguments.
func (c *catalog) shorten(head string, form *ast.Form) (*ast.Form, error) {
	if _, approved := c.approved[head]; form != nil && !approved {
		form = c.rewrite(form, func(key string, value ast.Term) ast.Term {
			if c.reads(head, key) {
				return value
			}
			return ast.Rewrite(value, func(t ast.Term) ast.Term {
				if s, ok := t.(*ast.String); ok && len(s.Value) >= longText {
					sum := sha256.Sum256([]byte(s.Value))
					return ast.Str("sha256:" + hex.EncodeToString(sum[:]))
				}
				return nil
			})
		})
		if fits(form) {
			return form, nil
		}
	}
	if c.isStrict(head) {
		return nil, unfitCall{errors.New("the arguments that must be judged are too large or too deeply nested; the limit is 900,000 bytes")}
	}
	return ast.NewForm(head), nil
}

// rewrite returns f with what change makes of each argument and key.
func (c *catalog) rewrite(f *ast.Form, change func(key string, value ast.Term) ast.Term) *ast.Form {
	changed := ast.NewForm(f.Head)
	for i, part := range namedParts(c.vocabulary, f) {
		if part.Value = change(part.Key, part.Value); i < len(f.Args) {
			changed.Args = append(changed.Args, part.Value)
		} else {
			changed.Keys = append(changed.Keys, part)
		}
	}
	return changed
}

func fits(f *ast.Form) bool {
	text, err := codec.Text(ast.NewList(f))
	return err == nil && len(text) <= maxFormBytes
}

func textsIn(t ast.Term) (texts []string) {
	ast.Walk(t, func(t ast.Term) bool {
		if s, ok := t.(*ast.String); ok {
			texts = append(texts, s.Value)
		}
		return true
	})
	return texts
}
