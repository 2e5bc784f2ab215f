package vocab

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// CodeFault is the code of a fault in a vocabulary, other than a syntax error or a finding of a [Checker].
const CodeFault diag.Code = "bad-vocab"

const keyKeys = "keys"

// declarationKeys holds the forms of a vocabulary, each with its keys.
var declarationKeys = map[string][]string{
	"vocab":        {ast.KeyGloss},
	string(Action): {ast.KeyGloss, ast.KeyArgs, keyKeys, ast.KeyRet, "notes"},
	string(Fact):   {ast.KeyGloss, ast.KeyArgs, keyKeys, ast.KeyRet, "notes", "source", "from"},
	"rule":         {ast.KeyGloss, "on", "to", "given", "when", "must", "once", "approval"},
}

// A loader builds one vocabulary, through a reader for each source.
type loader struct {
	v           *Vocabulary
	ruleNamed   map[string]*Rule
	lines       []string // the canonical forms
	suggestions int
	incomplete  bool // a form was lost to a syntax error, and may have declared a word that seems to be missing
}

// A reader reads the declarations of one source. It goes on after a fault with
// what lets most through, so that one typo is reported once.
type reader struct {
	*loader // nil for a def
	source  Source
	faults  diag.List
	words   []*Word
	rules   []*Rule

	lenient  bool     // for a def: any symbol is a type, and any text a unit
	verbatim bool     // see Type
	options  int      // of the ors in the word that is being read
	culprit  ast.Term // of the first fault
}

func (r *reader) locate(pos ast.Pos) diag.Place {
	d := diag.Diagnostic{Place: diag.Place{File: r.source.Name, Pos: pos}}
	if r.source.Locate != nil {
		r.source.Locate(&d)
	}
	return d.Place
}

func (r *reader) report(d diag.Diagnostic) {
	d.Place = r.locate(d.Place.Pos)
	r.faults = append(r.faults, d)
}

func (r *reader) fault(at ast.Term, help, format string, args ...any) {
	if r.culprit == nil {
		r.culprit = at
	}
	r.report(diag.Diagnostic{Level: diag.Error, Code: CodeFault, Text: fmt.Sprintf(format, args...), Place: diag.Place{Pos: at.Position()}, Help: help})
}

func (r *reader) givenTwice(name *ast.Symbol, what string, first diag.Place) {
	r.fault(name, "remove or rename one of the two", "the %s %s is given twice", what, quote(name))
	r.faults[len(r.faults)-1].Related = []diag.Note{{Place: first, Text: "it is first given here"}}
}

// keyTerm returns a field's key as a term to blame.
func keyTerm(field ast.Field) ast.Term { return &ast.Keyword{Pos: field.Pos, Name: field.Key} }

// declare reads one top-level term, as far as that needs no other.
func (r *reader) declare(t ast.Term) {
	f, ok := t.(*ast.Form)
	if !ok {
		r.fault(t, "a vocabulary holds only vocab, fact, action and rule forms", "%s is no declaration", quote(t))
		return
	}
	if !IsDeclaration(f) {
		r.fault(f, diag.Suggest(f.Head, []string{"vocab", "fact", "action", "rule"}, "", "forms"), "a vocabulary has no form %s", diag.Shorten(f.Head))
		return
	}
	line, err := codec.Text(f)
	if err != nil {
		r.fault(f, "", "this %s cannot be written: %v", f.Head, err)
		return
	}
	r.lines = append(r.lines, line)
	name := r.name(f)
	if name == nil {
		return
	}
	size := 0
	ast.Walk(f, func(ast.Term) bool { size++; return size <= maxDeclaration })
	if size > maxDeclaration {
		r.fault(f, "split it up", "the %s %s has more than %d terms", f.Head, quote(name), maxDeclaration)
		r.incomplete = true
		return
	}
	for _, field := range f.Keys {
		if keys := declarationKeys[f.Head]; !slices.Contains(keys, field.Key) {
			r.fault(keyTerm(field), diag.Suggest(field.Key, keys, ":", "keys"), "the %s %s has no key %s", f.Head, quote(name), quote(keyTerm(field)))
		}
	}
	switch f.Head {
	case "vocab":
		r.declareNamespace(f, name)
	case "rule":
		r.declareRule(f, name)
	default:
		r.declareWord(f, name)
	}
}

func (r *reader) name(f *ast.Form) *ast.Symbol {
	if len(f.Args) == 0 {
		r.fault(f, "put a name after "+f.Head, "this %s has no name", f.Head)
		return nil
	}
	name, ok := f.Args[0].(*ast.Symbol)
	if !ok {
		r.fault(f.Args[0], "write a bare word", "the name of this %s must be a symbol, but is %s", f.Head, quote(f.Args[0]))
	} else if len(f.Args) > 1 {
		r.fault(f.Args[1], diag.Suggest("", declarationKeys[f.Head], ":", "keys"), "%s stands under no key of the %s %s", quote(f.Args[1]), f.Head, quote(name))
	}
	return name
}

func (r *reader) text(t ast.Term, what string) string {
	s, ok := t.(*ast.String)
	if ok {
		return s.Value
	}
	if _, text, ok := ast.AsNL(t); ok { // as the :gloss of a def is written
		return text
	}
	if t != nil {
		r.fault(t, "put it in double quotes", "%s must be a string, but is %s", what, quote(t))
	}
	return ""
}

func (r *reader) agents(t ast.Term, key string) (names []ast.Name) {
	if t == nil {
		return nil
	}
	items := []ast.Term{t}
	if list, ok := t.(*ast.List); ok && len(list.Items) > 0 {
		items = list.Items
	}
	for _, item := range items {
		if agent, ok := item.(*ast.Agent); ok {
			names = append(names, agent.Name)
		} else {
			r.fault(item, "write it as @name, or several as [@one @other]", ":%s must name an agent, but has %s", key, quote(item))
		}
	}
	return names
}

func (r *reader) declareNamespace(f *ast.Form, name *ast.Symbol) {
	gloss := r.text(f.Keys.Get(ast.KeyGloss), ":gloss")
	_, again := r.v.closed[name.Name]
	switch {
	case strings.HasSuffix(name.Name, ":"):
		r.fault(name, "leave the colon out", "the namespace %s ends in a colon", quote(name))
	case isCalc(name.Name + ":"):
		r.fault(name, "choose another name", "the namespace %s belongs to the language", quote(name))
	case !again:
		r.v.closed[name.Name] = nil
		r.v.namespaces = append(r.v.namespaces, Namespace{name.Name, gloss})
	}
}

func (r *reader) declareWord(f *ast.Form, name *ast.Symbol) {
	w := &Word{Name: name.Name, Kind: WordKind(f.Head), Gloss: r.text(f.Keys.Get(ast.KeyGloss), ":gloss"), Form: f, Place: r.locate(f.Pos)}
	r.options = 0
	if t := f.Keys.Get(ast.KeyArgs); t != nil {
		w.Args = r.args(t)
	}
	if t := f.Keys.Get(keyKeys); t != nil {
		w.Keys, w.AnyKeys = r.keys(t)
	}
	if t := f.Keys.Get(ast.KeyRet); t != nil {
		w.Ret = r.typ(t, 1)
	}
	if t := f.Keys.Get("notes"); t != nil {
		r.notes(w, t)
	}
	if w.Kind == Fact {
		w.Sources = r.agents(f.Keys.Get("source"), "source")
	}
	for i, arg := range w.Args {
		if paramNamed(w.Args[:i], arg.Name) != nil || paramNamed(w.Keys, arg.Name) != nil {
			r.fault(f.Keys.Get(ast.KeyArgs), "give each argument and key its own name", "%s uses the name %s twice", quote(name), diag.Shorten(arg.Name))
		}
	}
	r.words = append(r.words, w)

	const mend = "choose another name, or put it in a namespace of your own"
	switch _, isAct := ast.ActNamed(w.Name); {
	case isAct:
		r.fault(name, mend, "%s is an act, and cannot be declared", w.Name)
	case ast.IsCore(w.Name):
		r.fault(name, mend, "%s is a core word, and cannot be declared", w.Name)
	case isCalc(w.Name):
		r.fault(name, mend, "%s is in calc:, which belongs to the language", quote(name))
	case r.v.byName[w.Name] != nil:
		r.givenTwice(name, "word", r.v.byName[w.Name].Place)
	default:
		r.v.byName[w.Name], r.v.words = w, append(r.v.words, w)
	}
}

func (r *reader) notes(w *Word, t ast.Term) {
	m, ok := t.(*ast.Map)
	if !ok {
		r.fault(t, `write it as in :notes {amount "What to pay back."}`, ":notes must be a map, but is %s", quote(t))
		return
	}
	for _, e := range m.Entries {
		name, _ := ast.AsText(e.Key)
		note := r.text(e.Value, "a note")
		if p := w.noted(name); p != nil {
			p.Note = note
		} else if !w.AnyKeys {
			names := append(paramNames(w.Args), paramNames(w.Keys)...)
			r.fault(e.Key, diag.Suggest(name, names, "", "names"), "%s has no argument or key %s to note", diag.Shorten(w.Name), quote(e.Key))
		}
	}
}

// noted returns the argument or key of that name. A path such as parcel.reason leads on into its maps.
func (w *Word) noted(name string) *Param {
	if p := paramAt(w.Args, name); p != nil {
		return p
	}
	return paramAt(w.Keys, name)
}

func paramAt(params []Param, path string) *Param {
	if p := paramNamed(params, path); p != nil {
		return p
	}
	for _, outer := range params {
		if rest, ok := strings.CutPrefix(path, outer.Name+"."); ok {
			if p := outer.Type.fieldAt(rest); p != nil {
				return p
			}
		}
	}
	return nil
}

func (t *Type) fieldAt(path string) *Param {
	if t.Elem != nil {
		return t.Elem.fieldAt(path)
	}
	for _, option := range t.Options {
		if p := option.fieldAt(path); p != nil {
			return p
		}
	}
	return paramAt(t.Fields, path)
}
