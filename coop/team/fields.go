package team

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// fields reads the keys of one form. A key that is absent or wrong gives the
// zero value, and a wrong one a fault besides.
type fields struct {
	*parser
	form  *ast.Form
	meant []string // the keys that unknown ones are probably slips for
}

func (p *parser) fields(form *ast.Form, positional int, keys ...string) fields {
	f := fields{parser: p, form: form}
	if len(form.Args) > positional {
		extra := form.Args[positional]
		p.fault(extra.Position(), "each value follows its :key, and several values go in [ ]", "%s has no place in (%s …)", quote(extra), form.Head)
	}
	for _, field := range form.Keys {
		if slices.Contains(keys, field.Key) {
			continue
		}
		p.fault(field.Pos, suggest(field.Key, keys, ":", "keys"), "(%s …) has no key :%s", form.Head, diag.Shorten(field.Key))
		if near, ok := diag.Nearest(field.Key, keys); ok {
			f.meant = append(f.meant, near)
		}
	}
	return f
}

// given reports whether key stands in the form, if only misspelt.
func (f fields) given(key string) bool {
	return f.form.Keys.Get(key) != nil || slices.Contains(f.meant, key)
}

func (f fields) need(key, help string) {
	if !f.given(key) {
		f.fault(f.form.Pos, help, "(%s …) needs :%s", f.form.Head, key)
	}
}

func (f fields) wrong(key, class, help string) {
	value := f.form.Keys.Get(key)
	f.fault(value.Position(), help, ":%s is %s, not %s", key, class, quote(value))
}

func valueOf[T ast.Term](f fields, key, class, help string) (T, bool) {
	value := f.form.Keys.Get(key)
	typed, ok := value.(T)
	if value != nil && !ok {
		f.wrong(key, class, help)
	}
	return typed, ok
}

// word returns the text of a string or a symbol.
func word(t ast.Term) (string, bool) {
	switch t := t.(type) {
	case *ast.String:
		return t.Value, true
	case *ast.Symbol:
		return t.Name, true
	}
	return "", false
}

func (f fields) text(key string) (string, bool) {
	value := f.form.Keys.Get(key)
	text, ok := word(value)
	if value != nil && !ok {
		f.wrong(key, "a string", "put it in double quotes")
	}
	return text, ok
}

func (f fields) flag(key string) bool {
	value, ok := valueOf[*ast.Bool](f, key, "true or false", "")
	return ok && value.Value
}

func (f fields) count(key string) int {
	const class = "a whole number from 1 to 2147483647"
	number, ok := valueOf[*ast.Number](f, key, class, "")
	if !ok {
		return 0
	}
	n, whole := number.Int64()
	if !whole || n < 1 || n > math.MaxInt32 {
		f.wrong(key, class, "")
		return 0
	}
	return int(n)
}

func (f fields) span(key string) time.Duration {
	duration, ok := valueOf[*ast.Duration](f, key, "a duration", "write PT30S for 30 seconds, PT5M for 5 minutes")
	if !ok {
		return 0
	}
	length, fixed := duration.Length()
	switch {
	case !fixed:
		f.fault(duration.Pos, "minutes come after T, as in PT5M", ":%s cannot be in months or years, whose length varies", key)
	case length <= 0:
		f.wrong(key, "a duration above zero", "")
	}
	return length
}

// list returns the items of a list that must not be empty.
func (f fields) list(key, help string) []ast.Term {
	list, ok := valueOf[*ast.List](f, key, "a list", help)
	if !ok {
		return nil
	}
	if len(list.Items) == 0 {
		f.fault(list.Pos, help, ":%s is empty", key)
	}
	return list.Items
}

// strings returns a list's words, or nil if any item is none.
func (f fields) strings(key, help string) []string {
	var words []string
	items := f.list(key, help)
	for _, item := range items {
		if text, ok := word(item); ok {
			words = append(words, text)
		} else {
			f.fault(item.Position(), "put it in double quotes", ":%s holds strings, and %s is none", key, quote(item))
		}
	}
	if len(words) < len(items) {
		return nil
	}
	return words
}

// loadFile loads the file that key names, relative to the team file.
func loadFile[T any](f fields, key string, load func(path string) (T, error)) (loaded T) {
	path, ok := f.text(key)
	if !ok {
		return loaded
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.team.Dir, path)
	}
	pos := f.form.Keys.Get(key).Position()
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		f.fault(pos, "paths are relative to the team file", ":%s names no file", key)
		return loaded
	}
	loaded, err := load(path)
	if err != nil {
		f.fault(pos, "", ":%s cannot be used: %s", key, diag.Printable(err.Error()))
	}
	return loaded
}
