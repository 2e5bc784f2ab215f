package relay

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// valueName is a fact's value in a row, and the variable that asks for it.
const valueName = "value"

// A plainDraft is a draft in plain JSON.
type plainDraft struct {
	Act             string
	From, To, Reply string   `aicl:",optional"`
	Body            ast.Term `aicl:",optional"`

	Word string   `aicl:",optional"`
	In   *ast.Map `aicl:",optional"`
	Want []string `aicl:",optional"`

	If, Why, Code string   `aicl:",optional"`
	Timeout       seconds  `aicl:",optional"`
	Keys          *ast.Map `aicl:",optional"`
}

func (s *server) build(ctx context.Context, agent ast.Name, d plainDraft) (*ast.Message, error) {
	act, ok := ast.ActNamed(d.Act)
	m := &ast.Message{Act: act, To: ast.Name(strings.TrimPrefix(d.To, "@")), ReplyTo: ast.ID(d.Reply)}
	switch {
	case !ok:
		var names []string
		for _, act := range ast.Acts() {
			names = append(names, act.String())
		}
		return nil, badMemberf("act", "%.40q is no act; %s", d.Act, diag.Suggest(d.Act, names, "", "acts"))
	case d.To != "" && m.To != ast.Everyone && !codec.ValidName(m.To):
		return nil, badMemberf("to", "%.80q is no agent's name", d.To)
	case d.Reply != "" && !codec.ValidName(d.Reply):
		return nil, badMemberf("reply", "%.80q is no id; write it without a sigil", d.Reply)
	case d.Word == "" && (d.In != nil || d.Want != nil):
		return nil, badMemberf("word", `it is missing, and "in" and "want" are about a word`)
	case d.Word != "" && !isNone(d.Body):
		return nil, badMemberf("body", `leave it out, as "word" and "in" make the body`)
	case !ast.IsNil(d.Body) && d.Word == "":
		m.Body = []ast.Term{d.Body}
	case d.Word != "":
		l, err := s.lexicon(ctx)
		if err != nil {
			return nil, err
		}
		form, err := l.form(act, d)
		if m.Body = []ast.Term{form}; err != nil {
			return nil, err
		}
		if m.To == "" && m.ReplyTo == "" {
			servers, err := s.directory.Servers(d.Word, cmp.Or(l.word(d.Word), &vocab.Word{}).Sources)
			i := slices.IndexFunc(servers, func(name ast.Name) bool { return name != agent })
			if i < 0 && err != nil {
				return nil, err
			} else if i < 0 {
				return nil, badMemberf("to", "it is missing, and no other agent has announced that it serves %s", d.Word)
			}
			m.To = servers[i]
		}
	}
	return d.withKeys(m, s.opts.Now())
}

func (d plainDraft) withKeys(m *ast.Message, now time.Time) (*ast.Message, error) {
	if d.Keys != nil {
		m.Keys = codec.CallForm("", d.Keys).Keys
	}
	for _, key := range []string{ast.KeyAt, ast.KeyBy} { // JSON has no instants
		if text, ok := m.Keys.Get(key).(*ast.String); ok {
			instant, err := codec.ParseTerm(text.Value, codec.From(codec.EncodingText))
			if err != nil {
				return nil, badMemberf("keys."+key, "%s", served.InWords(err))
			}
			m = m.With(key, instant)
		}
	}
	if d.If != "" {
		condition, err := codec.ParseTerm(d.If, codec.From(codec.EncodingText))
		if err != nil {
			return nil, badMemberf("if", "%s", served.InWords(err))
		}
		m = m.With(ast.KeyIf, condition)
	}
	if d.Why != "" {
		m = m.With(ast.KeyWhy, ast.NL("en", d.Why))
	}
	if d.Code != "" {
		m = m.With(ast.KeyCode, codec.Word(d.Code))
	}
	if d.Timeout.Duration > 0 {
		m = m.With(ast.KeyBy, ast.Time(now.Add(d.Timeout.Duration).UTC().Truncate(time.Millisecond)))
	}
	return m, nil
}

// form returns the body of a draft that names a word.
func (l *lexicon) form(act ast.Act, d plainDraft) (form *ast.Form, err error) {
	if err := l.checkKnown("word", d.Word); err != nil {
		return nil, err
	}
	asks, word := act == ast.Ask || act == ast.Sub, l.word(d.Word)
	switch {
	case word != nil && word.Kind == vocab.Action && asks:
		return nil, badMemberf("act", "%s is an action, so it takes a do", d.Word)
	case word != nil && word.Kind == vocab.Fact && act == ast.Do:
		return nil, badMemberf("act", "%s is a fact, so it takes an ask or a sub", d.Word)
	}
	in := &ast.Map{Entries: slices.Clone(cmp.Or(d.In, &ast.Map{}).Entries)}
	for _, name := range d.Want {
		if !asks || !codec.ValidName(name) || name == valueName || member(in, name) != nil {
			return nil, badMemberf("want", `%.80q must be a parameter that an ask or a sub leaves out of "in"`, name)
		}
		in.Entries = append(in.Entries, ast.Entry{Key: codec.Word(name), Value: ast.Variable(name)})
	}
	if word == nil {
		word, form = undeclared(d.Word, act), codec.CallForm(d.Word, in)
	} else if form, err = word.FormOf(in); err != nil {
		return nil, asRefusal(err)
	}
	switch {
	case !asks || word.Ret == nil:
	case len(form.Args) < len(word.Args): // the value's place would be taken for an argument's
		form = ast.NewForm("=", form, ast.Variable(valueName))
	default:
		form.Args = append(form.Args, ast.Variable(valueName))
	}
	return form, nil
}

// member returns the value under a name in an object, or nil.
func member(object *ast.Map, name string) ast.Term {
	for _, entry := range object.Entries {
		if key, _ := ast.AsText(entry.Key); key == name {
			return entry.Value
		}
	}
	return nil
}
