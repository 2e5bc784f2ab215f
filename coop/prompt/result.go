package prompt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/vocab"
)

const headTable = "data:table"

// leastSavedKeys is how many repeated keys pay for a table's own head and brackets.
const leastSavedKeys = 3

// Answer returns another agent's answer on one line, with only the keys that say how the request
// ended. Its body is data, as [View.Data] shows that, and stays inside the answer's brackets.
func (v View) Answer(m *ast.Message) (string, error) {
	shown := *m
	shown.Keys = slices.DeleteFunc(slices.Clone(m.Keys), func(f ast.Field) bool {
		return !slices.Contains([]string{ast.KeyWhy, ast.KeyCode, ast.KeyIf, "note"}, f.Key)
	})
	shown.Body = slices.Clone(m.Body)
	for i, t := range shown.Body {
		shown.Body[i] = compact(t)
	}
	for i, field := range shown.Keys {
		shown.Keys[i].Value = ast.Rewrite(field.Value, quoteMessage)
	}
	return v.escaped(shown.Form())
}

// Data returns a result in few tokens: a string that spells a symbol is bare, and a list of like maps
// is one (data:table [key …] [[value …] …]). [Untable] of what that reads as is equal to the result, but
// that a form which could be taken for a message is quoted. A chat template's markers are escaped.
func (v View) Data(result ast.Term) (string, error) { return v.escaped(compact(result)) }

func compact(t ast.Term) ast.Term {
	return ast.Rewrite(t, func(t ast.Term) ast.Term {
		switch t := t.(type) {
		case *ast.String:
			return bare(t)
		case *ast.List:
			if len(t.Items) == 1 && isMarker(t) {
				name, _ := ast.AsText(t.Items[0])
				return ast.NewList(ast.Str(name))
			}
			return table(t)
		case *ast.Form:
			if _, _, isText := ast.AsNL(t); isText || t.Head == "parse" {
				return t
			}
		}
		return quoteMessage(t)
	})
}

// isMarker reports whether a list of one word would be written as [INST] or its like.
func isMarker(list *ast.List) bool {
	name, ok := ast.AsText(list.Items[0])
	return ok && marker.FindString("["+name+"]") == "["+name+"]"
}

// bare returns the atom that s spells, if dense text writes that with the very same characters, and else s.
func bare(s *ast.String) ast.Term {
	atom := vocab.Atom(s)
	if atom == ast.Term(s) || marker.MatchString(s.Value) {
		return s
	}
	if text, err := codec.AppendDense(nil, atom); err != nil || string(text) != s.Value {
		return s
	}
	return atom
}

// quoteMessage returns the text of a form that starts with an act, and else nil.
func quoteMessage(t ast.Term) ast.Term {
	if f, ok := t.(*ast.Form); ok {
		if _, isAct := ast.ActNamed(f.Head); isAct || ast.IsReservedHead(f.Head) {
			return ast.Str(codec.Sprint(f))
		}
	}
	return nil
}

// table returns nil unless list holds enough maps, all with the same keys.
func table(list *ast.List) ast.Term {
	if len(list.Items) < 2 {
		return nil
	}
	first, ok := list.Items[0].(*ast.Map)
	if !ok || (len(list.Items)-1)*len(first.Entries) < leastSavedKeys {
		return nil
	}
	columns, places := ast.NewList(), map[vocab.Key]int{}
	for i, entry := range first.Entries {
		columns.Items, places[vocab.KeyOf(entry.Key)] = append(columns.Items, entry.Key), i
	}
	rows := ast.NewList()
	for _, item := range list.Items {
		m, ok := item.(*ast.Map)
		if !ok || len(m.Entries) != len(first.Entries) {
			return nil
		}
		row := make([]ast.Term, len(m.Entries))
		for _, entry := range m.Entries {
			i, ok := places[vocab.KeyOf(entry.Key)]
			if !ok || row[i] != nil {
				return nil
			}
			row[i] = entry.Value
		}
		rows.Items = append(rows.Items, ast.NewList(row...))
	}
	return compact(ast.NewForm(headTable, columns, rows))
}

// Untable returns t with each table as the list of maps that it stands for.
func Untable(t ast.Term) ast.Term {
	return ast.Rewrite(t, func(t ast.Term) ast.Term {
		var form struct {
			_       struct{}    `aicl:"data:table,head"`
			Columns *ast.List   `aicl:",arg"`
			Rows    []*ast.List `aicl:",arg"`
		}
		if _, ok := ast.AsForm(t, headTable); !ok || codec.Unmarshal(t, &form) != nil {
			return nil
		}
		maps := ast.NewList()
		for _, row := range form.Rows {
			if row == nil || len(row.Items) != len(form.Columns.Items) {
				return nil
			}
			m := new(ast.Map)
			for i, value := range row.Items {
				m.Entries = append(m.Entries, ast.Entry{Key: form.Columns.Items[i], Value: Untable(value)})
			}
			maps.Items = append(maps.Items, m)
		}
		return maps
	})
}

var (
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// marker matches what a server may take for the end of a turn, and the line ends that text leaves unescaped.
	marker = regexp.MustCompile(`<[|｜]|</?(?:s|think|(?:start|end)_of_turn|tool_(?:call|response))>|\[/?(?:INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]+)\]|[\x{85}\x{2028}\x{2029}]`)
)

// escaped writes t, with the first character of each marker in a string as an escape.
func (v View) escaped(t ast.Term) (string, error) {
	text, err := v.append(nil, t)
	if err != nil || !marker.Match(text) {
		return string(text), err
	}
	return quoted.ReplaceAllStringFunc(string(text), func(s string) string {
		return marker.ReplaceAllStringFunc(s, func(found string) string {
			first := []rune(found)[0]
			return fmt.Sprintf(`\u%04x`, first) + strings.TrimPrefix(found, string(first))
		})
	}), nil
}
