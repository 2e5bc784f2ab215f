package vocab

import (
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
)

// A WordKind says how a word is used. Its value is the head of the word's declaration.
type WordKind string

// The kinds of word.
const (
	Action WordKind = "action" // something to do
	Fact   WordKind = "fact"   // something to ask or tell
)

// A Word is a declared head. It must not be changed.
type Word struct {
	Name    string
	Kind    WordKind
	Gloss   string
	Args    []Param
	Keys    []Param
	AnyKeys bool  // its keys are not checked
	Ret     *Type // a fact's value or an action's result; nil if it gives none

	Sources []ast.Name  // the only agents from whom a fact is learned
	From    []*ast.Form // patterns of the actions whose results give a fact its value

	Form  *ast.Form // the declaration; nil for a def
	Place diag.Place
}

func (w *Word) hasValue() bool { return w.Kind == Fact && w.Ret != nil }

// Split takes a fact that is written with its value apart. For any other form the value is nil.
func (w *Word) Split(f *ast.Form) (bare *ast.Form, value ast.Term) {
	if w == nil || !w.hasValue() || len(f.Args) != len(w.Args)+1 {
		return f, nil
	}
	last := len(w.Args)
	return &ast.Form{Pos: f.Pos, Head: f.Head, Args: f.Args[:last:last], Keys: f.Keys, Conf: f.Conf}, f.Args[last]
}

func (w *Word) fewestArgs() int {
	n := len(w.Args)
	for n > 0 && w.Args[n-1].Type.Optional {
		n--
	}
	return n
}

// usage returns the shape of a form of w, such as (shop:refund order :amount …).
func (w *Word) usage() string {
	parts := append([]string{w.Name}, paramNames(w.Args)...)
	for _, key := range w.Keys {
		if !key.Type.Optional {
			parts = append(parts, ":"+key.Name+" …")
		}
	}
	return diag.Shorten("(" + strings.Join(parts, " ") + ")")
}

// Define returns the fact that a conversation's def makes of name, given the
// def's keys. A symbol that is no type only documents. A def without :keys takes
// any, and its types admit no string for the atom that it spells.
//
// A malformed :args, :keys or :ret is left out, and malformed has its first faulty term under that key.
func Define(name string, keys ast.Fields) (w *Word, malformed ast.Fields) {
	w = &Word{Name: name, Kind: Fact, AnyKeys: true}
	r := &reader{lenient: true, verbatim: keys.Get(keyKeys) == nil}
	sound := func(key string) bool {
		if r.culprit == nil {
			return true
		}
		malformed, r.culprit = append(malformed, ast.Field{Pos: r.culprit.Position(), Key: key, Value: r.culprit}), nil
		return false
	}
	if t := keys.Get(ast.KeyArgs); t != nil {
		if args := r.args(t); sound(ast.KeyArgs) {
			w.Args = args
		}
	}
	if t := keys.Get(keyKeys); t != nil {
		if params, anyKeys := r.keys(t); sound(keyKeys) {
			w.Keys, w.AnyKeys = params, anyKeys
		}
	}
	if t := keys.Get(ast.KeyRet); t != nil {
		if ret := r.typ(t, 1); sound(ast.KeyRet) {
			w.Ret = ret
		}
	}
	return w, malformed
}
