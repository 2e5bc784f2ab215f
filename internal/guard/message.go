package guard

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/wording/spelling"
)

// maxMessageBytes bounds one message, either way.
const maxMessageBytes = 32 << 20

// The methods that the guard has a part in.
const (
	methodCall        = "tools/call"
	methodList        = "tools/list"
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodCancelled   = "notifications/cancelled"
	methodListChanged = "notifications/tools/list_changed"
	methodListen      = "subscriptions/listen"
	methodTaskResult  = "tasks/result"
)

// JSON-RPC's error codes.
const (
	codeParse    = -32700
	codeInvalid  = -32600
	codeInternal = -32603
)

// From the revision 2026-07-28 on there is no initialize, and each request's _meta has these members.
const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaClient       = "io.modelcontextprotocol/clientInfo"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
)

// lenient reads what the readers of Go, Python and JavaScript all take: repeated members and half surrogate pairs.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// An object is the members of a JSON object, in order and with repeats.
type object []member

type member struct {
	name  string
	value jsontext.Value
}

// objectOf returns no members if valid JSON is no object. The values share its bytes.
func objectOf(value jsontext.Value) (o object) {
	d := jsontext.NewDecoder(bytes.NewBuffer(value), lenient)
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	for d.PeekKind() == '"' {
		token, _ := d.ReadToken() // if it fails, so does the value
		name := token.String()
		read, err := d.ReadValue()
		if err != nil {
			return nil
		}
		end := int(d.InputOffset())
		o = append(o, member{name, value[end-len(read) : end : end]})
	}
	return o
}

// get returns the last member of that name, as those readers do, or nil.
func (o object) get(name string) jsontext.Value {
	for _, m := range slices.Backward(o) {
		if m.name == name {
			return m.value
		}
	}
	return nil
}

// text returns a member that is a string, and else "".
func (o object) text(name string) (s string) {
	if value := o.get(name); value.Kind() == '"' {
		_ = json.Unmarshal(value, &s, lenient) // it is a valid string
	}
	return s
}

// ambiguity returns why two readers could differ on the members, of which those that are known have a meaning.
func (o object) ambiguity(known ...string) error {
	seen := make(map[string]bool, len(o))
	for _, m := range o {
		folded := spelling.Fold(m.name)
		if seen[folded] {
			return fmt.Errorf("the member %q is repeated, or differs from another only in case", diag.Shorten(m.name))
		}
		seen[folded] = true
		if m.name == "__proto__" {
			return errors.New("JavaScript can take the member __proto__ for other members")
		}
		for _, name := range known {
			if m.name != name && spelling.Resemble(m.name, name) {
				return fmt.Errorf("the member %q could be taken for %q", diag.Shorten(m.name), name)
			}
		}
	}
	return nil
}

// A message is one JSON-RPC message, on one line.
type message struct {
	raw      jsontext.Value
	envelope object
	id       jsontext.Value // nil if it has none
	method   string         // "" in a response
	params   object
	headers  map[string]string // that a call's arguments become over HTTP
}

// A requestID is an id in a spelling that equal ids share.
type requestID string

func idOf(value jsontext.Value) requestID {
	value = value.Clone()
	_ = value.Canonicalize(lenient) // what has no canonical form stays as it is
	return requestID(value)
}

func (m message) isRequest() bool { return m.method != "" && m.id != nil }

// isStray reports whether m is JSON of another kind, such as a line of a log that has an id.
func (m message) isStray() bool {
	return m.method == "" && m.envelope.get("jsonrpc") == nil && (m.id == nil || m.envelope.get("result") == nil)
}

// answeredBy returns the request that a cut or broken line answers, if its id stands before its result or error.
func answeredBy(line []byte) (id requestID, ok bool) {
	d := jsontext.NewDecoder(bytes.NewBuffer(line), lenient)
	if open, err := d.ReadToken(); err != nil || open.Kind() != '{' {
		return "", false
	}
	for token, err := d.ReadToken(); err == nil && token.Kind() == '"'; token, err = d.ReadToken() {
		name := token.String()
		if name == "result" || name == "error" {
			return id, id != ""
		}
		value, err := d.ReadValue()
		if err != nil || (name != "id" && name != "jsonrpc") {
			break
		} else if name == "id" {
			id = idOf(value)
		}
	}
	return "", false
}

// split returns the messages of a line: itself, or the items of a batch.
func split(line []byte) ([]message, error) {
	value := jsontext.Value(bytes.Trim(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\r\n"))
	if len(value) == 0 {
		return nil, nil
	}
	if !value.IsValid(lenient) {
		return nil, errors.New("the line is not JSON; send one JSON-RPC message to a line")
	}
	if bytes.ContainsAny(value, "\r\n") { // Python ends a line at a bare CR, and would read what follows as a message
		if err := value.Compact(lenient); err != nil {
			return nil, err
		}
	}
	items := []jsontext.Value{value}
	if value.Kind() == '[' {
		var batch []jsontext.Value
		if err := json.Unmarshal(value, &batch, lenient); err != nil {
			return nil, err
		} else if len(batch) > 0 {
			items = batch
		}
	}
	messages := make([]message, len(items))
	for i, item := range items {
		messages[i] = messageOf(item)
	}
	return messages, nil
}

func messageOf(raw jsontext.Value) message {
	o := objectOf(raw)
	return message{raw: raw, envelope: o, id: o.get("id"), method: o.text("method"), params: objectOf(o.get("params"))}
}

// fault returns why a client's message is not passed on: a server could read it otherwise than the guard does.
func (m message) fault() error {
	if err := m.envelope.ambiguity("jsonrpc", "id", "method", "params"); err != nil {
		return err
	}
	switch {
	case !utf8.Valid(m.raw):
		return errors.New("the message is not UTF-8")
	case m.method == "" && (m.envelope.get("method") != nil || m.id == nil):
		return errors.New("a message is an object with the name of a method, or the id of the request that it answers")
	case m.isRequest() && !m.hasPlainID():
		return errors.New("a request's id is a string or an integer")
	case m.method != methodCall && spelling.Resemble(strings.TrimSpace(m.method), methodCall):
		return fmt.Errorf("the method %q could be taken for %s", m.method, methodCall)
	case m.method != methodCall:
		return nil
	case m.id == nil:
		return errors.New("a call of a tool needs an id")
	case m.params.text("name") == "":
		return errors.New("a call's params are an object with the name of a tool")
	}
	if arguments := m.params.get("arguments"); arguments != nil && arguments.Kind() != '{' && arguments.Kind() != 'n' {
		return errors.New("a call's arguments are an object")
	}
	return m.params.ambiguity("name", "arguments")
}

func (m message) hasPlainID() bool {
	return m.id.Kind() == '"' || (m.id.Kind() == '0' && !strings.ContainsAny(string(idOf(m.id)), ".e"))
}

func quoted(text string) []byte {
	value, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced
	return value
}

func errorResponse(id jsontext.Value, code int, text string) []byte {
	if id == nil {
		id = jsontext.Value("null")
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, quoted(text))
}

// errorResult returns the answer to a call as a tool's own error, which a model is shown.
func errorResult(call message, text string) []byte {
	var kind string
	if call.version() != "" {
		kind = `"resultType":"complete",`
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{%s"content":[{"type":"text","text":%s}],"isError":true}}`, call.id, kind, quoted(text))
}

func (m message) meta() object { return objectOf(m.params.get("_meta")) }

// version returns the revision of the protocol if the message names it.
func (m message) version() string { return m.meta().text(metaVersion) }
