package codec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aicl-go/aicl/ast"
)

// KeyFor returns the key that stands for a name from outside, such as a tool's
// parameter. That is the name itself, unless it cannot be a key:
//
//   - A letter that dense text reserves gains an underscore: a is a_, and so a_ is a__.
//   - A character that cannot stand is _x, its code point in hex, and _: año is a_xF1_o.
//     So is an underscore that would be mistaken for the start of that. The empty name is _x000_.
func KeyFor(name string) string {
	if isReservedStem(name) {
		return name + "_"
	}
	return escapeName("", name, ValidName)
}

// NameOfKey is the reverse of [KeyFor]. It is not ok for a key that KeyFor never
// gives, so no name has a second spelling.
func NameOfKey(key string) (name string, ok bool) {
	if name = unescapeName(key); isReservedStem(key) {
		name = strings.TrimSuffix(key, "_")
	}
	return name, KeyFor(name) == key
}

// HeadFor returns the head NAMESPACE:NAME for a name from outside, such as a
// tool's. Characters that cannot stand are spelt as in [KeyFor].
func HeadFor(namespace, name string) string { return escapeName(namespace+":", name, ValidSymbol) }

// NameOfHead is the reverse of [HeadFor]. It is not ok for a head that HeadFor never gives.
func NameOfHead(namespace, head string) (name string, ok bool) {
	name = unescapeName(strings.TrimPrefix(head, namespace+":"))
	return name, HeadFor(namespace, name) == head
}

func isReservedStem(name string) bool {
	_, reserved := ast.LongKey(strings.TrimRight(name, "_"))
	return reserved
}

const emptyName = "_x000_"

var (
	escapeSequence = regexp.MustCompile(`_x[0-9A-F]{2,6}_`)
	// What follows an underscore that would start an escape, also one closed by the next escape's own.
	escapeTail = regexp.MustCompile(`^x[0-9A-F]{2,6}(_|[^\w.:/-])`)
)

func escapeName(prefix, name string, valid func(string) bool) string {
	if name == "" {
		return prefix + emptyName
	}
	if valid(prefix+name) && !strings.Contains(name, "_x") {
		return prefix + name
	}
	var spelt strings.Builder
	spelt.WriteString(prefix)
	for i, r := range name {
		before := "a"
		if i == 0 {
			before = prefix
		}
		if valid(before+string(r)) && (r != '_' || !escapeTail.MatchString(name[i+1:])) {
			spelt.WriteRune(r)
		} else {
			fmt.Fprintf(&spelt, "_x%02X_", r)
		}
	}
	return spelt.String()
}

func unescapeName(spelt string) string {
	if spelt == emptyName {
		return ""
	}
	return escapeSequence.ReplaceAllStringFunc(spelt, func(escape string) string {
		r, _ := strconv.ParseInt(escape[2:len(escape)-1], 16, 32)
		return string(rune(r))
	})
}

// CallForm returns a tool's call as a form: each of the arguments, a map as
// [ParsePlainJSON] gives it, is the key that [KeyFor] spells.
func CallForm(head string, arguments *ast.Map) *ast.Form {
	form := &ast.Form{Pos: arguments.Pos, Head: head}
	for _, entry := range arguments.Entries {
		form.Keys = append(form.Keys, ast.Field{Pos: entry.Key.Position(), Key: KeyFor(plainText(entry.Key)), Value: entry.Value})
	}
	return form
}

// CallArguments is the reverse of [CallForm]; [PlainJSON] gives the result to a
// tool. It refuses positional arguments, which have no name, and keys that [NameOfKey] does.
func CallArguments(call *ast.Form) (*ast.Map, error) {
	if len(call.Args) > 0 {
		return nil, refusal(unwritable("write each value after its :key", "a tool takes only keys, and `%s` has none", call.Args[0].String()), call.Args[0].Position(), nil)
	}
	arguments := &ast.Map{Pos: call.Pos}
	for _, field := range call.Keys {
		name, ok := NameOfKey(field.Key)
		if !ok {
			return nil, refusal(unwritable("write :"+KeyFor(name), "the key `:%s` is not how a tool's parameter is spelt", field.Key), field.Pos, nil)
		}
		arguments.Entries = append(arguments.Entries, ast.Entry{Key: Word(name), Value: field.Value})
	}
	return arguments, nil
}
