package relay

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/ast/match"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop/bus"
	"github.com/aicl-go/aicl/coop/client"
	"github.com/aicl-go/aicl/coop/internal/served"
	"github.com/aicl-go/aicl/coop/take"
	"github.com/aicl-go/aicl/internal/inspect/overview"
	"github.com/aicl-go/aicl/validate"
)

// A plainMessage is a message for a client that has no parser.
type plainMessage struct {
	ID    ast.ID          `json:"id"`
	Act   string          `json:"act"`
	From  ast.Name        `json:"from"`
	To    ast.Name        `json:"to"`
	Reply ast.ID          `json:"reply,omitempty"`
	Body  json.RawMessage `json:"body,omitempty"`
	Keys  json.RawMessage `json:"keys,omitempty"`
	Blobs []bus.BlobHash  `json:"blobs,omitempty"`

	plainCall
	Objection string `json:"objection,omitempty"`

	Value json.RawMessage `json:"value,omitempty"`
	Rows  json.RawMessage `json:"rows,omitempty"`
	plainReason

	Closes  bool            `json:"closes,omitempty"`
	Outcome validate.Result `json:"outcome,omitempty"`
}

// The items of a conversation and of an inbox have the plain members only with format=plain.
type (
	messageItem struct {
		messageBody
		*plainMessage
	}
	eventItem struct {
		eventBody
		*plainMessage
	}
)

// A plainCall is a word with its arguments under their declared names.
type plainCall struct {
	Word string          `json:"word,omitempty"`
	In   json.RawMessage `json:"in,omitempty"`
	Want []string        `json:"want,omitempty"`
}

type plainReason struct {
	Reason      string `json:"reason,omitempty"`
	Rule        string `json:"rule,omitempty"`
	Code        string `json:"code,omitempty"`
	Interrupted bool   `json:"interrupted,omitempty"`
}

// plain puts what m says by itself.
func (l *lexicon) plain(m *ast.Message) *plainMessage {
	p := &plainMessage{ID: m.ID, Act: m.Act.String(), From: m.From, To: m.To, Reply: m.ReplyTo, Blobs: overview.Blobs(m), plainReason: reasonOf(m)}
	if len(m.Body) == 1 {
		p.Body = plainJSON(m.Body[0])
	} else if len(m.Body) > 1 {
		p.Body = plainJSON(ast.NewList(m.Body...))
	}
	if len(m.Keys) > 0 {
		keys := &ast.Map{}
		for _, field := range m.Keys {
			keys.Entries = append(keys.Entries, ast.Entry{Key: ast.Str(field.Key), Value: field.Value})
		}
		p.Keys = plainJSON(keys)
	}
	if q := l.query(m); q != nil {
		if err := q.Objection(m.Act, l.vocabulary); err != nil {
			p.Objection = err.Error()
		} else {
			p.plainCall = callOf(q)
		}
	}
	return p
}

func callOf(q *served.Query) plainCall {
	in, want := q.Arguments()
	if q.Form == nil { // it is undeclared, so its keys are spelt as a tool's are
		for i, entry := range in.Entries {
			key, _ := ast.AsText(entry.Key)
			if name, ok := codec.NameOfKey(key); ok {
				in.Entries[i].Key = ast.Str(name)
			}
		}
	}
	call := plainCall{Word: q.Name, In: plainJSON(in)}
	for _, field := range want {
		call.Want = append(call.Want, field.Key)
	}
	return call
}

func reasonOf(m *ast.Message) (r plainReason) {
	if !m.Act.Needs().Why && m.Act != ast.Clar {
		return r
	}
	why := m.Keys.Get(ast.KeyWhy)
	if rule, ok := ast.AsForm(why, "coop:rule"); ok && len(rule.Args) > 0 {
		r.Rule, _ = ast.AsText(rule.Args[0])
	}
	_, r.Interrupted = ast.AsForm(why, "coop:interrupted")
	r.Code, _ = ast.AsText(m.Keys.Get(ast.KeyCode))
	r.Reason = take.Reason(m)
	return r
}

// A plainReader puts the messages of one answer plainly. A nil one puts none.
type plainReader struct {
	server  *server
	lexicon *lexicon
}

// plainReaderOf returns nil unless r has format=plain.
func (s *server) plainReaderOf(r *http.Request) (*plainReader, error) {
	switch format := r.URL.Query().Get("format"); format {
	case "", "json":
		return nil, nil
	case "plain":
		l, err := s.lexicon(r.Context())
		return &plainReader{s, l}, err
	default:
		return nil, statusErrorf(http.StatusBadRequest, "format must be json or plain, not %.40q", format)
	}
}

// read adds, for a reply, what it means to its request.
func (r *plainReader) read(ctx context.Context, entry bus.Entry) (*plainMessage, error) {
	if r == nil || entry.Message == nil {
		return nil, nil
	}
	m := entry.Message
	plain := r.lexicon.plain(m)
	if m.ReplyTo == "" {
		return plain, nil
	}
	p := r.server.party(partyKey{conv: entry.Conv, epoch: entry.Epoch}, r.server.bus)
	err := p.Use(ctx, func(view *client.Conversation) error {
		if view.Offer(entry); view.Info().Len < entry.N {
			if err := view.Read(ctx); err != nil {
				return err
			}
		}
		target := p.at(p.at(entry.N).ReplyTo)
		if !target.Act.IsRequest() {
			return nil
		}
		plain.Outcome = p.ends[entry.N]
		if plain.Closes = plain.Outcome != ""; m.Act != ast.Tell && m.Act != ast.Done {
			return nil
		}
		request, err := p.entry(ctx, target.N)
		if err == nil {
			plain.Value, plain.Rows = r.lexicon.result(request.Message, m)
		}
		return err
	})
	return plain, err
}

// result reads a tell or a done as a value or as rows.
func (l *lexicon) result(request, answer *ast.Message) (value, rows json.RawMessage) {
	var said ast.Term = &ast.Null{}
	if len(answer.Body) == 1 {
		said = answer.Body[0]
	} else if len(answer.Body) > 1 {
		said = ast.NewList(answer.Body...)
	}
	if answer.Act == ast.Done {
		return plainJSON(said), nil
	}
	result := l.pattern(request).Read(said)
	if result.Rows == nil {
		return plainJSON(result.Value), nil
	}
	list := ast.NewList()
	for _, row := range result.Rows {
		list.Items = append(list.Items, row)
	}
	return nil, plainJSON(list)
}

// pattern is [lexicon.query] for any request. One that is no word's has its only
// variable as the value, or else its variables as the names in rows.
func (l *lexicon) pattern(request *ast.Message) *served.Query {
	if q := l.query(request); q != nil {
		return q
	}
	q := &served.Query{Word: undeclared("the request", request.Act), Bare: ast.NewForm("the request")}
	variables := match.Variables(ast.NewList(request.Body...))
	if len(variables) == 1 {
		q.Value = ast.Variable(variables[0])
		return q
	}
	for _, name := range variables {
		q.Bare = q.Bare.With(name, ast.Variable(name))
	}
	return q
}
