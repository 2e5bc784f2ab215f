package program

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/mcpserver/toolresult"
	"github.com/aicl-go/aicl/internal/secret"
)

var (
	errNoTerm   = errors.New("printed a value that cannot be read")
	errEncoding = errors.New("printed text that is not UTF-8; set the encoding of its output, as PYTHONUTF8=1 does for Python, or give bytes as a file")
)

// A reply is the object that a program prints. It has one outcome: a value, rows,
// a fail or a question, or for a task also content, a path or files.
type reply struct {
	value, rows jsontext.Value
	fail        ast.FailCode
	why, ask    string

	file
	content string
	files   []file
}

// parseReply's error reads on from the program's name.
func parseReply(stdout []byte, forTask bool) (r reply, _ error) {
	shape := `one JSON object, such as {"value":…} or {"fail":"not-found","why":"…"}`
	names := []string{"value", "rows", "fail", "why", "ask"}
	if forTask {
		shape = `one JSON object, such as {"type":"text","content":"…"}, {"type":"image","path":"…"} or {"value":…}`
		names = append([]string{"type", "content", "path", "mime", "files"}, names...)
	}
	text, err := io.ReadAll(codec.UTF8(bytes.NewReader(stdout)))
	switch text = bytes.TrimSpace(text); {
	case err == nil && len(text) == 0:
		return r, errors.New("printed nothing; it must print " + shape)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return r, errEncoding
	}
	members, ok := membersOf(text)
	if err != nil || !ok {
		return r, fmt.Errorf("printed %q; it must print %s", diag.Shorten(string(text)), shape)
	}
	fields := map[string]any{
		"type": &r.Type, "content": &r.content, "path": &r.Path, "mime": &r.MIME, "files": &r.files, "fail": &r.fail, "why": &r.why, "ask": &r.ask,
	}
	var outcomes []string
	for _, m := range members {
		switch kind := m.value.Kind(); {
		case !slices.Contains(names, m.name):
			return r, fmt.Errorf(`printed the member %q; the members are "%s"`, diag.Shorten(m.name), strings.Join(names, `", "`))
		case m.name == "value":
			r.value = m.value
		case kind == 'n':
		case kind == '"' && !m.value.IsValid():
			return r, errEncoding // half a surrogate pair
		case m.name == "rows" && kind == '[':
			r.rows = m.value
		case m.name == "rows":
			return r, errors.New(`printed "rows" that are no array`)
		case json.Unmarshal(m.value, fields[m.name]) != nil:
			return r, fmt.Errorf("printed %s for %q, which is %s", diag.Shorten(string(m.value)), m.name,
				map[bool]string{false: "a string", true: `an array of paths, or of objects with "path", "type" and "mime"`}[m.name == "files"])
		}
		isSet := m.value.Kind() != 'n' && (m.name == "value" || m.name == "content" || string(m.value) != `""`)
		if isSet && !slices.Contains([]string{"type", "mime", "why"}, m.name) {
			outcomes = append(outcomes, strconv.Quote(m.name))
		}
	}
	switch isFile := len(outcomes) == 1 && (outcomes[0] == `"content"` || outcomes[0] == `"path"`); {
	case len(outcomes) > 1:
		return r, fmt.Errorf("must print either %s", strings.Join(outcomes, " or "))
	case len(outcomes) == 1 && (!isFile || r.Type != ""):
		if outcomes[0] != `"value"` {
			r.value = nil
		}
	case len(outcomes) == 0 && r.value != nil:
	case !forTask:
		return r, errors.New(`printed no "value"; it must print ` + shape)
	case r.Type == "":
		return r, errors.New(`printed no "type"; it must print ` + shape)
	default:
		return r, errors.New(`must print either "content" or "path"`)
	}
	return r, nil
}

type member struct {
	name  string
	value jsontext.Value
}

// membersOf takes an object apart, or null. What would keep a value from being
// a term is left for later, as the action that gave it has run.
func membersOf(text jsontext.Value) (members []member, ok bool) {
	lax := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	if !text.IsValid(lax...) || text.Kind() != '{' {
		return nil, string(text) == "null"
	}
	decoder, seen := jsontext.NewDecoder(bytes.NewBuffer(text), lax...), map[string]bool{}
	_, _ = decoder.ReadToken() // the text is valid
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken()
		name := token.String()
		value, _ := decoder.ReadValue()
		if seen[name] {
			return nil, false
		}
		seen[name], members = true, append(members, member{name, value.Clone()})
	}
	return members, true
}

// failure returns the program's own fail. A code that the language does not list goes into the reason.
func (r reply) failure() *coop.Failure {
	why := secret.MaskEnvironment(cmp.Or(r.why, "no reason was given"))
	if !slices.Contains(ast.FailCodes(), r.fail) {
		return coop.Failf(ast.FailInternal, "%s: %s", secret.MaskEnvironment(string(r.fail)), why)
	}
	return coop.Failf(r.fail, "%s", why)
}

// data returns the value, or the rows as a list.
func (r reply) data() (ast.Term, error) {
	term, err := codec.ParsePlainJSON(slices.Concat(r.value, r.rows)) // it has only one
	if faults, ok := errors.AsType[diag.List](err); ok {
		return nil, fmt.Errorf("%w: %s", errNoTerm, faults[0].Text)
	}
	return term, err
}

// result returns what the reply says of a served word.
func (r reply) result(ctx context.Context, call *coop.Call) (result coop.Result, _ error) {
	data, err := r.data()
	switch {
	case err != nil && call.Act == ast.Do:
		blob, err := toolresult.Blob(ctx, call.Bus, slices.Concat(r.value, r.rows), "application/json")
		return coop.Result{Value: blob}, err
	case err != nil || r.rows == nil || call.Act == ast.Do:
		return coop.Result{Value: data}, err
	}
	for i, item := range data.(*ast.List).Items {
		row, ok := item.(*ast.Map)
		if !ok {
			return result, fmt.Errorf("%w: row %d of %s is no object", errNoTerm, i+1, call.Word.Name)
		}
		result.Rows = append(result.Rows, row)
	}
	return result, nil
}
