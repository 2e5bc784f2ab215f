package vocab

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// A Vocabulary is a set of words and rules. It never changes, and is safe for
// concurrent use. A nil *Vocabulary is the empty one.
type Vocabulary struct {
	sources    []Source
	digest     string
	namespaces []Namespace
	words      []*Word
	rules      []*Rule

	byName  map[string]*Word
	closed  map[string][]string // each closed namespace, with its words less "NS:"
	rulesOn map[string][]*Rule
	from    map[string][]*Word
	lookups map[string][]*lookup // each calc:earlier, by its pattern's head
}

// A Namespace is closed by a vocab form: a head that starts with its name and a colon must be declared.
type Namespace struct{ Name, Gloss string }

var empty = &Vocabulary{digest: digestOf(nil)}

func (v *Vocabulary) orEmpty() *Vocabulary {
	if v == nil {
		return empty
	}
	return v
}

// Digest names the vocabulary's content, whatever its layout and order:
// "sha256:" and 16 hex digits of the hash of its canonical forms, sorted, each on a line.
func (v *Vocabulary) Digest() string { return v.orEmpty().digest }

// Sources returns what v was made from. [New] makes a larger vocabulary of these and others.
func (v *Vocabulary) Sources() []Source { return slices.Clone(v.orEmpty().sources) }

// Namespaces returns the closed namespaces, in the order of their declarations.
func (v *Vocabulary) Namespaces() []Namespace { return slices.Clone(v.orEmpty().namespaces) }

// Words returns the words, in the order of their declarations.
func (v *Vocabulary) Words() []*Word { return slices.Clone(v.orEmpty().words) }

// Rules returns the rules, in the order of their declarations.
func (v *Vocabulary) Rules() []*Rule { return slices.Clone(v.orEmpty().rules) }

// Word returns the word of that name, or nil.
func (v *Vocabulary) Word(head string) *Word { return v.orEmpty().byName[head] }

// RulesOn returns the rules whose :on has that head. The slice must not be changed.
func (v *Vocabulary) RulesOn(head string) []*Rule { return v.orEmpty().rulesOn[head] }

// FactsFrom returns the facts that have a :from with that head. The slice must not be changed.
func (v *Vocabulary) FactsFrom(head string) []*Word { return v.orEmpty().from[head] }

// Closed reports whether head lies in a closed namespace.
func (v *Vocabulary) Closed(head string) bool { return v.closing(head) != "" }

// closing returns the innermost closed namespace of head, or "".
func (v *Vocabulary) closing(head string) string {
	for v != nil && len(v.closed) > 0 {
		end := strings.LastIndexByte(head, ':')
		if end < 0 {
			break
		}
		head = head[:end]
		if _, ok := v.closed[head]; ok {
			return head
		}
	}
	return ""
}

func (v *Vocabulary) fact(head string) *Word {
	if w := v.Word(head); w != nil && w.Kind == Fact {
		return w
	}
	return nil
}

// IsDeclaration reports whether t is a vocab, fact, action or rule form.
func IsDeclaration(t ast.Term) bool {
	f, ok := t.(*ast.Form)
	return ok && declarationKeys[f.Head] != nil
}
