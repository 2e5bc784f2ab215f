package relay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/validate"
	"github.com/aicl-go/aicl/vocab"
)

const (
	maxKeyBytes = 255
	// A draft's idempotency key is stored with it, as a :nonce with this start, so that every relay finds it.
	keyNoncePrefix = "key-"
	// mostDraftRounds bounds how often a draft gives way to other messages of its sender.
	mostDraftRounds = 1000
	// valueName is a fact's value in a row, and the variable that asks for it.
	valueName = "value"
)

type draftReceipt struct {
	receiptBody
	ID   ast.ID `json:"id"`
	Text string `json:"text"`
}

// postDraft completes the draft in body, and stores it.
func (s *server) postDraft(w http.ResponseWriter, r *http.Request, body []byte) error {
	p, err := s.partyOf(r, convOf(r))
	if err != nil {
		return err
	}
	var nonce string
	if key := r.Header.Get("Idempotency-Key"); len(key) > maxKeyBytes {
		return statusErrorf(http.StatusBadRequest, "an Idempotency-Key has at most %d bytes", maxKeyBytes)
	} else if key != "" {
		nonce = fmt.Sprintf("%s%.12x", keyNoncePrefix, sha256.Sum256([]byte(string(p.agent)+" "+key)))
	}
	// A repeated key gets its answer even if the draft could no longer be made, as when its receiver is gone.
	draft, fault := s.decodeDraft(r, p.agent, body)
	sent, err := p.sendOnce(r.Context(), nonce, func() (*ast.Message, error) { return draft, fault })
	if err != nil {
		return err
	}
	answer := draftReceipt{receiptBody: receiptBody{N: sent.N}, ID: sent.Message.ID, Text: sent.Text}
	answer.Warnings, answer.Findings = describe(r, sent.Warnings)
	return writeJSON(w, http.StatusOK, answer)
}

// sendOnce stores a draft unless a message with its nonce is there. Relays that
// race for one nonce give their drafts the same id, so the bus admits only one.
func (p *party) sendOnce(ctx context.Context, nonce string, draft func() (*ast.Message, error)) (sent client.Sent, err error) {
	for range mostDraftRounds {
		again := false
		err = p.read(ctx, func() (err error) {
			if n, ok := p.nonces[nonce]; ok {
				sent, err = p.repeat(ctx, n)
				return err
			}
			d, err := draft()
			if err != nil {
				return err
			}
			if sent.Sealed, err = p.complete(d, nonce); err != nil {
				return err
			}
			known := p.view.Info().Len
			sent, err = p.view.Store(ctx, sent.Sealed)
			if refusal, ok := errors.AsType[*bus.Refusal](err); ok && refusal.Findings.Has(validate.DupID) {
				again = p.view.Read(ctx) == nil && p.view.Info().Len > known
			}
			return err
		})
		if !again {
			break
		}
	}
	return sent, err
}

func (p *party) complete(d *ast.Message, nonce string) (client.Sealed, error) {
	switch isWhole := d.ID != "" && d.From != ""; {
	case isWhole: // it is safe to repeat as it is, and may be signed
	case nonce != "" && d.Keys.Get(take.KeyNonce) != nil:
		return client.Sealed{}, statusErrorf(http.StatusBadRequest, "an Idempotency-Key is stored as the :nonce, so leave out one of the two")
	case nonce != "":
		d = d.With(take.KeyNonce, ast.Str(nonce))
	}
	sealed, err := p.view.Complete(d)
	if _, refused := errors.AsType[*bus.Refusal](err); !refused {
		err = asRefusal(err)
	}
	return sealed, err
}

// repeat returns what the sending of the message at position n has returned.
func (p *party) repeat(ctx context.Context, n int) (client.Sent, error) {
	entry, err := p.entry(ctx, n)
	if err != nil {
		return client.Sent{}, err
	}
	// The bus knows the warnings. It stores nothing, as the conversation is not empty.
	receipt, err := sendAfter(ctx, p.bus, bus.ConvInfo{Conv: p.conv, Epoch: p.epoch}, entry.Message)
	if errors.Is(err, errors.ErrUnsupported) {
		receipt, err = bus.Receipt{N: n}, nil
	}
	return client.Sent{Sealed: client.Sealed{Message: entry.Message, Text: entry.Text}, Receipt: receipt}, err
}

func (s *server) decodeDraft(r *http.Request, agent ast.Name, body []byte) (*ast.Message, error) {
	if body = bytes.TrimPrefix(body, []byte("\ufeff")); bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		var d plainDraft
		if err := decodeJSON(body, &d); err != nil {
			return nil, err
		}
		return s.build(r.Context(), agent, d)
	}
	drafts, err := codec.ParseDrafts(string(body))
	switch {
	case err != nil:
		return nil, asRefusal(err)
	case len(drafts) != 1:
		return nil, statusErrorf(http.StatusBadRequest, "the body must hold one draft, and holds %d", len(drafts))
	case drafts[0].From == "" || drafts[0].From == agent:
		return drafts[0], nil
	case agentOf(r) != "":
		return nil, errOtherName(agent, drafts[0].From)
	}
	return nil, statusErrorf(http.StatusBadRequest, "the draft is from @%s, but ?as= names @%s", drafts[0].From, agent)
}

// A plainDraft is a draft in plain JSON.
type plainDraft struct {
	Act       string
	To, Reply string   `aicl:",optional"`
	Body      ast.Term `aicl:",optional"`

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
			servers := s.directory.Servers(d.Word, cmp.Or(l.word(d.Word), &vocab.Word{}).Sources)
			i := slices.IndexFunc(servers, func(name ast.Name) bool { return name != agent })
			if i < 0 {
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
