package chatlog

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/internal/mcpserver/toolresult"
)

// A transcript is the AICL text of one log, as it grows.
type transcript struct {
	*file
	text             []byte
	messages, called int
	told             map[ast.Name]int
	open             map[string][]*call // by the provider's id, the earliest first
}

type call struct {
	n     int
	taken bool // its ok is written
}

func newTranscript(f *file) *transcript {
	return &transcript{file: f, told: map[ast.Name]int{}, open: map[string][]*call{}}
}

func (t *transcript) write(pos ast.Pos, m *ast.Message) {
	line, err := codec.AppendText(t.text, m.Form())
	if err != nil {
		t.fault(pos, "", "this cannot be written as a message: %v", err)
		return
	}
	line = append(line, '\n')
	t.text = line
}

// note leaves a comment in the transcript, and counts it. The arguments must be quoted, to stay on its line.
func (t *transcript) note(pos ast.Pos, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	t.text = fmt.Appendf(t.text, "; %s, at %s of the log\n", text, pos)
	if _, seen := t.noted[text]; !seen {
		t.noted[text], t.Notes = len(t.Notes), append(t.Notes, Note{Text: text, First: pos})
	}
	t.Notes[t.noted[text]].Count++
}

func (t *transcript) say(pos ast.Pos, sender ast.Name, text string) {
	if text == "" {
		return
	}
	receiver := user
	if sender == user {
		receiver = assistant
	}
	t.told[sender]++
	t.write(pos, ast.NewMessage(ast.Tell, ast.ID(fmt.Sprintf("%s.%d", sender, t.told[sender])), sender, receiver, ast.NL("und", text)))
}

func callID(n int) ast.ID { return ast.ID(fmt.Sprintf("%s.call-%d", assistant, n)) }

// call writes a do. Models do write arguments that are no JSON object, and the
// call is then kept with them as its one argument, which no tool's word admits.
func (t *transcript) call(pos ast.Pos, id, tool string, arguments ast.Term) {
	if text, isText := ast.AsText(arguments); isText {
		arguments = toolresult.Text(strings.TrimSpace(text))
	}
	form := ast.NewForm(codec.HeadFor(t.Namespace, tool))
	if object, ok := arguments.(*ast.Map); ok {
		form = codec.CallForm(form.Head, object)
	} else if !isEmpty(arguments) {
		t.note(pos, `kept "arguments" that are no JSON object as they are`)
		form.Args = []ast.Term{arguments}
	}
	t.called++
	t.open[id] = append(t.open[id], &call{n: t.called})
	t.write(pos, ast.NewMessage(ast.Do, callID(t.called), assistant, ast.Name(t.Namespace), form))
}

// answer takes on the earliest open call that holder names, and ends it unless value is nil.
func (t *transcript) answer(path string, holder ast.Term, idMember string, value ast.Term, failed bool) {
	id, named := member(holder, idMember).(*ast.String)
	if !named {
		t.fault(holder.Position(), "a result names its call, by a string", "%s needs %s", path, idMember)
		return
	}
	if len(t.open[id.Value]) == 0 {
		t.fault(id.Pos, "a result comes after its call, once", "%s.%s %q names no open call", path, idMember, diag.Shorten(id.Value))
		return
	}
	c := t.open[id.Value][0]
	reply := func(act ast.Act, body ...ast.Term) *ast.Message {
		m := ast.NewMessage(act, ast.ID(fmt.Sprintf("%s.%s-%d", t.Namespace, act, c.n)), ast.Name(t.Namespace), assistant, body...)
		m.ReplyTo = callID(c.n)
		return m
	}
	if !c.taken {
		c.taken = true
		t.write(id.Pos, reply(ast.Ok))
	}
	if value == nil {
		return
	}
	t.open[id.Value] = t.open[id.Value][1:]
	text, isText := ast.AsText(value)
	if isText {
		if value = toolresult.Text(text); staysText(value) {
			t.note(id.Pos, "kept a result as a string, as its JSON has a member twice or is beyond a term's limits")
		}
	} else if data, err := codec.PlainJSON(value); err == nil {
		text = string(data)
	}
	if failed || t.Fails != nil && t.Fails.MatchString(text) {
		t.write(id.Pos, reply(ast.Fail).With(ast.KeyCode, ast.Sym(string(ast.FailInternal))).With(ast.KeyWhy, ast.NL("und", text)))
	} else {
		t.write(id.Pos, reply(ast.Done, value))
	}
}

// staysText reports whether value is a string that holds a JSON object or array, whose parts no rule can then get.
func staysText(value ast.Term) bool {
	s, ok := value.(*ast.String)
	return ok && json.Valid([]byte(s.Value)) && strings.ContainsRune("{[", rune(strings.TrimSpace(s.Value)[0]))
}
