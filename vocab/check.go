package vocab

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// The codes of a [Checker]'s findings.
const (
	CodeUnresolvedTerm diag.Code = "unresolved-term" // a head that its closed namespace does not declare
	CodeSigArity       diag.Code = "sig-arity"       // too many arguments, or too few
	CodeSigKey         diag.Code = "sig-key"         // a key that is not declared, or is missing
	CodeSigType        diag.Code = "sig-type"        // an argument or key of a wrong type
	CodeSigRet         diag.Code = "sig-ret"         // a value, result or binding of a wrong type
)

// Check holds each form in t, at any depth, against the declaration of its head.
func (v *Vocabulary) Check(t ast.Term) diag.List {
	var findings diag.List
	ast.Walk(t, func(t ast.Term) bool {
		if f, ok := t.(*ast.Form); ok {
			findings = append(findings, Checker{Vocabulary: v}.Form(f)...)
		}
		return true
	})
	return findings
}

// A Checker holds one form at a time against its word, for a caller that walks
// messages itself. Its findings are errors, placed at the term at fault.
type Checker struct {
	Vocabulary *Vocabulary
	// Defined, if set, gives the words that a conversation has defined with :keys.
	Defined func(head string) *Word
	// Done lets forms have fewer arguments, and fewer or other keys, as a report of what has happened may.
	Done bool

	pattern    bool // keys and last arguments may be left out
	expression bool // any operator stands for a value
}

func (c *Checker) word(head string) *Word {
	w := c.Vocabulary.Word(head)
	if w == nil && c.Defined != nil && !c.Vocabulary.Closed(head) {
		return c.Defined(head)
	}
	return w
}

func (c *Checker) standsForValue(f *ast.Form) bool {
	if isCalc(f.Head) || (c.expression && IsOperator(f.Head)) {
		return true
	}
	w := c.word(f.Head)
	return w != nil && w.Kind == Fact
}

// Form checks f, but not the forms inside it. In (= FACT V) it checks V.
func (c Checker) Form(f *ast.Form) diag.List {
	w := c.word(f.Head)
	if w == nil && c.Vocabulary.Closed(f.Head) {
		return diag.List{c.Vocabulary.undeclared(f)}
	}
	var findings diag.List
	if w != nil {
		findings = append(c.checkArity(w, f), c.checkKeys(w, f)...)
	}
	c.eachPlace(w, f, func(p place) {
		if m := p.misfit(c, nil); m != nil {
			findings = append(findings, p.finding(m, p.isValue))
		}
	})
	return findings
}

// Answer checks that an answer or event binds each variable of f, a form of the
// request, to what its place admits. For an unbound variable, bound returns nil.
func (c Checker) Answer(f *ast.Form, bound func(variable string) ast.Term) diag.List {
	var findings diag.List
	c.eachPlace(c.word(f.Head), f, func(p place) {
		if m := p.misfit(c, bound); m != nil && p.misfit(c, nil) == nil {
			findings = append(findings, p.finding(m, true))
		}
	})
	return findings
}

// Result checks the one term of a done against the :ret of the action that was done, unless it is a form of that word.
func (c Checker) Result(w *Word, result ast.Term) diag.List {
	if f, ok := result.(*ast.Form); w == nil || w.Ret == nil || (ok && f.Head == w.Name) {
		return nil
	}
	p := place{word: w, name: "result", want: w.Ret, term: result, isValue: true}
	if m := p.misfit(c, nil); m != nil {
		return diag.List{p.finding(m, true)}
	}
	return nil
}

// A place is a term in a form, with the type that its word gives it.
type place struct {
	word    *Word
	name    string
	want    *Type
	term    ast.Term
	isKey   bool
	isValue bool // a fact's value or an action's result
}

// eachPlace visits the typed places of f, whose word is w or nil.
func (c *Checker) eachPlace(w *Word, f *ast.Form, visit func(place)) {
	if w == nil {
		for i := 0; i < 2 && f.Head == "=" && len(f.Args) == 2; i++ {
			fact, isForm := f.Args[i].(*ast.Form)
			if other, ok := f.Args[1-i].(*ast.Form); !isForm || (ok && IsOperator(other.Head)) {
				continue
			}
			if w := c.word(fact.Head); w != nil && w.hasValue() && len(fact.Args) <= len(w.Args) {
				visit(place{word: w, name: "value", want: w.Ret, term: f.Args[1-i], isValue: true})
			}
		}
		return
	}
	for i, arg := range f.Args {
		if i < len(w.Args) {
			visit(place{word: w, name: w.Args[i].Name, want: w.Args[i].Type, term: arg})
		} else if i == len(w.Args) && w.hasValue() {
			visit(place{word: w, name: "value", want: w.Ret, term: arg, isValue: true})
		}
	}
	for _, field := range f.Keys {
		if key := paramNamed(w.Keys, field.Key); key != nil {
			visit(place{word: w, name: key.Name, want: key.Type, term: field.Value, isKey: true})
		}
	}
}

func (p place) misfit(c Checker, bound func(string) ast.Term) *misfit {
	fit := fitting{checker: &c, bound: bound, open: p.isValue}
	return fit.misfit(p.want, p.term)
}

func (p place) finding(m *misfit, isRet bool) diag.Diagnostic {
	code, name := CodeSigType, p.name
	if isRet {
		code = CodeSigRet
	}
	if p.isKey {
		name = ":" + name
	}
	text, help := m.describe(name, p.word.Name)
	return p.word.finding(code, m.part.Position(), help, "%s", text)
}

func (w *Word) finding(code diag.Code, pos ast.Pos, help, format string, args ...any) diag.Diagnostic {
	d := diag.Diagnostic{Level: diag.Error, Code: code, Text: fmt.Sprintf(format, args...), Place: diag.Place{Pos: pos}, Help: help}
	if w.Place.File != "" && w.Place.Pos.IsValid() {
		d.Related = []diag.Note{{Place: w.Place, Text: "the word is declared here"}}
	}
	return d
}

func (c *Checker) checkArity(w *Word, f *ast.Form) diag.List {
	most, given := len(w.Args), len(f.Args)
	if w.hasValue() {
		most++
	}
	switch {
	case given > most:
		return diag.List{w.finding(CodeSigArity, f.Args[most].Position(), "write it as "+w.usage(),
			"too many arguments for %s: %d given, %d declared", diag.Shorten(w.Name), given, len(w.Args))}
	case given < w.fewestArgs() && !c.Done && !c.pattern:
		return diag.List{w.finding(CodeSigArity, f.Pos, "write it as "+w.usage(),
			"too few arguments for %s: its %s is missing", diag.Shorten(w.Name), diag.Shorten(w.Args[given].Name))}
	}
	return nil
}

func (c *Checker) checkKeys(w *Word, f *ast.Form) (findings diag.List) {
	if w.AnyKeys || c.Done {
		return nil
	}
	var meant map[string]bool // a mistyped key is not missing as well
	for _, field := range f.Keys {
		if field.Key == ast.KeyAt || field.Key == ast.KeyUnit || paramNamed(w.Keys, field.Key) != nil {
			continue
		}
		if len(findings) == maxKeyFindings {
			break
		}
		help := cmp.Or(diag.Suggest(field.Key, paramNames(w.Keys), ":", "keys"), "leave it out")
		if paramNamed(w.Args, field.Key) != nil {
			help = "that is an argument; write it as " + w.usage()
		} else if nearest, ok := diag.Nearest(field.Key, paramNames(w.Keys)); ok {
			if meant == nil {
				meant = map[string]bool{}
			}
			meant[nearest] = true
		}
		findings = append(findings, w.finding(CodeSigKey, field.Pos, help, "%s has no key :%s", diag.Shorten(w.Name), diag.Shorten(field.Key)))
	}
	for _, key := range w.Keys {
		if !c.pattern && !key.Type.Optional && f.Keys.Get(key.Name) == nil && !meant[key.Name] && len(findings) < maxKeyFindings {
			name := diag.Shorten(key.Name)
			findings = append(findings, w.finding(CodeSigKey, f.Pos, fmt.Sprintf("add :%s with a value of the type %s", name, quote(key.Type.Term())),
				"%s lacks its key :%s", diag.Shorten(w.Name), name))
		}
	}
	return findings
}

// undeclared is the finding for a head in a closed namespace.
func (v *Vocabulary) undeclared(f *ast.Form) diag.Diagnostic {
	namespace := v.closing(f.Head)
	help := cmp.Or(diag.Suggest(strings.TrimPrefix(f.Head, namespace+":"), v.closed[namespace], namespace+":", "words"), "`aicl vocab` lists its words")
	return diag.Diagnostic{
		Level: diag.Error, Code: CodeUnresolvedTerm, Place: diag.Place{Pos: f.Pos}, Help: help,
		Text: fmt.Sprintf("the vocabulary %s has no word %s", diag.Shorten(namespace), diag.Shorten(f.Head)),
	}
}
