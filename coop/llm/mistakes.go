package llm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aicl-go/aicl/ast"
	"github.com/aicl-go/aicl/codec"
	"github.com/aicl-go/aicl/coop"
	"github.com/aicl-go/aicl/diag"
	"github.com/aicl-go/aicl/vocab"
)

// This file holds the mistakes of a specialist's model: those that are mended for it, and those whose mend only its task can name.

// codeMisdirected is the code of a request that its receiver does not serve. If the model insists, it is sent, and refused.
const codeMisdirected diag.Code = "misdirected"

// drafted reads a reply's drafts, and mends those whose meaning is beyond doubt.
func (s *step) drafted(text string, options ...codec.Option) ([]*ast.Message, error) {
	drafts, err := codec.ParseDrafts(text, options...)
	if findings, ok := errors.AsType[diag.List](err); ok {
		return nil, s.withoutArgumentNames(findings)
	}
	for _, d := range drafts {
		if d.Act == ast.No && s.job.Accepted && !s.isResult(d.ReplyTo) {
			d.Act, d.Keys = ast.Fail, d.Keys.With(ast.KeyCode, ast.Sym(string(ast.FailDenied)))
		}
		if question := questionIn(d); question != nil {
			if d.Body[0] = question; d.Act == ast.Clar {
				d.Act, d.To, d.ReplyTo = ast.Ask, s.listener, ""
			}
		}
		switch {
		case isRequest(d):
			s.address(d)
		case isOutcome(d) && (s.isResult(d.ReplyTo) || d.ReplyTo == "" && d.To == s.listener):
			d.To, d.ReplyTo = "", s.job.Message.ID
		}
	}
	isOver := slices.ContainsFunc(drafts, isOutcome)
	return slices.DeleteFunc(drafts, func(d *ast.Message) bool { return d.Act == ast.Ok && s.job.Accepted || d.Act == ast.End && isOver }), err
}

// questionIn returns the body of an ask or a clar as an nl form, if it is free text or a bare string, and else nil.
func questionIn(d *ast.Message) ast.Term {
	if d.Act != ast.Ask && d.Act != ast.Clar || len(d.Body) != 1 {
		return nil
	}
	if text, isBare := d.Body[0].(*ast.String); isBare {
		return ast.NL("und", text.Value)
	}
	if _, _, isText := ast.AsNL(d.Body[0]); isText {
		return d.Body[0]
	}
	return nil
}

func isOutcome(m *ast.Message) bool { return m.Act == ast.Done || m.Act == ast.Fail }

// isResult reports whether id is that of an answer to one of the model's requests.
func (s *step) isResult(id ast.ID) bool {
	return slices.ContainsFunc(s.job.History, func(e coop.Exchange) bool { return e.Answer.ID == id })
}

// address gives a request its receiver. A model often writes it as a reply to what it has read last.
func (s *step) address(d *ast.Message) {
	task := s.job.Message
	if (d.To == "" || d.To == ast.Everyone) && s.soleServer(d) != "" {
		d.To = s.soleServer(d)
	}
	switch isForRequester := d.ReplyTo == task.ID || d.To == task.From; {
	case slices.Contains(s.others, d.To):
		d.ReplyTo = ""
	case d.Act == ast.Ask && (isForRequester || d.To == "" && len(d.Body) == 1 && isRefOrText(d.Body[0])):
		d.To, d.ReplyTo = s.listener, ""
	}
}

func isRefOrText(t ast.Term) bool {
	_, isRef := ast.AsRef(t)
	_, _, isText := ast.AsNL(t)
	return isRef || isText
}

// soleServer returns the colleague that serves the word which request uses, or "" unless there is just one.
func (s *step) soleServer(request *ast.Message) ast.Name {
	head := headOf(request)
	servers := slices.DeleteFunc(slices.Clone(s.job.Colleagues), func(c coop.Colleague) bool { return !serves(c, head) })
	if len(servers) != 1 {
		return ""
	}
	return servers[0].Name
}

func serves(c coop.Colleague, head string) bool {
	return slices.ContainsFunc(c.Words, func(w *vocab.Word) bool { return w.Name == head })
}

// headOf returns "" unless m's body is one form.
func headOf(m *ast.Message) string {
	if len(m.Body) == 1 {
		if f, ok := m.Body[0].(*ast.Form); ok {
			return f.Head
		}
	}
	return ""
}

// misdirected finds the requests to an agent that serves words which are not for one of those.
func (s *step) misdirected(requests []*ast.Message) (findings diag.List) {
	for _, m := range requests {
		i := slices.IndexFunc(s.job.Colleagues, func(c coop.Colleague) bool { return c.Name == m.To && !c.Person && len(c.Words) > 0 })
		head := headOf(m)
		if i < 0 || m.To == s.listener || head == headTask || head == "ref" || serves(s.job.Colleagues[i], head) {
			continue
		}
		words, help := s.job.Colleagues[i].Words, "write one of its words, with a request for each"
		if server := s.soleServer(m); server != "" {
			help = "write >" + string(server)
		} else if meant := slices.IndexFunc(words, func(w *vocab.Word) bool { return strings.HasSuffix(w.Name, ":"+head) }); meant >= 0 {
			help = "write " + words[meant].Name
		}
		findings = append(findings, diag.Diagnostic{
			Level: diag.Error, Code: codeMisdirected, Text: fmt.Sprintf("%s does not serve %s", m.To, cmp.Or(head, "this")), Place: diag.Place{Pos: m.Pos}, Help: help,
		})
	}
	return findings
}

// withoutArgumentNames mends the reader's help for order=A1, which a model copies from a word's signature. The reader takes it for a key.
func (s *step) withoutArgumentNames(findings diag.List) diag.List {
	for _, c := range s.job.Colleagues {
		for _, w := range c.Words {
			for _, arg := range w.Args {
				for i, d := range findings {
					if strings.HasPrefix(d.Help, "write :"+arg.Name+" ") && strings.Contains(d.Place.Excerpt.Before, "("+w.Name+" ") {
						findings[i].Help = "write the value alone, without " + arg.Name + "="
					}
				}
			}
		}
	}
	return findings
}
