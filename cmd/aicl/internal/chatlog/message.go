package chatlog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
)

// This file knows the members of the two providers' messages.

type function struct {
	Name      string   `aicl:",nonempty"`
	Arguments ast.Term `aicl:",optional"`
}

type chatMessage struct {
	Role      string
	Content   ast.Term `aicl:",optional"`
	Refusal   string   `aicl:",optional"`
	ToolCalls []struct {
		Pos      ast.Pos
		ID       string
		Function *function `aicl:",optional"`
		Custom   *struct {
			Name  string `aicl:",nonempty"`
			Input *ast.String
		} `aicl:",optional"`
	} `aicl:"tool_calls,optional"`
	FunctionCall *function `aicl:"function_call,optional"`
}

var (
	roles = []string{"user", "assistant", "tool", "function", "system", "developer"}
	// The members of a message that are read, or that say nothing of the conversation.
	knownMembers = strings.Fields(`role content refusal tool_calls function_call tool_call_id is_error
		id type name status model usage stop_reason stop_sequence cache_control`)
)

// read fills v from the part of the log at path, and reports whether it fits.
func (t *transcript) read(path string, part ast.Term, v any) bool {
	if _, isObject := part.(*ast.Map); !isObject {
		t.fault(part.Position(), "", "%s is an object, not %s", path, diag.Shorten(part.String()))
		return false
	}
	err := codec.UnmarshalOptions{AllowUnknown: true}.Unmarshal(part, v)
	faults, _ := errors.AsType[diag.List](err)
	for _, d := range faults {
		text, whole := strings.CutPrefix(d.Text, "the map")
		if !whole {
			text = "." + text
		}
		t.fault(d.Place.Pos, d.Help, "%s%s", path, text)
	}
	return err == nil
}

func (t *transcript) message(value ast.Term) {
	path := fmt.Sprintf("messages[%d]", t.messages)
	t.messages++
	if member(value, "role") == nil && member(value, "type") != nil { // an item of OpenAI's Responses API
		t.part(path, value, assistant)
		return
	}
	var m chatMessage
	if !t.read(path, value, &m) {
		return
	}
	switch m.Role {
	case "system", "developer":
		return
	case "user":
		t.content(path+".content", m.Content, user)
	case "assistant":
		t.content(path+".content", m.Content, assistant)
		t.say(value.Position(), assistant, m.Refusal)
	case "tool":
		t.result(path, value, "tool_call_id", m.Content)
	case "function":
		t.result(path, value, "name", m.Content)
	default:
		t.fault(member(value, "role").Position(), diag.Suggest(m.Role, roles, "", "roles"), "%s.role %q is unknown", path, diag.Shorten(m.Role))
	}
	t.calls(path, value, m)
	object, _ := value.(*ast.Map)
	for _, e := range object.Entries {
		if name, _ := ast.AsText(e.Key); !slices.Contains(knownMembers, name) && !isEmpty(e.Value) {
			t.note(e.Key.Position(), "left out the member %q", diag.Shorten(name))
		}
	}
}

func isEmpty(value ast.Term) bool {
	return value == nil || slices.Contains([]string{"null", `""`, "[]", "{}"}, value.String())
}

func (t *transcript) calls(path string, value ast.Term, m chatMessage) {
	if f := m.FunctionCall; f != nil {
		t.call(value.Position(), f.Name, f.Name, f.Arguments)
	}
	for i, call := range m.ToolCalls {
		switch {
		case call.Function != nil:
			t.call(call.Pos, call.ID, call.Function.Name, call.Function.Arguments)
		case call.Custom != nil:
			t.call(call.Pos, call.ID, call.Custom.Name, freeInput(call.Custom.Input))
		default:
			t.fault(call.Pos, `a call is {"id": …, "function": {"name": …, "arguments": …}}`, "%s.tool_calls[%d] needs function", path, i)
		}
	}
}

// freeInput returns the arguments of a tool that takes one text.
func freeInput(text ast.Term) ast.Term {
	return ast.NewMap(ast.Entry{Key: ast.Sym("input"), Value: text})
}

func (t *transcript) content(path string, content ast.Term, sender ast.Name) {
	switch content := content.(type) {
	case nil, *ast.Null:
	case *ast.String:
		t.say(content.Pos, sender, content.Value)
	case *ast.List:
		for i, part := range content.Items {
			t.part(fmt.Sprintf("%s[%d]", path, i), part, sender)
		}
	default:
		t.fault(content.Position(), "", "%s is a string or an array of parts, not %s", path, diag.Shorten(content.String()))
	}
}

// partText returns a part's type, and its text if it is a part of text.
func (t *transcript) partText(path string, part ast.Term) (kind, text string, isText bool) {
	if s, ok := part.(*ast.String); ok {
		return "text", s.Value, true
	}
	var typed struct {
		Type string `aicl:",nonempty"`
	}
	t.read(path, part, &typed)
	switch typed.Type {
	case "text", "input_text", "output_text":
		var p struct{ Text string }
		isText = t.read(path, part, &p)
		text = p.Text
	case "refusal":
		var p struct{ Refusal string }
		isText = t.read(path, part, &p)
		text = p.Refusal
	}
	return typed.Type, text, isText
}

func (t *transcript) part(path string, part ast.Term, sender ast.Name) {
	var use struct {
		ID    string
		Name  string `aicl:",nonempty"`
		Input ast.Term
	}
	var item struct {
		function
		CallID string   `aicl:"call_id"`
		Input  ast.Term `aicl:",optional"`
	}
	switch kind, text, isText := t.partText(path, part); {
	case isText:
		t.say(part.Position(), sender, text)
	case strings.HasSuffix(kind, "tool_use"):
		if t.read(path, part, &use) {
			t.call(part.Position(), use.ID, use.Name, use.Input)
		}
	case kind == "tool_result" || kind == "mcp_tool_result":
		t.result(path, part, "tool_use_id", member(part, "content"))
	case strings.HasSuffix(kind, "_tool_result"):
		t.providerResult(path, part)
	case kind == "function_call" || kind == "custom_tool_call":
		if t.read(path, part, &item) && item.Input != nil {
			t.call(part.Position(), item.CallID, item.Name, freeInput(item.Input))
		} else if item.Name != "" {
			t.call(part.Position(), item.CallID, item.Name, item.Arguments)
		}
	case kind == "function_call_output" || kind == "custom_tool_call_output":
		t.result(path, part, "call_id", member(part, "output"))
	default:
		t.note(part.Position(), "left out a part of type %q", diag.Shorten(kind))
	}
}

// result answers the call that holder names in its member idMember.
func (t *transcript) result(path string, holder ast.Term, idMember string, content ast.Term) {
	var marks struct {
		IsError bool   `aicl:"is_error,optional"`
		Status  string `aicl:",optional"`
	}
	t.read(path, holder, &marks)
	var value ast.Term = ast.Str("")
	switch content := content.(type) {
	case nil, *ast.Null:
	case *ast.List:
		value = t.resultParts(path+".content", content)
	case *ast.String, *ast.Map:
		value = content
	default:
		value = ast.Str(content.String())
	}
	if marks.Status == "running" {
		t.note(holder.Position(), "left out an interim result")
		value = nil
	}
	t.answer(path, holder, idMember, value, marks.IsError || marks.Status == "failed" || marks.Status == "error")
}

// resultParts returns the text of a result that is in parts. An array of anything else is the result itself.
func (t *transcript) resultParts(path string, parts *ast.List) ast.Term {
	if slices.ContainsFunc(parts.Items, func(part ast.Term) bool { return member(part, "type") == nil }) {
		return parts
	}
	var texts []string
	for i, part := range parts.Items {
		if kind, text, isText := t.partText(fmt.Sprintf("%s[%d]", path, i), part); isText {
			texts = append(texts, text)
		} else {
			t.note(part.Position(), "left out a part of type %q", diag.Shorten(kind))
		}
	}
	return ast.Str(strings.Join(texts, "\n"))
}

// providerResult answers a call of a tool that Anthropic runs, whose result is data.
func (t *transcript) providerResult(path string, part ast.Term) {
	content := cmp.Or[ast.Term](member(part, "content"), ast.Str(""))
	kind, _ := ast.AsText(member(content, "type"))
	t.answer(path, part, "tool_use_id", content, strings.HasSuffix(kind, "_error"))
}
