package vocab

import (
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/internal/wording"
)

// legend explains a [Word.Signature] to a model.
const legend = "Write a value in place of each type, and no argument's name. ? is optional, [T] a list, a|b either, -> the value or result."

// Describe teaches a model the words and rules in few tokens: a legend, and a
// line for each. It returns "" if there are none. The wording may change from release to release.
func Describe(words []*Word, rules []*Rule) string {
	if len(words)+len(rules) == 0 {
		return ""
	}
	lines := []string{legend}
	for _, group := range []struct {
		kind    WordKind
		heading string
	}{{Fact, "Facts, to ask or tell. The value comes after the arguments. In a comparison, a fact without its value stands for that value:"}, {Action, "Actions, to do:"}} {
		for _, w := range words {
			if w.Kind != group.kind {
				continue
			}
			if group.heading != "" {
				lines, group.heading = append(lines, group.heading), ""
			}
			lines = append(lines, w.Signature()+w.remarks())
		}
	}
	if len(rules) > 0 {
		lines = append(lines, "Rules, which must hold before a do is taken on:")
	}
	for _, r := range rules {
		lines = append(lines, r.Name+": "+r.Summary())
	}
	return strings.Join(lines, "\n")
}

// Signature returns the word with its types on one line, with keys in their
// declared order: (shop:refund order=text :amount (qty EUR) :reason? damaged|late) -> {txn text}.
func (w *Word) Signature() string {
	parts := []string{w.Name}
	for _, p := range w.Args {
		parts = append(parts, p.Name+p.Type.mark()+"="+p.Type.short())
	}
	for _, p := range w.Keys {
		parts = append(parts, ":"+p.Name+p.Type.mark(), p.Type.short())
	}
	if w.AnyKeys {
		parts = append(parts, ":KEY any …")
	}
	signature := "(" + strings.Join(parts, " ") + ")"
	if w.Ret != nil {
		signature += " -> " + w.Ret.short() + w.Ret.mark()
	}
	return signature
}

func (t *Type) mark() string {
	if t.Optional {
		return "?"
	}
	return ""
}

func (t *Type) short() string {
	var parts []string
	switch t.Kind {
	case ListType:
		return "[" + t.Elem.short() + t.Elem.mark() + "]"
	case MapType:
		return "(map " + t.Elem.short() + t.Elem.mark() + ")"
	case RecordType:
		for _, p := range t.Fields {
			parts = append(parts, codec.Word(p.Name).String()+p.Type.mark(), p.Type.short())
		}
		return "{" + strings.Join(parts, " ") + "}"
	case OrType:
		for _, option := range t.Options {
			parts = append(parts, option.short()+option.mark())
		}
	case EnumType:
		for _, value := range t.Values {
			if name, ok := ast.AsText(value); ok && slices.Contains(typeNames, name) {
				parts = append(parts, ast.Str(name).String()) // not the type of that name
			} else {
				parts = append(parts, Atom(value).String())
			}
		}
	}
	if len(parts) == 0 {
		return t.required().String()
	}
	return strings.Join(parts, "|")
}

// remarks returns the gloss, the sources and the notes, as a comment.
func (w *Word) remarks() string {
	parts := []string{w.Gloss}
	if len(w.Sources) > 0 {
		parts = append(parts, "Known to "+wording.Join(w.Sources, "@%s", " or ")+".")
	}
	if text := oneLine(strings.Join(appendNotes(appendNotes(parts, w.Args), w.Keys), " ")); text != "" {
		return " ; " + text
	}
	return ""
}

func appendNotes(parts []string, params []Param) []string {
	for _, p := range params {
		if p.Note != "" {
			parts = append(parts, p.Name+": "+strings.TrimRight(p.Note, ". \n")+".")
		}
		parts = p.Type.appendNotes(parts)
	}
	return parts
}

func (t *Type) appendNotes(parts []string) []string {
	if t.Elem != nil {
		return t.Elem.appendNotes(parts)
	}
	for _, option := range t.Options {
		parts = option.appendNotes(parts)
	}
	return appendNotes(parts, t.Fields)
}

// Summary returns the rule on one line: its gloss, or else its keys as they are declared.
func (r *Rule) Summary() string {
	if r.Gloss != "" {
		return oneLine(r.Gloss)
	}
	var parts []string
	for _, key := range declarationKeys["rule"] {
		if value := r.Form.Keys.Get(key); value != nil && key != ast.KeyGloss {
			parts = append(parts, ":"+key, value.String())
		}
	}
	return strings.Join(parts, " ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
