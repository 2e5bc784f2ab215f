package codec

import (
	"errors"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/parser"
)

// This file reads the data model that JSON and CBOR share.

// What a decoder takes in before the exact limits are checked on the term. They
// leave room for the model's wrapping around the largest term.
const (
	maxModelDepth  = 3*MaxDepth + 1
	maxModelValues = 4 * MaxTermTokens
	maxModelBytes  = 2 * MaxTermBytes
)

type valueKind uint8

const (
	valueNull valueKind = iota
	valueBool
	valueNumber
	valueString
	valueArray
	valueObject
)

var valueKindNames = [...]string{"null", "a boolean", "a number", "a string", "an array", "an object"}

// A value is a node of a JSON or CBOR tree. A tree is a slice in preorder, whose first value is its root.
type value struct {
	name   string // if it is a member of an object
	text   string // of a string, a number or a boolean
	pos    ast.Pos
	offset int32 // from the start of the top-level value
	size   int32 // of its tree
	kind   valueKind
}

type tree []value

// children yields the trees directly inside t.
func (t tree) children(yield func(tree) bool) {
	for rest := t[1:]; len(rest) > 0 && yield(rest[:rest[0].size]); rest = rest[rest[0].size:] {
	}
}

// A modelReader turns trees into terms.
type modelReader struct {
	resolve  func(word string) (symbol string, ok bool)
	place    func(value) diag.Place
	findings findings
}

func (m *modelReader) report(v value, f *fault) {
	if f != nil && m.findings.wants(f) {
		m.findings.add(f, m.place(v))
	}
}

func (m *modelReader) read(t tree) (ast.Term, findings) { return m.checked(t, m.term(t)) }

// checked returns t's term with its findings. Whatever else the text reader would refuse is found by writing the term.
func (m *modelReader) checked(t tree, term ast.Term) (ast.Term, findings) {
	if len(m.findings.errors) == 0 {
		list, _ := errors.AsType[diag.List](Check(term))
		for _, d := range list {
			if d.Code == CodeUnwritable {
				d.Code = CodeSyntax
			}
			at := max(0, slices.IndexFunc(t, func(v value) bool { return v.pos == d.Place.Pos }))
			m.report(t[at], &fault{d.Code, d.Text, d.Help})
		}
	}
	found := m.findings
	if m.findings = (findings{}); len(found.errors) > 0 {
		markUnread(found.errors, t.header())
	}
	return term, found
}

func (m *modelReader) term(t tree) ast.Term {
	switch v := t[0]; v.kind {
	case valueBool:
		return &ast.Bool{Pos: v.pos, Value: v.text == "true"}
	case valueNumber:
		n := m.number(v)
		return &n
	case valueString:
		return m.word(v)
	case valueArray:
		return &ast.List{Pos: v.pos, Items: m.items(t)}
	case valueObject:
		return m.object(t)
	default:
		return &ast.Null{Pos: v.pos}
	}
}

func (m *modelReader) items(t tree) []ast.Term {
	count := 0
	for range t.children {
		count++
	}
	items := slices.Grow([]ast.Term(nil), count)
	for child := range t.children {
		items = append(items, m.term(child))
	}
	return items
}

func (m *modelReader) number(v value) ast.Number {
	n, problem := parseNumber(v.text)
	m.report(v, problem)
	n.Pos = v.pos
	return n
}

func (m *modelReader) name(word string) string {
	if m.resolve != nil {
		if symbol, ok := m.resolve(word); ok {
			return symbol
		}
	}
	return word
}

func (m *modelReader) word(v value) ast.Term {
	text := m.name(v.text)
	if name, isKeyword := strings.CutPrefix(v.text, ":"); isKeyword && m.resolve != nil {
		text = ":" + m.name(name)
	}
	switch kind := classify(text); kind {
	case parser.AICLLexerSYMBOL, parser.AICLLexerKEYWORD, parser.AICLLexerVARIABLE,
		parser.AICLLexerAGENT, parser.AICLLexerROUTE, parser.AICLLexerREF, parser.AICLLexerREPLY:
		atom, _ := parseAtom(kind, text, v.pos)
		return atom
	}
	m.report(v, syntaxFault(`text is {"s":…}, an instant {"t":…}, a date {"d":…}, a duration {"dur":…}, a quantity {"q":…,"u":…}; numbers and booleans have no quotes`,
		"the string %s is not a symbol, keyword, agent, route, ref, reply or variable", ast.Str(v.text).String()))
	return nil
}

// A member is one that an object of some shape may have.
type member struct {
	name     string
	kind     valueKind
	optional bool
}

// The shapes of objects. The first member tells the shape.
var shapes = [...][]member{
	{{"f", valueString, false}, {"a", valueArray, false}, {"k", valueObject, true}, {"c", valueNumber, true}},
	{{"s", valueString, false}},
	{{"q", valueNumber, false}, {"u", valueString, false}},
	{{"t", valueString, false}},
	{{"d", valueString, false}},
	{{"dur", valueString, false}},
	{{"map", valueArray, false}},
}

// members are an object's, in the order of its shape.
type members [4]tree

func shapeOf(t tree) []member {
	for child := range t.children {
		for _, shape := range shapes {
			if shape[0].name == child[0].name {
				return shape
			}
		}
	}
	return nil
}

func (m *modelReader) membersOf(t tree, shape []member) (found members, ok bool) {
	ok = true
	refuse := func(v value, help, format string, words ...string) {
		m.report(v, syntaxFault(help, format, words...))
		ok = false
	}
	for child := range t.children {
		v := child[0]
		i := slices.IndexFunc(shape, func(want member) bool { return want.name == v.name })
		switch {
		case i < 0:
			refuse(v, "remove it; a form's keys go in \"k\"", "an object with %q cannot have the member %q", shape[0].name, v.name)
			continue
		case found[i] != nil:
			refuse(v, "keep one", "the member %q is given twice", v.name)
		case v.kind != shape[i].kind:
			refuse(v, "give "+valueKindNames[shape[i].kind], "the member %q is %s", v.name, valueKindNames[v.kind])
		}
		found[i] = child
	}
	for i, want := range shape {
		if found[i] == nil && !want.optional {
			refuse(t[0], "add it, as "+valueKindNames[want.kind], "an object with %q lacks the member %q", shape[0].name, want.name)
		}
	}
	return found, ok
}

func (m *modelReader) object(t tree) ast.Term {
	shape := shapeOf(t)
	if shape == nil {
		m.report(t[0], syntaxFault(`a form is {"f":head,"a":[…]} and a map is {"map":[[key,value],…]}`, `this object is no term: it has none of the members "f", "s", "q", "t", "d", "dur" and "map"`))
		return nil
	}
	found, ok := m.membersOf(t, shape)
	if !ok {
		return nil
	}
	switch pos, first := t[0].pos, found[0][0]; first.name {
	case "f":
		return m.form(pos, found)
	case "s":
		return &ast.String{Pos: pos, Value: first.text}
	case "q":
		return &ast.Quantity{Pos: pos, Amount: m.number(first), Unit: found[1][0].text}
	case "t":
		return m.temporal(pos, first, parser.AICLLexerINSTANT, "an instant", "2026-11-05T09:00Z, with its offset")
	case "d":
		return m.temporal(pos, first, parser.AICLLexerDATE, "a date", "2026-11-05")
	case "dur":
		return m.temporal(pos, first, parser.AICLLexerDURATION, "a duration", "PT30M")
	default:
		return m.mapping(pos, found[0])
	}
}

func (m *modelReader) temporal(pos ast.Pos, v value, kind tokenKind, what, example string) ast.Term {
	if classify(v.text) != kind {
		m.report(v, syntaxFault("write it like "+example, "%q is not %s", v.text, what))
		return nil
	}
	atom, problem := parseAtom(kind, v.text, pos)
	m.report(v, problem)
	return atom
}

func (m *modelReader) form(pos ast.Pos, found members) *ast.Form {
	form := &ast.Form{Pos: pos, Head: m.name(found[0][0].text), Args: m.items(found[1])}
	if keys := found[2]; keys != nil {
		for child := range keys.children {
			form.Keys = append(form.Keys, ast.Field{Pos: child[0].pos, Key: m.name(child[0].name), Value: m.term(child)})
		}
	}
	if conf := found[3]; conf != nil {
		n := m.number(conf[0])
		form.Conf = &ast.Confidence{Pos: n.Pos, Value: n.Float64()}
	}
	return form
}

func (m *modelReader) mapping(pos ast.Pos, pairs tree) *ast.Map {
	result := &ast.Map{Pos: pos}
	for pair := range pairs.children {
		if pair[0].kind == valueArray {
			if items := m.items(pair); len(items) == 2 {
				result.Entries = append(result.Entries, ast.Entry{Key: items[0], Value: items[1]})
				continue
			}
		}
		m.report(pair[0], syntaxFault("write [key,value]", "an entry of a map is not an array of two"))
	}
	return result
}
