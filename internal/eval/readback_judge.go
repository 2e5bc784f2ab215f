package eval

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codebook"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/draft"
	"github.com/aicl-go/aicl/diag"
)

// The ways in which a message that parses can be read back wrongly.
const (
	WrongAct        Outcome = "act"        // another act, or its letter
	WrongVocabulary Outcome = "vocabulary" // only symbols, heads or keys differ
	WrongStructure  Outcome = "structure"  // anything else
)

// The reader takes dense text as readily as canonical text, so a model that only echoes is told by its spelling.
var (
	stringOrComment = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|;.*`)
	letterAsAct     = regexp.MustCompile(`^\s*\(\s*[A-Z]\s`)
	denseAtom       = regexp.MustCompile(`[\s(\[{](\w[^\s()\[\]{}]*>[^\s()\[\]{}]+|\d{8}T\d{4,6}[Z+-]\d*)`)
)

// judgeReadBack forgives prose, layout, and the order of keys and entries.
func judgeReadBack(reply string, want *ast.Form, book *codebook.Codebook) (Outcome, string) {
	text, err := draft.Extract(reply)
	if err != nil {
		return Unparseable, firstFault(err)
	}
	unpacked, err := codec.ParseTerm(text, book.Unpacking())
	if err != nil {
		return Unparseable, firstFault(err)
	}
	code := stringOrComment.ReplaceAllString(text, " ")
	if form, ok := unpacked.(*ast.Form); !ok || form.Head != want.Head || letterAsAct.MatchString(code) {
		return WrongAct, "the act is not written as " + want.Head
	}
	if atom := denseAtom.FindStringSubmatch(code); atom != nil {
		return WrongStructure, atom[1] + " is still dense"
	}
	switch got, err := codec.ParseTerm(text); {
	case err == nil && codec.Equal(got, want):
		return Correct, ""
	case skeleton(asMessage(unpacked)) == skeleton(want):
		return WrongVocabulary, ""
	}
	return WrongStructure, ""
}

// asMessage puts the header of a message in its canonical order.
func asMessage(t ast.Term) ast.Term {
	if m, ok := ast.AsMessage(t); ok {
		return m.Form()
	}
	return t
}

// skeleton describes t without the words that a codebook can replace.
func skeleton(t ast.Term) string {
	var ordered, unordered []string
	switch t := t.(type) {
	case *ast.Symbol, *ast.Keyword:
	case *ast.Form:
		for _, arg := range t.Args {
			ordered = append(ordered, skeleton(arg))
		}
		for _, field := range t.Keys {
			unordered = append(unordered, skeleton(field.Value))
		}
		if t.Conf != nil {
			ordered = append(ordered, fmt.Sprint("~", t.Conf.Value))
		}
	case *ast.List:
		for _, item := range t.Items {
			ordered = append(ordered, skeleton(item))
		}
	case *ast.Map:
		for _, entry := range t.Entries {
			unordered = append(unordered, skeleton(entry.Key)+" "+skeleton(entry.Value))
		}
	default:
		return codec.Sprint(t)
	}
	slices.Sort(unordered)
	return fmt.Sprintf("%T(%s; %s)", t, strings.Join(ordered, " "), strings.Join(unordered, " "))
}

// firstFault returns err's first error on one line.
func firstFault(err error) string {
	list, _ := errors.AsType[diag.List](err)
	for _, d := range list {
		if d.Level == diag.Error {
			return fmt.Sprintf("%s: %s", d.Code, d.Text)
		}
	}
	return err.Error()
}
